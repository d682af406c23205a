//! The little that a selective search needs of a game, so that a hook can supply it.

use crate::game::{Moves, Outcome, SearchState};
use crate::search::objective::Objective;
use crate::source::Result;

/// A position on which moves are made and unmade. Saves work as those of a `GameState` do.
pub(crate) trait Tree {
    type Move: Clone;
    type Saved;

    fn save(&mut self) -> Self::Saved;

    fn restore(&mut self, saved: &Self::Saved);

    fn release(&mut self, _: Self::Saved) {}

    fn list_moves(&mut self, moves: &mut Moves<Self::Move>) -> Result<()>;

    /// Plays one sample of a move, as `SearchState::play_ahead` does, and says whether it drew at random.
    fn play(
        &mut self,
        chosen: &Self::Move,
        is_chance: bool,
        sample: u32,
        next: Option<&mut Moves<Self::Move>>,
    ) -> Result<bool>;

    fn is_searchers_turn(&self) -> bool;

    /// What the position is worth to the searcher, without looking ahead.
    fn value(&mut self) -> Result<f64>;
}

/// Any game, by its rules.
pub(super) struct RulesTree<'a, S: SearchState> {
    pub state: &'a mut S,
    /// The searcher's seat.
    pub seat: usize,
    pub objective: Objective,
    pub calls_random: bool,
    pub has_evaluate: bool,
}

impl<S: SearchState> Tree for RulesTree<'_, S> {
    type Move = S::Move;
    type Saved = S::Saved;

    fn save(&mut self) -> S::Saved {
        self.state.save()
    }

    fn restore(&mut self, saved: &S::Saved) {
        self.state.restore(saved);
    }

    fn release(&mut self, saved: S::Saved) {
        self.state.release(saved);
    }

    fn list_moves(&mut self, moves: &mut Moves<S::Move>) -> Result<()> {
        self.state.list_moves(moves)
    }

    fn play(
        &mut self,
        chosen: &S::Move,
        is_chance: bool,
        sample: u32,
        next: Option<&mut Moves<S::Move>>,
    ) -> Result<bool> {
        self.state.play_ahead(chosen, is_chance, sample, next)?;
        Ok(self.calls_random && self.state.random().was_used())
    }

    fn is_searchers_turn(&self) -> bool {
        self.state.turn() == self.seat
    }

    fn value(&mut self) -> Result<f64> {
        match self.state.outcome(self.seat) {
            None if self.has_evaluate => self.state.evaluate(self.seat),
            None if self.objective == Objective::Payoff => Ok(0.0),
            Some(_) if self.objective == Objective::Payoff => self.state.payoff(self.seat),
            _ if self.objective != Objective::Win => self.state.first_measure(),
            Some(Outcome::Win) => Ok(1.0),
            Some(Outcome::Loss) => Ok(-1.0),
            Some(Outcome::Draw) | None => Ok(0.0),
        }
    }
}
