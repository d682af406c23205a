//! How much memory the system still allows this process, and how much work it has done.
//!
//! Linux says so in `/proc`. Elsewhere only the limit that the user sets holds.

use std::fs::read_to_string;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};

use super::Fault;
use crate::source::Diagnostic;

/// What may be taken between two looks, in bytes.
const RESERVE: u64 = 64 << 20;

static WORK: AtomicU64 = AtomicU64::new(0);

/// In bytes.
struct SystemLimits {
    /// The machine's memory and swap, or its control group's share.
    resident: Option<u64>,
    /// By `ulimit -v`.
    address_space: Option<u64>,
    /// By `ulimit -d`.
    data: Option<u64>,
}

static SYSTEM_LIMITS: LazyLock<SystemLimits> = LazyLock::new(|| {
    let machine = read_to_string("/proc/meminfo").unwrap_or_default();
    let limits = read_to_string("/proc/self/limits").unwrap_or_default();
    let swap = number_after(&machine, "SwapTotal:").unwrap_or(0);
    let mut totals: Vec<u64> =
        number_after(&machine, "MemTotal:").map(|total| (total + swap) << 10).into_iter().collect();
    for group in ["/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"] {
        totals.extend(number_after(&read_to_string(group).unwrap_or_default(), ""));
    }
    SystemLimits {
        resident: totals.into_iter().min(),
        address_space: number_after(&limits, "Max address space"),
        data: number_after(&limits, "Max data size"),
    }
});

/// The first number after a label that starts a line.
fn number_after(text: &str, label: &str) -> Option<u64> {
    text.lines().find_map(|line| line.strip_prefix(label))?.split_whitespace().next()?.parse().ok()
}

/// Refuses to go on if the process is near what the system allows. The caller's tables take about `bytes`.
/// They may be about to double, which takes addresses at once and pages only later.
pub(crate) fn check_headroom(bytes: usize) -> Result<(), Fault> {
    check_system_limits(bytes, 0)
}

/// Refuses to go on if the system would not allow so many bytes more.
pub(crate) fn check_room_for(bytes: usize) -> Result<(), Fault> {
    if bytes as u64 > RESERVE / 4 { check_system_limits(bytes, bytes as u64) } else { Ok(()) }
}

fn check_system_limits(addresses: usize, pages: u64) -> Result<(), Fault> {
    let status = read_to_string("/proc/self/status").unwrap_or_default();
    let used = |label: &str| number_after(&status, label).unwrap_or(0) << 10;
    let growth = addresses as u64 + RESERVE;
    let resident = used("VmRSS:") + used("VmSwap:");
    for (system_limit, needed, setter) in [
        (SYSTEM_LIMITS.resident, resident + resident / 8 + pages + RESERVE, "this machine has"),
        (SYSTEM_LIMITS.address_space, used("VmSize:") + growth, "`ulimit -v` allows"),
        (SYSTEM_LIMITS.data, used("VmData:") + growth, "`ulimit -d` allows"),
    ] {
        if let Some(system_limit) = system_limit.filter(|&system_limit| needed > system_limit) {
            let message = format!("this needs more memory than the {} MB that {setter}", system_limit >> 20);
            let help = "`--max-memory` sets a lower limit, and cannot raise this one";
            return Err(Diagnostic::fixed_limit(message).with_help(help).into());
        }
    }
    Ok(())
}

/// The least of the system's limits, in bytes.
pub(super) fn system_limit() -> usize {
    let known =
        [SYSTEM_LIMITS.resident, SYSTEM_LIMITS.address_space, SYSTEM_LIMITS.data].into_iter().flatten();
    known.min().map_or(usize::MAX, |bytes| bytes.try_into().unwrap_or(usize::MAX))
}

/// Counts steps or positions, for a line of progress. It is called once in many thousands.
pub(crate) fn count_work(amount: u64) {
    WORK.fetch_add(amount, Ordering::Relaxed);
}

/// By every thread.
#[cfg(feature = "cli")]
pub(crate) fn work_so_far() -> u64 {
    WORK.load(Ordering::Relaxed)
}
