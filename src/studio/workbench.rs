//! Answers the page's requests. This is the process that the server may kill.

use std::io::{self, BufRead, Write};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use serde_json::{Value as Json, json};

use super::protocol::{Action, Choice, OnRun, Recipe, Request, Until};
use super::staging::{Staging, stage, with_edits};
use super::{Setup, catalogue, contest, frame, outline, saving, views};
use crate::compile::lint::Data;
use crate::error::{Diagnostic, Error, Result, Source, listing};
use crate::eval::Limits;
use crate::inspect::{Ended, Session};
use crate::load::{Fence, Loader, TestFile, split_player};

/// One press of "Run" pauses after this many cycles, or this long.
const LONGEST_RUN: (u64, Duration) = (20_000, Duration::from_secs(2));
/// How far a program is run ahead when it is opened, so that its timeline has a length.
const PREVIEW: (u64, Duration) = (2_000, Duration::from_millis(200));

/// Has the course's files, reads only inside the current folder, and gives up on a runaway soon enough to name its rules.
pub(crate) fn studio_loader(loader: Loader) -> Result<Loader> {
    let limits = Limits { firings: 200_000, steps: 100_000_000, facts: 2_000_000, ..Limits::default() };
    Ok(catalogue::with_course(loader.fenced(Fence::around_current_folder()?).hurried(limits)))
}

/// Reads a request from each line of standard input, and writes its answer on one line.
pub(crate) fn serve_requests(loader: Loader, start: Setup) -> io::Result<()> {
    let (sender, requests) = mpsc::channel();
    std::thread::spawn(move || {
        io::stdin().lock().lines().map_while(io::Result::ok).for_each(|line| drop(sender.send(line)));
        // The server has gone, and a run that is under way must not outlive it.
        std::process::exit(0);
    });
    let mut bench = Workbench { loader, start, cached: None };
    for line in requests {
        let request =
            serde_json::from_str(&line).map_err(|cause| Error::usage(format!("bad request: {cause}")));
        let answer = request.and_then(|request| bench.answer(request));
        let answer = answer.unwrap_or_else(|error| json!({ "errors": views::findings(error.diagnostics()) }));
        writeln!(io::stdout(), "{answer}")?;
    }
    Ok(())
}

struct Workbench {
    loader: Loader,
    start: Setup,
    cached: Option<Run>,
}

struct Run {
    staging: Staging,
    session: Session,
}

impl Workbench {
    fn answer(&mut self, Request { recipe, action }: Request) -> Result<Json> {
        match action {
            Action::Catalogue => Ok(catalogue::catalogue(&self.start)),
            Action::Save { name, text, base } => {
                self.cached = None;
                saving::save(&name, &text, base.as_deref()).map(|()| json!({}))
            }
            Action::Open { setup } => {
                self.open(&setup, recipe).or_else(|error| Ok(self.refusal(&setup, &error)))
            }
            Action::OnRun(action) => {
                self.run_of(recipe.ok_or_else(|| Error::usage("nothing is open"))?)?.answer(action)
            }
        }
    }

    /// The errors, with the files that they are in, so that those can be mended.
    fn refusal(&self, setup: &Setup, error: &Error) -> Json {
        let main = with_edits(&self.loader, setup).source(&setup.main).ok();
        let faulty = error.diagnostics().iter().filter_map(|fault| Some(&fault.location()?.source));
        json!({ "errors": views::findings(error.diagnostics()), "documents": outline::documents(main.iter().chain(faulty)) })
    }

    fn open(&mut self, setup: &Setup, earlier: Option<Recipe>) -> Result<Json> {
        let mut run = Run::new(&self.loader, setup.clone())?;
        if let Some(old) = earlier.and_then(|recipe| self.run_of(recipe).ok()) {
            // Whatever stands in the way, the run is as near as it can be.
            run.session.follow(&old.session);
        }
        let (now, is_program) = (run.session.now(), run.session.situation().is_none());
        if is_program {
            // An error that lies ahead is reported when the user steps into it.
            drop(run.advance(Until::End, PREVIEW));
            run.session.go_to(now)?;
        }
        let mut answer = run.report(Ok(None))?;
        answer["outline"] = outline::outline(&run.staging.cast, run.staging.adviser.as_ref());
        answer["warnings"] = views::findings(&run.warnings());
        self.cached = Some(run);
        Ok(answer)
    }

    fn run_of(&mut self, recipe: Recipe) -> Result<&mut Run> {
        let is_it = |run: &Run| run.staging.setup == recipe.setup && run.choices() == recipe.choices;
        let mut run = match self.cached.take().filter(is_it) {
            Some(run) => run,
            None => {
                let mut run = Run::new(&self.loader, recipe.setup)?;
                for choice in &recipe.choices {
                    run.session.go_to(choice.cycle)?;
                    run.session.give(choice.input())?;
                }
                run
            }
        };
        run.session.go_to(recipe.cycle)?;
        Ok(self.cached.insert(run))
    }
}

impl Run {
    fn new(loader: &Loader, setup: Setup) -> Result<Self> {
        let staging = stage(loader, setup)?;
        Ok(Self { session: Session::new(&staging.cast, staging.seed)?, staging })
    }

    fn choices(&self) -> Vec<Choice> {
        self.session.inputs().filter_map(Choice::of).collect()
    }

    fn answer(&mut self, action: OnRun) -> Result<Json> {
        let (session, asked) = (&mut self.session, |text: &str| Source::new("the question", text));
        let outcome = match action {
            OnRun::Go { cycle } => session.go_to(cycle).map(|ended| ended.and_then(news)),
            OnRun::Run { until } => self.advance(until, LONGEST_RUN),
            OnRun::Move { text } => session
                .give(crate::inspect::Input::Move(text))
                .and_then(|_| self.advance(Until::Move, LONGEST_RUN)),
            OnRun::Answer { text } => session.answer(&text).and_then(|()| session.step()).map(|_| None),
            OnRun::Why { text } => return Ok(json!({ "trees": views::trees(session, &asked(&text))? })),
            OnRun::WhyNot { text } => {
                return Ok(json!({ "findings": views::findings(&session.why_not(&asked(&text), None)?) }));
            }
            OnRun::Heat => {
                return Ok(json!({ "heat": frame::heat(session, self.staging.adviser.as_ref())? }));
            }
            OnRun::Match { games } => return contest::play(&self.staging, games),
            OnRun::Test => return self.test(),
        };
        self.report(outcome)
    }

    /// Gives what there is to say of where it stopped.
    fn advance(&mut self, until: Until, (most, longest): (u64, Duration)) -> Result<Option<String>> {
        let (session, began) = (&mut self.session, Instant::now());
        let (last, mut has_moved) = (session.now() + most, false);
        while session.now() < last && began.elapsed() < longest {
            match session.step()? {
                Ok(step) => has_moved |= step.played.is_some() && !step.is_chance,
                Err(ended) => return Ok(news(ended)),
            }
            // The game goes on past chance's moves, and past the last look that its players take.
            if until == Until::Move
                && has_moved
                && session.table()?.is_some_and(|table| table.mover.is_some())
            {
                return Ok(None);
            }
        }
        let rules = listing(session.busiest_rules(), "and");
        Ok(Some(format!("Paused, as this may be a runaway: {rules} kept firing.")))
    }

    /// After an error the run is where it failed, which the page should show too.
    fn report(&self, outcome: Result<Option<String>>) -> Result<Json> {
        let (note, errors) =
            outcome.map_or_else(|error| (None, error.diagnostics().to_vec()), |note| (note, Vec::new()));
        let recipe =
            Recipe { setup: self.staging.setup.clone(), choices: self.choices(), cycle: self.session.now() };
        Ok(json!({
            "recipe": recipe,
            "frame": frame::frame(&self.session)?,
            "timeline": frame::timeline(&self.session),
            "memories": frame::memories(&self.session),
            "note": note,
            "errors": views::findings(&errors),
        }))
    }

    /// The files that the user may be working on: the one that was opened, and the players' that are edited or not bundled.
    fn own_files(&self) -> Vec<String> {
        let setup = &self.staging.setup;
        let players = setup.seats.iter().chain(&setup.adviser).map(|written| split_player(written).0);
        let mut files: Vec<String> =
            players.filter(|name| name.ends_with(".rules")).map(str::to_owned).collect();
        let advisers =
            self.staging.adviser.iter().flat_map(|policy| &policy.rules).map(|rules| rules.program.clone());
        for program in self.session.programs().into_iter().chain(advisers) {
            let names = program.model.sources.iter().map(|source| &source.name);
            files.extend(
                names.filter(|name| name.starts_with("rules/") && setup.edits.contains_key(*name)).cloned(),
            );
        }
        files.push(setup.main.clone());
        files.sort_unstable();
        files.dedup();
        files
    }

    fn warnings(&self) -> Vec<Diagnostic> {
        let (loader, setup) = (&self.staging.loader, &self.staging.setup);
        let facts: Vec<_> = setup.facts.iter().filter_map(|name| loader.source(name).ok()).collect();
        let mut warnings = Vec::new();
        for loaded in self.own_files().iter().filter_map(|name| loader.runnable(name).ok()) {
            warnings.extend(loaded.warnings());
            warnings
                .extend(loaded.lints(&facts, Data::new(false)).into_iter().flatten().map(|(_, lint)| lint));
        }
        warnings
    }

    fn test(&self) -> Result<Json> {
        let mut results = Vec::new();
        for name in self.own_files() {
            for file in TestFile::named(&name)? {
                for case in self.staging.loader.tests(&file, &|_| true)? {
                    results
                        .push(json!({ "name": case.name, "failures": views::findings(&case.failures(0)) }));
                }
            }
        }
        Ok(json!({ "tests": results }))
    }
}

/// The page shows a question, or whose move it is, by itself.
fn news(ended: Ended) -> Option<String> {
    matches!(ended, Ended::Quiet | Ended::Halt).then(|| format!("The run has ended: {ended}."))
}
