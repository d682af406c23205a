//! The limit on an audit's work.

use crate::eval::Fault;
use crate::source::Result;

/// Work is counted and not timed, so that an audit ends in the same way on every machine.
pub(super) struct Budget {
    pub steps_left: u64,
}

impl Budget {
    /// About what it costs to list a move, fire a rule or copy a fact.
    const STEPS_PER_ITEM: u64 = 20;

    pub fn spend(&mut self, steps: u64, items: usize) -> Result<()> {
        let cost = steps + (items as u64 + 1) * Self::STEPS_PER_ITEM;
        if cost > self.steps_left {
            return Err(Fault::limit("there are too many lines of play to audit", "work").into());
        }
        self.steps_left -= cost;
        Ok(())
    }
}
