//! The searches behind `threats`. They know nothing of facts or rules, and get every value from their caller.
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
mod search;
mod shape;
#[cfg(test)]
mod tests;
mod transpositions;
mod values;

pub(super) use board::{Board, Cell, LARGEST, Mark};
pub(super) use budget::Budget;
pub(super) use proof::{ThreatKinds, forced_win};
pub(super) use root::look_ahead;
pub(super) use search::Plan;
pub(super) use shape::{Shape, prepare};
pub(super) use values::{Entry, Values};
