//! When a search must stop.

use std::time::{Duration, Instant};

use crate::compile::SearchModel;
use crate::eval::{Fault, Machine, count_work};
use crate::source::Error;

/// The clock is read about this often, or at every node if nodes take longer.
const BETWEEN_READINGS: Duration = Duration::from_micros(4);

/// Bounds how late a search can be if its nodes suddenly become slow.
const LONGEST_STRIDE: u64 = 64;

/// Progress is reported once in so many nodes.
const BETWEEN_COUNTS: u64 = 4096;

/// Counts nodes or playouts. Spending one is a single comparison until the count reaches `next_check`,
/// and only then are the allowance, the limit and the clock looked at.
#[derive(Clone)]
pub(crate) struct Budget {
    pub spent: u64,
    pub deadline: Option<Instant>,
    /// The most bytes for the search's table or tree.
    pub room: usize,
    work: u64,
    /// Holds only for a search that has no deadline.
    limit: u64,
    next_check: u64,
    /// How many nodes pass between readings of the clock.
    stride: u64,
    last_reading: Option<Instant>,
}

/// Why a search unwinds.
pub(super) enum Stop {
    /// Its budget is spent, and the best move so far stands.
    Spent,
    Failed(Box<Error>),
}

impl From<Error> for Stop {
    #[cold]
    fn from(error: Error) -> Self {
        Self::Failed(Box::new(error))
    }
}

impl Budget {
    /// A match's clock replaces the policy's own budget.
    pub fn new(model: &SearchModel, machine: &Machine) -> Self {
        let room = machine.limits.room_for_a_cache();
        if machine.deadline.is_some() {
            return Self { deadline: machine.deadline, room, ..Self::of(u64::MAX) };
        }
        Self {
            deadline: model.time.map(|time| Instant::now() + time),
            limit: machine.limits.nodes,
            room,
            ..Self::of(model.work.unwrap_or(u64::MAX))
        }
    }

    /// For work that nobody is waiting on, and that may be left unfinished.
    pub fn of(work: u64) -> Self {
        Self {
            spent: 0,
            deadline: None,
            room: usize::MAX,
            work,
            limit: u64::MAX,
            next_check: 0,
            stride: 1,
            last_reading: None,
        }
    }

    #[inline]
    pub(super) fn spend(&mut self) -> Result<(), Stop> {
        if self.spent >= self.next_check {
            self.check()?;
        }
        self.spent += 1;
        Ok(())
    }

    #[cold]
    fn check(&mut self) -> Result<(), Stop> {
        if self.spent >= self.work {
            return Err(Stop::Spent);
        }
        if let Some(deadline) = self.deadline {
            let now = Instant::now();
            if now >= deadline {
                return Err(Stop::Spent);
            }
            if let Some(earlier) = self.last_reading.replace(now) {
                self.stride = next_stride(self.stride, now - earlier);
            }
            self.next_check = self.work.min(self.spent + self.stride);
            return Ok(());
        }
        if self.spent >= self.limit {
            let message = format!(
                "the search has not ended after {} nodes; give it a smaller depth, or a budget",
                self.limit
            );
            return Err(Error::from(Fault::limit(message, "nodes")).into());
        }
        if self.spent > 0 {
            count_work(BETWEEN_COUNTS);
        }
        self.next_check = self.work.min(self.limit).min(self.spent + BETWEEN_COUNTS);
        Ok(())
    }

    #[inline]
    pub fn is_late(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }
}

/// It at most doubles, since a few quick nodes say little of the next, but it shrinks at once.
fn next_stride(stride: u64, taken: Duration) -> u64 {
    let fitting = stride * BETWEEN_READINGS.as_nanos() as u64 / (taken.as_nanos() as u64).max(1);
    fitting.clamp(1, LONGEST_STRIDE.min(2 * stride))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_clock_is_read_less_often_only_while_nodes_are_quick() {
        let mut stride = 1;
        for _ in 0..10 {
            stride = next_stride(stride, Duration::from_nanos(40 * stride));
        }
        assert_eq!(stride, LONGEST_STRIDE);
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
}
