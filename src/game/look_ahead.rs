//! `after`, and the facts through which a policy sees the moves.

use std::sync::Arc;

use super::{Move, Moves, Referee};
use crate::compile::PolicyModel;
use crate::engine::{Audience, AudienceAhead};
use crate::eval::{Ahead, Fault, LookAhead, Machine, Stream};
use crate::value::{View, Word};

impl Referee {
    /// For a policy's referee only.
    pub fn policy(&self) -> &PolicyModel {
        self.program.model.policy.as_ref().expect("only a policy is shown moves")
    }

    pub(super) fn move_value(&self, machine: &mut Machine, listed: &Move) -> Result<Word, Fault> {
        Ok(machine.heap.fact(listed.kind, self.program.code.kind(listed.kind).symbol, &listed.fields)?)
    }

    /// Makes these the moves that the policy sees, and returns each as a value.
    pub(super) fn show_moves(&self, machine: &mut Machine, moves: &Moves) -> Result<Vec<Word>, Fault> {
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
    pub(super) fn reseed_for(&self, machine: &mut Machine, chosen: Word, sample: Word) {
        if self.draws {
            let position = machine.memory.digest(&self.program.code.positional) as u64;
            machine.random = look_ahead_stream(
                machine.decision_seed,
                position,
                machine.heap.hash(chosen),
                machine.heap.hash(sample),
            );
        }
    }
}

/// All that the draws of look-ahead depend on. The last three are hashes.
#[inline]
pub(crate) fn look_ahead_stream(decision_seed: u64, position: u64, chosen: u64, sample: u64) -> Stream {
    Stream::new(&[decision_seed, position, chosen, sample])
}

impl LookAhead for Referee {
    fn play(&self, machine: &mut Machine, ahead: Ahead) -> Result<(), Fault> {
        self.play_ahead(machine, &mut Audience::default(), ahead)
    }
}

/// Look-ahead that someone hears.
struct Watched(Arc<Referee>, AudienceAhead);

impl LookAhead for Watched {
    fn play(&self, machine: &mut Machine, ahead: Ahead) -> Result<(), Fault> {
        let Self(referee, audience_at) = self;
        referee.play_ahead(machine, &mut audience_at(machine.depth_ahead()), ahead)
    }
}

impl Referee {
    /// How a policy with this audience looks ahead.
    pub(super) fn look_ahead(self: &Arc<Self>, audience: &Audience) -> Arc<dyn LookAhead> {
        match &audience.ahead {
            Some(ahead) => Arc::new(Watched(Arc::clone(self), Arc::clone(ahead))),
            None => Arc::clone(self) as _,
        }
    }

    #[inline]
    fn play_ahead(&self, machine: &mut Machine, audience: &mut Audience, ahead: Ahead) -> Result<(), Fault> {
        let Ahead { chosen, sample, lists_moves } = ahead;
        let wanted = match machine.heap.view(chosen) {
            View::Fact(kind, _, fields) => Some(Move { kind, fields: fields.into() }),
            _ => None,
        };
        let found = wanted.as_ref().map(|wanted| self.find_legal(machine, wanted)).transpose()?.flatten();
        let Some((wanted, activation)) = wanted.zip(found) else {
            return Err(Fault::new(format!(
                "`after` cannot play `{}`: it is not a legal move here",
                machine.heap.show(chosen)
            )));
        };
        self.reseed_for(machine, chosen, sample);
        if self.move_rules.contains(&activation.rule) {
            machine
                .assert(self.policy().played, &[self.program.game().players[self.turn(machine)], chosen])?;
        }
        let mut moves = Moves::default();
        if audience.is_watching() || !self.twin_plays(machine, &wanted)? {
            Referee::play(self, machine, audience, &activation)?;
        }
        self.conclude(machine, audience, lists_moves.then_some(&mut moves))?;
        if lists_moves {
            self.show_moves(machine, &moves)?;
        }
        Ok(())
    }
}
