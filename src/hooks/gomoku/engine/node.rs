//! A position's place in the main search, and the scale of its values.

use super::board::Cell;
use super::transpositions::{Bound, Finding};

/// A win is worth this, less the number of moves that it takes.
pub const WIN: i32 = 30_000;

/// No static value goes beyond this, so any value that does is a win or a loss.
pub const UNDECIDED: i32 = 20_000;

#[derive(Clone, Copy)]
pub struct Node {
    pub side: usize,
    /// Moves from the root.
    pub ply: usize,
    pub depth: i32,
    pub alpha: i32,
    pub beta: i32,
}

impl Node {
    /// The position after a move that uses up some depth.
    pub fn next(self, cost: i32) -> Self {
        let Self { side, ply, depth, alpha, beta } = self;
        Self { side: 1 - side, ply: ply + 1, depth: depth - cost, alpha: -beta, beta: -alpha }
    }

    pub fn win_in(self, moves: i32) -> i32 {
        WIN - self.ply as i32 - moves
    }

    /// What to remember of a search that gave this value.
    pub fn finding(self, value: i32, best: Option<Cell>) -> Finding {
        let bound = match value {
            _ if value >= self.beta => Bound::AtLeast,
            _ if value <= self.alpha => Bound::AtMost,
            _ => Bound::Exact,
        };
        Finding::new(shifted(value, self.ply as i32), bound, self.depth, best)
    }

    /// The value from an earlier search, if that is enough for this one. A win or a loss holds at any depth.
    pub fn settled_by(self, known: Finding) -> Option<i32> {
        let value = shifted(known.value.into(), -(self.ply as i32));
        let (is_enough, is_final) = match known.bound {
            Bound::Exact => (true, value.abs() > UNDECIDED),
            Bound::AtLeast => (value >= self.beta, value > UNDECIDED),
            Bound::AtMost => (value <= self.alpha, value < -UNDECIDED),
        };
        (is_enough && (is_final || i32::from(known.depth) >= self.depth)).then_some(value)
    }
}

/// A win's length counts from the root in the search, and from its own position in the table.
fn shifted(value: i32, moves: i32) -> i32 {
    if value.abs() > UNDECIDED { value + value.signum() * moves } else { value }
}
