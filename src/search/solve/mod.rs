//! The exact value of a game, and the classic ways of searching for a puzzle's solution.

mod expectation;
mod explorer;
mod graph;
mod puzzle;
mod values;

pub(crate) use puzzle::Control;

use crate::error::{Diagnostic, ErrorKind, Result};
use crate::game::{Outcome, Position};
use explorer::Explorer;

#[derive(Debug, Clone)]
pub(crate) struct Solution {
    /// For the player to move. `None` if the search gave up, which proves nothing.
    pub value: Option<Outcome>,
    /// Under chance, the mean of 1 for a win and -1 for a loss; or the measure, where that is the aim.
    pub expected: Option<f64>,
    pub line: Vec<String>,
    /// How many times a position's moves were all tried.
    pub expanded: u64,
}

impl Position {
    /// Whether it is for one player, who is to find a way to win, with no chance.
    pub(crate) fn is_puzzle(&self) -> bool {
        self.referee.program.game().players.len() == 1
            && !self.referee.has_chance()
            && !self.aims_at_its_measure()
    }

    pub(crate) fn aims_at_its_measure(&self) -> bool {
        let (program, game) = (&self.referee.program, self.referee.program.game());
        game.players.len() == 1
            && !game.measures.is_empty()
            && (self.referee.has_chance() || !program.model.can_be_won())
    }

    /// With perfect play by all. Against several others, they are taken to play as one.
    pub(crate) fn solve(&self) -> Result<Solution> {
        values::solve(self.explorer(None)?)
    }

    /// `estimate` is a function of the game, which guesses how many moves are left.
    pub(crate) fn solve_puzzle(&self, control: Control, estimate: Option<u32>) -> Result<Solution> {
        control.search(self.explorer(estimate.filter(|_| control.is_informed()))?)
    }

    fn explorer(&self, estimate: Option<u32>) -> Result<Explorer> {
        if self.referee.draws {
            let message =
                format!("`{}` cannot be solved: its rules call `random`", self.referee.program.game().name);
            return Err(Diagnostic::error(message)
                .with_help("a `chance` move can be, since its odds are known")
                .into_error(ErrorKind::Load));
        }
        Ok(Explorer::new(self, estimate))
    }
}
