//! Searches that serve any game: alpha-beta and expectimax, Monte Carlo tree search, solving, and perft.
//!
//! Each is generic over [`GameState`](crate::game::GameState), and knows nothing of policies.

mod aim;
pub(crate) mod alphabeta;
mod budget;
mod key_map;
pub(crate) mod mcts;
mod perft;
mod solve;

use crate::compile::Method;
pub(crate) use aim::Aim;
pub(crate) use budget::Budget;
pub(crate) use solve::{Control, Solution};

/// What a search found. Moves are named by their places among the legal ones.
#[derive(Debug, Clone)]
pub(crate) struct Findings {
    pub method: Method,
    /// The move to play. For an audit, every move that is as good.
    pub best: Vec<usize>,
    /// Positions visited, or playouts made.
    pub work: u64,
    /// The deepest search that was finished.
    pub depth: Option<u32>,
    /// For each move that was searched, its value as a number and in words. Only a thorough search has these.
    pub values: Vec<Option<(f64, String)>>,
    /// The moves that it expects, likewise.
    pub line: Vec<String>,
}

impl Findings {
    pub fn of(method: Method, best: usize) -> Self {
        Self { method, best: vec![best], work: 0, depth: None, values: Vec::new(), line: Vec::new() }
    }
}
