//! Copies of a run at intervals, thinned out so that they stay within a budget.

use super::run_state::RunState;

/// In facts and waiting matches, each of which takes about a hundred bytes.
const BUDGET: usize = 2_500_000;
const MOST: usize = 128;

pub(super) struct SavedStates {
    /// Cycle 0, before any input.
    pub origin: RunState,
    later: Vec<(u64, RunState)>,
    interval: u64,
}

impl SavedStates {
    pub fn new(origin: RunState) -> Self {
        Self { origin, later: Vec::new(), interval: 64 }
    }

    /// `None` is the origin.
    pub fn at_or_before(&self, cycle: u64) -> (Option<u64>, &RunState) {
        self.later
            .iter()
            .rfind(|(at, _)| *at <= cycle)
            .map_or((None, &self.origin), |(at, run_state)| (Some(*at), run_state))
    }

    /// `was_dear` says that the cycle may have taken a search, which is worth not repeating.
    pub fn offer(&mut self, cycle: u64, run_state: &RunState, was_dear: bool) {
        let since = cycle.saturating_sub(self.later.last().map_or(0, |(at, _)| *at));
        // Copying must not cost more than the cycles that it saves replaying.
        if since == 0 || !was_dear && (since < self.interval || since < run_state.weight() as u64 / 16) {
            return;
        }
        self.later.push((cycle, run_state.clone()));
        if self.later.len() > MOST
            || self.later.iter().map(|(_, run_state)| run_state.weight()).sum::<usize>() > BUDGET
        {
            let mut is_kept = [false, true].into_iter().cycle();
            self.later.retain(|_| is_kept.next() == Some(true));
            self.interval = self.interval.saturating_mul(2);
        }
    }

    pub fn drop_from(&mut self, cycle: u64) {
        self.later.retain(|(at, _)| *at < cycle);
    }
}
