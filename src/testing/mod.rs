//! Runs the `test` blocks of rule files.
//!
//! `files` finds the files, `cases` loads each one as its tests ask, `model` checks a test against what was
//! loaded, `runner` runs it, and `expectations` compares its `expect` lines with what happened.

mod cases;
mod expectations;
mod files;
mod model;
mod public;
mod runner;

#[cfg(feature = "cli")]
pub(crate) use files::TestFile;
#[cfg(feature = "cli")]
pub(crate) use public::DEFAULT_SEED;
pub use public::TestResult;
