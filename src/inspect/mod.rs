//! Looks into a run or a decision. Data goes in and data comes out; nothing here prints.

mod audit;
mod curve;
mod explanation;
pub(crate) mod heat;
mod scene;
mod session;
mod subject;

pub(crate) use audit::{Audit, Auditor};
pub(crate) use curve::{Curve, Stretch};
pub(crate) use explanation::{Appraisal, Explanation, Grounds, Reason};
pub(crate) use scene::{Scene, written};
pub(crate) use session::{Account, Breakpoint, Cast, Ended, Input, Lineage, Origin, Session, Step, Table};
