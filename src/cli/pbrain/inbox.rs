//! All that the engine waits for: the manager's lines, and its own policy's decision.

use std::collections::VecDeque;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};
use std::{io, thread};

use super::lines::{read_lines, split_word};
use crate::cli::STACK_BYTES;

/// How long a decision may go on once `END` has come. Managers wait about a second.
pub(super) const LAST_MOMENT: Duration = Duration::from_millis(800);
/// Lines beyond these are left in the pipe until the decision is made.
const MOST_WAITING: usize = 1 << 16;

pub(super) struct Inbox {
    lines: Receiver<Vec<String>>,
    waiting: VecDeque<String>,
}

/// Work under way on another thread.
pub(super) struct Job<T>(Receiver<T>);

impl<T: Send + 'static> Job<T> {
    pub fn start(work: impl FnOnce() -> T + Send + 'static) -> io::Result<Self> {
        let (sender, result) = mpsc::channel();
        thread::Builder::new().stack_size(STACK_BYTES).spawn(move || drop(sender.send(work())))?;
        Ok(Self(result))
    }

    pub fn is_running(&self) -> bool {
        matches!(self.0.try_recv(), Err(mpsc::TryRecvError::Empty))
    }
}

impl Inbox {
    pub fn of_standard_input() -> io::Result<Self> {
        let (sender, lines) = mpsc::sync_channel(16);
        thread::Builder::new()
            .spawn(move || read_lines(io::stdin(), |lines, _| sender.send(lines).is_ok()))?;
        Ok(Self { lines, waiting: VecDeque::new() })
    }

    /// `None` at the end of the input.
    pub fn next_line(&mut self) -> Option<String> {
        while self.waiting.is_empty() {
            self.waiting.extend(self.lines.recv().ok()?);
        }
        self.waiting.pop_front()
    }

    /// Whether `END` has come, with nothing to be answered before it.
    pub fn is_ending(&mut self) -> bool {
        while self.waiting.len() < MOST_WAITING
            && let Ok(lines) = self.lines.try_recv()
        {
            self.waiting.extend(lines);
        }
        let mut words = self.waiting.iter().map(|line| split_word(line).0);
        words.find(|word| word != "INFO" && word != "YXSTOP").is_some_and(|word| word == "END")
    }

    /// The job's result, unless the deadline comes first. An `END` brings that forward.
    pub fn wait_for<T>(&mut self, job: &Job<T>, mut deadline: Option<Instant>) -> Option<T> {
        const GLANCE: Duration = Duration::from_millis(20);
        loop {
            if self.is_ending() {
                deadline = deadline.into_iter().chain([Instant::now() + LAST_MOMENT]).min();
            }
            let left = deadline.map_or(GLANCE, |deadline| deadline.saturating_duration_since(Instant::now()));
            match job.0.recv_timeout(left.min(GLANCE)) {
                Err(mpsc::RecvTimeoutError::Timeout) if !left.is_zero() => {}
                result => return result.ok(),
            }
        }
    }
}
