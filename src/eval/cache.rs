//! The results of aggregates, which hold until a fact that they read changes.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::value::{Heap, Type, Word};

/// The values of a subquery's variables from outside.
pub(crate) type Key = SmallVec<[Word; 2]>;

/// One subquery's results.
#[derive(Clone, Default)]
pub(crate) struct Cache {
    /// The version of the facts for which `results` are right.
    pub version: u64,
    pub results: FxHashMap<Key, Word>,
    /// Whether the matcher keeps a view, which has a result for every key that has a match.
    pub is_view: bool,
    /// The steps that a view would have saved, less what it would have cost.
    pub savings: u64,
    /// Whether a result has been used since the matcher last looked.
    pub was_read: bool,
    /// Whether it is in the machine's `missed_caches`.
    pub has_missed: bool,
}

/// A key in the form that a field stores, in which `1` and `1.0` have the same bits.
pub(crate) fn stored_key(words: impl IntoIterator<Item = Word>, heap: &mut Heap) -> Key {
    words.into_iter().map(|word| Type::Any.store(word, heap).unwrap_or(word)).collect()
}
