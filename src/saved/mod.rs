//! Saves a program's run to a file, and resumes it.
//!
//! The file holds the facts, and the little that they do not say: which matches have fired, the focus, and the random
//! stream. It holds nothing of a matcher's insides, so either matcher can resume it. `format` has its layout,
//! `writing` and `reading` convert to and from an engine, and `fingerprint` tells one set of rules from another.

mod fingerprint;
mod format;
mod public;
mod reading;
mod values;
mod writing;

#[cfg(feature = "cli")]
pub(crate) use format::FILE_PREFIX;
#[cfg(feature = "cli")]
pub(crate) use reading::SavedRun;
