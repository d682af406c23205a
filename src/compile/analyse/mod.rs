//! The third stage: static analyses of the IR.
//!
//! `reads` finds the facts that code can read, `strata` stratifies the derived kinds, and `feeds` builds
//! the triggering graph of the rules. `effects` and `actions` answer smaller questions, about one rule
//! and about the whole program.

mod actions;
pub(crate) mod effects;
#[cfg(feature = "studio")]
mod feeds;
mod reads;
mod strata;

pub(crate) use reads::{Reads, Summaries};
pub(super) use strata::stratify;
