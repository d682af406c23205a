//! The signals that end or pause a command.

use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use crate::Match;

/// A signal ends the match with the games that it has. Where that may take a while, a second Ctrl-C ends the process.
pub(super) fn catch_for_match(match_: &Match) -> io::Result<()> {
    let interrupted = || Arc::clone(&match_.interrupted);
    if match_.is_played_on_this_thread() {
        flag::register_conditional_default(SIGINT, interrupted())?;
    }
    if match_.saves_memory {
        catch_hang_up(interrupted())?;
    }
    #[cfg(unix)]
    flag::register(signal_hook::consts::SIGCONT, Arc::clone(&match_.suspensions.has_resumed))?;
    flag::register(SIGINT, interrupted())?;
    flag::register(SIGTERM, interrupted())?;
    Ok(())
}

/// Sets a flag, so that a run can stop between two firings and be saved. A second Ctrl-C ends the process.
pub(super) fn catch_for_saving(interrupted: &Arc<AtomicBool>) -> io::Result<()> {
    flag::register_conditional_default(SIGINT, Arc::clone(interrupted))?;
    flag::register(SIGINT, Arc::clone(interrupted))?;
    flag::register(SIGTERM, Arc::clone(interrupted))?;
    catch_hang_up(Arc::clone(interrupted))
}

/// Sets a flag when the terminal closes, so that there is time to save. Under `nohup` the signal stays ignored.
#[cfg(unix)]
pub(super) fn catch_hang_up(has_hung_up: Arc<AtomicBool>) -> io::Result<()> {
    if !is_ignored(signal_hook::consts::SIGHUP) {
        flag::register(signal_hook::consts::SIGHUP, has_hung_up)?;
    }
    Ok(())
}

/// Other systems have no such signal.
#[cfg(not(unix))]
pub(super) fn catch_hang_up(_has_hung_up: Arc<AtomicBool>) -> io::Result<()> {
    Ok(())
}

/// This works only on Linux, since elsewhere it would take `unsafe`. Other systems get `false`.
#[cfg(unix)]
fn is_ignored(signal: i32) -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let Some(digits) = status.lines().find_map(|line| line.strip_prefix("SigIgn:")) else { return false };
    u64::from_str_radix(digits.trim(), 16).is_ok_and(|mask| (mask >> (signal - 1)) & 1 != 0)
}
