//! The facts through which a policy sees the moves, and the stream that its look-ahead draws from.

use super::seeds::look_ahead_stream;
use super::{Move, Moves, Referee};
use crate::compile::PolicyModel;
use crate::eval::{Fault, Machine};
use crate::value::Word;

impl Referee {
    /// For a policy's referee only.
    pub fn policy(&self) -> &PolicyModel {
        self.program.model.policy.as_ref().expect("only a policy is shown moves")
    }

    pub fn move_value(&self, machine: &mut Machine, listed: &Move) -> Result<Word, Fault> {
        Ok(machine.heap.fact(listed.kind, self.program.model.kind(listed.kind).symbol, &listed.fields)?)
    }

    /// Makes these the moves that the policy sees, and returns each as a value.
    pub fn show_moves(&self, machine: &mut Machine, moves: &Moves) -> Result<Vec<Word>, Fault> {
        let policy = self.policy();
        for &kind in self.move_kinds.iter().chain([&policy.legal, &policy.odds]) {
            machine.memory.clear(kind, &machine.heap);
        }
        let values = moves
            .list
            .iter()
            .map(|listed| self.move_value(machine, listed))
            .collect::<Result<Vec<_>, _>>()?;
        for (listed, &value) in moves.list.iter().zip(&values) {
            machine.assert(listed.kind, &listed.fields)?;
            machine.assert(policy.legal, &[value])?;
        }
        if moves.is_chance {
            for (&value, odds) in values.iter().zip(moves.odds()) {
                machine.assert(
                    policy.odds,
                    &[value, Word::float(odds).expect("the weights have a positive sum")],
                )?;
            }
        }
        Ok(values)
    }

    /// Look-ahead draws from a stream of its own, so it cannot see or disturb the game's.
    pub fn reseed_for(&self, machine: &mut Machine, chosen: Word, sample: Word) {
        if self.draws {
            let position = machine.memory.digest(&self.program.code.state_kinds) as u64;
            machine.random = look_ahead_stream(
                machine.look_ahead_seed,
                position,
                machine.heap.hash(chosen),
                machine.heap.hash(sample),
            );
        }
    }
}
