//! Explains a run or a decision: `why`, `whynot`, the agenda, `explain`, audits and the debugger's session.
//! Every answer is data, and nothing here prints.
//!
//! [`snapshot`] answers questions about one moment, and the `journal` says what happened before it.
//! The debugger's [`session`] and the library's `History` each keep a journal, and each has its own way
//! to get a snapshot of an earlier moment.

mod agenda;
mod audit;
mod bindings;
mod derivation;
mod explanation;
mod figures;
mod finding;
pub(crate) mod heat;
mod history;
mod journal;
mod last_match;
mod provenance;
mod questions;
mod rewind;
pub(crate) mod session;
pub(crate) mod snapshot;
mod why;

pub use agenda::{Agenda, AgendaEntry, Criterion};
pub(crate) use audit::{Audit, Auditor};
pub(crate) use bindings::written;
pub use derivation::{Cause, Derivation, Removal, Why};
pub(crate) use explanation::Detail;
pub use explanation::{DecidedBy, Explanation, MoveExplanation, Reason, ReasonKind, SearchSummary, TieBreak};
pub(crate) use figures::as_integer;
pub(crate) use finding::diagnostics_of;
pub use finding::{Finding, FindingKind, WhyNot};
pub use history::History;
pub(crate) use provenance::{Origin, Provenance};
pub(crate) use session::{
    Breakpoint, CycleSummary, Ended, GameView, Input, RunConfig, Session, Step, StepResult,
};
pub(crate) use why::DEFAULT_WHY_DEPTH;
