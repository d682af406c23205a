//! `gatta test --with`: marks many submissions by one file's tests.
//!
//! Each submission is run by a `worker` process, which a `supervisor` thread kills if a test takes too long or too much
//! memory. So nothing that one submission does can cost another its marks. `report` writes the results.

mod marks;
mod report;
mod submissions;
mod supervisor;
mod worker;

use std::collections::BTreeMap;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::time::Duration;

use clap::Args;

use super::arguments::Shared;
use super::files::{WriteMode, add_input, are_the_same, claim, refusal};
use super::output::{Failure, Out, Outcome, print_json, show_once};
use crate::arena::record::file_begins_with;
use crate::source::{Error, Result, replace};
use crate::testing::{DEFAULT_SEED, TestFile, TestSuite};
use marks::Marks;
use submissions::find_submissions;
use supervisor::Supervisor;

/// The default limits of one test. They are lower than elsewhere, since some submissions never stop.
const FIRINGS: u64 = 1_000_000;
const MEGABYTES: usize = 256;

#[derive(Args)]
pub(super) struct Marking {
    /// Run this file's tests on each FILE, in place of its own
    #[arg(long, value_name = "TESTS")]
    pub with: Option<PathBuf>,
    /// With `--with`, write a row of marks for each FILE
    #[arg(long, value_name = "FILE", requires = "with")]
    csv: Option<PathBuf>,
    /// With `--with`, fail a test that takes longer than this
    #[arg(long, value_name = "N", default_value_t = 10, requires = "with", value_parser = clap::value_parser!(u32).range(1..))]
    max_seconds: u32,
}

impl Marking {
    pub fn execute(&self, shared: &Shared, tests: &Path, names: &[String], filter: &str) -> Outcome {
        let loader = shared.loader_within(FIRINGS, MEGABYTES);
        let megabytes = loader.files.limits.memory;
        let read_suite = || TestSuite::read(loader, &TestFile::at(tests), filter);
        if let Some(job) = worker::Job::of_this_process() {
            return job.run(read_suite, shared.seed_or(DEFAULT_SEED));
        }
        if tests.exists() && !tests.is_file() {
            return Err(
                Error::usage(format!("`--with` takes a file, and `{}` is not one", tests.display())).into()
            );
        }
        let test_names = read_suite()?.names();
        let submissions = find_submissions(names, tests, self.csv.as_deref())?;
        if let Some(csv) = &self.csv {
            claim_csv(csv, &submissions)?;
        }

        let timeout = Duration::from_secs(self.max_seconds.into());
        let supervisor = Supervisor { tests: test_names.len(), timeout, megabytes };
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        let threads = shared.threads.map_or(cores, usize::from);
        let mut out = Out::new();
        let name_width = report::name_width(&submissions);
        let all = mark_all(&supervisor, &submissions, threads, |marks| {
            for note in &marks.notes {
                show_once(note);
            }
            if shared.json {
                return Ok(());
            }
            if submissions.len() == 1 {
                out.line(&report::in_full(marks, &test_names))?;
            }
            out.line(&report::row(marks, &test_names, name_width))?;
            Ok(out.flush()?)
        })?;

        if shared.json {
            print_json(&report::json(&all, &test_names))?;
        } else {
            out.line(&report::summary(&all))?;
            out.flush()?;
        }
        if let Some(csv) = &self.csv {
            // Only now is it known which files the submissions use.
            if all.iter().flat_map(|marks| &marks.uses).any(|used| are_the_same(Path::new(used), csv)) {
                return Err(refusal(csv, "is read by this run", "give `--csv` another name").into());
            }
            replace(csv, report::csv(&all, &test_names).as_bytes())?;
        }
        if all.iter().all(Marks::is_full) { Ok(()) } else { Err(Failure::Reported(1)) }
    }
}

fn claim_csv(csv: &Path, submissions: &[PathBuf]) -> Result<()> {
    for submission in submissions {
        add_input(submission);
    }
    claim(csv, "--csv", WriteMode::Replace)?;
    // `--csv *.rules`, with the name forgotten, must not cost the first student their work.
    let is_named_csv = csv.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("csv"));
    let has_contents = csv.metadata().is_ok_and(|metadata| metadata.len() > 0);
    if has_contents && !is_named_csv && !file_begins_with(csv, &report::FIRST_COLUMNS.join(",")) {
        return Err(refusal(csv, "is not a table of marks", "give `--csv` a name such as `marks.csv`"));
    }
    Ok(())
}

/// Marks on many threads. `show` gets each result in the order of the submissions, as soon as it can.
fn mark_all(
    supervisor: &Supervisor,
    submissions: &[PathBuf],
    threads: usize,
    mut show: impl FnMut(&Marks) -> Outcome,
) -> Outcome<Vec<Marks>> {
    let next = &AtomicUsize::new(0);
    std::thread::scope(|scope| {
        let (sender, results) = mpsc::channel();
        for _ in 0..threads.min(submissions.len()) {
            let sender = sender.clone();
            std::thread::Builder::new().spawn_scoped(scope, move || {
                loop {
                    let index = next.fetch_add(1, Ordering::Relaxed);
                    let Some(submission) = submissions.get(index) else { break };
                    if sender.send((index, supervisor.mark(submission))).is_err() {
                        break;
                    }
                }
            })?;
        }
        drop(sender);
        let mut all = Vec::new();
        let mut early = BTreeMap::new();
        for (index, marks) in results {
            early.insert(index, marks?);
            while let Some(marks) = early.remove(&all.len()) {
                show(&marks)?;
                all.push(marks);
            }
        }
        Ok(all)
    })
}
