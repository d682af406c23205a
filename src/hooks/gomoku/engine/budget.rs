//! How much a search may do: a number of positions, or until a time.

use web_time::Instant;

/// So many positions take well under a millisecond.
const NODES_BETWEEN_CLOCK_CHECKS: u64 = 128;

/// A rough rate, which sizes the transposition table of a timed search.
const NODES_PER_MILLISECOND: u64 = 1_500;

pub struct Budget {
    spent: u64,
    max_nodes: u64,
    deadline: Option<Instant>,
    pub max_table_bytes: usize,
}

impl Budget {
    pub fn nodes(max_nodes: u64) -> Self {
        Self { spent: 0, max_nodes, deadline: None, max_table_bytes: usize::MAX }
    }

    pub fn until(deadline: Instant) -> Self {
        Self { spent: 0, max_nodes: u64::MAX, deadline: Some(deadline), max_table_bytes: usize::MAX }
    }

    /// Counts a position.
    #[inline]
    pub(super) fn spend(&mut self) {
        self.spent += 1;
        if self.spent % NODES_BETWEEN_CLOCK_CHECKS == 1
            && self.deadline.is_some_and(|end| Instant::now() >= end)
        {
            self.max_nodes = 0;
        }
    }

    /// Once a budget is spent, it stays spent.
    #[inline]
    pub(super) fn is_spent(&self) -> bool {
        self.spent >= self.max_nodes
    }

    /// About how many positions the budget allows.
    pub(super) fn expected_nodes(&self) -> u64 {
        let Some(deadline) = self.deadline else { return self.max_nodes };
        let milliseconds = deadline.saturating_duration_since(Instant::now()).as_millis() as u64;
        milliseconds.saturating_mul(NODES_PER_MILLISECOND)
    }
}
