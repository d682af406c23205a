//! Counts the times that the process was stopped and continued, as by Ctrl-Z and `fg`.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

#[derive(Clone, Default)]
pub(crate) struct Suspensions {
    /// Set by the handler of `SIGCONT`.
    pub has_resumed: Arc<AtomicBool>,
    count: Arc<Mutex<u64>>,
}

impl Suspensions {
    /// How many suspensions have been noticed so far.
    pub fn count(&self) -> u64 {
        let mut count = self.count.lock().unwrap_or_else(PoisonError::into_inner);
        if self.has_resumed.swap(false, Ordering::Relaxed) {
            *count += 1;
        }
        *count
    }
}
