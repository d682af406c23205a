//! The counters with which a rule or a function is profiled.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// The counters of one rule or function.
///
/// Each profile has a cache line to itself, so that threads in different rules do not slow each other.
#[derive(Default)]
#[repr(align(64))]
pub(crate) struct RuleProfile {
    firings: AtomicU64,
    steps: AtomicU64,
    nanoseconds: AtomicU64,
}

/// The totals of one or more profiles.
#[cfg(feature = "cli")]
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Cost {
    pub firings: u64,
    pub steps: u64,
    pub nanoseconds: u64,
}

impl RuleProfile {
    #[cold]
    pub fn count_firing(&self) {
        self.firings.fetch_add(1, Relaxed);
    }

    pub fn charge(&self, steps: u64, nanoseconds: u64) {
        self.steps.fetch_add(steps, Relaxed);
        self.nanoseconds.fetch_add(nanoseconds, Relaxed);
    }

    /// The sum of `cost` and this profile's counts.
    #[cfg(feature = "cli")]
    pub fn added_to(&self, cost: Cost) -> Cost {
        Cost {
            firings: cost.firings + self.firings.load(Relaxed),
            steps: cost.steps + self.steps.load(Relaxed),
            nanoseconds: cost.nanoseconds + self.nanoseconds.load(Relaxed),
        }
    }
}
