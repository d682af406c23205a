//! Partially static values: what is known of a value at compile time, and which registers hold the rest.

use std::rc::Rc;

use crate::flat::code::{Arg, Register};
use crate::value::{KindId, Word};

/// A list of up to this many items can live in registers.
pub(super) const MAX_ITEMS_IN_REGISTERS: usize = 12;

/// A value as the partial evaluator sees it.
///
/// A `Constant` is static, and a `Word` is wholly dynamic. The other variants are partially static: the type, the
/// length or the set of possible values is known, so the code can keep the value unboxed in registers and need not test
/// its tag.
#[derive(Debug, Clone)]
pub(super) enum Value {
    Constant(Word),
    Int(Arg),
    /// A float. If `is_int` is set at run time, it stands for a small int, which the float holds exactly.
    Number {
        float: Arg,
        is_int: Arg,
    },
    Table(Table),
    /// A list of known length, in which every item has a value.
    List(Rc<[Value]>),
    Fact(KindId, Rc<[Value]>),
    /// Any value, or no value, as the bits of its word.
    Word(Arg),
    /// The inner value if the flag is set, and otherwise no value. The inner value is safe to compute with either way.
    Maybe(Arg, Rc<Value>),
}

/// One of several constants: `words[index - low]`. Symbols and bools are tables, and so is the result of tabulating
/// an operation over a register with a small range.
#[derive(Debug, Clone)]
pub(super) struct Table {
    pub index: Register,
    pub low: i64,
    pub words: Rc<[Word]>,
}

impl Value {
    pub const NOTHING: Self = Self::Constant(Word::NOTHING);
    /// A value that may differ from lane to lane in an unknown way. Code that reads it cannot be vectorised.
    pub const UNKNOWN: Self = Self::Word(Arg::Register(Register::LANE));

    pub fn float(float: Arg) -> Self {
        Self::Number { float, is_int: Arg::ZERO }
    }

    pub fn table(index: Arg, words: impl Into<Rc<[Word]>>) -> Self {
        let words = words.into();
        match index {
            Arg::Constant(index) => Self::Constant(words.get(index as usize).copied().unwrap_or(words[0])),
            Arg::Register(index) => Self::Table(Table { index, low: 0, words }),
        }
    }

    /// The bool that is true if `test` is 1, and false if it is 0.
    pub fn from_flag(test: Arg) -> Self {
        Self::table(test, [Word::FALSE, Word::TRUE])
    }

    pub fn constant(&self) -> Option<Word> {
        match self {
            Self::Constant(word) => Some(*word),
            _ => None,
        }
    }

    /// Whether it can differ from lane to lane.
    pub fn depends_on_lane(&self) -> bool {
        let lane = Arg::Register(Register::LANE);
        match self {
            Self::Constant(_) => false,
            Self::Table(table) => table.index == Register::LANE,
            Self::Int(arg) | Self::Word(arg) | Self::Number { float: arg, .. } => *arg == lane,
            Self::List(parts) | Self::Fact(_, parts) => parts.iter().any(Self::depends_on_lane),
            Self::Maybe(has_value, inner) => *has_value == lane || inner.depends_on_lane(),
        }
    }
}
