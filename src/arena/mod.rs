//! Matches between policies: who plays whom, the threads that play the games, and ratings and reports.

pub(crate) mod exports;
mod matches;
#[cfg(feature = "cli")]
pub(crate) mod openings;
mod pool;
mod rating;
#[cfg(feature = "cli")]
pub(crate) mod record;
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
