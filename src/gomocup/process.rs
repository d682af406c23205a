//! An outside engine's process. Nothing that it does can block gatta, and it does not outlive gatta.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use super::lines::{Batch, LineReader, excerpt, split_word};
use crate::policy::Forfeit;

/// The most that an engine may print before one answer.
const MAX_OUTPUT_MEGABYTES: usize = 16;
const POLL_INTERVAL: Duration = Duration::from_millis(50);
const TIME_TO_EXIT: Duration = Duration::from_secs(1);

/// A running engine. Each of its three pipes has a thread, so gatta waits only on channels, which can time out.
pub(super) struct Process {
    child: Child,
    /// A shell that kills the engine, and all that the engine has started, when the shell's own input closes.
    watchdog: Option<Child>,
    input: Option<Sender<String>>,
    /// This is in a mutex only so that a policy can be shared between threads.
    output: Mutex<Receiver<Batch>>,
    unread: VecDeque<String>,
    /// The last line of the engine's standard error, which may say why it crashed.
    last_error_line: Arc<Mutex<String>>,
}

/// The time that an engine has for one answer, and what it has printed in that time.
pub(super) struct AnswerBudget {
    pub limit: Duration,
    pub taken: Duration,
    last_poll: Instant,
    bytes: usize,
}

impl AnswerBudget {
    pub fn new(limit: Duration) -> Self {
        Self { limit, taken: Duration::ZERO, last_poll: Instant::now(), bytes: 0 }
    }

    /// A long gap between polls means that gatta was suspended, which is not the engine's fault.
    fn time_left(&mut self) -> Duration {
        let now = Instant::now();
        self.taken += (now - self.last_poll).min(4 * POLL_INTERVAL);
        self.last_poll = now;
        self.limit.saturating_sub(self.taken)
    }
}

impl Process {
    pub fn start(words: &[String]) -> io::Result<Self> {
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut watchdog = start_watchdog(&mut command);
        let mut child = match command.spawn() {
            Ok(child) => child,
            Err(cause) => {
                trigger_watchdog(&mut watchdog);
                return Err(cause);
            }
        };
        let stdin = child.stdin.take().expect("the input is piped");
        let stdout = child.stdout.take().expect("the output is piped");
        let stderr = child.stderr.take().expect("standard error is piped");
        let (input_sender, input_receiver) = mpsc::channel();
        let (output_sender, output_receiver) = mpsc::sync_channel(16);
        let last_error_line = Arc::new(Mutex::new(String::new()));
        // This is made first, so that dropping it ends the engine if a thread cannot be started.
        let process = Self {
            child,
            watchdog,
            input: Some(input_sender),
            output: Mutex::new(output_receiver),
            unread: VecDeque::new(),
            last_error_line: Arc::clone(&last_error_line),
        };
        thread::Builder::new().spawn(move || forward_input(input_receiver, stdin))?;
        thread::Builder::new().spawn(move || forward_output(stdout, output_sender))?;
        thread::Builder::new().spawn(move || keep_last_line(stderr, &last_error_line))?;
        Ok(process)
    }

    /// This never fails. If the engine has stopped reading, its next answer will not come.
    pub fn send(&self, lines: &[String]) {
        if let Some(input) = &self.input {
            let _ = input.send(lines.join("\r\n") + "\r\n");
        }
    }

    /// The engine's next line that is not a `MESSAGE` or a `DEBUG`. The error says why none came.
    pub fn answer(&mut self, budget: &mut AnswerBudget) -> Result<String, Forfeit> {
        loop {
            while let Some(line) = self.unread.pop_front() {
                if !matches!(&*split_word(&line).0, "MESSAGE" | "DEBUG") {
                    return Ok(line);
                }
            }
            let output = self.output.get_mut().unwrap_or_else(PoisonError::into_inner);
            let left = budget.time_left();
            if left.is_zero() {
                return Err(Forfeit::late(format!(
                    "it did not answer within {} ms",
                    budget.limit.as_millis()
                )));
            }
            let batch = match output.recv_timeout(left.min(POLL_INTERVAL)) {
                Ok(batch) => batch,
                Err(RecvTimeoutError::Timeout) => continue,
                Err(RecvTimeoutError::Disconnected) => return Err(self.describe_exit().into()),
            };
            budget.bytes += batch.bytes;
            if budget.bytes > MAX_OUTPUT_MEGABYTES << 20 {
                return Err(format!("it printed over {MAX_OUTPUT_MEGABYTES} MB without answering").into());
            }
            self.unread.extend(batch.lines);
        }
    }

    /// Discards what the engine has printed since its last answer.
    pub fn skip_output(&mut self) {
        const MAX_BATCHES: usize = 64;
        self.unread.clear();
        let output = self.output.get_mut().unwrap_or_else(PoisonError::into_inner);
        for _ in 0..MAX_BATCHES {
            if output.try_recv().is_err() {
                break;
            }
        }
    }

    /// Ends the engine at once. With no input left, `drop` neither sends `END` nor waits.
    pub fn kill(mut self) {
        self.input = None;
    }

    fn describe_exit(&mut self) -> String {
        // Standard error has been read to its end once the thread that reads it has dropped its `Arc`.
        wait_until(|| self.has_exited() && Arc::strong_count(&self.last_error_line) == 1);
        let ending = match self.child.try_wait() {
            Ok(Some(status)) => format!("it ended without answering ({status})"),
            _ => "it closed its output without answering".to_owned(),
        };
        let last_error_line = self.last_error_line.lock().unwrap_or_else(PoisonError::into_inner);
        if last_error_line.is_empty() {
            ending
        } else {
            format!("{ending}, saying `{}`", excerpt(&last_error_line))
        }
    }

    fn has_exited(&mut self) -> bool {
        !matches!(self.child.try_wait(), Ok(None))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.send(&["END".to_owned()]);
        if self.input.take().is_some() {
            wait_until(|| self.has_exited());
        }
        // These fail only if the engine has gone already.
        let _ = self.child.kill();
        trigger_watchdog(&mut self.watchdog);
        let _ = self.child.wait();
    }
}

fn forward_input(texts: Receiver<String>, mut stdin: ChildStdin) {
    for text in texts {
        if stdin.write_all(text.as_bytes()).is_err() {
            return;
        }
    }
}

fn forward_output(stdout: ChildStdout, batches: SyncSender<Batch>) {
    for batch in LineReader::new(stdout) {
        if batches.send(batch).is_err() {
            return;
        }
    }
}

fn keep_last_line(stderr: ChildStderr, last_line: &Mutex<String>) {
    for mut batch in LineReader::new(stderr) {
        if let Some(line) = batch.lines.pop() {
            *last_line.lock().unwrap_or_else(PoisonError::into_inner) = line;
        }
    }
}

/// Gives up after [`TIME_TO_EXIT`].
fn wait_until(mut is_done: impl FnMut() -> bool) {
    let since = Instant::now();
    while !is_done() && since.elapsed() < TIME_TO_EXIT {
        thread::sleep(Duration::from_millis(2));
    }
}

/// Puts the engine in a process group of its own, so that Ctrl-C does not look like its crash. The
/// watchdog leads that group. It waits on a pipe, which closes however gatta ends, and then kills the group.
#[cfg(unix)]
fn start_watchdog(engine: &mut Command) -> Option<Child> {
    use std::os::unix::process::CommandExt;
    let watchdog = Command::new("/bin/sh")
        .args(["-c", "trap '' HUP INT TERM; read line; kill -s KILL 0"])
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .process_group(0)
        .spawn()
        .ok()?;
    engine.process_group(watchdog.id() as i32);
    Some(watchdog)
}

#[cfg(not(unix))]
fn start_watchdog(_: &mut Command) -> Option<Child> {
    None
}

fn trigger_watchdog(watchdog: &mut Option<Child>) {
    if let Some(mut watchdog) = watchdog.take() {
        // `wait` first closes the watchdog's input, which makes it kill the group.
        let _ = watchdog.wait();
    }
}
