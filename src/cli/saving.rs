//! `run --save` and `run --resume`.

use std::path::PathBuf;

use clap::Args;

use super::arguments::Shared;
use super::files::{WriteMode, add_input, are_the_same, claim};
use super::output::{Outcome, counted, note};
use super::signals::catch_for_saving;
use crate::arena::record::file_begins_with;
use crate::engine::{Engine, Program};
use crate::eval::Cancel;
use crate::load::Loader;
use crate::saved::{FILE_PREFIX, SavedRun};
use crate::source::{Diagnostic, ErrorKind, Result};

#[derive(Args)]
pub(super) struct Saving {
    /// Save the run when it stops, even at a limit, an unanswered question or Ctrl-C
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Go on with a run that `--save` wrote, in place of `init`
    #[arg(long, value_name = "FILE", conflicts_with = "html")]
    resume: Option<PathBuf>,
}

impl Saving {
    pub fn saves(&self) -> bool {
        self.save.is_some()
    }

    pub fn resumes(&self) -> bool {
        self.resume.is_some()
    }

    /// Reserves the file to save in, and reads the one to resume. The run's other inputs must have been read.
    pub fn open(&self, shared: &Shared) -> Result<Option<SavedRun>> {
        let mut mode = WriteMode::Replace;
        if let Some(resumed) = &self.resume {
            add_input(resumed);
            if self.save.as_ref().is_some_and(|path| are_the_same(path, resumed)) {
                mode = WriteMode::Update;
            }
        }
        // The claim comes first, so that no other run can save between this one's reading and its writing.
        if let Some(path) = &self.save {
            claim(path, "--save", mode)?;
            let has_contents = path.metadata().is_ok_and(|found| found.len() > 0);
            if mode == WriteMode::Replace && has_contents && !file_begins_with(path, FILE_PREFIX) {
                let message =
                    format!("`{}` is not a saved run, so it has been left as it is", path.display());
                let help = "give `--save` another name, or delete the file";
                return Err(Diagnostic::error(message).with_help(help).into_error(ErrorKind::Usage));
            }
        }
        self.resume.as_ref().map(|path| SavedRun::read(path, shared.limits().file_size)).transpose()
    }

    /// A flag that Ctrl-C sets, if the run is to be saved.
    pub fn catch_signals(&self) -> Outcome<Option<Cancel>> {
        if !self.saves() {
            return Ok(None);
        }
        let interrupted = Cancel::new();
        catch_for_saving(&interrupted.0)?;
        Ok(Some(interrupted))
    }

    /// `is_unfinished` if the run has stopped with rules still to fire.
    pub fn save(&self, engine: &mut Engine, is_unfinished: bool) -> Result<()> {
        let Some(path) = &self.save else { return Ok(()) };
        engine.save(path)?;
        if is_unfinished {
            let firings = counted(engine.firings(), "firing");
            note(&format!("saved after {firings}; go on with `--resume {}`", path.display()));
        }
        Ok(())
    }

    pub fn note_that_nothing_is_saved(&self) {
        if let Some(path) = &self.save {
            note(&format!("the run has failed, so `{}` has not been written", path.display()));
        }
    }
}

/// The program with the parameters that the saved run had, apart from those that `--set` gives.
pub(super) fn with_saved_parameters(
    saved: &SavedRun,
    program: &Program,
    loader: &Loader,
    file: &str,
) -> Result<Program> {
    let mut settings = saved.other_parameters(&program.0);
    settings.retain(|(name, _)| {
        loader.settings.iter().all(|(given, _)| given.to_lowercase() != name.to_lowercase())
    });
    if settings.is_empty() {
        return Ok(program.clone());
    }
    saved.check_rules(&program.0)?;
    loader.with_overrides(&settings).program(file)
}
