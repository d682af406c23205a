//! Matches between policies: who plays whom, the threads that play the games, and ratings and reports.

#[cfg(feature = "cli")]
mod curve;
mod game_record;
mod matches;
#[cfg(feature = "cli")]
pub(crate) mod openings;
#[cfg(feature = "cli")]
mod paired;
mod pool;
mod random_opening;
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
#[cfg(feature = "cli")]
mod sprt;
mod suspensions;
mod tally;
mod worker;

#[cfg(feature = "cli")]
pub(crate) use curve::{Curve, Stretch};
pub use game_record::GameRecord;
pub use matches::Match;
#[cfg(feature = "cli")]
pub(crate) use paired::{Difference, Series, merit};
#[cfg(feature = "cli")]
pub(crate) use rating::Estimate;
pub use report::{Measure, Report};
#[cfg(feature = "cli")]
pub(crate) use result::{Details, GameResult};
#[cfg(feature = "cli")]
pub(crate) use running_mean::RunningMean;
#[cfg(feature = "cli")]
pub(crate) use schedule::{Schedule, Seating};
#[cfg(feature = "cli")]
pub(crate) use scorer::Scorer;
#[cfg(feature = "cli")]
pub(crate) use sprt::{EloBounds, Sprt, SprtResult, Verdict};
pub use tally::Tally;
#[cfg(feature = "cli")]
pub(crate) use worker::MatchWorker;
