//! `after`: a policy plays a move on its own copy of the position.

use std::sync::Arc;

use crate::compile::Class;
use crate::engine::{EventSink, LookAheadSinks};
use crate::eval::{Ahead, Fault, LookAhead, Machine, Verb};
use crate::game::{Move, Moves, Referee};
use crate::source::Diagnostic;
use crate::value::{View, Word};

const FOR_REPEATS: &str =
    "`gatta solve` finds the exact value of such a game, and `search alphabeta(depth: N)` plays it";

impl LookAhead for Referee {
    fn play(&self, machine: &mut Machine, ahead: Ahead) -> Result<(), Fault> {
        self.play_ahead(machine, &mut EventSink::default(), ahead)
    }

    fn check_signal(&self, machine: &Machine, verb: Verb, subject: Word) -> Result<(), Fault> {
        if matches!(verb, Verb::Choose | Verb::Score | Verb::Avoid)
            && !self.is_shown_as_legal(machine, subject)
        {
            return Err(Fault::new(format!("`{}` is not a legal move here", machine.heap.show(subject))));
        }
        Ok(())
    }

    fn endless(&self, function: &str) -> Fault {
        let message = format!("positions repeat in this game, so `{function}` would look ahead for ever");
        Diagnostic::fixed_limit(message).with_help(FOR_REPEATS).into()
    }

    fn advice_on_depth(&self) -> String {
        format!("if positions repeat, no limit is enough; {FOR_REPEATS}")
    }
}

/// Look-ahead that someone hears.
struct Watched(Arc<Referee>, LookAheadSinks);

impl LookAhead for Watched {
    fn play(&self, machine: &mut Machine, ahead: Ahead) -> Result<(), Fault> {
        let Self(referee, sink_at) = self;
        referee.play_ahead(machine, &mut sink_at(machine.depth_ahead()), ahead)
    }

    fn check_signal(&self, machine: &Machine, verb: Verb, subject: Word) -> Result<(), Fault> {
        self.0.check_signal(machine, verb, subject)
    }

    fn endless(&self, function: &str) -> Fault {
        self.0.endless(function)
    }

    fn advice_on_depth(&self) -> String {
        self.0.advice_on_depth()
    }
}

impl Referee {
    /// How a policy with this audience looks ahead.
    pub(super) fn look_ahead(self: &Arc<Self>, sink: &EventSink) -> Arc<dyn LookAhead> {
        match &sink.ahead {
            Some(ahead) => Arc::new(Watched(Arc::clone(self), Arc::clone(ahead))),
            None => Arc::clone(self) as _,
        }
    }

    fn is_shown_as_legal(&self, machine: &Machine, chosen: Word) -> bool {
        let View::Fact(kind, _, fields) = machine.heap.view(chosen) else { return false };
        self.program.model.kind(kind).class == Class::Move && machine.memory.find(kind, fields).is_some()
    }

    #[inline]
    fn play_ahead(&self, machine: &mut Machine, sink: &mut EventSink, ahead: Ahead) -> Result<(), Fault> {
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
        if sink.is_watching() || !self.twin_plays(machine, &wanted)? {
            Referee::play(self, machine, sink, &activation)?;
        }
        self.conclude(machine, sink, lists_moves.then_some(&mut moves))?;
        if lists_moves {
            self.show_moves(machine, &moves)?;
        }
        Ok(())
    }
}
