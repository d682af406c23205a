//! What a search maximises.

use crate::compile::Compiled;

/// What the searching player tries to maximise.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Objective {
    Win,
    /// The game's `payoff`.
    Payoff,
    /// The first measure of a game for one player.
    Measure,
    /// The first measure of a game that can only be lost, where any ending is worse than any evaluation.
    Survival,
}

impl Objective {
    /// For a search that has no `evaluate` function.
    pub fn of(program: &Compiled) -> Self {
        let game = program.game();
        if game.payoff.is_some() {
            Self::Payoff
        } else if game.players.len() == 1 && !game.measures.is_empty() {
            Self::Measure
        } else {
            Self::Win
        }
    }

    /// For a search that has an `evaluate` function.
    pub fn with_evaluation(program: &Compiled) -> Self {
        match Self::of(program) {
            Self::Measure if program.model.can_only_be_lost() => Self::Survival,
            objective => objective,
        }
    }
}
