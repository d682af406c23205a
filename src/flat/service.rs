//! What flat code can ask of the runtime: all that has no fixed size, or needs the heap or a random stream.

use std::ops::Range;
use std::sync::Arc;

use crate::eval::{Aggregate, Builtin, Verb};
use crate::syntax::ast::{Arithmetic, Comparison};
use crate::value::{KindId, Type, Word};

/// What [`Service::Whole`] gives for a value that equals no int.
pub(super) const NOT_WHOLE: i64 = i64::MIN;

/// A call from flat code into the runtime. A value is passed as the bits of its word, and a list of
/// arguments has the length that the variant holds.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Service {
    /// Applies a built-in function to values.
    Builtin(Builtin, usize),
    Arithmetic(Arithmetic),
    /// Compares two values, and returns 0 or 1.
    Compare(Comparison),
    IsTrue,
    /// Makes a fact value of fields that are in their stored form.
    Fact(KindId),
    /// Returns a fact's field of this name.
    Member(Word),
    /// Converts a value to its stored form in this type.
    Store(Type),
    /// As `Store`, but returns no value if the stored form would not equal the argument.
    Probe(Type),
    BoxInt,
    /// Returns the int that equals a value, or [`NOT_WHOLE`].
    Whole,
    /// Returns the index of a value in this sorted set, or -1.
    IndexIn(Arc<[Word]>),
    /// Returns the length of a list, or -1 for any other value.
    Length,
    /// Takes a list or a fact, and an index. Returns the item or the field there.
    Part,
    /// Appends a value to a list. Returns no value if either is missing.
    Append,
    /// Aggregates the values on the stack, from the given address up.
    Reduce(Aggregate),
    /// Moves the rows on the stack, from the given address up, to the queue, and returns their number.
    /// With `sort`, it sorts them and drops repeats: a column whose bit is set is compared as values,
    /// and any other as integers.
    Enqueue {
        width: usize,
        sort: Option<u64>,
    },

    /// Inserts a fact of a sparse kind, given its codes.
    Insert(KindId),
    /// Removes a fact, given the codes of its key.
    Remove(KindId),
    /// Returns the row of a fact, given the codes of its key, or -1.
    Find(KindId),
    /// Returns the first row that begins with the given codes, and from bit 32 up how many rows do.
    RowsWith(KindId, usize),
    /// Logs a change to a fact. Takes whether it is gone, its old key and its new key.
    Log(KindId, usize),
    /// Takes an earlier length of the log, and a fact's key at that time. Returns whether the fact is
    /// still there, and leaves its present key in place of the arguments.
    Follow(KindId, usize),

    /// Draws an int below the given count.
    Draw,
    /// Returns the value of `position()`.
    Position,
    /// Seeds the draws of look-ahead, given the code of a move and a sample.
    Reseed,
    /// Saves the position, until `Restore`.
    Save,
    Restore,
    /// Like `Save` and `Restore`, but quicker, for a move that is tried for its `unless`. They do not nest.
    BeginTrial,
    EndTrial,
    /// Takes a sample. In the outermost `after` of a policy's rules, loads that sample's guess.
    Guess,

    /// Takes the number of listed moves. Drops repeats and weights of 0, and returns how many are left.
    FinishMoves {
        are_weighted: bool,
    },
    /// Takes the number of listed moves, and sorts them in the order of values.
    SortMoves,
    /// Takes the number of listed moves. Puts them on the stack in the order of values, for a policy to see.
    Show,
    /// Returns the row of a move's code among the moves that are shown, or -1.
    RowOfMove,
    /// Returns the code of the move that a value is, or -1.
    EncodeMove,
    /// Takes the code of a move, or the value to print, and an amount.
    Signal(Verb),
    /// Refraction for a policy's rules: returns whether these values are new in this decision, and
    /// records them.
    IsNew(usize),

    /// Looks up a `memo` call: whether this routine has had these arguments before, with the same contents in
    /// these parts of memory. If so, its results replace the arguments. If not, `Remember` must follow.
    Recall {
        routine: u32,
        arguments: usize,
        memory: Vec<Range<usize>>,
        reads_seed: bool,
    },
    /// Stores the results of the innermost `Recall` that missed.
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
        computes || has_parts || converts || matches!(self, Self::IndexIn(_) | Self::EncodeMove)
    }

    /// Whether leaving out the call could be observed: it can fail, draw or signal.
    pub fn has_effect(&self) -> bool {
        match self {
            Self::Builtin(function, _) => *function != Builtin::List,
            Self::Arithmetic(_) | Self::IsTrue | Self::Member(_) | Self::Store(_) => true,
            Self::Append | Self::Reduce(_) | Self::Draw | Self::FinishMoves { .. } | Self::Signal(_) => true,
            _ => false,
        }
    }
}
