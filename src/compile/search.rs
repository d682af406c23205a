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
    Pvs,
    Mcts,
    Selective,
}

impl Method {
    /// In the order of the variants.
    pub const NAMED: [(&str, Self); 5] = [
        ("alphabeta", Self::AlphaBeta),
        ("expectimax", Self::Expectimax),
        ("pvs", Self::Pvs),
        ("mcts", Self::Mcts),
        ("selective", Self::Selective),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMED[self as usize].0
    }

    /// The names of the options that this method takes.
    pub fn options(self) -> &'static [&'static str] {
        match self {
            Self::AlphaBeta | Self::Expectimax => {
                &["depth", "nodes", "time", "evaluate", "order", "width", "samples"]
            }
            Self::Pvs => &[
                "depth",
                "nodes",
                "time",
                "evaluate",
                "order",
                "width",
                "moves",
                "forced",
                "quiescence",
                "extend",
                "reduce",
                "margin",
                "pass",
                "mate",
                "reuse",
                "samples",
            ],
            Self::Selective => &["depth", "nodes", "time", "evaluate", "samples", "within"],
            Self::Mcts => {
                &["playouts", "time", "rollout", "exploration", "evaluate", "scale", "prior", "reuse"]
            }
        }
    }
}

/// An option whose value is one of the policy's functions.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum SearchFunction {
    Evaluate,
    Order,
    Width,
    Moves,
    Forced,
    Quiescence,
    Extend,
    Reduce,
    Margin,
    Pass,
    Mate,
    Prior,
}

/// What a search can pass to one of its functions.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum SearchArgument {
    Player,
    Move,
    /// The depth that is left. In `pvs` it is 0 or less beyond the horizon.
    Depth,
    /// How many of the position's moves have been tried before this one.
    Rank,
}

impl SearchFunction {
    /// In the order of the variants.
    pub const NAMED: [(&str, Self); 12] = [
        ("evaluate", Self::Evaluate),
        ("order", Self::Order),
        ("width", Self::Width),
        ("moves", Self::Moves),
        ("forced", Self::Forced),
        ("quiescence", Self::Quiescence),
        ("extend", Self::Extend),
        ("reduce", Self::Reduce),
        ("margin", Self::Margin),
        ("pass", Self::Pass),
        ("mate", Self::Mate),
        ("prior", Self::Prior),
    ];

    #[cfg(feature = "cli")]
    pub fn name(self) -> &'static str {
        Self::NAMED[self as usize].0
    }

    /// What it is passed. A function may leave out the last of these, down to `min_arguments`.
    pub fn arguments(self) -> &'static [SearchArgument] {
        use SearchArgument::{Depth, Move, Player, Rank};
        match self {
            Self::Evaluate => &[Player],
            Self::Order | Self::Prior => &[Move],
            Self::Width | Self::Margin | Self::Pass | Self::Mate => &[Depth],
            Self::Moves | Self::Forced | Self::Quiescence => &[Depth],
            Self::Extend => &[Move, Depth],
            Self::Reduce => &[Move, Depth, Rank],
        }
    }

    pub fn min_arguments(self) -> usize {
        if self.lists_moves() || self == Self::Mate { 0 } else { 1 }
    }

    /// Whether it gives a list of moves. The others give a number.
    pub fn lists_moves(self) -> bool {
        matches!(self, Self::Moves | Self::Forced | Self::Quiescence)
    }
}

/// One value for each [`SearchFunction`], in the order of the variants.
pub(crate) type BySearchFunction<T> = [Option<T>; SearchFunction::NAMED.len()];

#[derive(Clone)]
pub(crate) struct SearchModel {
    pub span: Span,
    pub method: Method,
    pub depth: u32,
    /// The budget in nodes, or for MCTS in playouts.
    pub work: Option<u64>,
    pub time: Option<Duration>,
    pub(super) functions: BySearchFunction<FunctionId>,
    /// How many moves are searched at each node, if `width` is a number and not a function.
    pub fixed_width: Option<usize>,
    pub samples: u32,
    /// For a selective search, how far behind the best a move may be at depth 1, and still be searched deeper.
    pub within: f64,
    pub exploration: f64,
    /// For MCTS, the evaluation that stands for odds of e to 1 on a win.
    pub scale: f64,
    /// The name or path of a policy.
    pub rollout: Option<(String, Span)>,
    /// Whether its table or tree is kept for the player's next move.
    pub reuses: bool,
    /// Whether one of its functions reads the legal moves.
    pub reads_moves: bool,
    /// Whether one of its functions reads `played`.
    pub reads_played: bool,
    /// Whether a chance move can change a position's value before any player moves.
    pub sees_chance: bool,
}

impl SearchModel {
    #[inline]
    pub fn function(&self, option: SearchFunction) -> Option<FunctionId> {
        self.functions[option as usize]
    }

    #[inline]
    pub fn has(&self, option: SearchFunction) -> bool {
        self.function(option).is_some()
    }

    /// The options that are given a function, each with that function.
    pub fn functions(&self) -> Vec<(SearchFunction, FunctionId)> {
        let mut given = Vec::new();
        for (_, option) in SearchFunction::NAMED {
            if let Some(function) = self.function(option) {
                given.push((option, function));
            }
        }
        given
    }
}
