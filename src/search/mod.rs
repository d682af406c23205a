//! Searches that serve any game: alpha-beta and expectimax, Monte Carlo tree search, solving, and perft.
//!
//! Each is generic over [`GameState`](crate::game::GameState), and knows nothing of policies.

pub(crate) mod alphabeta;
mod budget;
mod findings;
mod key_map;
pub(crate) mod mcts;
mod objective;
mod perft;
mod solve;

pub(crate) use budget::Budget;
pub(crate) use findings::Findings;
pub(crate) use objective::Objective;
pub use solve::{PuzzleStrategy, Solution, Solver};
