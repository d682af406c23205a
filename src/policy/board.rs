//! A policy's own `board`.

use super::Player;
use crate::error::Result;
use crate::game::{Drawing, Position, draw_board};
use crate::memory::Owner;

impl Player {
    /// The policy's own board, if it has one.
    pub(crate) fn drawing(&self, position: &Position) -> Result<Option<Drawing>> {
        let Some(mind) = &self.mind else { return Ok(None) };
        if mind.referee.program.model.boards[Owner::Policy as usize].is_none() {
            return Ok(None);
        }
        let mut mind = mind.clone();
        mind.observe(position, None, &mut self.random.clone())?;
        draw_board(&mind.referee.program, Owner::Policy, &mut mind.machine)
    }
}
