//! Games, the policies that play them, and matches between those. This layer knows no particular game.
//!
//! A position is just its facts, so a game needs no agenda: a [`Referee`] plays a move on any
//! machine that holds a position, and the undo trail takes it back.

mod board;
mod circuit;
mod contest;
mod crew;
mod decision;
mod derivation;
mod gallery;
mod look_ahead;
mod mind;
mod moves;
mod notation;
mod outsider;
mod perft;
mod player;
mod policy;
mod position;
mod public;
mod rating;
mod recall;
mod referee;
mod report;
mod schedule;
mod script;
mod search;
mod settle;
mod setup;
mod solve;
mod table;
mod twin;

pub(crate) use crate::compile::Colour;
pub(crate) use board::{Drawing, Spot, Square, padded};
pub use contest::Match;
pub use decision::Decision;
pub(crate) use decision::Opinions;
pub(crate) use gallery::{Gallery, Spectator};
pub(crate) use look_ahead::look_ahead_stream;
pub(crate) use mind::{Mind, Thought, decision_streams};
pub(crate) use moves::{Move, Moves};
pub(crate) use outsider::Outsider;
pub use player::Player;
pub use policy::Policy;
use position::Ply;
pub use position::{Outcome, Position};
pub use public::Game;
pub(crate) use rating::Estimate;
pub(crate) use referee::Referee;
pub(crate) use report::Spread;
pub(crate) use report::{Conduct, Scorer};
pub use report::{Measure, Report, Tally};
pub(crate) use schedule::Schedule;
pub(crate) use script::{Rematch, Script};
pub(crate) use search::Findings;
use search::LONGEST_ROLLOUT;
pub(crate) use setup::Setup;
pub(crate) use solve::{Control, Solution};
use table::measure_number;
pub(crate) use table::numeric_measures;
pub(crate) use table::{Details, GameResult, Table};
pub(crate) use twin::{Draws, Ending, GameTwin};
