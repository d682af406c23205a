//! Public items for solving games and for players written in Rust.

pub use crate::policy::Agent;
pub use crate::search::{PuzzleStrategy, Solution, Solver};
