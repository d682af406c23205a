//! The state of a Python object, which one call has at a time.

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};
use std::time::Duration;

use pyo3::prelude::*;

use crate::errors::usage;

const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// Like a mutex, but its guard can move to the helper thread, and a wait for it heeds Ctrl-C.
pub struct Exclusive<T>(Arc<Home<T>>);

struct Home<T> {
    slot: Mutex<Slot<T>>,
    returned: Condvar,
}

struct Slot<T> {
    value: Option<Box<T>>,
    /// The thread that last took the value.
    borrower: Option<ThreadId>,
}

/// Gives the value back when it is dropped.
pub struct Loan<T> {
    home: Arc<Home<T>>,
    value: Option<Box<T>>,
}

impl<T> Home<T> {
    fn lock(&self) -> MutexGuard<'_, Slot<T>> {
        self.slot.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T: Send> Exclusive<T> {
    pub fn new(value: T) -> Self {
        let slot = Mutex::new(Slot { value: Some(Box::new(value)), borrower: None });
        Self(Arc::new(Home { slot, returned: Condvar::new() }))
    }

    /// Reads the value without waiting. `None` if a call has it.
    pub fn peek<R>(&self, read: impl FnOnce(&T) -> R) -> Option<R> {
        self.0.lock().value.as_deref().map(read)
    }

    /// Waits for any other thread's call. To wait for this thread's own would never end.
    pub fn take(&self, py: Python) -> PyResult<Loan<T>> {
        let home = &self.0;
        let this_thread = Some(thread::current().id());
        loop {
            let mut slot = home.lock();
            if slot.value.is_some() {
                slot.borrower = this_thread;
                return Ok(Loan { home: Arc::clone(home), value: slot.value.take() });
            }
            let is_own = slot.borrower == this_thread;
            drop(slot);
            if is_own {
                let help =
                    "a function that the rules call cannot use the engine or the player that is calling it";
                return Err(usage(py, "this object is in the middle of another call", Some(help)));
            }
            py.detach(|| {
                drop(
                    home.returned.wait_timeout_while(home.lock(), POLL_INTERVAL, |slot| slot.value.is_none()),
                );
            });
            py.check_signals()?;
        }
    }
}

impl<T> Deref for Loan<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.value.as_ref().expect("only `drop` takes it")
    }
}

impl<T> DerefMut for Loan<T> {
    fn deref_mut(&mut self) -> &mut T {
        self.value.as_mut().expect("only `drop` takes it")
    }
}

impl<T> Drop for Loan<T> {
    fn drop(&mut self) {
        self.home.lock().value = self.value.take();
        self.home.returned.notify_one();
    }
}
