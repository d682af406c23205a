//! A line on the terminal that shows that a long command is still at work.

use std::io::{self, IsTerminal, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::output::grouped;
use crate::eval::work_so_far;

/// How long the terminal must have been quiet.
const PATIENCE: Duration = Duration::from_secs(1);
const ERASE_LINE: &str = "\r\x1b[K";

struct Status {
    is_shown: bool,
    /// `None` while the line is not wanted.
    quiet_since: Option<Instant>,
}

static STATUS: Mutex<Status> = Mutex::new(Status { is_shown: false, quiet_since: None });

/// While this lives, nothing else writes to the terminal.
pub(super) struct Floor(#[expect(dead_code, reason = "it is held for its lock")] MutexGuard<'static, Status>);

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
    // Without the thread there is only no line.
    let _ = std::thread::Builder::new().spawn(move || {
        loop {
            std::thread::sleep(PATIENCE / 5);
            let mut status = status();
            if status.quiet_since.is_some_and(|since| since.elapsed() >= PATIENCE) {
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
pub(super) fn take_floor() -> Floor {
    let mut status = status();
    if std::mem::take(&mut status.is_shown) {
        let _ = write!(io::stderr(), "{ERASE_LINE}");
    }
    status.quiet_since = status.quiet_since.map(|_| Instant::now());
    Floor(status)
}

/// Keeps the line away while `talk` has the terminal.
pub(super) fn without_progress<T>(talk: impl FnOnce() -> T) -> T {
    drop(take_floor());
    let was_wanted = status().quiet_since.take().is_some();
    let result = talk();
    status().quiet_since = was_wanted.then(Instant::now);
    result
}

pub(super) fn end_progress() {
    status().quiet_since = None;
    drop(take_floor());
}
