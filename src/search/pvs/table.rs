//! The transposition table, and the part of it that lasts until the next move.

use std::sync::Arc;

use super::value::{Value, Window};
use crate::search::key_map::KeyMap;

/// A table stops growing at this many entries, or sooner under a limit on memory.
const MAX_ENTRIES: usize = 3_000_000;

/// What a search of one position found. `M` names a move.
#[derive(Clone)]
pub(super) struct Entry<M> {
    /// A win or a loss counts its plies from this position.
    pub value: Value,
    pub bound: Bound,
    pub depth: i16,
    /// Whether every line went to the end of the game.
    pub is_exhaustive: bool,
    pub best: Option<M>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Bound {
    Exact,
    AtLeast,
    AtMost,
}

impl Bound {
    pub fn of(value: Value, window: Window) -> Self {
        if value >= window.beta {
            Self::AtLeast
        } else if value <= window.alpha {
            Self::AtMost
        } else {
            Self::Exact
        }
    }
}

impl<M> Entry<M> {
    /// Its value, if that answers a search to `depth` at `ply`. A win or a loss holds at any depth.
    #[inline]
    pub fn answer(&self, depth: i32, ply: usize, window: Window) -> Option<Value> {
        let value = self.value.delayed(ply as i64);
        let is_at_least = self.bound != Bound::AtMost;
        let is_at_most = self.bound != Bound::AtLeast;
        let is_decided = is_at_least && value.is_win() || is_at_most && value.is_loss();
        let is_deep_enough = is_decided || self.is_exhaustive || i32::from(self.depth) >= depth;
        let is_cutoff = is_at_least && value >= window.beta || is_at_most && value <= window.alpha;
        if is_deep_enough && (self.bound == Bound::Exact || is_cutoff) { Some(value) } else { None }
    }

    /// The same entry, with another name for its move.
    pub fn with_best<N>(&self, best: Option<N>) -> Entry<N> {
        let Self { value, bound, depth, is_exhaustive, .. } = *self;
        Entry { value, bound, depth, is_exhaustive, best }
    }
}

/// No entry is lost to another position's, so no result depends on the values of the keys.
pub(super) struct Table<M> {
    entries: KeyMap<Entry<M>>,
    max_entries: usize,
}

impl<M> Table<M> {
    /// The cap is the same whatever `M` is, so that compiled code and the register machine fill up together.
    pub fn new(max_bytes: usize) -> Self {
        const BYTES_PER_ENTRY: usize = 256;
        Self { entries: KeyMap::default(), max_entries: MAX_ENTRIES.min(max_bytes / BYTES_PER_ENTRY) }
    }

    #[inline]
    pub fn get(&self, key: u128) -> Option<&Entry<M>> {
        self.entries.get(&key)
    }

    #[inline]
    pub fn put(&mut self, key: u128, entry: Entry<M>) {
        if self.entries.len() < self.max_entries {
            self.entries.insert(key, entry);
        } else if let Some(known) = self.entries.get_mut(&key) {
            *known = entry;
        }
    }
}

/// The deeper entries of one search, for the same player's next.
///
/// That one may run on other code, where keys and moves have other forms. So a position is named here by
/// its digest, and a move by its index among those that were listed.
#[derive(Clone)]
pub(crate) struct KeptTable {
    pub(super) seat: usize,
    pub(super) table: Arc<Table<u32>>,
}
