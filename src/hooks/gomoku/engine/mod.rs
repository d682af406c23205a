//! The searches behind `threats`. They know nothing of facts or rules, and get every value from their caller.
//!
//! `proof` looks for a forced win by threats, and `root` and `search` are an alpha-beta search. Both work on a `Board`,
//! which knows the `Shape` that a stone would make on each empty cell.
//!
//! A *side* is 0 or 1. Each search starts afresh, so its result depends only on its arguments.

mod board;
mod budget;
mod cell_set;
mod combination;
mod forcing;
mod moves;
mod node;
mod proof;
mod root;
mod score_table;
mod search;
mod shape;
#[cfg(test)]
mod tests;
mod transpositions;

pub(super) use board::{Board, MAX_SIZE, Mark};
pub(super) use budget::Budget;
pub(super) use cell_set::Cell;
pub(super) use proof::{ThreatKinds, forced_win};
pub(super) use root::look_ahead;
pub(super) use score_table::{ScoreRow, ScoreTable};
pub(super) use search::SearchSettings;
pub(super) use shape::Shape;

/// Builds the look-up tables now, so that no move's time is spent on them.
pub(super) fn prepare(exactly_five: bool) {
    shape::Lines::get(exactly_five);
    combination::Combinations::get();
}
