//! Runs the `test` blocks of rule files.
//!
//! `files` finds the files, `cases` loads each one as its tests ask, `model` checks a test against what was
//! loaded, `runner` runs it, and `expectations` compares its `expect` lines with what happened.
//! `suite` takes the tests of one file to run on others.

mod cases;
mod expectations;
mod files;
mod firings;
mod model;
mod printed;
mod public;
mod runner;
#[cfg(feature = "cli")]
mod suite;

#[cfg(feature = "studio")]
pub(crate) use cases::TestCase;
#[cfg(feature = "cli")]
pub(crate) use files::FolderContents;
#[cfg(feature = "cli")]
pub(crate) use files::TestFile;
#[cfg(feature = "cli")]
pub(crate) use public::DEFAULT_SEED;
pub use public::TestResult;
#[cfg(feature = "cli")]
pub(crate) use suite::TestSuite;
