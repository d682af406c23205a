//! Runs a worker on one submission, and kills it if a test takes too long or too much memory.

use std::io::{self, BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use super::marks::{Finding, Marks};
use super::worker::{Job, Message};
use crate::source::{Diagnostic, plural};

/// How often a busy worker's memory is looked at.
const POLL: Duration = Duration::from_millis(20);
/// What a worker may take for itself, beside its run.
const OVERHEAD_MEGABYTES: usize = 100;

pub(super) struct Supervisor {
    pub tests: usize,
    /// For loading, and for each test.
    pub timeout: Duration,
    /// The limit on memory, which a worker enforces itself for facts, matches and values.
    pub megabytes: usize,
}

struct Worker {
    process: Child,
    messages: Receiver<Message>,
}

impl Supervisor {
    /// An error means that no worker could be started, which is no fault of the submission.
    pub fn mark(&self, submission: &Path) -> io::Result<Marks> {
        let mut marks = Marks { file: submission.display().to_string(), ..Marks::default() };
        while marks.tests.len() < self.tests && marks.errors.is_empty() {
            let job = Job { submission: submission.to_owned(), first_test: marks.tests.len() };
            self.collect(&Worker::start(&job)?, &mut marks);
        }
        if !marks.errors.is_empty() {
            marks.tests.clear();
        }
        Ok(marks)
    }

    /// Takes a worker's results until it has finished, or has to be killed.
    fn collect(&self, worker: &Worker, marks: &mut Marks) {
        let mut has_loaded = false;
        while marks.tests.len() < self.tests && marks.errors.is_empty() {
            match self.next_message(worker, if has_loaded { "the test" } else { "loading" }) {
                Ok(Message::Loaded { errors, uses, notes }) => {
                    has_loaded = true;
                    marks.errors = errors;
                    marks.uses = uses;
                    marks.notes = notes;
                }
                Ok(Message::Tested(findings)) => marks.tests.push(findings),
                Err(cause) if has_loaded => return marks.tests.push(vec![Finding::new(&cause)]),
                Err(cause) => return marks.errors.push(Finding::new(&cause)),
            }
        }
    }

    fn next_message(&self, worker: &Worker, task: &str) -> Result<Message, Diagnostic> {
        // A table may double before the worker notices, and a failure is explained on a copy of the facts.
        let most_megabytes = self.megabytes.saturating_mul(3).saturating_add(OVERHEAD_MEGABYTES);
        // Counting the waits leaves out any time for which the whole command was suspended.
        for _ in 0..self.timeout.as_millis() / POLL.as_millis() {
            match worker.messages.recv_timeout(POLL) {
                Ok(message) => return Ok(message),
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(Diagnostic::error(format!("{task} was cut off, perhaps for want of memory")));
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
            if worker.megabytes().is_some_and(|used| used > most_megabytes) {
                let message = format!("{task} needs more than {} MB of memory", self.megabytes);
                return Err(Diagnostic::limit(message, "memory"));
            }
        }
        let limit = plural(self.timeout.as_secs() as usize, "second");
        Err(Diagnostic::limit(format!("{task} took more than {limit}"), "seconds"))
    }
}

impl Worker {
    fn start(job: &Job) -> io::Result<Self> {
        let process =
            job.command()?.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let (sender, messages) = mpsc::channel();
        let mut worker = Self { process, messages };
        let output = worker.process.stdout.take().expect("it was started with a pipe");
        std::thread::Builder::new().spawn(move || {
            for line in BufReader::new(output).lines().map_while(Result::ok) {
                let Ok(message) = serde_json::from_str(&line) else { break };
                if sender.send(message).is_err() {
                    break;
                }
            }
        })?;
        Ok(worker)
    }

    /// Its resident memory. Only Linux says.
    fn megabytes(&self) -> Option<usize> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.process.id())).ok()?;
        let figure = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?;
        let kilobytes: usize = figure.split_whitespace().next()?.parse().ok()?;
        Some(kilobytes >> 10)
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // Errors are ignored, because the process may have ended already.
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
