//! What the matcher remembers of hoisted expressions.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::compile::HoistedId;
use crate::eval::Key;
use crate::value::Word;

/// The values of one expression for which the rule's matches are up to date. Forgetting one is always safe.
#[derive(Clone, Default)]
pub(super) struct KnownValues {
    pub by_key: FxHashMap<Key, Word>,
    /// The time tag of the rule's phase. No change is seen while that is absent.
    pub phase_tag: u64,
    /// The rule's credit when a change last gave no key.
    pub credit_seen: i64,
}

/// The expressions that may have a new value, each with its key.
pub(super) type Due = IndexSet<(HoistedId, Key), FxBuildHasher>;

impl KnownValues {
    pub fn forget(&mut self) {
        self.by_key = FxHashMap::default();
    }

    pub fn words(&self) -> impl Iterator<Item = Word> {
        self.by_key.keys().flatten().chain(self.by_key.values()).copied()
    }
}
