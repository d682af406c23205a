//! Finds out whether a match plays the same games again and again.

use rustc_hash::FxHashSet;

use super::{GameResult, Schedule};
use crate::value::mix;

/// Past this many different games for each start, nobody need be warned.
const FEW: u64 = 10;
const MOST_TRACKED: u64 = 200_000;

#[derive(Clone, Default)]
pub(super) struct Repeats {
    /// Of each game: its pairing, seats and opening, and its fingerprint.
    distinct: FxHashSet<u64>,
    starts: FxHashSet<u64>,
    games: u64,
    is_varied: bool,
}

/// How few different games a match has had.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Repetition {
    pub distinct: u64,
    /// Whether each start has always led to the same game.
    pub is_exact: bool,
}

impl Repeats {
    /// Says whether the game is known to repeat an earlier one.
    pub fn add(&mut self, schedule: &Schedule, result: &GameResult) -> bool {
        self.games += 1;
        let Some(fingerprint) = result.fingerprint.filter(|_| !self.is_varied) else {
            self.is_varied = true;
            return false;
        };
        let start = result.number % schedule.pass();
        self.starts.insert(start);
        let is_new = self.distinct.insert(mix(start, fingerprint));
        self.is_varied = self.distinct.len() as u64 > MOST_TRACKED.min(FEW.saturating_mul(schedule.pass()));
        !is_new
    }

    /// Whether each start has so far led to one game only.
    pub fn is_exact(&self) -> bool {
        !self.is_varied && self.distinct.len() == self.starts.len()
    }

    pub fn repetition(&self) -> Option<Repetition> {
        let distinct = self.distinct.len() as u64;
        let is_exact = self.is_exact();
        let is_repetitive = if is_exact { self.games > distinct } else { self.games >= FEW * distinct };
        (is_repetitive && !self.is_varied).then_some(Repetition { distinct, is_exact })
    }
}
