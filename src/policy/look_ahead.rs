//! `after`: a policy plays a move on its own copy of the position.

use std::sync::Arc;

use crate::compile::Class;
use crate::engine::{EventSink, LookAheadSinks};
use crate::eval::{Fault, LookAhead, LookAheadRequest, Machine, Verb};
use crate::game::{Move, Moves, Referee};
use crate::source::Diagnostic;
use crate::value::{View, Word};

const ADVICE_ON_REPEATS: &str =
    "`gatta solve` finds the exact value of such a game, and `search alphabeta(depth: N)` plays it";

impl LookAhead for Referee {
    fn play(&self, machine: &mut Machine, ahead: LookAheadRequest) -> Result<(), Fault> {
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
        Diagnostic::fixed_limit(message).with_help(ADVICE_ON_REPEATS).into()
    }

    fn advice_on_depth(&self) -> String {
        format!("if positions repeat, no limit is enough; {ADVICE_ON_REPEATS}")
    }
}

/// Look-ahead whose firings are traced.
struct Traced {
    referee: Arc<Referee>,
    sink_at_depth: LookAheadSinks,
}

impl LookAhead for Traced {
    fn play(&self, machine: &mut Machine, ahead: LookAheadRequest) -> Result<(), Fault> {
        let mut sink = (self.sink_at_depth)(machine.depth_ahead());
        self.referee.play_ahead(machine, &mut sink, ahead)
    }

    fn check_signal(&self, machine: &Machine, verb: Verb, subject: Word) -> Result<(), Fault> {
        self.referee.check_signal(machine, verb, subject)
    }

    fn endless(&self, function: &str) -> Fault {
        self.referee.endless(function)
    }

    fn advice_on_depth(&self) -> String {
        self.referee.advice_on_depth()
    }
}

impl Referee {
    /// How a policy that reports to `sink` looks ahead.
    pub(super) fn look_ahead(self: &Arc<Self>, sink: &EventSink) -> Arc<dyn LookAhead> {
        match &sink.ahead {
            Some(sinks) => Arc::new(Traced { referee: Arc::clone(self), sink_at_depth: Arc::clone(sinks) }),
            None => Arc::clone(self) as _,
        }
    }

    fn is_shown_as_legal(&self, machine: &Machine, chosen: Word) -> bool {
        let View::Fact(kind, _, fields) = machine.heap.view(chosen) else { return false };
        self.program.model.kind(kind).class == Class::Move && machine.memory.find(kind, fields).is_some()
    }

    #[inline]
    fn play_ahead(
        &self,
        machine: &mut Machine,
        sink: &mut EventSink,
        ahead: LookAheadRequest,
    ) -> Result<(), Fault> {
        let LookAheadRequest { chosen, sample, lists_moves } = ahead;
        let View::Fact(kind, _, fields) = machine.heap.view(chosen) else {
            return Err(illegal_after(machine, chosen));
        };
        let wanted = Move { kind, fields: fields.into() };
        let Some(activation) = self.find_legal(machine, &wanted)? else {
            return Err(illegal_after(machine, chosen));
        };
        self.reseed_for(machine, chosen, sample);
        if self.move_rules.contains(&activation.rule) {
            let mover = self.program.game().players[self.turn(machine)];
            machine.assert(self.policy().played, &[mover, chosen])?;
        }
        if sink.is_watching() || !self.twin_plays(machine, &wanted)? {
            Referee::play(self, machine, sink, &activation)?;
        }
        if lists_moves {
            let mut moves = Moves::default();
            self.conclude(machine, sink, Some(&mut moves))?;
            self.show_moves(machine, &moves)?;
        } else {
            self.conclude(machine, sink, None)?;
        }
        Ok(())
    }
}

#[cold]
fn illegal_after(machine: &Machine, chosen: Word) -> Fault {
    Fault::new(format!("`after` cannot play `{}`: it is not a legal move here", machine.heap.show(chosen)))
}
