//! Looks into a run or a decision. Data goes in and data comes out; nothing here prints.

mod audit;
mod curve;
mod explanation;
pub(crate) mod exports;
pub(crate) mod heat;
pub(crate) mod session;
pub(crate) mod snapshot;
mod subject;

pub(crate) use audit::{Audit, Auditor};
pub(crate) use curve::{Curve, Stretch};
pub(crate) use explanation::{DecidedBy, Explanation, MoveExplanation, Reason};
pub(crate) use session::{
    Breakpoint, CycleSummary, Ended, GameView, Input, Origin, Provenance, RunConfig, Session, Step,
};
pub(crate) use snapshot::{Snapshot, written};
