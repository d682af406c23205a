//! The representations in which a value is passed as integers: where branches merge, on the stack, and to a function.

use std::rc::Rc;

use crate::flat::code::Interval;
use crate::value::{KindId, Word};

/// A representation: the static part of a `Value`, without its registers.
///
/// Representations are ordered by which can hold the other's values, as the abstract values of an abstract
/// interpretation are, and `Word` is the top. Where control flow merges, the values are converted to the join of their
/// representations.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Repr {
    /// One of these constants, which are sorted. A single one needs no integer.
    Set(Rc<[Word]>),
    Int(Interval),
    Float,
    Number,
    List(Vec<Repr>),
    Fact(KindId, Vec<Repr>),
    Word,
    Maybe(Box<Repr>),
}

impl Repr {
    pub fn is_constant(&self) -> bool {
        matches!(self, Self::Set(words) if words.len() == 1)
    }

    /// The range of each of its integers.
    pub fn ranges(&self) -> Vec<Interval> {
        match self {
            Self::Set(_) if self.is_constant() => Vec::new(),
            Self::Set(words) => vec![Interval::below(words.len())],
            Self::Int(range) => vec![*range],
            Self::Float | Self::Word => vec![Interval::ALL],
            Self::Number => vec![Interval::ALL, Interval::BOOLEAN],
            Self::List(parts) | Self::Fact(_, parts) => parts.iter().flat_map(Self::ranges).collect(),
            Self::Maybe(inner) => [vec![Interval::BOOLEAN], inner.ranges()].concat(),
        }
    }
}
