//! The result of a policy's search.

use std::time::Duration;

use crate::compile::Method;

/// What a search found. A move is named by its index among the legal moves.
///
/// A *thorough* search, as for an explanation, also fills in `elapsed`, `values` and `line`.
#[derive(Debug, Clone)]
pub(crate) struct SearchResult {
    pub method: Method,
    /// The move to play. For an audit, every move that is as good.
    pub best: Vec<usize>,
    /// Positions visited, or playouts made, to pick the move.
    pub work: u64,
    /// `work`, plus the work of finding `values` and `line`.
    pub total_work: u64,
    /// How long `total_work` took.
    pub elapsed: Duration,
    /// The deepest search that was finished.
    pub depth: Option<u32>,
    /// For each move that was searched, its value as a number and in words.
    pub values: Vec<Option<(f64, String)>>,
    /// The principal variation: the moves that the search expects.
    pub line: Vec<String>,
}

impl SearchResult {
    /// A move that was picked with no work.
    pub fn new(method: Method, best: usize) -> Self {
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
