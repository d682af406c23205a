//! The manager's lines, read on a thread of their own so that `END` is seen even while the policy is deciding.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use super::clock::earlier;
use super::job::Job;
use super::lines::{LineReader, split_word};

/// How long a decision may go on once `END` has come. Managers wait about a second.
pub(super) const TIME_AFTER_END: Duration = Duration::from_millis(800);
/// Lines beyond these are left in the pipe until the decision is made.
const MAX_WAITING_LINES: usize = 1 << 16;
const POLL_INTERVAL: Duration = Duration::from_millis(20);

pub(super) struct Inbox {
    batches: Receiver<Vec<String>>,
    waiting: VecDeque<String>,
}

impl Inbox {
    pub fn new(input: impl Read + Send + 'static) -> io::Result<Self> {
        let (sender, batches) = mpsc::sync_channel(16);
        thread::Builder::new().spawn(move || {
            for batch in LineReader::new(input) {
                if sender.send(batch.lines).is_err() {
                    return;
                }
            }
        })?;
        Ok(Self { batches, waiting: VecDeque::new() })
    }

    /// `None` at the end of the input.
    pub fn next_line(&mut self) -> Option<String> {
        while self.waiting.is_empty() {
            self.waiting.extend(self.batches.recv().ok()?);
        }
        self.waiting.pop_front()
    }

    /// Whether `END` has come, with nothing to be answered before it.
    pub fn is_end_next(&mut self) -> bool {
        while self.waiting.len() < MAX_WAITING_LINES
            && let Ok(lines) = self.batches.try_recv()
        {
            self.waiting.extend(lines);
        }
        for line in &self.waiting {
            let (word, _) = split_word(line);
            if word != "INFO" && word != "YXSTOP" {
                return word == "END";
            }
        }
        false
    }

    /// The job's result, or `None` if the deadline comes first. An `END` brings the deadline forward.
    pub fn wait_for<T: Send + 'static>(&mut self, job: &Job<T>, mut deadline: Option<Instant>) -> Option<T> {
        loop {
            if self.is_end_next() {
                deadline = earlier(deadline, Some(Instant::now() + TIME_AFTER_END));
            }
            let timeout = match deadline {
                Some(deadline) => deadline.saturating_duration_since(Instant::now()).min(POLL_INTERVAL),
                None => POLL_INTERVAL,
            };
            match job.wait(timeout) {
                Ok(result) => return Some(result),
                Err(RecvTimeoutError::Timeout) if !timeout.is_zero() => {}
                Err(_) => return None,
            }
        }
    }
}
