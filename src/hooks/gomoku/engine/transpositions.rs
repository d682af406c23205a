//! What a search has learnt about the positions that it has met.

use super::board::Cell;
use super::budget::Budget;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Bound {
    #[default]
    Exact,
    AtLeast,
    AtMost,
}

#[derive(Clone, Copy, Default)]
pub struct Finding {
    pub value: i16,
    pub bound: Bound,
    pub depth: i8,
    /// 0, which is in the margin, for none.
    best: u16,
}

impl Finding {
    pub fn new(value: i32, bound: Bound, depth: i32, best: Option<Cell>) -> Self {
        Self { value: value as i16, bound, depth: depth.clamp(0, 127) as i8, best: best.unwrap_or(0) as u16 }
    }

    pub fn best(self) -> Option<Cell> {
        (self.best != 0).then_some(self.best.into())
    }
}

/// A slot is picked by a key's low bits and checked by its high ones. The newest finding takes it.
pub struct Transpositions(Vec<(u32, Finding)>);

impl Transpositions {
    /// It is no larger than the budget can fill, and so is cheap to make for every search.
    pub fn new(budget: &Budget) -> Self {
        // Rounding up may double them.
        let fitting = (budget.room / size_of::<(u32, Finding)>() / 2) as u64;
        let slots = (budget.extent() / 2).min(fitting).clamp(1 << 8, 1 << 21).next_power_of_two();
        Self(vec![Default::default(); slots as usize])
    }

    #[inline]
    pub fn get(&self, key: u64) -> Option<Finding> {
        let (check, finding) = self.0[key as usize & (self.0.len() - 1)];
        (check == check_of(key)).then_some(finding)
    }

    #[inline]
    pub fn put(&mut self, key: u64, finding: Finding) {
        let slot = key as usize & (self.0.len() - 1);
        self.0[slot] = (check_of(key), finding);
    }
}

/// Never 0, which marks a slot that is free.
#[inline]
fn check_of(key: u64) -> u32 {
    (key >> 32) as u32 | 1
}
