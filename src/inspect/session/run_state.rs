//! The whole state of a program's run or of a game.

use std::sync::Arc;

use super::event_log::EventLog;
use super::run_config::RunConfig;
use super::step::{Ended, Opening, SeatEvents, Step, StepResult};
use super::stepper::{Edit, GameStepper};
use crate::compile::Compiled;
use crate::engine::{Engine, Event, EventSink, Options, Prompt, Stop};
use crate::eval::Machine;
use crate::inspect::snapshot::Snapshot;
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

#[derive(Clone)]
pub(crate) enum RunState {
    Program(Box<Engine>),
    Game(Box<GameStepper>),
}

impl RunState {
    pub fn new(config: &RunConfig, seed: u64) -> Result<(Self, Opening)> {
        match config {
            RunConfig::Program { program, strategy, facts } => {
                let options = Options { strategy: *strategy, ..Options::new().seed(seed) };
                let mut engine = Engine::blank(program, options);
                let events = events_of(&mut engine, |engine| {
                    engine.init()?;
                    for source in facts {
                        engine.assert_source(source)?;
                    }
                    Ok(())
                })?;
                let opening = Opening { events: vec![SeatEvents { seat: None, events }], cycles_of_setup: 0 };
                Ok((Self::Program(Box::new(engine)), opening))
            }
            RunConfig::Game { game, seats, setup, number, replay_setup, prepare } => {
                let (stepper, opening) =
                    GameStepper::new(game, seats, setup, seed, *number, replay_setup, prepare.as_deref())?;
                Ok((Self::Game(Box::new(stepper)), opening))
            }
        }
    }

    /// Makes one cycle.
    pub fn advance(&mut self) -> Result<StepResult> {
        let engine = match self {
            Self::Game(stepper) => return stepper.advance(),
            Self::Program(engine) => engine,
        };
        let log = EventLog::default();
        engine.sink = log.sink();
        let ended = step_engine(engine);
        engine.sink = EventSink::default();
        Ok(match ended? {
            Some(ended) => StepResult::Ended(ended),
            None => StepResult::Stepped(Step { events: log.into_events(), ..Step::default() }),
        })
    }

    /// Makes a cycle that has been made before. A program makes it without events, which is far faster.
    pub fn advance_again(&mut self) -> Result<()> {
        let has_stepped = match self {
            Self::Program(engine) => step_engine(engine)?.is_none(),
            Self::Game(stepper) => matches!(stepper.advance()?, StepResult::Stepped(_)),
        };
        if has_stepped { Ok(()) } else { Err(Error::usage("the run does not repeat itself")) }
    }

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

    /// The question that the next cycle would stop at.
    pub fn prompt(&self) -> Option<Prompt> {
        let Self::Program(engine) = self else { return None };
        if !engine.program.model.asks() {
            return None;
        }
        let mut copy = engine.clone();
        match copy.step() {
            Ok(Some(Stop::Ask)) => copy.prompt().cloned(),
            _ => None,
        }
    }

    pub fn snapshot(&self) -> Snapshot {
        match self {
            Self::Program(engine) => Snapshot::of_engine(engine),
            Self::Game(stepper) => stepper.snapshot(),
        }
    }

    /// Calls `look` with the facts that a step has just left. A program's facts are not copied.
    pub fn with_facts<T>(&mut self, step: &Step, look: impl FnOnce(&Arc<Compiled>, &mut Machine) -> T) -> T {
        match self {
            Self::Program(engine) => look(&engine.program, &mut engine.machine),
            Self::Game(stepper) => {
                let mut snapshot =
                    if step.seat.is_some() { stepper.snapshot() } else { stepper.snapshot_of_game() };
                look(&snapshot.program, &mut snapshot.machine)
            }
        }
    }

    /// What has ended the program's run or the policy's decision, in words, if a rule has.
    pub fn ending(&self) -> Option<String> {
        match self {
            Self::Program(engine) => engine.ending(),
            Self::Game(stepper) => stepper.ending(),
        }
    }

    pub fn programs(&self) -> Vec<Arc<Compiled>> {
        match self {
            Self::Program(engine) => vec![Arc::clone(&engine.program)],
            Self::Game(stepper) => stepper.programs(),
        }
    }

    pub fn stepper(&self) -> Option<&GameStepper> {
        if let Self::Game(stepper) = self { Some(stepper) } else { None }
    }

    /// The seat whose policy's rules are running.
    pub fn deciding_seat(&self) -> Option<usize> {
        self.stepper()?.deciding_seat()
    }

    /// Roughly its size, in hundreds of bytes.
    pub fn weight(&self) -> usize {
        match self {
            Self::Program(engine) => engine.machine.weight() + 3 * engine.cycle.weight(),
            Self::Game(stepper) => stepper.weight(),
        }
    }
}

/// Fires one rule and gives `None`, or else says why none fires. In a session, a `halt` is final.
fn step_engine(engine: &mut Engine) -> Result<Option<Ended>> {
    if engine.is_halting {
        return Ok(Some(Ended::Halt));
    }
    let stop = engine.step()?;
    engine.sink.printed.clear();
    if stop.is_none() {
        return Ok(None);
    }
    Ok(Some(match engine.prompt() {
        Some(prompt) => Ended::Asking(prompt.question.clone()),
        None => Ended::Quiet,
    }))
}

/// Calls `act`, and gives the events that it caused.
fn events_of(engine: &mut Engine, act: impl FnOnce(&mut Engine) -> Result<()>) -> Result<Vec<Event>> {
    let log = EventLog::default();
    engine.sink = log.sink();
    let result = act(engine);
    engine.sink = EventSink::default();
    result?;
    Ok(log.into_events())
}
