//! `--html`.

use std::path::{Path, PathBuf};

use clap::Args;

use super::files::{Use, claim};
use super::output::{Outcome, note};
use crate::inspect::{Input, RunConfig};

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

    /// Any mistake is found before the run. Its inputs must have been read.
    pub fn claim(&self) -> Outcome {
        let Some(path) = &self.html else { return Ok(()) };
        if !path
            .extension()
            .is_some_and(|it| it.eq_ignore_ascii_case("html") || it.eq_ignore_ascii_case("htm"))
            && path.exists()
        {
            return Err(crate::Error::usage(format!(
                "`{}` is not a web page, and is left as it is",
                path.display()
            ))
            .into());
        }
        Ok(claim(path, "--html", Use::Replace)?)
    }

    pub fn write_replay(&self, record: &Path, number: u64, config: &RunConfig, seed: u64) -> Outcome {
        self.claim()?;
        self.write(&format!("{}, game {}", record.display(), number + 1), config, seed, Vec::new())
    }

    /// Runs the cast with these answers, if a page is wanted. It must have been claimed.
    pub fn write(&self, title: &str, config: &RunConfig, seed: u64, answers: Vec<(u64, Input)>) -> Outcome {
        let Some(path) = &self.html else { return Ok(()) };
        crate::source::replace(path, export(title, config, seed, answers)?.as_bytes())?;
        note(&format!("wrote {}", path.display()));
        Ok(())
    }
}

#[cfg(feature = "studio")]
use crate::studio::export;

#[cfg(not(feature = "studio"))]
fn export(_: &str, _: &RunConfig, _: u64, _: Vec<(u64, Input)>) -> crate::source::Result<String> {
    Err(crate::Error::usage("`--html` needs a gatta that was built with the feature `studio`"))
}
