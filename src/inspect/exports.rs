//! The part of `inspect` that is public.

pub use super::agenda::{Agenda, AgendaEntry, Criterion};
pub use super::derivation::{Cause, Derivation, Removal, Why};
pub use super::explanation::{
    DecidedBy, Explanation, MoveExplanation, Reason, ReasonKind, SearchSummary, TieBreak,
};
pub use super::finding::{Finding, FindingKind, WhyNot};
pub use super::history::History;
