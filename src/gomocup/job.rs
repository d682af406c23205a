//! Work on another thread, which its caller can wait for or give up on.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, TryRecvError};
use std::time::Duration;
use std::{io, thread};

pub(super) struct Job<T> {
    result: Receiver<T>,
}

impl<T: Send + 'static> Job<T> {
    pub fn start(stack_bytes: usize, work: impl FnOnce() -> T + Send + 'static) -> io::Result<Self> {
        let (sender, result) = mpsc::channel();
        thread::Builder::new().stack_size(stack_bytes).spawn(move || {
            // This fails only if nobody wants the result.
            let _ = sender.send(work());
        })?;
        Ok(Self { result })
    }

    /// If the job has finished, this discards its result.
    pub fn is_running(&self) -> bool {
        matches!(self.result.try_recv(), Err(TryRecvError::Empty))
    }

    pub fn wait(&self, timeout: Duration) -> Result<T, RecvTimeoutError> {
        self.result.recv_timeout(timeout)
    }
}
