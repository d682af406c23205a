//! Games: positions, moves and settling. This layer knows no particular game, and no way of choosing a move.
//!
//! A position is just its facts, so a game needs no agenda: a [`Referee`] plays a move on any
//! machine that holds a position, and the undo trail takes it back.

mod advance;
mod board;
mod derivation;
mod guess;
mod legal_moves;
mod machine_state;
mod measures;
mod moves;
#[cfg(feature = "cli")]
mod notation;
mod observation;
mod outcome;
mod playout;
mod policy_facts;
mod position;
mod position_state;
mod possible;
mod public;
mod reading;
mod referee;
mod script;
pub(crate) mod seeds;
mod settle;
mod setup;
mod state;
mod unless;
mod view;
mod visibility;

#[cfg(feature = "cli")]
pub(crate) use crate::compile::Colour;
#[cfg(feature = "cli")]
pub(crate) use board::{Drawing, Spot, Square, draw_board, padded};
pub(crate) use derivation::Stratum;
pub(crate) use guess::{Accuracy, Belief, Guess, Guesses};
pub(crate) use machine_state::MachineState;
pub(crate) use moves::{Move, Moves};
pub use outcome::Outcome;
pub(crate) use outcome::{Ending, Payoffs};
pub(crate) use playout::{
    LoopExit, MAX_ROLLOUT_PLIES, Pick, Picker, PlyCount, RandomPlayers, play_chance, play_listed, play_to_end,
};
pub(crate) use position::Nature;
pub use position::Position;
pub use possible::PossibleFacts;
pub use public::Game;
pub(crate) use referee::{GameTwin, Referee};
pub(crate) use script::{ReplaySetup, Script};
pub(crate) use seeds::GameStreams;
pub(crate) use setup::Setup;
pub(crate) use state::{GameState, SearchState};
pub(crate) use visibility::Viewer;
