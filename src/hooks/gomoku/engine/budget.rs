//! How much a search may do: a number of positions, or until a time.

use std::time::Instant;

/// How many positions pass between looks at the clock. It is well under a millisecond's worth.
const BETWEEN_LOOKS: u64 = 128;

/// Roughly how many positions are visited in a millisecond.
const PACE: u64 = 1_500;

pub struct Budget {
    spent: u64,
    most: u64,
    deadline: Option<Instant>,
    /// The most bytes for a table.
    pub room: usize,
}

impl Budget {
    pub fn nodes(most: u64) -> Self {
        Self { spent: 0, most, deadline: None, room: usize::MAX }
    }

    pub fn until(deadline: Instant) -> Self {
        Self { spent: 0, most: u64::MAX, deadline: Some(deadline), room: usize::MAX }
    }

    /// Counts a position.
    #[inline]
    pub(super) fn spend(&mut self) {
        self.spent += 1;
        if self.spent % BETWEEN_LOOKS == 1 && self.deadline.is_some_and(|end| Instant::now() >= end) {
            self.most = 0;
        }
    }

    /// Once it is, it stays so.
    #[inline]
    pub(super) fn is_spent(&self) -> bool {
        self.spent >= self.most
    }

    /// About how many positions it allows.
    pub(super) fn extent(&self) -> u64 {
        let by_time = |end: Instant| end.saturating_duration_since(Instant::now()).as_millis() as u64;
        self.deadline.map_or(self.most, |end| by_time(end).saturating_mul(PACE))
    }
}
