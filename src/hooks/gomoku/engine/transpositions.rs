//! The transposition table: the results of the positions that a search has already met.

use super::budget::Budget;
use super::cell_set::Cell;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Bound {
    #[default]
    Exact,
    AtLeast,
    AtMost,
}

#[derive(Clone, Copy, Default)]
pub struct TableEntry {
    pub value: i16,
    pub bound: Bound,
    pub depth: i8,
    /// The best move, or 0 for none. Cell 0 is in the margin, and so is never a move.
    best: u16,
}

impl TableEntry {
    pub fn new(value: i32, bound: Bound, depth: i32, best: Option<Cell>) -> Self {
        Self { value: value as i16, bound, depth: depth.clamp(0, 127) as i8, best: best.unwrap_or(0) as u16 }
    }

    pub fn best(self) -> Option<Cell> {
        (self.best != 0).then_some(self.best.into())
    }
}

/// A direct-mapped hash table that always replaces. A key's low bits pick its slot, and its high bits are kept there
/// to check it by.
pub struct TranspositionTable(Vec<(u32, TableEntry)>);

impl TranspositionTable {
    /// The table is no larger than the budget can fill, and so is cheap to make for every search.
    pub fn new(budget: &Budget) -> Self {
        // Half of what fits, since rounding up to a power of two may double the slots.
        let fitting = (budget.max_table_bytes / size_of::<(u32, TableEntry)>() / 2) as u64;
        let slots = (budget.expected_nodes() / 2).min(fitting).clamp(1 << 8, 1 << 21).next_power_of_two();
        Self(vec![Default::default(); slots as usize])
    }

    #[inline]
    pub fn get(&self, key: u64) -> Option<TableEntry> {
        let (check, entry) = self.0[key as usize & (self.0.len() - 1)];
        (check == check_of(key)).then_some(entry)
    }

    #[inline]
    pub fn put(&mut self, key: u64, entry: TableEntry) {
        let slot = key as usize & (self.0.len() - 1);
        self.0[slot] = (check_of(key), entry);
    }
}

/// The high bits of a key. They are never 0, which marks a free slot.
#[inline]
fn check_of(key: u64) -> u32 {
    (key >> 32) as u32 | 1
}
