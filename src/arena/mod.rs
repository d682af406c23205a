//! Matches between policies: who plays whom, the threads that play the games, and ratings and reports.

mod contest;
mod crew;
mod rating;
mod report;
mod schedule;
mod seats;
mod table;

pub use contest::Match;
pub(crate) use rating::Estimate;
pub(crate) use report::{Conduct, Scorer, Spread};
pub use report::{Measure, Report, Tally};
pub(crate) use schedule::Schedule;
pub(crate) use table::{Details, GameResult, Table};
