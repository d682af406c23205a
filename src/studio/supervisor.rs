//! Starts the worker process, and kills it if a request takes too long or is cancelled. A request about files does not
//! wait for that process.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::reply::Reply;
use super::request::{Action, Request, Setup};
use super::worker::Worker;
use crate::eval::Cancel;
use crate::load::Loader;
use crate::source::{Diagnostic, plural, reason};

/// How often a request that waits for the worker looks for its cancellation.
const POLL_INTERVAL: Duration = Duration::from_millis(10);

pub(crate) struct Supervisor {
    timeout: Duration,
    runner: Mutex<Runner>,
    /// For the requests that run no rules. The lock keeps two saves apart.
    files: Mutex<(Loader, Setup)>,
    /// A file has been saved since the worker process read it.
    is_worker_stale: AtomicBool,
}

struct Runner {
    command: Command,
    worker: Option<WorkerProcess>,
}

struct WorkerProcess {
    process: Child,
    answers: Receiver<String>,
}

impl Supervisor {
    /// `command` starts a process that calls [`serve_requests`](super::serve_requests) with the other arguments.
    pub fn new(command: Command, loader: Loader, start: Setup, timeout: Duration) -> Self {
        Self {
            timeout,
            runner: Mutex::new(Runner { command, worker: None }),
            files: Mutex::new((loader, start)),
            is_worker_stale: AtomicBool::new(false),
        }
    }

    /// `request` is JSON on one line, and so is the answer. Only a request that runs rules can be cancelled.
    pub(super) fn ask(&self, request: &str, cancel: &Cancel) -> String {
        match serde_json::from_str(request).map(|request: Request| request.action) {
            Ok(Action::Open { .. } | Action::RunAction(_)) => {
                self.run(request, cancel).unwrap_or_else(|error| Reply::failed(&[*error]).to_json())
            }
            Ok(Action::Complete { .. } | Action::Hover { .. }) => {
                let (loader, start) = self.files.lock().unwrap_or_else(PoisonError::into_inner).clone();
                Worker::new(loader, start, self.timeout).reply_to(request)
            }
            action => {
                let files = self.files.lock().unwrap_or_else(PoisonError::into_inner);
                let (loader, start) = files.clone();
                let answer = Worker::new(loader, start, self.timeout).reply_to(request);
                if matches!(action, Ok(Action::Save { .. })) {
                    self.is_worker_stale.store(true, Ordering::Relaxed);
                }
                answer
            }
        }
    }

    fn run(&self, request: &str, cancel: &Cancel) -> Result<String, Box<Diagnostic>> {
        let mut runner = self.runner.lock().unwrap_or_else(PoisonError::into_inner);
        if self.is_worker_stale.swap(false, Ordering::Relaxed) {
            runner.worker = None;
        }
        let worker = runner
            .send(request)
            .map_err(|cause| Diagnostic::error(format!("cannot run the rules: {}", reason(&cause))))?;
        let answer = self.wait_for(&worker, cancel)?;
        runner.worker = Some(worker);
        Ok(answer)
    }

    fn wait_for(&self, worker: &WorkerProcess, cancel: &Cancel) -> Result<String, Box<Diagnostic>> {
        let started = Instant::now();
        while started.elapsed() < self.timeout {
            match worker.answers.recv_timeout(POLL_INTERVAL) {
                Ok(answer) => return Ok(answer),
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(Diagnostic::error("the run was cut off, perhaps for want of memory").into());
                }
                Err(_) if cancel.is_cancelled() => return Err(Diagnostic::error("this was cancelled").into()),
                Err(_) => {}
            }
        }
        let limit = plural(self.timeout.as_secs() as usize, "second");
        Err(Diagnostic::error(format!("this took more than {limit}, and was stopped"))
            .with_help("if that is meant, start the studio with a higher `--max-seconds`")
            .into())
    }
}

impl Runner {
    /// Hands over the worker, so that it is killed unless it answers and is put back.
    fn send(&mut self, request: &str) -> io::Result<WorkerProcess> {
        let worker = match self.worker.take() {
            Some(worker) => worker,
            None => WorkerProcess::start(&mut self.command)?,
        };
        writeln!(worker.process.stdin.as_ref().expect("it was started with a pipe"), "{request}")?;
        Ok(worker)
    }
}

impl WorkerProcess {
    fn start(command: &mut Command) -> io::Result<Self> {
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let output = process.stdout.take().expect("it was started with a pipe");
        let (sender, answers) = mpsc::channel();
        std::thread::spawn(move || {
            for line in BufReader::new(output).lines().map_while(Result::ok) {
                if sender.send(line).is_err() {
                    break;
                }
            }
        });
        Ok(Self { process, answers })
    }
}

impl Drop for WorkerProcess {
    fn drop(&mut self) {
        // Errors are ignored, because the process may have ended already.
        if self.process.kill().is_ok() {
            let _ = self.process.wait();
        }
    }
}
