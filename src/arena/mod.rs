//! Matches between policies: who plays whom, the threads that play the games, and ratings and reports.

mod matches;
mod pool;
mod rating;
mod repeats;
mod report;
mod schedule;
mod seats;
mod suspensions;
mod worker;

pub use matches::Match;
pub(crate) use rating::Estimate;
pub use report::{Measure, Report, Tally};
pub(crate) use report::{Scorer, Spread};
pub(crate) use schedule::{Schedule, Seating};
pub(crate) use worker::{Details, GameResult, MatchWorker};
