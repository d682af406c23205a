//! The transposition table.

use std::cell::Cell;

use crate::search::key_map::KeyMap;
use crate::search::score::{Score, Window};
use crate::value::mix;

/// When the table holds this many entries, it is emptied.
const MAX_ENTRIES: usize = 1 << 20;

/// A table with a greater capacity is freed when its search ends. This is about 13 MB.
const MAX_REUSED_CAPACITY: usize = 1 << 18;

thread_local! {
    /// An empty map, whose allocation the thread's next search reuses.
    static SPARE: Cell<KeyMap<Entry>> = Cell::default();
}

/// A transposition table: the score, or a bound on it, and the best move of each position that has been searched.
///
/// It is a hash map of whole keys, with no replacement scheme. No entry evicts another position's, so the
/// nodes that a search visits do not depend on the values of the keys.
pub(super) struct TranspositionTable {
    /// The latest entry for each position. An entry that is kept for one [`Horizon`] has a salted key.
    entries: KeyMap<Entry>,
    max_entries: usize,
    /// Whether a position has been met at two depths. Its entries must then not replace each other,
    /// or the search would take exponential time in a game of a few positions.
    has_repeats: bool,
    /// Whether any entry holds only at its own ply.
    has_truncations: bool,
}

/// How far a search from a position can look.
#[derive(Clone, Copy)]
pub(super) struct Horizon {
    pub depth: u32,
    /// The distance from the root. It matters only where a line is truncated at `MAX_PLIES`.
    pub ply: usize,
}

/// What the table says of a position.
pub(super) enum Lookup {
    /// The position need not be searched.
    Hit { score: Score, is_exhaustive: bool, is_truncated: bool },
    /// The position must be searched. `best_move` is from an earlier search of it, if there was one.
    Miss { best_move: Option<usize> },
}

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub score: Score,
    /// An exact score is both a lower and an upper bound.
    pub is_lower_bound: bool,
    pub is_upper_bound: bool,
    /// Whether every line ended within the depth, so that a deeper search would find the same.
    pub is_exhaustive: bool,
    /// No search is deeper than `MAX_SEARCH_DEPTH`, which fits.
    pub depth: u8,
    /// An index into the position's moves.
    pub best_move: u32,
}

const _: () = assert!(crate::compile::MAX_SEARCH_DEPTH <= u8::MAX as u32);

impl TranspositionTable {
    pub fn new(max_bytes: usize) -> Self {
        // A hash table that has just doubled is less than half full, and the old one is not yet freed.
        let max_entries = MAX_ENTRIES.min(max_bytes / (3 * size_of::<(u128, Entry)>()));
        let entries = SPARE.try_with(Cell::take).unwrap_or_default();
        Self { entries, max_entries, has_repeats: false, has_truncations: false }
    }

    pub fn clear(&mut self) {
        self.entries.clear();
    }

    #[inline]
    pub fn look_up(&mut self, key: u128, horizon: Horizon, window: &Window) -> Lookup {
        let mut best_move: Option<usize> = None;
        if let Some(entry) = self.entries.get(&key) {
            if let Some(score) = entry.usable_score(horizon.depth, window) {
                return Lookup::Hit { score, is_exhaustive: entry.is_exhaustive, is_truncated: false };
            }
            self.has_repeats |= u32::from(entry.depth) > horizon.depth;
            best_move = Some(entry.best_move as usize);
        }
        if self.has_repeats || self.has_truncations {
            for is_truncated in [false, true] {
                if let Some(entry) = self.entries.get(&horizon.salt(key, is_truncated))
                    && let Some(score) = entry.usable_score(horizon.depth, window)
                {
                    return Lookup::Hit { score, is_exhaustive: entry.is_exhaustive, is_truncated };
                }
            }
        }
        Lookup::Miss { best_move }
    }

    /// `is_truncated` says that a line reached `MAX_PLIES`, so that the entry holds only at this ply.
    #[inline]
    pub fn insert(&mut self, key: u128, horizon: Horizon, is_truncated: bool, entry: Entry) {
        if self.entries.len() >= self.max_entries {
            self.entries.clear();
        }
        self.has_truncations |= is_truncated;
        if !is_truncated {
            self.entries.insert(key, entry);
        }
        if is_truncated || self.has_repeats {
            self.entries.insert(horizon.salt(key, is_truncated), entry);
        }
    }
}

impl Horizon {
    /// Mixes the depth into a key, and for a truncated search the ply too.
    fn salt(self, key: u128, is_truncated: bool) -> u128 {
        let ply = if is_truncated { self.ply as u64 + 1 } else { 0 };
        let low = mix(mix(key as u64, self.depth.into()), ply);
        key >> 64 << 64 | u128::from(low)
    }
}

impl Drop for TranspositionTable {
    fn drop(&mut self) {
        if self.entries.capacity() <= MAX_REUSED_CAPACITY {
            self.entries.clear();
            // This fails only on a thread that is ending, which has no next search.
            let _ = SPARE.try_with(|spare| spare.set(std::mem::take(&mut self.entries)));
        }
    }
}

impl Entry {
    /// The score, if it is exact or is a bound that falls outside the window.
    #[inline]
    fn usable_score(&self, depth: u32, window: &Window) -> Option<Score> {
        // A deeper entry is not used in place of a shallower one, so a score never depends on the order of the search.
        let searched = u32::from(self.depth);
        if searched != depth && !(self.is_exhaustive && searched < depth) {
            return None;
        }
        let lower = if self.is_lower_bound { self.score } else { Score::MIN };
        let upper = if self.is_upper_bound { self.score } else { Score::MAX };
        if lower == upper || lower >= window.beta {
            return Some(lower);
        }
        if upper <= window.alpha { Some(upper) } else { None }
    }
}
