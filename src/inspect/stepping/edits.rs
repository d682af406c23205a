//! What the user does to a run between two cycles: changes its facts, plays a move, or answers a question.

use std::sync::Arc;

use super::event_log::EventLog;
use super::run_state::{RunState, events_of};
use super::step::SeatEvents;
use super::stepper::{GameStepper, Phase, RESIGN};
use crate::compile::{Class, Compiled, Owner};
use crate::data::import_fact;
use crate::engine::{Event, EventSink};
use crate::eval::Machine;
use crate::game::{Moves, Script};
use crate::memory::FactRef;
use crate::policy::Player;
use crate::source::{Error, Result, Source};
use crate::value::Fact;

/// What the user can do to a run. It is kept as text, so that it can be repeated after a reload.
#[derive(Clone)]
pub(crate) enum Input {
    Assert(Arc<Source>),
    /// Retracts the facts that match a pattern.
    Retract(Arc<Source>),
    /// A move as `play` takes it, or `resign`.
    Move(String),
    /// A question, and one of its choices.
    Answer(String, String),
}

/// What the user does to some facts.
#[derive(Clone, Copy, PartialEq)]
enum Edit {
    Assert,
    Retract,
}

impl RunState {
    /// After an error this state must not be used.
    pub fn apply(&mut self, input: &Input) -> Result<SeatEvents> {
        match input {
            Input::Assert(source) => {
                let facts = self.snapshot().read_facts(source)?;
                self.edit(&facts, Edit::Assert)
            }
            Input::Retract(pattern) => {
                let facts = self.snapshot().facts_matching(pattern)?;
                if facts.is_empty() {
                    return Err(Error::usage(format!("no fact matches `{}`", pattern.text.trim())));
                }
                self.edit(&facts, Edit::Retract)
            }
            Input::Move(text) => match self {
                Self::Game(stepper) => Ok(SeatEvents { seat: None, events: stepper.force(text)? }),
                Self::Program(_) => Err(Error::usage("this is not a game, so it has no moves")),
            },
            Input::Answer(question, choice) => match self {
                Self::Program(engine) => {
                    engine.supply((question.clone(), choice.clone()));
                    Ok(SeatEvents { seat: None, events: Vec::new() })
                }
                // A game asks no questions, so an answer changes no fact.
                Self::Game(stepper) => stepper.edit(&[], Edit::Retract),
            },
        }
    }

    pub fn apply_all(&mut self, inputs: &[Input]) -> Result<()> {
        for input in inputs {
            self.apply(input)?;
        }
        Ok(())
    }

    fn edit(&mut self, facts: &[Fact], edit: Edit) -> Result<SeatEvents> {
        let engine = match self {
            Self::Game(stepper) => return stepper.edit(facts, edit),
            Self::Program(engine) => engine,
        };
        let events = events_of(engine, |engine| {
            for fact in facts {
                if edit == Edit::Assert {
                    engine.assert(fact)?;
                } else {
                    engine.retract(fact)?;
                }
            }
            Ok(())
        })?;
        Ok(SeatEvents { seat: None, events })
    }
}

impl GameStepper {
    /// Plays this move for whoever is due.
    fn force(&mut self, text: &str) -> Result<Vec<Event>> {
        self.check_between_moves()?;
        let index = if text.trim() == RESIGN { None } else { Some(self.position.read_move(text)?) };
        // Chance's draw is used up even so, since the rules' later draws come from the same stream.
        if self.position.is_chance_due() {
            self.script.draw(&mut self.position);
        }
        Ok(self.play(index))
    }

    fn check_between_moves(&self) -> Result<()> {
        if matches!(self.phase, Phase::Settling { .. }) {
            return Err(Error::usage("a move is still settling; step on to its end, or back to before it"));
        }
        if self.position.is_over() {
            return Err(Error::usage("the game is over"));
        }
        Ok(())
    }

    /// Changes a deciding policy's own facts; or else changes the position, and the decision starts again.
    fn edit(&mut self, facts: &[Fact], edit: Edit) -> Result<SeatEvents> {
        self.script = Script::default();
        if let Phase::Deciding { seat, policy_run, .. } = &mut self.phase
            && let Some(Player { runner: Some(runner), .. }) = &mut self.players[*seat]
            && facts.iter().any(|fact| is_policy_fact(&runner.referee.program, fact))
        {
            let program = &*runner.referee.program;
            let machine = &mut runner.machine;
            let mark = machine.memory.mark();
            edit_facts(program, machine, facts, edit)?;
            let log = EventLog::default();
            let sink = log.sink();
            sink.report_changes(program, machine, mark, || None);
            policy_run.cycle.match_changes(program, machine, &sink);
            return Ok(SeatEvents { seat: Some(*seat), events: log.into_events() });
        }
        self.check_between_moves()?;
        let referee = Arc::clone(&self.position.referee);
        // Try the edit on a copy, so that a bad fact is refused now. An error in the settling is reported when the
        // user steps to it.
        edit_facts(&referee.program, &mut self.position.machine.clone(), facts, edit)?;
        let edit_and_settle = |machine: &mut Machine, sink: &mut EventSink, moves: &mut Moves| {
            let mark = machine.memory.mark();
            edit_facts(&referee.program, machine, facts, edit)?;
            referee.settle_changes(machine, sink, mark)?;
            referee.conclude(machine, sink, Some(moves))
        };
        let events = self.change_position(
            |_, machine, sink| edit_and_settle(machine, sink, &mut Moves::default()),
            |position| {
                edit_and_settle(&mut position.machine, &mut position.sink, &mut position.legal)?;
                position.note_edit();
                Ok(())
            },
        );
        Ok(SeatEvents { seat: None, events })
    }
}

fn is_policy_fact(program: &Compiled, fact: &Fact) -> bool {
    let kind = program.model.kind_named(fact.kind(), Owner::Policy);
    kind.is_some_and(|kind| program.model.kind(kind).class == Class::Declared(Owner::Policy))
}

fn edit_facts(program: &Compiled, machine: &mut Machine, facts: &[Fact], edit: Edit) -> Result<()> {
    for fact in facts {
        let (kind, fields) = import_fact(program, &mut machine.heap, fact)?;
        let sets_turn = edit == Edit::Assert && program.owner == Owner::Base && kind == program.game().turn;
        if !sets_turn && let Some(reason) = program.model.kind(kind).protection(program.owner) {
            return Err(Error::usage(reason));
        }
        if edit == Edit::Assert {
            machine.assert(kind, &fields)?;
        } else if let Some(row) = machine.memory.find(kind, &fields) {
            machine.memory.retract(FactRef { kind, row }, &machine.heap);
        }
    }
    Ok(())
}
