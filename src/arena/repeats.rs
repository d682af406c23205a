//! Finds out whether a match plays the same games again and again.

use rustc_hash::FxHashSet;

use super::result::GameResult;
use super::schedule::Schedule;
use crate::value::mix;

/// A match with more distinct games than this for each start is varied enough to need no warning.
const MAX_GAMES_PER_START: u64 = 10;
const MAX_TRACKED: u64 = 200_000;

/// Counts the distinct games of a match. A *start* is a pairing, an order of seats and an opening.
#[derive(Clone, Default)]
pub(super) struct Repeats {
    /// A hash of the start and the fingerprint of each game.
    distinct: FxHashSet<u64>,
    starts: FxHashSet<u64>,
    games: u64,
    /// Once this is set, games are not tracked.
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
        if self.is_varied {
            return false;
        }
        let Some(fingerprint) = result.fingerprint else {
            self.is_varied = true;
            return false;
        };
        let start = result.number % schedule.pass();
        self.starts.insert(start);
        let is_new = self.distinct.insert(mix(start, fingerprint));
        let max_distinct = MAX_TRACKED.min(MAX_GAMES_PER_START.saturating_mul(schedule.pass()));
        self.is_varied = self.distinct.len() as u64 > max_distinct;
        !is_new
    }

    /// Whether each start has so far led to one game only.
    pub fn is_exact(&self) -> bool {
        !self.is_varied && self.distinct.len() == self.starts.len()
    }

    pub fn repetition(&self) -> Option<Repetition> {
        let distinct = self.distinct.len() as u64;
        let is_exact = self.is_exact();
        let is_repetitive =
            if is_exact { self.games > distinct } else { self.games >= MAX_GAMES_PER_START * distinct };
        if is_repetitive && !self.is_varied { Some(Repetition { distinct, is_exact }) } else { None }
    }
}
