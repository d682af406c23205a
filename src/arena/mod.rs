//! Matches between policies: who plays whom, the threads that play the games, and ratings and reports.

mod curve;
mod matches;
#[cfg(feature = "cli")]
pub(crate) mod openings;
mod pool;
mod rating;
#[cfg(feature = "cli")]
pub(crate) mod record;
mod repeats;
mod report;
mod result;
mod run;
mod running_mean;
mod schedule;
mod scorer;
mod seats;
mod suspensions;
mod tally;
mod worker;

pub(crate) use curve::{Curve, Stretch};
pub use matches::Match;
pub(crate) use rating::Estimate;
pub use report::{Measure, Report};
pub(crate) use result::{Details, GameResult};
pub(crate) use running_mean::RunningMean;
pub(crate) use schedule::{Schedule, Seating};
pub(crate) use scorer::Scorer;
pub use tally::Tally;
pub(crate) use worker::MatchWorker;
