//! The result of a policy's search.

use std::time::Duration;

use super::score::Score;
use crate::compile::Method;

/// What a search found. A move is named by its index among the legal moves.
///
/// A *thorough* search, as for an explanation, also fills in `elapsed`, `values`, `lines` and `left_out`.
#[derive(Debug, Clone)]
pub(crate) struct SearchResult {
    pub method: Method,
    /// The move to play. For an audit, every move that is as good.
    pub best: Vec<usize>,
    /// Positions visited, or playouts made, to pick the move.
    pub work: u64,
    /// `work`, plus the work of finding `values` and `lines`.
    pub total_work: u64,
    /// How long `total_work` took.
    pub elapsed: Duration,
    /// The deepest search that was finished.
    pub depth: Option<u32>,
    /// The best move's value at that depth.
    pub(super) value: Option<Score>,
    /// The index of each guess that was searched, and how many samples drew it. The lines are on the first.
    /// It is empty for `mcts`, which draws a guess for each playout.
    pub guesses: Vec<(usize, u32)>,
    /// For each move that was searched, its value as a number and in words.
    pub values: Vec<Option<(f64, String)>>,
    /// For each move that has a value, the line behind that value. The best move's is the principal variation.
    pub lines: Vec<Option<Line>>,
    /// The candidates that an option such as `width` kept it from trying. If any other has no value, the
    /// budget ended first.
    pub left_out: Vec<usize>,
}

/// The moves that a search expects after one move of the root.
///
/// This is all that an explanation knows of a search. It replays the moves by `SearchState::play_ahead`, with
/// sample 0, and so sees for itself where chance moves, what is drawn and whether the game ends.
#[derive(Debug, Clone)]
pub(crate) struct Line {
    /// As `GameState::write` gives them: the root's move first, and chance's included.
    pub moves: Vec<String>,
    pub end: LineEnd,
}

/// Why a line stops where it does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum LineEnd {
    /// The search valued the last position without looking further. Unless the game is over there, it called
    /// `evaluate` for this seat, and negated the result if the seat is not the searcher's.
    Leaf { seat: usize },
    /// The value comes from further on, but the rest of the line is not known, as when a budget ends.
    Cut,
    /// The moves are the most visited of a tree, and the value is a mean over playouts.
    MostVisited,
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
            value: None,
            guesses: Vec::new(),
            values: Vec::new(),
            lines: Vec::new(),
            left_out: Vec::new(),
        }
    }

    /// The line behind a move's value.
    pub fn line(&self, index: usize) -> Option<&Line> {
        self.lines.get(index)?.as_ref()
    }

    /// Nodes or playouts a second.
    pub fn rate(&self) -> u64 {
        (self.total_work as f64 / self.elapsed.as_secs_f64().max(1e-9)) as u64
    }
}
