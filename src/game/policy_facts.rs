//! The facts through which a policy sees the moves, and the stream that its look-ahead draws from.

use super::seeds::look_ahead_stream;
use super::{Move, Moves, Referee};
use crate::compile::PolicyModel;
use crate::eval::{Fault, Machine};
use crate::value::Word;

impl Referee {
    /// Panics unless this is a policy's referee.
    pub fn policy(&self) -> &PolicyModel {
        self.program.model.policy.as_ref().expect("only a policy is shown moves")
    }

    /// A move as a fact value in the machine's heap.
    pub fn move_value(&self, machine: &mut Machine, listed: &Move) -> Result<Word, Fault> {
        Ok(machine.heap.fact(listed.kind, self.program.model.kind(listed.kind).symbol, &listed.fields)?)
    }

    /// Makes these the moves that the policy sees, and returns each as a value.
    pub fn show_moves(&self, machine: &mut Machine, moves: &Moves) -> Result<Vec<Word>, Fault> {
        let policy = self.policy();
        for &kind in self.move_kinds.iter().chain([&policy.legal, &policy.odds]) {
            machine.memory.clear(kind, &machine.heap);
        }
        let mut values = Vec::with_capacity(moves.list.len());
        for listed in &moves.list {
            values.push(self.move_value(machine, listed)?);
        }
        for (listed, &value) in moves.list.iter().zip(&values) {
            machine.assert(listed.kind, &listed.fields)?;
            machine.assert(policy.legal, &[value])?;
        }
        if moves.is_chance {
            for (&value, odds) in values.iter().zip(moves.odds()) {
                let odds = Word::float(odds).expect("the weights have a positive sum");
                machine.assert(policy.odds, &[value, odds])?;
            }
        }
        Ok(values)
    }

    /// Look-ahead draws from a stream of its own, so it cannot see or disturb the game's.
    pub fn reseed_for(&self, machine: &mut Machine, chosen: Word, sample: Word) {
        if self.calls_random {
            let position = machine.memory.digest(&self.program.code.state_kinds) as u64;
            let chosen = machine.heap.hash(chosen);
            let sample = machine.heap.hash(sample);
            machine.random = look_ahead_stream(machine.look_ahead_seed, position, chosen, sample);
        }
    }
}
