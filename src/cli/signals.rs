//! The signals that end or pause a command.

use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use crate::Match;

/// A signal ends the match with the games that it has. Where that may take a while, a second Ctrl-C ends the process.
pub(super) fn catch_for_match(contest: &Match) -> io::Result<()> {
    let interrupted = || Arc::clone(&contest.interrupted);
    if contest.is_played_in_place() {
        flag::register_conditional_default(SIGINT, interrupted())?;
    }
    if contest.keeps_lessons {
        catch_hang_up(interrupted())?;
    }
    #[cfg(unix)]
    flag::register(signal_hook::consts::SIGCONT, Arc::clone(&contest.suspensions.has_resumed))?;
    flag::register(SIGINT, interrupted())?;
    flag::register(SIGTERM, interrupted()).map(drop)
}

/// So that there is time to save. Under `nohup` the signal stays ignored.
pub(super) fn catch_hang_up(noted: Arc<AtomicBool>) -> io::Result<()> {
    #[cfg(unix)]
    if !is_ignored(signal_hook::consts::SIGHUP) {
        flag::register(signal_hook::consts::SIGHUP, noted)?;
    }
    Ok(())
}

/// Only Linux says so without `unsafe`.
#[cfg(unix)]
fn is_ignored(signal: i32) -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask =
        status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    mask.is_some_and(|mask| mask >> (signal - 1) & 1 != 0)
}
