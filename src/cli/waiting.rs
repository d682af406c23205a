//! A line on the terminal that shows that a long command is still at work.

use std::io::{self, IsTerminal, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::eval::work_so_far;
use crate::source::grouped;

/// How long the terminal must have been quiet before the line is shown.
const QUIET_TIME: Duration = Duration::from_secs(1);
const ERASE_LINE: &str = "\r\x1b[K";

struct Status {
    is_shown: bool,
    /// `None` while the line is not wanted.
    quiet_since: Option<Instant>,
}

static STATUS: Mutex<Status> = Mutex::new(Status { is_shown: false, quiet_since: None });

/// While this lives, the progress line stays off the terminal.
pub(super) struct TerminalLock {
    _status: MutexGuard<'static, Status>,
}

impl Status {
    fn erase_line(&mut self) {
        if self.is_shown {
            let _ = write!(io::stderr(), "{ERASE_LINE}");
            self.is_shown = false;
        }
    }
}

fn status() -> MutexGuard<'static, Status> {
    STATUS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Shows the line from now on, if standard error is a terminal.
pub(super) fn show_progress() {
    if !io::stderr().is_terminal() || std::env::var_os("TERM").is_some_and(|name| name == "dumb") {
        return;
    }
    let start = Instant::now();
    status().quiet_since = Some(start);
    // If the thread cannot be started, the command runs without a progress line.
    let _ = std::thread::Builder::new().spawn(move || {
        loop {
            std::thread::sleep(QUIET_TIME / 5);
            let mut status = status();
            if status.quiet_since.is_some_and(|since| since.elapsed() >= QUIET_TIME) {
                let seconds = start.elapsed().as_secs();
                let steps = grouped(work_so_far());
                let _ = write!(
                    io::stderr(),
                    "{ERASE_LINE}working: {seconds} s, about {steps} steps; Ctrl-C stops"
                );
                status.is_shown = true;
            }
        }
    });
}

/// Erases the line, so that something else can be written.
pub(super) fn lock_terminal() -> TerminalLock {
    let mut status = status();
    status.erase_line();
    if status.quiet_since.is_some() {
        status.quiet_since = Some(Instant::now());
    }
    TerminalLock { _status: status }
}

/// Keeps the line away while `interact` uses the terminal.
pub(super) fn without_progress<T>(interact: impl FnOnce() -> T) -> T {
    let was_wanted = status().quiet_since.is_some();
    end_progress();
    let result = interact();
    if was_wanted {
        status().quiet_since = Some(Instant::now());
    }
    result
}

pub(super) fn end_progress() {
    let mut status = status();
    status.quiet_since = None;
    status.erase_line();
}
