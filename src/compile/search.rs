//! What a policy's `search` declares.

use std::time::Duration;

use crate::eval::FunctionId;
use crate::source::Span;

/// The maximum depth. A search recurses once for each move, on the stack of whatever thread calls it.
pub(crate) const MAX_SEARCH_DEPTH: u32 = 200;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Method {
    AlphaBeta,
    Expectimax,
    Mcts,
    Selective,
}

impl Method {
    /// In the order of the variants.
    pub(super) const NAMED: [(&str, Self); 4] = [
        ("alphabeta", Self::AlphaBeta),
        ("expectimax", Self::Expectimax),
        ("mcts", Self::Mcts),
        ("selective", Self::Selective),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMED[self as usize].0
    }

    /// The names of the options that this method takes.
    pub(super) fn options(self) -> &'static [&'static str] {
        match self {
            Self::AlphaBeta | Self::Expectimax => {
                &["depth", "nodes", "time", "evaluate", "order", "width", "samples"]
            }
            Self::Mcts => &["playouts", "time", "rollout", "exploration"],
            Self::Selective => &["depth", "nodes", "time", "evaluate", "samples", "within"],
        }
    }
}

#[derive(Clone)]
pub(crate) struct SearchModel {
    pub span: Span,
    pub method: Method,
    pub depth: u32,
    /// The budget in nodes, or for MCTS in playouts.
    pub work: Option<u64>,
    pub time: Option<Duration>,
    pub evaluate: Option<FunctionId>,
    pub order: Option<FunctionId>,
    pub width: Option<Width>,
    pub samples: u32,
    /// For a selective search, how far behind the best a move may be at depth 1, and still be searched deeper.
    pub within: f64,
    pub exploration: f64,
    /// The name or path of a policy.
    pub rollout: Option<(String, Span)>,
    /// Whether `evaluate`, `order` or `width` reads the legal moves.
    pub reads_moves: bool,
    /// Whether one of those functions reads `played`.
    pub reads_played: bool,
    /// Whether a chance move can change a position's value before any player moves.
    pub sees_chance: bool,
}

/// How many moves are searched at each node.
#[derive(Clone, Copy)]
pub(crate) enum Width {
    Fixed(usize),
    /// A function of the depth that is left.
    Function(FunctionId),
}
