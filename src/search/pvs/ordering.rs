//! The order in which one position's moves are tried.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::value::Value;

/// What earlier cutoffs say about moves: the killer and history heuristics.
pub(super) struct Cutoffs<M> {
    /// For each ply, the last two moves that caused a cutoff there, the later first.
    killers: Vec<[Option<M>; 2]>,
    /// For each seat and move, a count of its cutoffs in which the deeper ones weigh more.
    history: FxHashMap<(usize, M), u64>,
}

impl<M: Clone + Eq + Hash> Cutoffs<M> {
    pub fn new(plies: usize) -> Self {
        Self { killers: vec![[None, None]; plies], history: FxHashMap::default() }
    }

    pub fn record(&mut self, chosen: &M, seat: usize, ply: usize, depth: i32) {
        let killers = &mut self.killers[ply];
        if killers[0].as_ref() != Some(chosen) {
            killers[1] = killers[0].replace(chosen.clone());
        }
        if depth > 0 {
            *self.history.entry((seat, chosen.clone())).or_default() += (depth * depth) as u64;
        }
    }

    /// The higher, the likelier a cutoff: the killers first, and then the rest by their history.
    #[inline]
    pub fn score(&self, listed: &M, seat: usize, ply: usize) -> u64 {
        match self.killers[ply].iter().position(|killer| killer.as_ref() == Some(listed)) {
            Some(age) => u64::MAX - age as u64,
            None => self.history.get(&(seat, listed.clone())).copied().unwrap_or(0),
        }
    }
}

/// A move that has not been tried yet.
#[derive(Clone, Copy)]
pub(super) struct Untried {
    /// What the policy's `order` gives it.
    pub order: Value,
    /// Its index in the list of moves.
    pub index: usize,
}

/// Removes the move with the highest `order`, and returns its index. Ties go by `tie_break`, and then to the
/// first. Most positions need only their first few moves, so sorting them all would be waste.
#[inline]
pub(super) fn take_best(untried: &mut Vec<Untried>, tie_break: impl Fn(usize) -> u64) -> Option<usize> {
    let highest = untried.iter().map(|untried| untried.order).max()?;
    let mut best = untried.iter().position(|untried| untried.order == highest)?;
    let mut best_score = None;
    for (at, other) in untried.iter().enumerate().skip(best + 1) {
        if other.order != highest {
            continue;
        }
        let score = tie_break(other.index);
        if score > *best_score.get_or_insert_with(|| tie_break(untried[best].index)) {
            best = at;
            best_score = Some(score);
        }
    }
    Some(untried.remove(best).index)
}
