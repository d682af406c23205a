//! The moves of a recorded game, for replaying it.

use std::sync::Arc;

use super::{Move, Position};

/// What it takes, beyond a seed and a number, to play a game of a match again.
#[derive(Clone, Default)]
pub(crate) struct ReplaySetup {
    /// For each seat, the index of its player in the order that they were given. Empty if that is the
    /// seats' order.
    pub seating: Vec<usize>,
    pub script: Script,
}

/// The recorded moves of a game. They apply for as long as a position's history is a prefix of them.
#[derive(Clone, Default)]
pub(crate) struct Script {
    /// From the start position, chance's included. `None` is a resignation.
    plies: Arc<[Option<String>]>,
    /// How many plies of the position's history have been found to match.
    checked: usize,
    /// Whether the match called it a draw after its last move.
    is_adjudicated: bool,
}

impl Script {
    /// Whether the position is the one at which the match called it a draw.
    pub fn ends_in_a_draw_at(&mut self, position: &Position) -> bool {
        self.is_adjudicated && position.history.len() == self.plies.len() && self.is_followed(position)
    }

    fn is_followed(&mut self, position: &Position) -> bool {
        for (ply, text) in position.history.iter().zip(&*self.plies).skip(self.checked) {
            let agrees = match (&ply.chosen, text) {
                (Some(chosen), Some(text)) => is_written(position, chosen, text),
                (None, None) => true,
                _ => false,
            };
            if !agrees {
                return false;
            }
        }
        self.checked = position.history.len();
        true
    }

    /// The index of the next recorded move among the legal ones, or `Some(None)` for a resignation.
    /// `None` if the script has ended, or the game has left it.
    pub fn next(&mut self, position: &Position) -> Option<Option<usize>> {
        let played = position.history.len();
        if played >= self.plies.len() || position.is_over() || !self.is_followed(position) {
            return None;
        }
        let Some(text) = &self.plies[played] else { return Some(None) };
        position.legal.list.iter().position(|listed| is_written(position, listed, text)).map(Some)
    }
}

#[cfg(feature = "cli")]
impl Script {
    pub fn new(moves: Vec<String>, ends_in_resignation: bool) -> Self {
        let mut plies: Vec<Option<String>> = moves.into_iter().map(Some).collect();
        if ends_in_resignation {
            plies.push(None);
        }
        Self { plies: plies.into(), checked: 0, is_adjudicated: false }
    }

    pub fn adjudicated(self, is_adjudicated: bool) -> Self {
        Self { is_adjudicated, ..self }
    }

    pub fn plies(&self) -> &[Option<String>] {
        &self.plies
    }

    /// The index of chance's move. It is drawn even if the script has one, because the rules' later
    /// draws come from the same stream.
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
