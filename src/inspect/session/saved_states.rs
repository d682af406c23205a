//! The checkpoints that a session replays from.

use crate::inspect::stepping::RunState;

/// In facts and waiting matches, each of which takes about a hundred bytes.
const MAX_COPY_COST: usize = 2_500_000;
const MAX_STATES: usize = 128;

/// Copies of a run at intervals. When they grow too many or too large, every other one is dropped and the
/// interval is doubled.
pub(super) struct SavedStates {
    /// Cycle 0, before any input.
    pub initial: RunState,
    /// Each with its cycle, and after that cycle's inputs.
    later: Vec<(u64, RunState)>,
    interval: u64,
}

impl SavedStates {
    pub fn new(initial: RunState) -> Self {
        Self { initial, later: Vec::new(), interval: 64 }
    }

    /// The latest saved state up to a cycle, and its own cycle.
    pub fn at_or_before(&self, cycle: u64) -> (u64, &RunState) {
        match self.later.iter().rfind(|(at, _)| *at <= cycle) {
            Some((at, run_state)) => (*at, run_state),
            None => (0, &self.initial),
        }
    }

    pub fn save_if_due(&mut self, cycle: u64, run_state: &RunState) {
        let since = cycle.saturating_sub(self.last_cycle());
        // A copy must not cost more than the replaying that it saves.
        if since >= self.interval && since >= run_state.copy_cost() as u64 / 16 {
            self.save(cycle, run_state);
        }
    }

    pub fn save(&mut self, cycle: u64, run_state: &RunState) {
        if cycle <= self.last_cycle() {
            return;
        }
        self.later.push((cycle, run_state.clone()));
        let copy_cost: usize = self.later.iter().map(|(_, saved)| saved.copy_cost()).sum();
        if self.later.len() > MAX_STATES || copy_cost > MAX_COPY_COST {
            self.later = std::mem::take(&mut self.later).into_iter().skip(1).step_by(2).collect();
            self.interval = self.interval.saturating_mul(2);
        }
    }

    pub fn drop_from(&mut self, cycle: u64) {
        self.later.retain(|(at, _)| *at < cycle);
    }

    fn last_cycle(&self) -> u64 {
        self.later.last().map_or(0, |(at, _)| *at)
    }
}
