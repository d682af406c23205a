//! Answers the page's requests. This is the process that the server may kill.

use std::io::{self, BufRead, Write};
use std::sync::mpsc;
use std::time::Duration;

use serde_json::{Value as Json, json};

use super::protocol::{Action, Recipe, Request};
use super::run::Run;
use super::staging::with_edits;
use super::{Setup, catalogue, outline, saving, views};
use crate::eval::Limits;
use crate::load::{Loader, Sandbox};
use crate::source::{Error, Result};

/// Has the course's files, reads only inside the current folder, and gives up on a runaway soon enough to name its rules.
pub(crate) fn studio_loader(loader: Loader) -> Result<Loader> {
    let limits = Limits { firings: 200_000, steps: 100_000_000, facts: 2_000_000, ..Limits::default() };
    Ok(catalogue::with_course(
        loader.sandboxed(Sandbox::around_current_folder()?).with_default_limits(limits),
    ))
}

/// Reads a request from each line of standard input, and writes its answer on one line.
pub(crate) fn serve_requests(loader: Loader, start: Setup, patience: Duration) -> io::Result<()> {
    let (sender, requests) = mpsc::channel();
    std::thread::spawn(move || {
        io::stdin().lock().lines().map_while(io::Result::ok).for_each(|line| drop(sender.send(line)));
        // The server has gone, and a run that is under way must not outlive it.
        std::process::exit(0);
    });
    let mut bench = Workbench { loader, start, allowance: patience / 5, cached: None };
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
    /// For each part of a request that can be cut short. It is well within the server's patience.
    allowance: Duration,
    cached: Option<Run>,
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
        let mut run = Run::new(&self.loader, setup.clone(), self.allowance)?;
        let answer = run.open(earlier.and_then(|recipe| self.run_of(recipe).ok()).as_deref())?;
        self.cached = Some(run);
        Ok(answer)
    }

    fn run_of(&mut self, recipe: Recipe) -> Result<&mut Run> {
        let kept = self.cached.take().map(|run| run.brought_to(&recipe)).transpose()?.flatten();
        let run = kept.map_or_else(|| Run::repeat(&self.loader, recipe, self.allowance), Ok)?;
        Ok(self.cached.insert(run))
    }
}
