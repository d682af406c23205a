//! The part of `web-time` that gatta uses, on a clock that `web/worker.js` provides.
//!
//! The real crate calls the browser through `wasm-bindgen`, whose tool every builder of the site would have to install.

use std::ops::{Add, Sub};
use std::time::Duration;

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    safe fn milliseconds() -> f64;
}

/// As `std::time::Instant`. It holds the time since the worker started.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Instant(Duration);

impl Instant {
    pub fn now() -> Self {
        Self(Duration::from_secs_f64(milliseconds() / 1000.0))
    }

    pub fn elapsed(&self) -> Duration {
        Self::now() - *self
    }

    pub fn saturating_duration_since(&self, earlier: Self) -> Duration {
        self.0.saturating_sub(earlier.0)
    }

    pub fn checked_add(&self, duration: Duration) -> Option<Self> {
        self.0.checked_add(duration).map(Self)
    }
}

impl Add<Duration> for Instant {
    type Output = Self;

    fn add(self, duration: Duration) -> Self {
        Self(self.0 + duration)
    }
}

impl Sub for Instant {
    type Output = Duration;

    fn sub(self, earlier: Self) -> Duration {
        self.saturating_duration_since(earlier)
    }
}
