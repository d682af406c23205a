//! Runs a long call on a helper thread, while the caller waits without the interpreter's lock.
//!
//! Python handles a signal only on its main thread, and only when that asks. So the caller wakes now and then to ask,
//! and cancels the work if a handler raises. It also runs each Python function that the work calls. Those therefore
//! stay on the thread that the user knows, with its database connections and context, and Ctrl-C reaches them too.

use std::cell::RefCell;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};
use std::{mem, process, thread};

use gatta::Cancel;
use pyo3::exceptions::{PyException, PyRuntimeError};
use pyo3::prelude::*;

use crate::errors::{AnyError, OrRaise, Raised};

const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// How long interrupted work has to stop at a place from which it can go on.
const GRACE: Duration = Duration::from_millis(200);

/// How long the caller waits for interrupted work. What takes longer, such as a hook, ends in the background.
const PATIENCE: Duration = Duration::from_secs(1);

/// As the command has. It is only address space until a deep search uses it.
const STACK_BYTES: usize = 256 << 20;

type Job = Box<dyn FnOnce() + Send>;

/// It gives the exception that it raised, if that is to end the work, as `KeyboardInterrupt` is.
type Callback = Box<dyn FnOnce(Python) -> Option<PyErr> + Send>;

enum Message {
    Run(Callback),
    Done,
}

struct Helper {
    jobs: Sender<Job>,
    /// A forked process inherits this record, but not the thread.
    process: u32,
}

/// The thread that waits for some work. `None` where nobody waits, and Python is then called on the spot.
#[derive(Clone)]
pub struct Caller(Option<Sender<Message>>);

thread_local! {
    /// There are several if a callback has made a long call of its own.
    static IDLE: RefCell<Vec<Helper>> = const { RefCell::new(Vec::new()) };
    static CALLER: RefCell<Caller> = const { RefCell::new(Caller(None)) };
}

/// Does work that Ctrl-C stops by setting `cancel`.
pub fn run<T: Send + 'static>(
    py: Python,
    cancel: &Cancel,
    work: impl FnOnce() -> Result<T, gatta::Error> + Send + 'static,
) -> PyResult<T> {
    run_gently(py, cancel, cancel, work)
}

/// Does work that Ctrl-C asks to stop by `request`, and only after a moment by `cancel`.
pub fn run_gently<T: Send + 'static>(
    py: Python,
    request: &Cancel,
    cancel: &Cancel,
    work: impl FnOnce() -> Result<T, gatta::Error> + Send + 'static,
) -> PyResult<T> {
    let helper = Helper::take()?;
    let (message_sender, messages) = mpsc::channel();
    let (result_sender, results) = mpsc::channel();
    let job = move || {
        CALLER.set(Caller(Some(message_sender.clone())));
        let _ = result_sender.send(work());
        CALLER.set(Caller(None));
        let _ = message_sender.send(Message::Done);
    };
    helper.jobs.send(Box::new(job)).map_err(|_| lost())?;
    let interruption = serve(py, messages, request, cancel);
    let result = results.try_recv();
    if result.is_ok() {
        IDLE.with_borrow_mut(|idle| idle.push(helper));
    }
    match interruption {
        Some(exception) => Err(exception),
        None => result.map_err(|_| lost())?.or_raise(py),
    }
}

/// Runs callbacks and signal handlers until the work ends. Gives the exception that interrupted it.
fn serve(py: Python, mut messages: Receiver<Message>, request: &Cancel, cancel: &Cancel) -> Option<PyErr> {
    let mut interruption: Option<(PyErr, Instant)> = None;
    loop {
        let receiver = &mut messages;
        let raised = match py.detach(move || receiver.recv_timeout(POLL_INTERVAL)) {
            Ok(Message::Run(callback)) if !cancel.is_cancelled() => callback(py),
            Ok(Message::Run(_)) | Err(RecvTimeoutError::Timeout) => None,
            Ok(Message::Done) | Err(RecvTimeoutError::Disconnected) => break,
        };
        if let Some(exception) = raised.or_else(|| py.check_signals().err()) {
            request.cancel();
            interruption.get_or_insert((exception, Instant::now()));
        }
        let waited = interruption.as_ref().map_or(Duration::ZERO, |(_, since)| since.elapsed());
        if waited > GRACE {
            cancel.cancel();
        }
        if waited > PATIENCE {
            break;
        }
    }
    interruption.map(|(exception, _)| exception)
}

fn lost() -> PyErr {
    PyRuntimeError::new_err("gatta's thread has failed, which is a bug in gatta")
}

impl Helper {
    fn take() -> PyResult<Self> {
        while let Some(helper) = IDLE.with_borrow_mut(Vec::pop) {
            if helper.process == process::id() {
                return Ok(helper);
            }
            // Its channel may have been locked at the fork.
            mem::forget(helper);
        }
        let (jobs, queue) = mpsc::channel::<Job>();
        thread::Builder::new().name("gatta".to_owned()).stack_size(STACK_BYTES).spawn(move || {
            for job in queue {
                job();
            }
        })?;
        Ok(Self { jobs, process: process::id() })
    }
}

impl Caller {
    /// The one that waits for this thread's work.
    pub fn current() -> Self {
        CALLER.with_borrow(Self::clone)
    }

    /// Has it run Python code, and waits for the result.
    pub fn call<T: Send + 'static>(
        &self,
        code: impl FnOnce(Python) -> PyResult<T> + Send + 'static,
    ) -> Result<T, AnyError> {
        let Some(messages) = &self.0 else {
            return Python::attach(|py| code(py).map_err(|exception| Raised::boxed(py, exception)));
        };
        let (reply_sender, reply) = mpsc::channel();
        let callback = move |py: Python| {
            let result = code(py);
            let fatal =
                result.as_ref().err().filter(|exception| !exception.is_instance_of::<PyException>(py));
            let interruption = fatal.map(|exception| exception.clone_ref(py));
            let _ = reply_sender.send(result.map_err(|exception| Raised::boxed(py, exception)));
            interruption
        };
        let _ = messages.send(Message::Run(Box::new(callback)));
        reply.recv().unwrap_or_else(|_| Err("the call was interrupted".into()))
    }
}
