//! The transposition table.

use std::cell::Cell;

use super::worth::{Window, Worth};
use crate::search::key_map::KeyMap;

/// When the table holds this many positions, it starts again.
const MOST_REMEMBERED: usize = 1 << 20;

/// A table with room for more than this is freed when its search ends. That is about 13 MB.
const MOST_KEPT: usize = 1 << 18;

thread_local! {
    /// An empty map, whose room the thread's next search reuses.
    static SPARE: Cell<KeyMap<Known>> = Cell::default();
}

/// What a search has found of the positions that it has seen. No entry pushes out another, so the
/// nodes that a search visits do not depend on the values of the keys.
pub(super) struct Transpositions(KeyMap<Known>);

#[derive(Clone, Copy)]
pub(super) struct Known {
    pub worth: Worth,
    /// Whether the position is worth at least that.
    pub is_lower_bound: bool,
    /// Whether it is worth at most that.
    pub is_upper_bound: bool,
    /// Whether every line ended within the depth.
    pub is_whole: bool,
    /// No search is deeper than `DEEPEST_SEARCH`, which fits.
    pub depth: u8,
    /// The place of the best move.
    pub best: u32,
}

const _: () = assert!(crate::compile::DEEPEST_SEARCH <= u8::MAX as u32);

impl Transpositions {
    pub fn new() -> Self {
        Self(SPARE.try_with(Cell::take).unwrap_or_default())
    }

    #[inline]
    pub fn get(&self, key: u128) -> Option<&Known> {
        self.0.get(&key)
    }

    #[inline]
    pub fn insert(&mut self, key: u128, known: Known) {
        if self.0.len() >= MOST_REMEMBERED {
            self.0.clear();
        }
        self.0.insert(key, known);
    }
}

impl Drop for Transpositions {
    fn drop(&mut self) {
        if self.0.capacity() <= MOST_KEPT {
            self.0.clear();
            // A thread that is ending has no next search.
            let _ = SPARE.try_with(|spare| spare.set(std::mem::take(&mut self.0)));
        }
    }
}

impl Known {
    /// A value to give for the position, if this says enough.
    #[inline]
    pub fn settles(&self, depth: u32, wanted: &Window) -> Option<Worth> {
        // A deeper result is not used in place of a shallower one, so a value never depends on the order of the search.
        let searched = u32::from(self.depth);
        if searched != depth && !(self.is_whole && searched < depth) {
            return None;
        }
        let low = if self.is_lower_bound { self.worth } else { Worth::LEAST };
        let high = if self.is_upper_bound { self.worth } else { Worth::GREATEST };
        if low == high || low >= wanted.high {
            return Some(low);
        }
        (high <= wanted.low).then_some(high)
    }
}
