//! Searches that serve any game: alpha-beta and expectimax, principal variation search, selective search, Monte
//! Carlo tree search, solving, and perft.
//!
//! Each is generic over [`GameState`](crate::game::GameState), and knows nothing of policies.

pub(crate) mod alphabeta;
mod budget;
pub(crate) mod determinised;
#[cfg(feature = "cli")]
mod divide;
mod key_map;
pub(crate) mod mcts;
mod objective;
mod perft;
pub(crate) mod pvs;
mod score;
mod search_result;
pub(crate) mod selective;
mod solve;

pub(crate) use budget::Budget;
#[cfg(feature = "cli")]
pub(crate) use divide::MoveCount;
pub(crate) use objective::Objective;
pub(crate) use search_result::{Line, LineEnd, SearchResult};
pub use solve::{PuzzleStrategy, Solution, Solver};
