//! A policy's `evaluate` and `prior`, which guide a search.

use crate::compile::SearchFunction;
use crate::game::{GameState, SearchState};
use crate::source::Result;

/// Calls a policy's functions on the position that a search has reached. Each method appends its results.
pub(crate) trait Guide<S: GameState> {
    /// What `evaluate` gives each seat.
    fn evaluate(&mut self, state: &mut S, values: &mut Vec<f64>) -> Result<()>;

    /// What `prior` gives each of the moves.
    fn weigh(&mut self, state: &mut S, moves: &[S::Move], weights: &mut Vec<f64>) -> Result<()>;
}

/// The guide for a state that can call the functions by itself.
pub(crate) struct OwnFunctions;

impl<S: SearchState> Guide<S> for OwnFunctions {
    fn evaluate(&mut self, state: &mut S, values: &mut Vec<f64>) -> Result<()> {
        for seat in 0..state.seats() {
            values.push(state.evaluate(seat)?);
        }
        Ok(())
    }

    fn weigh(&mut self, state: &mut S, moves: &[S::Move], weights: &mut Vec<f64>) -> Result<()> {
        for listed in moves {
            weights.push(state.score_move(SearchFunction::Prior, listed, 0, 0)?);
        }
        Ok(())
    }
}
