//! Games: positions, moves and settling. This layer knows no particular game, and no way of choosing a move.
//!
//! A position is just its facts, so a game needs no agenda: a [`Referee`] plays a move on any
//! machine that holds a position, and the undo trail takes it back.

mod board;
mod circuit;
mod derivation;
mod measures;
mod moves;
mod notation;
mod policy_facts;
mod position;
mod public;
mod referee;
mod script;
pub(crate) mod seeds;
mod settle;
mod setup;
mod twin;

pub(crate) use crate::compile::Colour;
pub(crate) use board::{Drawing, Spot, Square, draw_board, padded};
use measures::measure_number;
pub(crate) use measures::numeric_measures;
pub(crate) use moves::{Move, Moves};
use position::Ply;
pub use position::{Outcome, Position};
pub use public::Game;
pub(crate) use referee::Referee;
pub(crate) use script::{Rematch, Script};
pub(crate) use seeds::{decision_streams, look_ahead_stream};
pub(crate) use setup::Setup;
pub(crate) use twin::{Draws, Ending, GameTwin, LONGEST_ROLLOUT};
