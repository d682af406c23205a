//! Answers the page's requests, for the local studio and for the site. It knows no process, thread or socket.

use std::time::Duration;

use super::catalogue::{Catalogue, with_course};
use super::examples::with_examples;
use super::finding::findings;
use super::loading::with_edits;
use super::outline::documents;
use super::reply::Reply;
use super::request::{Action, Recipe, Request, Setup, Viewpoint};
use super::run::Run;
use super::saving;
use crate::eval::Limits;
use crate::load::{Loader, Sandbox};
use crate::source::{Error, Result};

/// Gives the loader the course's files, confines it to the current folder, and lowers its default limits. So rules that
/// never stop reach a limit, whose error names them, before the worker is killed.
pub(crate) fn studio_loader(loader: Loader) -> Result<Loader> {
    let limits = Limits { firings: 200_000, steps: 100_000_000, facts: 2_000_000, ..Limits::default() };
    let sandbox = Sandbox::around_current_folder()?;
    Ok(with_examples(with_course(loader.sandboxed(sandbox).with_default_limits(limits))))
}

pub(super) struct Worker {
    loader: Loader,
    start: Setup,
    /// The time for each part of a request that can stop early. It is well within the supervisor's timeout.
    time_budget: Duration,
    cached: Option<Run>,
}

impl Worker {
    /// `timeout` is how long a request may take before the worker is killed.
    pub fn new(loader: Loader, start: Setup, timeout: Duration) -> Self {
        Self { loader, start, time_budget: timeout / 5, cached: None }
    }

    /// The request is JSON, and the reply is JSON on one line.
    pub fn reply_to(&mut self, request: &str) -> String {
        self.answer(request).unwrap_or_else(|error| Reply::failed(error.diagnostics())).to_json()
    }

    fn answer(&mut self, request: &str) -> Result<Reply> {
        let Request { recipe, view, action } =
            serde_json::from_str(request).map_err(|cause| Error::usage(format!("bad request: {cause}")))?;
        match action {
            Action::Catalogue => Ok(Reply::Catalogue { catalogue: Box::new(Catalogue::new(&self.start)) }),
            Action::Read { names, follows_names } => {
                Ok(Reply::Read { documents: documents(&self.loader.texts(&names, follows_names)) })
            }
            Action::Complete { caret } => {
                Ok(Reply::Completions { completions: caret.completions(&self.loader)? })
            }
            Action::Hover { caret } => Ok(Reply::Hover { hover: caret.hover(&self.loader)? }),
            Action::Save { name, text, base, original } => {
                self.cached = None;
                saving::save(&name, &text, base.as_deref())?;
                match original {
                    Some(original) => Ok(saving::copy_companions(&self.loader, &original, &name, &text)),
                    None => Ok(Reply::Saved {}),
                }
            }
            Action::Open { setup } => match self.open(&setup, recipe, view) {
                Ok(reply) => Ok(reply),
                Err(error) => Ok(self.not_opened(&setup, &error)),
            },
            Action::RunAction(action) => {
                let recipe = recipe.ok_or_else(|| Error::usage("nothing is open"))?;
                let run = self.run_of(recipe)?;
                run.set_view(view);
                run.answer(action)
            }
        }
    }

    fn open(&mut self, setup: &Setup, earlier: Option<Recipe>, view: Viewpoint) -> Result<Reply> {
        let mut run = Run::new(&self.loader, setup.clone(), self.time_budget)?;
        run.set_view(view);
        let old = earlier.and_then(|recipe| self.run_of(recipe).ok());
        let reply = run.open(old.as_deref())?;
        self.cached = Some(run);
        Ok(reply)
    }

    fn not_opened(&self, setup: &Setup, error: &Error) -> Reply {
        let main = with_edits(&self.loader, setup).source(&setup.main).ok();
        let with_errors =
            error.diagnostics().iter().filter_map(|diagnostic| Some(&diagnostic.location()?.source));
        Reply::NotOpened {
            errors: findings(error.diagnostics()),
            documents: documents(main.iter().chain(with_errors)),
        }
    }

    /// The cached run if the recipe describes it, or else a run that is rebuilt from the recipe.
    fn run_of(&mut self, recipe: Recipe) -> Result<&mut Run> {
        if let Some(cached) = self.cached.take()
            && let Some(run) = cached.seek(&recipe)?
        {
            return Ok(self.cached.insert(run));
        }
        let run = Run::repeat(&self.loader, recipe, self.time_budget)?;
        Ok(self.cached.insert(run))
    }
}
