//! Explains a run or a decision: `why`, `whynot`, the agenda, `explain`, audits and the debugger's session.
//! Every answer is data, and nothing here prints.
//!
//! [`snapshot`] answers questions about one moment, and the `journal` says what happened before it.
//! The debugger's `session` and the library's `History` each keep a journal, and each has its own way
//! to get a snapshot of an earlier moment. [`stepping`] makes the cycles of a session or of a rule test.

mod agenda;
#[cfg(feature = "cli")]
mod audit;
mod bindings;
#[cfg(feature = "cli")]
mod censor;
mod derivation;
mod explanation;
mod figures;
mod finding;
#[cfg(feature = "cli")]
pub(crate) mod heat;
mod history;
mod journal;
mod last_match;
#[cfg(feature = "cli")]
mod payoffs;
mod provenance;
mod questions;
#[cfg(feature = "cli")]
mod review;
mod rewind;
#[cfg(feature = "cli")]
pub(crate) mod session;
pub(crate) mod snapshot;
pub(crate) mod stepping;
mod term;
mod unnamed;
mod why;

pub use agenda::{Agenda, AgendaEntry, Criterion};
#[cfg(feature = "cli")]
pub(crate) use audit::{Audit, Auditor};
#[cfg(feature = "cli")]
pub(crate) use bindings::written;
#[cfg(feature = "cli")]
pub(crate) use censor::Censor;
pub use derivation::{Cause, Derivation, Removal, Why};
#[cfg(feature = "cli")]
pub(crate) use explanation::Detail;
pub use explanation::{
    DecidedBy, Explanation, Guess, LineEnding, MoveExplanation, Reason, ReasonKind, SearchLine,
    SearchSummary, TieBreak,
};
#[cfg(feature = "cli")]
pub(crate) use figures::as_integer;
pub(crate) use finding::diagnostics_of;
pub use finding::{Finding, FindingKind, WhyNot};
pub use history::History;
#[cfg(feature = "cli")]
pub(crate) use payoffs::{payoffs, payoffs_in_words};
#[cfg(feature = "studio")]
pub(crate) use provenance::{Origin, Provenance};
#[cfg(feature = "cli")]
pub(crate) use review::{JudgedMove, Review, Worth};
#[cfg(feature = "cli")]
pub(crate) use session::{Breakpoint, Session};
#[cfg(feature = "studio")]
pub(crate) use session::{CycleSummary, GameView};
#[cfg(feature = "cli")]
pub(crate) use stepping::{EndReason, Input, RunConfig, Step, StepResult};
#[cfg(feature = "cli")]
pub(crate) use term::DEFAULT_TERMS;
pub use term::{Term, TermKind};
#[cfg(feature = "cli")]
pub(crate) use unnamed::is_unnamed;
#[cfg(feature = "cli")]
pub(crate) use why::DEFAULT_WHY_DEPTH;
