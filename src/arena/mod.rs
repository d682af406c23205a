//! Matches between policies: who plays whom, the threads that play the games, and ratings and reports.

pub(crate) mod exports;
mod matches;
#[cfg(feature = "cli")]
pub(crate) mod openings;
mod play;
mod pool;
mod rating;
#[cfg(feature = "cli")]
pub(crate) mod record;
mod repeats;
mod report;
mod result;
mod schedule;
mod scorer;
mod seats;
mod spread;
mod suspensions;
mod tally;
mod worker;

pub use matches::Match;
pub(crate) use rating::Estimate;
pub use report::{Measure, Report};
pub(crate) use result::{Details, GameResult};
pub(crate) use schedule::{Schedule, Seating};
pub(crate) use scorer::Scorer;
pub(crate) use spread::Spread;
pub use tally::Tally;
pub(crate) use worker::MatchWorker;
