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

use std::time::Duration;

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
    /// Positions visited, or playouts made, to pick the move.
    pub work: u64,
    /// The same, with the search for every move's value and for the expected line.
    pub total_work: u64,
    /// How long all that took, if the search was thorough.
    pub elapsed: Duration,
    /// The deepest search that was finished.
    pub depth: Option<u32>,
    /// For each move that was searched, its value as a number and in words. Only a thorough search has these.
    pub values: Vec<Option<(f64, String)>>,
    /// The moves that it expects, likewise.
    pub line: Vec<String>,
}

impl Findings {
    pub fn of(method: Method, best: usize) -> Self {
        Self {
            method,
            best: vec![best],
            work: 0,
            total_work: 0,
            elapsed: Duration::ZERO,
            depth: None,
            values: Vec::new(),
            line: Vec::new(),
        }
    }

    /// Nodes or playouts a second.
    pub fn rate(&self) -> u64 {
        (self.total_work as f64 / self.elapsed.as_secs_f64().max(1e-9)) as u64
    }
}
