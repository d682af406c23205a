//! Guides a search on a [`Position`], which holds the game's facts but not the policy's.

use super::runner::PolicyRunner;
use crate::game::{MachineState, Move, Position};
use crate::search::mcts::{Guide, OwnFunctions};
use crate::source::Result;

/// Copies each position into a policy's machine, to call the policy's functions there.
pub(super) struct MachineGuide {
    /// A copy of the runner that is deciding, whose own machine must stay as it is.
    pub runner: PolicyRunner,
    pub seat: usize,
}

impl MachineGuide {
    fn observe(&mut self, position: &Position) -> Result<MachineState<'_>> {
        let look_ahead_seed = self.runner.machine.look_ahead_seed;
        self.runner.observe_whole(position, self.seat)?;
        self.runner.machine.look_ahead_seed = look_ahead_seed;
        Ok(MachineState::for_search(&self.runner.referee, &mut self.runner.machine))
    }
}

impl Guide<Position> for MachineGuide {
    fn evaluate(&mut self, position: &mut Position, values: &mut Vec<f64>) -> Result<()> {
        OwnFunctions.evaluate(&mut self.observe(position)?, values)
    }

    fn weigh(&mut self, position: &mut Position, moves: &[Move], weights: &mut Vec<f64>) -> Result<()> {
        let mut state = self.observe(position)?;
        let mut imported = Vec::new();
        for listed in moves {
            imported.push(listed.import(&position.machine.heap, &mut state.machine.heap)?);
        }
        OwnFunctions.weigh(&mut state, &imported, weights)
    }
}
