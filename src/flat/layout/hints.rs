//! Counts the failures of each guess, so that the next compilation can guess more widely.

use rustc_hash::FxHashMap;

use crate::flat::code::{DeclineReason, Interval};

/// How often each guess has failed.
#[derive(Debug, Clone, Default)]
pub(in crate::flat) struct FailureCounts(FxHashMap<DeclineReason, u32>);

impl FailureCounts {
    /// Counts a failure if compiling again could help, and says whether it could.
    pub fn record_failure(&mut self, reason: DeclineReason) -> bool {
        let max_retries = match reason {
            DeclineReason::Error | DeclineReason::Limit => 0,
            DeclineReason::LargeInt => 1,
            DeclineReason::Outgrown(..) => 3,
            DeclineReason::Full(_) => 5,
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

    pub fn failures(&self, reason: DeclineReason) -> u32 {
        self.0.get(&reason).copied().unwrap_or(0)
    }

    /// The assumed range of an int of unknown size.
    pub fn ints(&self) -> Interval {
        if self.failures(DeclineReason::LargeInt) == 0 { Interval::ASSUMED } else { Interval::ALL }
    }
}
