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
    pub measures: Vec<FunctionId>,
    pub player: KindId,
    pub turn: KindId,
    pub won: KindId,
    pub lost: KindId,
    pub drawn: KindId,
    pub over: KindId,
}

/// What happens to a player who has no legal move.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stuck {
    GameStreams,
    Loses,
    Wins,
}

impl Stuck {
    /// The action that gives the stuck player this outcome.
    pub fn verb(self) -> Verb {
        match self {
            Self::GameStreams => Verb::Draw,
            Self::Loses => Verb::Lose,
            Self::Wins => Verb::Win,
        }
    }
}
