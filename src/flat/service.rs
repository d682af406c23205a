//! What flat code can ask of the runtime: all that has no fixed size, or needs the heap or a random stream.

use std::ops::Range;
use std::sync::Arc;

use crate::eval::{Aggregate, Builtin, Verb};
use crate::syntax::ast::{Arithmetic, Comparison};
use crate::value::{KindId, Type, Word};

/// What [`Service::Whole`] gives for a value that equals no int.
pub(super) const NOT_WHOLE: i64 = i64::MIN;

/// Each is described by its arguments, and then its result. A value is passed as its word.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Service {
    /// So many values: the result.
    Builtin(Builtin, usize),
    Arithmetic(Arithmetic),
    /// Two values: 0 or 1.
    Compare(Comparison),
    IsTrue,
    /// The fields, in their stored form: the fact.
    Fact(KindId),
    /// A fact: its field of this name.
    Member(Word),
    /// A value: its stored form.
    Store(Type),
    /// A value: its stored form if that equals it, and else no value.
    Probe(Type),
    BoxInt,
    /// A value: the int that equals it.
    Whole,
    /// A value: its place in this sorted set, or -1.
    PlaceIn(Arc<[Word]>),
    /// A value: how many items it has, or -1 if it is no list.
    Length,
    /// A list or a fact, and a place: the part there.
    Part,
    /// A list and a value: the list with that at its end, or no value if either has none.
    Append,
    /// An address on the stack: the aggregate of the values from there up.
    Reduce(Aggregate),
    /// An address on the stack: how many rows it has moved from there up to the queue. With `sort`, it
    /// sorts them and drops repeats. The columns with a bit in that are compared as values, and the rest as integers.
    Enqueue {
        width: usize,
        sort: Option<u64>,
    },

    /// The codes of a fact of a sparse kind.
    Insert(KindId),
    /// The codes of its key.
    Remove(KindId),
    /// The codes of its key: its row, or -1.
    Find(KindId),
    /// So many codes: the first row that begins with them, and above bit 32 how many do.
    RowsWith(KindId, usize),
    /// Whether the fact is gone, its old key, and its new key. Each key is so many integers.
    Log(KindId, usize),
    /// The length that the log had, and a fact's key then: whether it is still there. Its key now
    /// replaces the arguments.
    Follow(KindId, usize),

    /// A count: a draw below it.
    Draw,
    /// The value of `position()`.
    Position,
    /// The code of a move, and a sample. Seeds the draws of looking ahead.
    Reseed,
    /// Puts the position aside, until `Restore`.
    Save,
    Restore,

    /// How many moves were listed: how many are left, without repeats and weights of 0.
    FinishMoves {
        are_weighted: bool,
    },
    /// How many moves there are. Puts them on the stack in the order of values, for a policy to see.
    Show,
    /// A code: the move's row among those that are shown, or -1.
    RowOfMove,
    /// A value: its code as a move, or -1.
    EncodeMove,
    /// The code of a move, or the value to print, and an amount.
    Signal(Verb),
    /// So many values: whether this rule has yet to fire for them.
    IsNew(usize),

    /// So many integers: whether this routine has had them before, with the same contents in these
    /// parts of memory. Its results then replace the arguments; if not, `Remember` must follow.
    Recall {
        routine: u32,
        arguments: usize,
        memory: Vec<Range<usize>>,
        reads_seed: bool,
    },
    /// So many results.
    Remember(usize),
}

impl Service {
    /// Whether its result depends only on its arguments.
    pub fn is_pure(&self) -> bool {
        let computes =
            matches!(self, Self::Builtin(..) | Self::Arithmetic(_) | Self::Compare(_) | Self::IsTrue);
        let has_parts =
            matches!(self, Self::Fact(_) | Self::Member(_) | Self::Length | Self::Part | Self::Append);
        let converts = matches!(self, Self::Store(_) | Self::Probe(_) | Self::BoxInt | Self::Whole);
        computes || has_parts || converts || matches!(self, Self::PlaceIn(_) | Self::EncodeMove)
    }

    /// Whether the rules could tell that it had not been called: it can fail, or it draws.
    pub fn has_effect(&self) -> bool {
        match self {
            Self::Builtin(function, _) => *function != Builtin::List,
            Self::Arithmetic(_) | Self::IsTrue | Self::Member(_) | Self::Store(_) => true,
            Self::Append | Self::Reduce(_) | Self::Draw | Self::FinishMoves { .. } | Self::Signal(_) => true,
            _ => false,
        }
    }
}
