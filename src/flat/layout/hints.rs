//! Counts the failures of each guess, so that the next compilation can guess more widely.

use rustc_hash::FxHashMap;

use crate::flat::code::{Interval, Reason};

/// How often each guess has failed.
#[derive(Debug, Clone, Default)]
pub(in crate::flat) struct Hints(FxHashMap<Reason, u32>);

impl Hints {
    /// Counts a failure if compiling again could help, and says whether it could.
    pub fn record_failure(&mut self, reason: Reason) -> bool {
        let max_retries = match reason {
            Reason::Error | Reason::Limit => 0,
            Reason::LargeInt => 1,
            Reason::Outgrown(..) => 3,
            Reason::Full(_) => 5,
        };
        let failures = self.0.entry(reason).or_default();
        if *failures >= max_retries {
            return false;
        }
        *failures += 1;
        true
    }

    pub fn extend(&mut self, other: &Self) {
        self.0.extend(&other.0);
    }

    pub fn failures(&self, reason: Reason) -> u32 {
        self.0.get(&reason).copied().unwrap_or(0)
    }

    /// The assumed range of an int of unknown size.
    pub fn ints(&self) -> Interval {
        if self.failures(Reason::LargeInt) == 0 { Interval::ASSUMED } else { Interval::ALL }
    }
}
