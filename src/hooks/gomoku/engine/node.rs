//! A node of the alpha-beta search, and the scale of its values.

use super::cell_set::Cell;
use super::transpositions::{Bound, TableEntry};

/// A win is worth this, less the number of moves that it takes.
pub const WIN: i32 = 30_000;

/// No static value goes beyond this, so any value that does is a win or a loss.
pub const MAX_UNDECIDED: i32 = 20_000;

#[derive(Clone, Copy)]
pub struct Node {
    pub side: usize,
    /// Moves from the root.
    pub ply: usize,
    /// How many more moves to search. It goes below 0 while threats are answered.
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

    pub fn win_in(self, plies: i32) -> i32 {
        WIN - self.ply as i32 - plies
    }

    /// The transposition table's entry for a search of this node that gave `value`.
    pub fn table_entry(self, value: i32, best: Option<Cell>) -> TableEntry {
        let bound = if value >= self.beta {
            Bound::AtLeast
        } else if value <= self.alpha {
            Bound::AtMost
        } else {
            Bound::Exact
        };
        TableEntry::new(adjust_distance(value, self.ply as i32), bound, self.depth, best)
    }

    /// The value from an earlier search, if that is enough for this one. A win or a loss holds at any depth.
    pub fn cutoff_from(self, entry: TableEntry) -> Option<i32> {
        let value = adjust_distance(entry.value.into(), -(self.ply as i32));
        let is_usable = match entry.bound {
            Bound::Exact => true,
            Bound::AtLeast => value >= self.beta,
            Bound::AtMost => value <= self.alpha,
        };
        let is_proven = match entry.bound {
            Bound::Exact => value.abs() > MAX_UNDECIDED,
            Bound::AtLeast => value > MAX_UNDECIDED,
            Bound::AtMost => value < -MAX_UNDECIDED,
        };
        let is_deep_enough = is_proven || i32::from(entry.depth) >= self.depth;
        (is_usable && is_deep_enough).then_some(value)
    }
}

/// A win's length counts from the root in the search, and from its own position in the table.
fn adjust_distance(value: i32, plies: i32) -> i32 {
    if value.abs() > MAX_UNDECIDED { value + value.signum() * plies } else { value }
}
