//! What the search asks of the policy's functions, with the default for each that is not given.

use super::value::Value;
use crate::compile::{MAX_SEARCH_DEPTH, SearchFunction, SearchModel};
use crate::game::{Moves, SearchState};
use crate::source::Result;

/// A depth stays within this distance of 0.
pub(super) const MAX_DEPTH: i32 = MAX_SEARCH_DEPTH as i32;

/// A position, and the policy's knowledge of it.
pub(super) struct Knowledge<'a, S: SearchState> {
    pub state: &'a mut S,
    pub model: &'a SearchModel,
    /// The searcher's seat.
    pub seat: usize,
    /// Scratch space.
    legal: Moves<S::Move>,
}

impl<'a, S: SearchState> Knowledge<'a, S> {
    pub fn new(state: &'a mut S, model: &'a SearchModel) -> Self {
        Self { seat: state.turn(), state, model, legal: Moves::default() }
    }

    #[inline]
    pub fn is_searchers_turn(&self) -> bool {
        self.state.turn() == self.seat
    }

    #[inline]
    pub fn play(&mut self, chosen: &S::Move) -> Result<()> {
        let next = if self.model.reads_moves { Some(&mut self.legal) } else { None };
        self.state.play_ahead(chosen, false, 0, next)
    }

    pub fn pass(&mut self) -> Result<()> {
        self.state.pass(if self.model.reads_moves { Some(&mut self.legal) } else { None })
    }

    /// The evaluation, for the side that is to move.
    #[inline]
    pub fn evaluate(&mut self) -> Result<f64> {
        if !self.model.has(SearchFunction::Evaluate) {
            return Ok(0.0);
        }
        let evaluation = self.state.evaluate(self.seat)?;
        Ok(if self.is_searchers_turn() { evaluation } else { -evaluation })
    }

    /// Replaces `moves` with those that `forced` or `quiescence` lists.
    #[inline]
    pub fn select(&mut self, option: SearchFunction, depth: i32, moves: &mut Vec<S::Move>) -> Result<()> {
        moves.clear();
        if self.model.has(option) {
            self.state.select_moves(option, depth, moves)?;
        }
        Ok(())
    }

    /// Replaces `moves` with those that the option `moves` lists, or with every legal move if it lists none.
    pub fn select_ordinary(&mut self, depth: i32, moves: &mut Vec<S::Move>) -> Result<()> {
        self.select(SearchFunction::Moves, depth, moves)?;
        if moves.is_empty() {
            self.state.list_moves(&mut self.legal)?;
            std::mem::swap(moves, &mut self.legal.list);
        }
        Ok(())
    }

    #[inline]
    pub fn order(&mut self, listed: &S::Move) -> Result<Value> {
        if !self.model.has(SearchFunction::Order) {
            return Ok(Value::DRAW);
        }
        Ok(Value::of(self.state.order(listed)?))
    }

    pub fn width(&mut self, depth: i32) -> Result<usize> {
        if !self.model.has(SearchFunction::Width) {
            return Ok(self.model.fixed_width.unwrap_or(usize::MAX));
        }
        Ok(self.state.score_depth(SearchFunction::Width, depth)?.max(1.0) as usize)
    }

    /// Without a `margin`, no distance is enough.
    pub fn margin(&mut self, depth: i32) -> Result<f64> {
        if !self.model.has(SearchFunction::Margin) {
            return Ok(f64::INFINITY);
        }
        Ok(self.state.score_depth(SearchFunction::Margin, depth)?.max(0.0))
    }

    /// How many plies `pass` or `mate` gives, rounded towards 0.
    #[inline]
    pub fn plies(&mut self, option: SearchFunction, depth: i32) -> Result<i32> {
        if !self.model.has(option) {
            return Ok(0);
        }
        Ok((self.state.score_depth(option, depth)? as i32).clamp(-MAX_DEPTH, MAX_DEPTH))
    }

    /// How many plies `extend` or `reduce` gives a move, rounded towards 0.
    #[inline]
    pub fn plies_for(
        &mut self,
        option: SearchFunction,
        listed: &S::Move,
        depth: i32,
        rank: usize,
    ) -> Result<i32> {
        if !self.model.has(option) {
            return Ok(0);
        }
        let plies = self.state.score_move(option, listed, depth, rank)?;
        Ok((plies as i32).clamp(-MAX_DEPTH, MAX_DEPTH))
    }
}
