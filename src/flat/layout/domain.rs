//! The values that a column can hold, and the integer that stands for each.

use std::sync::Arc;

use crate::flat::code::Interval;
use crate::value::{Heap, Type, Word};

/// A dictionary encoding of one column: each value that the column can hold has an integer *code*.
/// The codes of a `Range`, a `Set` or an `Int` are in the order of their values.
#[derive(Debug, Clone, PartialEq)]
pub(in crate::flat) enum Domain {
    /// The code counts from the low end.
    Range(Interval),
    /// The code is an index in this sorted list.
    Set(Arc<[Word]>),
    /// The code is the int itself.
    Int(Interval),
    /// The code is the word's bits.
    Word,
}

impl Domain {
    /// All that a type allows. An `int` is assumed to lie within `ints`.
    pub fn of(ty: &Type, ints: Interval, heap: &Heap) -> Self {
        match ty {
            Type::Range(low, high) if Interval::ASSUMED.contains(Interval::new(*low, *high)) => {
                Self::Range(Interval::new(*low, *high))
            }
            Type::Range(low, high) => Self::Int(Interval::new(*low, *high)),
            Type::Int => Self::Int(ints),
            Type::Bool => Self::set(vec![Word::FALSE, Word::TRUE], heap),
            Type::Enum(declared) => Self::set(declared.members.clone(), heap),
            _ => Self::Word,
        }
    }

    pub fn set(words: Vec<Word>, heap: &Heap) -> Self {
        Self::Set(sorted_set(words, heap).into())
    }

    /// How many values it has, if they are numbered from 0.
    pub fn size(&self) -> Option<usize> {
        match self {
            Self::Range(range) => Some(range.size()),
            Self::Set(words) => Some(words.len()),
            Self::Int(_) | Self::Word => None,
        }
    }

    pub fn codes(&self) -> Interval {
        match self {
            Self::Int(range) => *range,
            _ => self.size().map_or(Interval::ALL, Interval::below),
        }
    }

    /// The code of the value that equals `word`. In the domain `Word`, the value must be in its stored form.
    #[inline]
    pub fn encode(&self, word: Word, heap: &Heap) -> Option<i64> {
        let within = |range: Interval| heap.as_whole(word).filter(|&int| range.contains(Interval::only(int)));
        match self {
            Self::Range(range) => Some(within(*range)? - range.low),
            Self::Int(range) => within(*range),
            Self::Set(words) => index_in(words, word, heap),
            Self::Word => Some(word.bits() as i64),
        }
    }

    #[inline]
    pub fn decode(&self, code: i64, heap: &mut Heap) -> Word {
        match self {
            Self::Range(range) => heap.int(range.low + code),
            Self::Int(_) => heap.int(code),
            Self::Set(words) => words[code as usize],
            Self::Word => Word::from_bits(code as u64),
        }
    }

    /// The same domain, for another heap.
    pub fn import(&self, from: &Heap, into: &mut Heap) -> Self {
        let Self::Set(words) = self else { return self.clone() };
        let copy = |&word: &Word| into.import(from, word).expect("both heaps have the same limits");
        Self::Set(words.iter().map(copy).collect())
    }
}

/// In the order of values, without repeats. `1` and `1.0` both stay.
pub(in crate::flat) fn sorted_set(mut words: Vec<Word>, heap: &Heap) -> Vec<Word> {
    words.sort_by(|&a, &b| heap.compare(a, b).then(a.bits().cmp(&b.bits())));
    words.dedup();
    words
}

/// The index in a sorted set of the value that equals `word`.
#[inline]
pub(in crate::flat) fn index_in(words: &[Word], word: Word, heap: &Heap) -> Option<i64> {
    // Comparing bits is much cheaper than comparing values, and most sets are small.
    const MAX_SCANNED: usize = 16;
    if let Some(index) = words.iter().take(MAX_SCANNED).position(|&member| member == word) {
        return Some(index as i64);
    }
    let index = words.binary_search_by(|&member| heap.compare(member, word)).ok()?;
    Some(index as i64)
}
