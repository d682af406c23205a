//! The exact value of a game, and the classic ways of searching for a puzzle's solution.

mod expectation;
mod explorer;
mod graph;
mod induction;
mod puzzle;
mod retrograde;
mod solver;

pub use puzzle::PuzzleStrategy;
pub use solver::{Solution, Solver};
