//! What a `game` declares.

use crate::eval::{FunctionId, Verb};
use crate::value::{KindId, Type, Word};

/// A `game` declaration. The fields from `player` on are the kinds of its built-in facts.
#[derive(Clone)]
pub(crate) struct GameModel {
    pub name: String,
    pub doc: String,
    pub players: Vec<Word>,
    pub player_type: Type,
    pub stuck: Stuck,
    /// If this is false, a stuck player draws.
    pub stuck_if: Option<FunctionId>,
    pub measures: Vec<FunctionId>,
    /// A function of a player.
    pub payoff: Option<FunctionId>,
    /// The kinds that are declared `seen by`.
    pub hidden_kinds: Vec<KindId>,
    /// The kinds of the moves that are declared `secret`.
    pub secret_moves: Vec<KindId>,
    pub player: KindId,
    pub turn: KindId,
    pub won: KindId,
    pub lost: KindId,
    pub drawn: KindId,
    pub over: KindId,
}

impl GameModel {
    /// Whether it is a game of imperfect information.
    #[inline]
    pub fn hides_anything(&self) -> bool {
        !self.hidden_kinds.is_empty() || !self.secret_moves.is_empty()
    }
}

/// What happens to a player who has no legal move.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stuck {
    Draws,
    Loses,
    Wins,
}

impl Stuck {
    /// The action that gives the stuck player this outcome.
    pub fn verb(self) -> Verb {
        match self {
            Self::Draws => Verb::Draw,
            Self::Loses => Verb::Lose,
            Self::Wins => Verb::Win,
        }
    }
}
