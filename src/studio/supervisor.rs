//! Starts the worker process, and kills it if a request takes too long.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use super::reply::Reply;
use crate::source::{Diagnostic, plural, reason};

pub(crate) struct Supervisor {
    command: Command,
    timeout: Duration,
    worker: Option<WorkerProcess>,
}

struct WorkerProcess {
    process: Child,
    answers: Receiver<String>,
}

impl Supervisor {
    /// `command` starts a process that calls [`serve_requests`](super::serve_requests).
    pub fn new(command: Command, timeout: Duration) -> Self {
        Self { command, timeout, worker: None }
    }

    /// `request` is JSON on one line, and so is the answer.
    pub(super) fn ask(&mut self, request: &str) -> String {
        let error = match self.send(request) {
            Ok(Ok(answer)) => return answer,
            Ok(Err(RecvTimeoutError::Timeout)) => {
                let limit = plural(self.timeout.as_secs() as usize, "second");
                Diagnostic::error(format!("this took more than {limit}, and was stopped"))
                    .with_help("if that is meant, start the studio with a higher `--max-seconds`")
            }
            Ok(Err(RecvTimeoutError::Disconnected)) => {
                Diagnostic::error("the run was cut off, perhaps for want of memory")
            }
            Err(cause) => Diagnostic::error(format!("cannot run the rules: {}", reason(&cause))),
        };
        self.worker = None;
        Reply::failed(&[error]).to_json()
    }

    fn send(&mut self, request: &str) -> io::Result<Result<String, RecvTimeoutError>> {
        let worker = match &mut self.worker {
            Some(worker) => worker,
            none => none.insert(WorkerProcess::start(&mut self.command)?),
        };
        writeln!(worker.process.stdin.as_ref().expect("it was started with a pipe"), "{request}")?;
        Ok(worker.answers.recv_timeout(self.timeout))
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
