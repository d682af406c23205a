//! The transposition table.

use std::cell::Cell;

use super::worth::{Window, Worth};
use crate::search::key_map::KeyMap;
use crate::value::mix;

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
pub(super) struct Transpositions {
    /// The latest result for each position. Results for one [`Horizon`] are filed under altered keys.
    known: KeyMap<Known>,
    most: usize,
    /// Whether a position has been met at two depths. Its results must then not replace each other,
    /// or the search would be exponential in a game of a few positions.
    has_repeats: bool,
    /// Whether any result depends on its ply.
    has_cuts: bool,
}

/// How far a search from a position can look.
#[derive(Clone, Copy)]
pub(super) struct Horizon {
    pub depth: u32,
    /// This matters only where a run of chance's moves is cut off.
    pub ply: usize,
}

/// What the table says of a position.
pub(super) enum Lookup {
    Settled {
        worth: Worth,
        is_whole: bool,
        is_cut: bool,
    },
    /// With the place of the best move, if it has been searched.
    Open(Option<usize>),
}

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
    pub fn new(room: usize) -> Self {
        // A hash table that has just doubled is less than half full, and the old one is not yet freed.
        let most = MOST_REMEMBERED.min(room / (3 * size_of::<(u128, Known)>()));
        let known = SPARE.try_with(Cell::take).unwrap_or_default();
        Self { known, most, has_repeats: false, has_cuts: false }
    }

    pub fn clear(&mut self) {
        self.known.clear();
    }

    #[inline]
    pub fn look_up(&mut self, key: u128, horizon: Horizon, wanted: &Window) -> Lookup {
        let mut best: Option<usize> = None;
        if let Some(known) = self.known.get(&key) {
            if let Some(worth) = known.settles(horizon.depth, wanted) {
                return Lookup::Settled { worth, is_whole: known.is_whole, is_cut: false };
            }
            self.has_repeats |= u32::from(known.depth) > horizon.depth;
            best = Some(known.best as usize);
        }
        if self.has_repeats || self.has_cuts {
            for is_cut in [false, true] {
                if let Some(known) = self.known.get(&horizon.alter(key, is_cut))
                    && let Some(worth) = known.settles(horizon.depth, wanted)
                {
                    return Lookup::Settled { worth, is_whole: known.is_whole, is_cut };
                }
            }
        }
        Lookup::Open(best)
    }

    /// `is_cut` says that the result holds only at this ply.
    #[inline]
    pub fn insert(&mut self, key: u128, horizon: Horizon, is_cut: bool, known: Known) {
        if self.known.len() >= self.most {
            self.known.clear();
        }
        self.has_cuts |= is_cut;
        if !is_cut {
            self.known.insert(key, known);
        }
        if is_cut || self.has_repeats {
            self.known.insert(horizon.alter(key, is_cut), known);
        }
    }
}

impl Horizon {
    fn alter(self, key: u128, is_cut: bool) -> u128 {
        let ply = if is_cut { self.ply as u64 + 1 } else { 0 };
        let low = mix(mix(key as u64, self.depth.into()), ply);
        key >> 64 << 64 | u128::from(low)
    }
}

impl Drop for Transpositions {
    fn drop(&mut self) {
        if self.known.capacity() <= MOST_KEPT {
            self.known.clear();
            // A thread that is ending has no next search.
            let _ = SPARE.try_with(|spare| spare.set(std::mem::take(&mut self.known)));
        }
    }
}

impl Known {
    /// A value to give for the position, if this says enough.
    #[inline]
    fn settles(&self, depth: u32, wanted: &Window) -> Option<Worth> {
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
