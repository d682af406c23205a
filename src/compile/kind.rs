//! What a `fact` declaration says.

use std::ops::Deref;

use crate::memory::Schema;
use crate::source::Span;
use crate::value::Word;

/// A kind of fact: its schema, who may change its facts, and how long they last.
#[derive(Debug, Clone)]
pub(crate) struct Kind {
    pub schema: Schema,
    pub class: Class,
    pub lasts: Lifetime,
    pub is_derived: bool,
    pub seen_by: SeenBy,
    /// `None` for a built-in kind.
    pub span: Option<Span>,
}

/// Whose text a declaration is in. A policy is compiled on top of its game.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Owner {
    /// A plain program, or a game.
    Base,
    Policy,
}

/// Where a kind comes from, which decides who may change its facts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Class {
    Declared(Owner),
    /// `turn`, `won`, `over` and the other facts that every game has.
    Status,
    /// The legal moves of one name, which a policy sees as facts.
    Move,
    /// `me`, `legal`, `played` and `odds`.
    PolicyView,
}

/// The lifetime of a policy's facts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Lifetime {
    Decision,
    Game,
    Forever,
}

/// Which players of a game see a fact.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum SeenBy {
    Everybody,
    /// The player that the field in this column names.
    Field(usize),
    Nobody,
}

impl SeenBy {
    /// Whether a player sees a fact with these fields. `None` stands for an onlooker, who has no seat.
    #[inline]
    pub fn shows(self, fields: &[Word], player: Option<Word>) -> bool {
        match self {
            Self::Everybody => true,
            Self::Field(column) => Some(fields[column]) == player,
            Self::Nobody => false,
        }
    }
}

impl Deref for Kind {
    type Target = Schema;

    fn deref(&self) -> &Schema {
        &self.schema
    }
}

impl Kind {
    /// Whether its facts are part of a game's position.
    pub fn is_positional(&self) -> bool {
        matches!(self.class, Class::Declared(Owner::Base) | Class::Status)
    }

    /// Why `writer`'s actions cannot change facts of this kind, if they cannot.
    #[inline]
    pub fn protection(&self, writer: Owner) -> Option<String> {
        let reason = match self.class {
            _ if self.is_derived && self.class == Class::Declared(writer) => {
                "is derived, so only `derive` can make it, and it goes by itself"
            }
            Class::Declared(owner) if owner == writer => return None,
            Class::Declared(_) => "belongs to the game, and a policy cannot change the game",
            Class::Move => "is a move, not a fact that actions can change",
            Class::Status | Class::PolicyView => "is built in, and actions cannot change it",
        };
        Some(format!("`{}` {reason}", self.name))
    }
}
