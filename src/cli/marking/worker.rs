//! The process that runs the tests on one submission. It is started with the arguments of the command itself.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::Command;
use std::{env, process, thread};

use serde::{Deserialize, Serialize};

use super::marks::Finding;
use crate::cli::files::{are_the_same, take_inputs};
use crate::cli::invocation::same_command;
use crate::cli::output::{Outcome, start_diverting_notes, take_diverted_notes};
use crate::source::{Error, Result};
use crate::testing::{TestFile, TestSuite};

/// The variables that hold a worker's job.
const SUBMISSION: &str = "GATTA_MARKING_SUBMISSION";
const FIRST_TEST: &str = "GATTA_MARKING_FIRST_TEST";

pub(super) struct Job {
    pub submission: PathBuf,
    /// The tests before this one were run by a worker that had to be killed.
    pub first_test: usize,
}

/// A line of a worker's output: one `Loaded`, and then, unless that has errors, a `Tested` for each test.
#[derive(Serialize, Deserialize)]
pub(super) enum Message {
    Loaded { errors: Vec<Finding>, uses: Vec<String>, notes: Vec<String> },
    Tested(Vec<Finding>),
}

impl Job {
    pub fn command(&self) -> io::Result<Command> {
        let mut command = same_command()?;
        command.env(SUBMISSION, &self.submission).env(FIRST_TEST, self.first_test.to_string());
        Ok(command)
    }

    /// `None` unless this process is a worker.
    pub fn of_this_process() -> Option<Self> {
        let submission = env::var_os(SUBMISSION)?.into();
        Some(Self { submission, first_test: env::var(FIRST_TEST).ok()?.parse().ok()? })
    }

    pub fn run(&self, read_suite: impl FnOnce() -> Result<TestSuite>, seed: u64) -> Outcome {
        // The input closes when the supervisor has gone, and a test that is under way must not outlive it.
        thread::Builder::new().spawn(|| {
            let _ = io::copy(&mut io::stdin(), &mut io::sink());
            process::exit(1);
        })?;
        start_diverting_notes();
        let mut uses = Vec::new();
        let cases = read_suite().and_then(|suite| {
            if self.submission.is_dir() {
                return Err(Error::load(format!("`{}` has no `.rules` file", self.submission.display())));
            }
            // What has been read so far belongs to the tests.
            take_inputs();
            let submission = suite.load_submission(&TestFile::at(&self.submission));
            uses = self.other_inputs();
            suite.cases_for(submission?)
        });
        let errors = cases.as_ref().err().map_or_else(Vec::new, |error| Finding::all(error.diagnostics()));
        send(&Message::Loaded { errors, uses, notes: take_diverted_notes() })?;
        for case in cases.iter().flatten().skip(self.first_test) {
            send(&Message::Tested(Finding::all(&case.failures(seed))))?;
        }
        Ok(())
    }

    fn other_inputs(&self) -> Vec<String> {
        let here = env::current_dir().and_then(|folder| folder.canonicalize()).unwrap_or_default();
        let mut names = Vec::new();
        for path in take_inputs() {
            if !are_the_same(&path, &self.submission) {
                names.push(path.strip_prefix(&here).unwrap_or(&path).display().to_string());
            }
        }
        names
    }
}

fn send(message: &Message) -> Outcome {
    Ok(writeln!(io::stdout(), "{}", serde_json::to_string(message)?)?)
}
