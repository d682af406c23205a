//! A move, and a list of moves with their odds.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::eval::{Stream, weighted_draw};
use crate::source::Result;
use crate::value::{Heap, KindId, Word};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Move {
    pub kind: KindId,
    /// In their stored form.
    pub fields: SmallVec<[Word; 2]>,
}

/// The legal moves of one position. Either all are chance's, or all are the player's.
#[derive(Debug, Clone)]
pub(crate) struct Moves<M = Move> {
    pub list: Vec<M>,
    pub is_chance: bool,
    /// Empty unless a chance rule has a `weight`.
    pub weights: Vec<f64>,
}

impl Move {
    /// The same move, for another heap.
    pub fn import(&self, from: &Heap, into: &mut Heap) -> Result<Self> {
        let mut fields = SmallVec::new();
        for &field in &self.fields {
            fields.push(into.import(from, field)?);
        }
        Ok(Self { kind: self.kind, fields })
    }
}

impl<M> Default for Moves<M> {
    fn default() -> Self {
        Self { list: Vec::new(), is_chance: false, weights: Vec::new() }
    }
}

impl<M: Clone> Moves<M> {
    #[inline]
    pub fn clear(&mut self) {
        self.list.clear();
        self.weights.clear();
        self.is_chance = false;
    }

    /// Becomes a copy of `other`, and reuses its own allocations.
    pub fn copy_from(&mut self, other: &Self) {
        self.list.clone_from(&other.list);
        self.weights.clone_from(&other.weights);
        self.is_chance = other.is_chance;
    }

    pub fn odds(&self) -> Vec<f64> {
        let total = self.total_weight();
        (0..self.list.len()).map(|index| self.odds_of(index, total)).collect()
    }

    /// The index of chance's likeliest move, or of the first of several.
    pub fn likeliest(&self) -> usize {
        let odds = self.odds();
        // `max_by` gives the last of equals.
        (0..odds.len()).rev().max_by(|&a, &b| odds[a].total_cmp(&odds[b])).unwrap_or(0)
    }

    #[inline]
    pub fn total_weight(&self) -> f64 {
        self.weights.iter().sum()
    }

    #[inline]
    pub fn odds_of(&self, index: usize, total_weight: f64) -> f64 {
        match self.weights.get(index) {
            Some(weight) => weight / total_weight,
            None => 1.0 / self.list.len() as f64,
        }
    }

    /// Draws the index of chance's move.
    #[inline]
    pub fn draw(&self, random: &mut Stream) -> usize {
        weighted_draw(&self.weights, self.list.len(), random)
    }
}

impl Moves {
    /// Of the matches that give the same move, only the first counts.
    pub(super) fn drop_repeats(&mut self, heap: &Heap) {
        let order =
            |a: &Move, b: &Move| a.kind.cmp(&b.kind).then_with(|| heap.compare_all(&a.fields, &b.fields));
        // A strictly ascending list has no repeats.
        if self.list.is_sorted_by(|a, b| order(a, b).is_lt()) {
            return;
        }
        let mut seen = FxHashSet::default();
        let is_first: Vec<bool> = self.list.iter().map(|listed| seen.insert(listed)).collect();
        self.keep(&is_first);
    }

    /// A move that cannot happen must not be counted, searched or played by hand.
    pub(super) fn drop_zero_weights(&mut self) {
        let is_possible: Vec<bool> = self.weights.iter().map(|&weight| weight > 0.0).collect();
        self.keep(&is_possible);
    }

    fn keep(&mut self, is_kept: &[bool]) {
        let mut for_moves = is_kept.iter();
        let mut for_weights = is_kept.iter();
        self.list.retain(|_| for_moves.next() == Some(&true));
        self.weights.retain(|_| for_weights.next() == Some(&true));
    }
}
