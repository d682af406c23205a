//! Stops a run from another thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::Fault;

/// A flag that stops whatever was given it. Its clones share the flag.
///
/// A run stops within some thousands of steps, and the firing under way is undone. After a
/// [`reset`](Self::reset) it can go on, unless it was stopped in the middle of matching: that is an error
/// in a condition, and is given again.
///
/// ```
/// use gatta::{Cancel, Engine, ErrorKind, Loader, Options};
///
/// let text = "fact n(n: int) key()  init { n(0) }  rule up { when n(?n) then assert n(?n + 1) }";
/// let program = Loader::new().file("endless.rules", text).program("endless.rules")?;
/// let cancel = Cancel::new();
/// let mut engine = Engine::with_options(&program, Options::new().cancel_by(&cancel))?;
/// let worker = std::thread::spawn(move || engine.run());
/// cancel.cancel();
/// assert_eq!(worker.join().unwrap().unwrap_err().kind(), ErrorKind::Cancelled);
/// # Ok::<(), gatta::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct Cancel(pub(crate) Arc<AtomicBool>);

impl Cancel {
    /// A flag that is not set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the flag.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Clears the flag, so that a run can go on.
    pub fn reset(&self) {
        self.0.store(false, Ordering::Relaxed);
    }

    /// Whether the flag is set.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    #[inline]
    pub(crate) fn check(&self) -> Result<(), Fault> {
        if self.is_cancelled() {
            return Err(Fault::cancelled());
        }
        Ok(())
    }
}
