//! `--html`.

use std::path::{Path, PathBuf};

use clap::Args;

use super::files::{WriteMode, claim};
use super::output::{Outcome, note};
use crate::inspect::{Input, RunConfig};
use crate::source::{Error, replace};
#[cfg(feature = "studio")]
use crate::studio::export;

#[derive(Args)]
pub(super) struct Html {
    /// Write the run as one web page that steps through it
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

impl Html {
    pub fn is_wanted(&self) -> bool {
        self.html.is_some()
    }

    /// Checks before the run that the page can be written. Call it after the run's inputs have been read, so that it can
    /// refuse to overwrite one.
    pub fn claim(&self) -> Outcome {
        let Some(path) = &self.html else { return Ok(()) };
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        if extension != "html" && extension != "htm" && path.exists() {
            let message = format!("`{}` is not a web page, and is left as it is", path.display());
            return Err(Error::usage(message).into());
        }
        Ok(claim(path, "--html", WriteMode::Replace)?)
    }

    pub fn write_replay(
        &self,
        record: &Path,
        number: u64,
        config: &RunConfig,
        seed: u64,
        view: Option<&str>,
    ) -> Outcome {
        self.claim()?;
        self.write(&format!("{}, game {}", record.display(), number + 1), config, seed, Vec::new(), view)
    }

    /// If a page is wanted, repeats the run with these answers and writes it. Call [`Self::claim`] first.
    /// With `view`, the page holds only what that player sees.
    pub fn write(
        &self,
        title: &str,
        config: &RunConfig,
        seed: u64,
        answers: Vec<(u64, Input)>,
        view: Option<&str>,
    ) -> Outcome {
        let Some(path) = &self.html else { return Ok(()) };
        replace(path, export(title, config, seed, answers, view)?.as_bytes())?;
        note(&format!("wrote {}", path.display()));
        Ok(())
    }
}

#[cfg(not(feature = "studio"))]
fn export(
    _: &str,
    _: &RunConfig,
    _: u64,
    _: Vec<(u64, Input)>,
    _: Option<&str>,
) -> crate::source::Result<String> {
    Err(Error::usage("`--html` needs a gatta that was built with the feature `studio`"))
}
