//! What an alpha-beta search must know of its game and its purpose.

use crate::search::objective::Objective;

#[derive(Clone, Copy)]
pub(crate) struct Config {
    pub objective: Objective,
    /// Whether the game's actions call `random`.
    pub calls_random: bool,
    /// Whether the game has `chance` moves.
    pub has_chance: bool,
    pub wanted: SearchGoal,
}

/// What a search is to find.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum SearchGoal {
    Move,
    /// Every move that is as good as the best.
    EveryTie,
    /// The best move, and each move's value and line.
    Values,
}
