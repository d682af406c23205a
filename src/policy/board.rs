//! A policy's own `board`.

use super::player::Player;
use crate::compile::Owner;
use crate::game::{Drawing, Position, draw_board};
use crate::source::Result;

impl Player {
    /// The policy's own board, if it has one.
    pub(crate) fn drawing(&self, position: &Position) -> Result<Option<Drawing>> {
        let Some(runner) = &self.runner else { return Ok(None) };
        if runner.referee.program.model.boards[Owner::Policy as usize].is_none() {
            return Ok(None);
        }
        let mut runner = runner.clone();
        runner.observe(position, None, &mut self.random.clone())?;
        draw_board(&runner.referee.program, Owner::Policy, &mut runner.machine)
    }
}
