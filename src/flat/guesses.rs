//! The guesses that a program was compiled on, and the record of those that have failed.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::code::DeclineReason;
use super::layout::FailureCounts;

/// The guesses that have failed, about a game or about a policy's own kinds. All threads share it.
#[derive(Default)]
pub(super) struct Failures {
    hints: Mutex<FailureCounts>,
    /// Goes up whenever `hints` changes, so that a change can be noticed without the lock.
    version: AtomicU32,
}

/// What was known of the failures when a program was compiled.
#[derive(Clone)]
pub(super) struct Guesses {
    pub hints: FailureCounts,
    /// The game's failures and then the policy's, each with its version at that time.
    sources: Vec<(Arc<Failures>, u32)>,
    /// How many kinds the game has. The kinds after those are the policy's.
    game_kinds: usize,
}

impl Guesses {
    pub fn of_game(failures: &Arc<Failures>, game_kinds: usize) -> Self {
        let mut guesses = Self { hints: FailureCounts::default(), sources: Vec::new(), game_kinds };
        guesses.add_source(failures);
        guesses
    }

    pub fn of_policy(failures: &Arc<Failures>, game: &Self) -> Self {
        let mut guesses = game.clone();
        guesses.add_source(failures);
        guesses
    }

    fn add_source(&mut self, failures: &Arc<Failures>) {
        let hints = lock(&failures.hints);
        self.hints.extend(&hints);
        self.sources.push((Arc::clone(failures), failures.version.load(Ordering::Relaxed)));
    }

    /// Whether no guess has failed since the program was compiled.
    #[inline]
    pub fn are_current(&self) -> bool {
        self.sources.iter().all(|(failures, version)| failures.version.load(Ordering::Relaxed) == *version)
    }

    /// Records why flat code declined, if compiling again could help.
    pub fn record_failure(&self, reason: DeclineReason) {
        let (failures, _) = match reason {
            DeclineReason::Full(kind) | DeclineReason::Outgrown(kind, _)
                if kind.index() >= self.game_kinds =>
            {
                &self.sources[1]
            }
            _ => &self.sources[0],
        };
        let mut hints = lock(&failures.hints);
        // Several threads may meet the same failure, and only the first counts it.
        if self.are_current() && hints.record_failure(reason) {
            failures.version.fetch_add(1, Ordering::Relaxed);
        }
    }
}

/// Locks a mutex, even if a thread has panicked while it held the lock.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
