//! What a search maximises.

use crate::compile::Compiled;

/// What the searcher is after.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Aim {
    Winning,
    /// The first measure of a game for one player.
    Measure,
    /// The same, in a game that can only be lost. There any ending is worse than any evaluation.
    Survival,
}

impl Aim {
    pub fn of(program: &Compiled, evaluates: bool) -> Self {
        match (program.game().players.len(), program.game().measures.first()) {
            (1, Some(_)) if evaluates && program.model.can_only_be_lost() => Self::Survival,
            (1, Some(_)) => Self::Measure,
            _ => Self::Winning,
        }
    }
}
