//! Looks into a run or a decision. Data goes in and data comes out; nothing here prints.

mod explanation;

pub(crate) use explanation::{Appraisal, Explanation, Grounds, Reason};
