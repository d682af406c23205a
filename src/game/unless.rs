//! `unless`: a move is tried, tested and taken back, to see whether it is legal.

use super::settle::Settling;
use super::{Move, Moves, Referee};
use crate::engine::{Activation, EventSink, act, first_match};
use crate::eval::Machine;
use crate::source::Result;

impl Referee {
    /// Removes the listed moves that their `unless` forbids. They must have no weights yet.
    pub(super) fn drop_forbidden(&self, machine: &mut Machine, moves: &mut Moves) -> Result<()> {
        if self.tried_moves.is_empty() {
            return Ok(());
        }
        for listed in std::mem::take(&mut moves.list) {
            if self.is_allowed(machine, &listed)? {
                moves.list.push(listed);
            }
        }
        Ok(())
    }

    /// Whether a move that has a match passes its `unless`.
    pub fn is_allowed(&self, machine: &mut Machine, listed: &Move) -> Result<bool> {
        if !self.tried_moves.contains(&listed.kind) {
            return Ok(true);
        }
        let Some(activation) = self.find_match(machine, listed)? else { return Ok(false) };
        let Some(unless) = self.program.rule(activation.rule).unless else { return Ok(true) };
        let before = machine.checkpoint();
        let found = self.try_move(machine, &activation).and_then(|()| {
            first_match(&self.program, machine, activation.rule, unless, &activation.registers)
        });
        machine.roll_back(&before);
        Ok(found?.is_none())
    }

    /// Leaves the facts as a move's `unless` sees them. The caller rolls back.
    pub fn try_move(&self, machine: &mut Machine, activation: &Activation) -> Result<()> {
        let mark = machine.memory.mark();
        act(&self.program, machine, activation)?;
        if self.unless_reads_derived {
            Settling::after(self, mark).catch_up(machine, &mut EventSink::default())?;
        }
        Ok(())
    }
}
