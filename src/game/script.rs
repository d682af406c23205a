//! The moves of a recorded game, for whoever plays it again.

use std::sync::Arc;

use super::{Move, Position};

/// What it takes, beyond a seed and a number, to play a game of a match again.
#[derive(Clone, Default)]
pub(crate) struct ReplaySetup {
    /// Each seat's place in the order that the players were given, if that is not the seat's own.
    pub seating: Vec<usize>,
    pub script: Script,
}

/// It holds for as long as a position has had its moves and no others.
#[derive(Clone, Default)]
pub(crate) struct Script {
    /// From the start position, chance's included. `None` is a resignation.
    plies: Arc<[Option<String>]>,
    /// How many of the position's are known to be these.
    checked: usize,
    /// Whether the match called it a draw after its last move.
    is_adjudicated: bool,
}

impl Script {
    pub fn new(moves: Vec<String>, ends_in_resignation: bool) -> Self {
        let plies = moves.into_iter().map(Some).chain(ends_in_resignation.then_some(None));
        Self { plies: plies.collect(), checked: 0, is_adjudicated: false }
    }

    pub fn adjudicated(self, is_adjudicated: bool) -> Self {
        Self { is_adjudicated, ..self }
    }

    /// Whether the position is the one at which the match called it a draw.
    pub fn ends_in_a_draw_at(&mut self, position: &Position) -> bool {
        self.is_adjudicated && position.history.len() == self.plies.len() && self.is_followed(position)
    }

    fn is_followed(&mut self, position: &Position) -> bool {
        for (ply, text) in position.history.iter().zip(&*self.plies).skip(self.checked) {
            let agrees = match (&ply.chosen, text) {
                (Some(chosen), Some(text)) => is_written(position, chosen, text),
                (chosen, text) => chosen.is_none() && text.is_none(),
            };
            if !agrees {
                return false;
            }
        }
        self.checked = position.history.len();
        true
    }

    pub fn plies(&self) -> &[Option<String>] {
        &self.plies
    }

    /// The place of its next move among the legal ones, or `Some(None)` to resign. `None` if it has
    /// ended, or the game has gone another way.
    pub fn next(&mut self, position: &Position) -> Option<Option<usize>> {
        let played = position.history.len();
        if played >= self.plies.len() || position.is_over() || !self.is_followed(position) {
            return None;
        }
        let Some(text) = &self.plies[played] else { return Some(None) };
        position.legal.list.iter().position(|listed| is_written(position, listed, text)).map(Some)
    }

    /// Draws chance's move even if it has its own, since the rules' later draws come from the same stream.
    pub fn draw(&mut self, position: &mut Position) -> usize {
        let drawn = position.legal.draw(&mut position.machine.random);
        self.next(position).flatten().unwrap_or(drawn)
    }
}

/// Version 1 of the record may have a symbol in capitals as a bare word.
fn is_written(position: &Position, listed: &Move, text: &str) -> bool {
    let fact = position.export(listed);
    position.referee.program.literal(&fact) == text || fact.to_string() == text
}
