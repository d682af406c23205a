//! Guesses at what a player cannot see.
//!
//! A player's *belief* is a probability distribution over whole positions, given what it has observed. It is
//! filtered: each observation takes the belief before it one step on, so a game's cost grows with its length.
//! `exact` keeps every possible position for as long as they are few, and `particles` keeps a sample after that.

mod belief;
mod exact;
mod guesses;
mod particles;
mod set_up;
mod simulator;
mod state;
#[cfg(test)]
mod tests;

pub(crate) use belief::Belief;
pub(crate) use guesses::{Accuracy, Guess, Guesses};
