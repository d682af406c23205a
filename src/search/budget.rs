//! When a search must stop.

use std::time::Duration;

use web_time::Instant;

use crate::compile::{Method, SearchModel};
use crate::eval::{Cancel, Fault, Machine, count_work};
use crate::source::Error;

/// The clock is read about this often, or at every node if nodes take longer.
const CLOCK_INTERVAL: Duration = Duration::from_micros(4);

/// Bounds how late a search can stop if its nodes suddenly become slow.
const MAX_STRIDE: u64 = 64;

/// Progress is reported once in this many nodes. It is a multiple of [`MAX_STRIDE`].
const PROGRESS_INTERVAL: u64 = 4096;

/// Counts a search's nodes or playouts, and says when it must stop.
///
/// Spending one is a single comparison until the count reaches `next_check`. Only then does the budget
/// look at the cancel flag, the allowance, the clock and the `nodes` limit.
#[derive(Clone)]
pub(crate) struct Budget {
    pub spent: u64,
    pub deadline: Option<Instant>,
    /// For the search's table or tree.
    pub max_bytes: usize,
    /// After this many nodes, the search ends with the best move so far.
    allowance: u64,
    /// After this many nodes, a search that has no deadline fails.
    limit: u64,
    cancel: Option<Cancel>,
    next_check: u64,
    /// How many nodes pass between checks, if there is no deadline.
    untimed_stride: u64,
    /// How many nodes pass between readings of the clock. It adapts to the speed of the nodes.
    timed_stride: u64,
    last_reading: Option<Instant>,
}

/// Why a search unwinds.
pub(super) enum Abort {
    /// The best move so far stands.
    BudgetSpent,
    Failed(Box<Error>),
}

impl From<Error> for Abort {
    #[cold]
    fn from(error: Error) -> Self {
        Self::Failed(Box::new(error))
    }
}

/// `None` if the budget ended first.
pub(super) fn unless_spent<T>(result: Result<T, Abort>) -> Result<Option<T>, Error> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(Abort::BudgetSpent) => Ok(None),
        Err(Abort::Failed(error)) => Err(*error),
    }
}

impl Budget {
    pub fn new(model: &SearchModel, machine: &Machine) -> Self {
        let mut budget = Self::of(u64::MAX);
        budget.max_bytes = machine.limits.room_for_a_cache();
        if let Some(cancel) = &machine.cancel {
            budget.cancel = Some(cancel.clone());
            // One playout is a whole game, and may be slow.
            budget.untimed_stride = if model.method == Method::Mcts { 1 } else { MAX_STRIDE };
        }
        if machine.deadline.is_some() {
            // A match's clock replaces the policy's own budget.
            budget.deadline = machine.deadline;
        } else {
            budget.deadline = model.time.map(|time| Instant::now() + time);
            budget.allowance = model.work.unwrap_or(u64::MAX);
            budget.limit = machine.limits.nodes;
        }
        budget
    }

    fn of(allowance: u64) -> Self {
        Self {
            spent: 0,
            deadline: None,
            max_bytes: usize::MAX,
            allowance,
            limit: u64::MAX,
            cancel: None,
            next_check: 0,
            untimed_stride: PROGRESS_INTERVAL,
            timed_stride: 1,
            last_reading: None,
        }
    }

    /// A budget for optional work after the move is picked. It has no deadline and no limit, but can be cancelled.
    pub(super) fn extension(&self, allowance: u64) -> Self {
        Self { cancel: self.cancel.clone(), untimed_stride: self.untimed_stride, ..Self::of(allowance) }
    }

    /// An equal share, for one of `count` searches of which `done` are over.
    pub(super) fn share(&self, done: usize, count: usize) -> Self {
        let now = Instant::now();
        let deadline =
            self.deadline.map(|end| now + end.saturating_duration_since(now) / (count - done) as u32);
        Self { deadline, allowance: self.allowance.div_ceil(count as u64), ..self.clone() }
    }

    #[inline]
    pub(super) fn spend(&mut self) -> Result<(), Abort> {
        if self.spent >= self.next_check {
            self.check()?;
        }
        self.spent += 1;
        Ok(())
    }

    #[cold]
    fn check(&mut self) -> Result<(), Abort> {
        if let Some(cancel) = &self.cancel {
            cancel.check().map_err(Error::from)?;
        }
        if self.spent >= self.allowance {
            return Err(Abort::BudgetSpent);
        }
        if let Some(deadline) = self.deadline {
            let now = Instant::now();
            if now >= deadline {
                return Err(Abort::BudgetSpent);
            }
            if let Some(earlier) = self.last_reading.replace(now) {
                self.timed_stride = next_stride(self.timed_stride, now - earlier);
            }
            self.next_check = self.allowance.min(self.spent + self.timed_stride);
            return Ok(());
        }
        if self.spent >= self.limit {
            let message = format!(
                "the search has not ended after {} nodes; give it a smaller depth, or a budget",
                self.limit
            );
            return Err(Error::from(Fault::limit(message, "nodes")).into());
        }
        if self.spent > 0 && self.spent.is_multiple_of(PROGRESS_INTERVAL) {
            count_work(PROGRESS_INTERVAL);
        }
        self.next_check = self.allowance.min(self.limit).min(self.spent + self.untimed_stride);
        Ok(())
    }

    #[inline]
    pub fn is_late(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }
}

/// The stride at most doubles, since a few quick nodes say little about the next ones, but it shrinks at once.
fn next_stride(stride: u64, taken: Duration) -> u64 {
    let fitting = stride * CLOCK_INTERVAL.as_nanos() as u64 / (taken.as_nanos() as u64).max(1);
    fitting.clamp(1, MAX_STRIDE.min(2 * stride))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::ErrorKind;

    #[test]
    fn the_clock_is_read_less_often_only_while_nodes_are_quick() {
        let mut stride = 1;
        for _ in 0..10 {
            stride = next_stride(stride, Duration::from_nanos(40 * stride));
        }
        assert_eq!(stride, MAX_STRIDE);
        assert_eq!(next_stride(stride, Duration::from_millis(1)), 1);
        assert_eq!(next_stride(1, Duration::ZERO), 2);
    }

    #[test]
    fn an_allowance_is_exact_under_a_deadline() {
        let deadline = Instant::now() + Duration::from_secs(3600);
        let mut budget = Budget { deadline: Some(deadline), ..Budget::of(1001) };
        while budget.spend().is_ok() {}
        assert_eq!(budget.spent, 1001);
    }

    #[test]
    fn a_cancellation_is_seen_within_one_stride_even_by_an_extension() {
        let cancel = Cancel::new();
        let first = Budget { cancel: Some(cancel.clone()), untimed_stride: MAX_STRIDE, ..Budget::of(10) };
        let mut budget = first.extension(1_000_000);
        assert!(budget.spend().is_ok());
        cancel.cancel();
        while budget.spend().is_ok() {}
        assert_eq!(budget.spent, MAX_STRIDE);
        assert!(matches!(budget.spend(), Err(Abort::Failed(error)) if error.kind() == ErrorKind::Cancelled));
    }
}
