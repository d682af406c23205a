//! Reads and writes the caches of subqueries.

use rustc_hash::FxHashMap;

use super::{CachedQuery, Code, Key, Machine, SubqueryId, stored_key};
use crate::value::Word;

/// A result that took fewer steps is quicker to work out again than to store.
const MIN_STEPS_TO_CACHE: u64 = 4;
/// What working a result out costs besides its steps: the matcher has had to look at the rule again.
const STEPS_PER_MISS: u64 = 16;
/// What a change to a fact would cost a view.
const STEPS_PER_CHANGE: u64 = 4;

impl Machine {
    pub(super) fn read_cache(&mut self, code: &Code, id: SubqueryId, base: usize) -> Option<Word> {
        let subquery = &code.subqueries[id.index()];
        self.steps += 1;
        let cache = &self.caches[id.index()];
        if cache.version != self.memory.version(&subquery.kinds) || !cache.is_view && cache.results.is_empty()
        {
            return None;
        }
        let key = self.key(subquery, base);
        let cache = &mut self.caches[id.index()];
        cache.was_read = true;
        match cache.results.get(&key) {
            Some(&result) => Some(result),
            None if cache.is_view && !key.contains(&Word::NOTHING) => Some(subquery.if_empty),
            None => None,
        }
    }

    pub(super) fn write_cache(&mut self, code: &Code, id: SubqueryId, base: usize, result: Word, steps: u64) {
        let subquery = &code.subqueries[id.index()];
        let version = self.memory.version(&subquery.kinds);
        let cache = &mut self.caches[id.index()];
        if cache.is_view {
            return;
        }
        let changes = version - std::mem::replace(&mut cache.version, version);
        cache.savings = cache.savings.saturating_sub(STEPS_PER_CHANGE * changes);
        if !cache.results.is_empty() && (changes > 0 || cache.results.len() > self.memory.count()) {
            cache.results = FxHashMap::default();
        }
        if steps >= MIN_STEPS_TO_CACHE {
            let key = self.key(subquery, base);
            self.caches[id.index()].results.insert(key, result);
        }
        self.add_savings(id, STEPS_PER_MISS + steps);
    }

    /// Notes steps that a view of a subquery would have saved.
    pub fn add_savings(&mut self, id: SubqueryId, steps: u64) {
        let cache = &mut self.caches[id.index()];
        cache.savings += steps;
        if !std::mem::replace(&mut cache.has_missed, true) {
            self.missed_caches.push(id);
        }
    }

    fn key(&mut self, subquery: &CachedQuery, base: usize) -> Key {
        let words = subquery.key.iter().map(|register| self.stack[base + register.index()]);
        if subquery.compares_key_only { stored_key(words, &mut self.heap) } else { words.collect() }
    }

    /// Forgets every result but those of views, and returns the values that those hold.
    pub(super) fn sweep_caches(&mut self) -> Vec<Word> {
        let mut held = Vec::new();
        for cache in &mut self.caches {
            if !cache.is_view {
                cache.results = FxHashMap::default();
            }
            for (key, &result) in &cache.results {
                held.extend_from_slice(key);
                held.push(result);
            }
        }
        held
    }
}
