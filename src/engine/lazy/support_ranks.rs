//! The ranks of derived facts, by which truth maintenance knows that a support is not circular.

use rustc_hash::FxHashMap;

use crate::memory::{FactRef, Memory};

/// A fact's rank is its time tag, until it is restored. It then ranks above every fact that there is.
#[derive(Clone, Default)]
pub(super) struct SupportRanks {
    restored: FxHashMap<u64, (u64, u64)>,
    restorations: u64,
    /// A saved run has no ranks. The facts up to this tag came from one, and all have the lowest.
    pub resumed_at: u64,
}

impl SupportRanks {
    pub fn of(&self, fact: FactRef, memory: &Memory) -> (u64, u64) {
        let tag = memory.tag(fact);
        self.restored.get(&tag).copied().unwrap_or(if tag <= self.resumed_at { (0, 0) } else { (tag, 0) })
    }

    pub fn raise(&mut self, fact: FactRef, memory: &Memory) {
        self.restorations += 1;
        self.restored.insert(memory.tag(fact), (memory.clock(), self.restorations));
    }

    pub fn forget(&mut self, fact: FactRef, memory: &Memory) {
        self.restored.remove(&memory.tag(fact));
    }
}
