//! An outside engine's process. Nothing that it does can block gatta, and it does not outlive gatta.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use super::lines::{quoted, read_lines, split_word};
use crate::policy::Forfeit;

/// The most that an engine may print before one answer.
const MOST_MEGABYTES: usize = 16;
const BETWEEN_READINGS: Duration = Duration::from_millis(50);
const TIME_TO_EXIT: Duration = Duration::from_secs(1);

pub(super) struct Process {
    child: Child,
    /// Kills the engine and all that it has started, once its own input is closed.
    keeper: Option<Child>,
    input: Option<Sender<String>>,
    /// In a mutex only so that a policy can be shared between threads.
    output: Mutex<Receiver<(Vec<String>, usize)>>,
    unread: VecDeque<String>,
    /// The last line of its standard error, which may say why it crashed.
    last_words: Arc<Mutex<String>>,
}

/// The time that an engine has for one answer, and what it has printed in that time.
pub(super) struct Wait {
    pub limit: Duration,
    pub taken: Duration,
    last_reading: Instant,
    bytes: usize,
}

impl Wait {
    pub fn of(limit: Duration) -> Self {
        Self { limit, taken: Duration::ZERO, last_reading: Instant::now(), bytes: 0 }
    }

    /// A long gap between readings means that gatta was suspended, which is not the engine's fault.
    fn left(&mut self) -> Duration {
        let now = Instant::now();
        self.taken += (now - self.last_reading).min(4 * BETWEEN_READINGS);
        self.last_reading = now;
        self.limit.saturating_sub(self.taken)
    }
}

impl Process {
    pub fn start(words: &[String]) -> io::Result<Self> {
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut keeper = keep(&mut command);
        let mut child = command.spawn().inspect_err(|_| dismiss(&mut keeper))?;
        let pipes = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let (Some(mut stdin), Some(stdout), Some(stderr)) = pipes else {
            unreachable!("all three are piped")
        };
        let (input, to_write) = mpsc::channel::<String>();
        let (printed, output) = mpsc::sync_channel(16);
        let last_words = Arc::new(Mutex::new(String::new()));
        let heard = Arc::clone(&last_words);
        let input = Some(input);
        let output = Mutex::new(output);
        let process = Self { child, keeper, input, output, unread: VecDeque::new(), last_words };
        thread::Builder::new()
            .spawn(move || to_write.iter().try_for_each(|text| stdin.write_all(text.as_bytes())))?;
        thread::Builder::new()
            .spawn(move || read_lines(stdout, |lines, bytes| printed.send((lines, bytes)).is_ok()))?;
        thread::Builder::new().spawn(move || {
            read_lines(stderr, |mut lines, _| {
                if let Some(line) = lines.pop() {
                    *heard.lock().unwrap_or_else(PoisonError::into_inner) = line;
                }
                true
            });
        })?;
        Ok(process)
    }

    /// An engine that has stopped reading is found out when its answer is due.
    pub fn send(&self, lines: &[String]) {
        if let Some(input) = &self.input {
            let _ = input.send(lines.join("\r\n") + "\r\n");
        }
    }

    /// Its next line that is not a remark, or what it did instead.
    pub fn answer(&mut self, wait: &mut Wait) -> Result<String, Forfeit> {
        loop {
            while let Some(line) = self.unread.pop_front() {
                if !matches!(&*split_word(&line).0, "MESSAGE" | "DEBUG") {
                    return Ok(line);
                }
            }
            let output = self.output.get_mut().unwrap_or_else(PoisonError::into_inner);
            let left = wait.left();
            if left.is_zero() {
                return Err(Forfeit::late(format!("it did not answer within {} ms", wait.limit.as_millis())));
            }
            let (lines, bytes) = match output.recv_timeout(left.min(BETWEEN_READINGS)) {
                Ok(printed) => printed,
                Err(RecvTimeoutError::Timeout) => continue,
                Err(RecvTimeoutError::Disconnected) => return Err(self.obituary().into()),
            };
            wait.bytes += bytes;
            if wait.bytes > MOST_MEGABYTES << 20 {
                return Err(format!("it printed over {MOST_MEGABYTES} MB without answering").into());
            }
            self.unread.extend(lines);
        }
    }

    /// Drops what it has printed since its last answer.
    pub fn skip_output(&mut self) {
        const MOST_READS: usize = 64;
        self.unread.clear();
        let output = self.output.get_mut().unwrap_or_else(PoisonError::into_inner);
        output.try_iter().take(MOST_READS).for_each(drop);
    }

    /// Ends it with no time to tidy up.
    pub fn kill(mut self) {
        self.input = None;
    }

    fn obituary(&mut self) -> String {
        // Its standard error has been read to the end once the reader lets go of the last words.
        wait_until(|| self.has_exited() && Arc::strong_count(&self.last_words) == 1);
        let fate = match self.child.try_wait() {
            Ok(Some(status)) => format!("it ended without answering ({status})"),
            _ => "it closed its output without answering".to_owned(),
        };
        let last_words = self.last_words.lock().unwrap_or_else(PoisonError::into_inner);
        if last_words.is_empty() { fate } else { format!("{fate}, saying `{}`", quoted(&last_words)) }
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
        // These fail only if it has gone already.
        let _ = self.child.kill();
        dismiss(&mut self.keeper);
        let _ = self.child.wait();
    }
}

fn wait_until(mut is_done: impl FnMut() -> bool) {
    let since = Instant::now();
    while !is_done() && since.elapsed() < TIME_TO_EXIT {
        thread::sleep(Duration::from_millis(2));
    }
}

/// Puts the engine in a process group of its own, so that Ctrl-C does not look like its crash. The
/// group's leader waits on a pipe, which closes however gatta ends, and then kills the group.
#[cfg(unix)]
fn keep(engine: &mut Command) -> Option<Child> {
    use std::os::unix::process::CommandExt;
    let keeper = Command::new("/bin/sh")
        .args(["-c", "trap '' HUP INT TERM; read line; kill -s KILL 0"])
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .process_group(0)
        .spawn()
        .ok()?;
    engine.process_group(keeper.id() as i32);
    Some(keeper)
}

#[cfg(not(unix))]
fn keep(_: &mut Command) -> Option<Child> {
    None
}

fn dismiss(keeper: &mut Option<Child>) {
    // Waiting closes its input first.
    let _ = keeper.take().map(|mut keeper| keeper.wait());
}
