//! The whole state of a program's run or of a game.

use super::event_log::EventLog;
use super::run_config::RunConfig;
use super::step::{SeatEvents, Step};
use super::stepper::GameStepper;
use crate::engine::{Engine, Event, EventSink, Options};
use crate::inspect::snapshot::Snapshot;
#[cfg(feature = "cli")]
use crate::source::Error;
use crate::source::Result;

#[derive(Clone)]
pub(crate) enum RunState {
    Program(Box<Engine>),
    Game(Box<GameStepper>),
}

impl RunState {
    /// Starts a run, and gives what happened before cycle 1.
    pub fn new(config: &RunConfig, seed: u64) -> Result<(Self, Vec<SeatEvents>)> {
        match config {
            RunConfig::Program { program, strategy, facts } => {
                let options = Options { strategy: *strategy, ..Options::new().seed(seed) };
                Self::of_engine(Engine::blank(program, options), |engine| {
                    engine.init()?;
                    for source in facts {
                        engine.assert_source(source)?;
                    }
                    Ok(())
                })
            }
            RunConfig::Game { game, seats, setup, number, replay_setup, prepare } => {
                let (stepper, opening) =
                    GameStepper::new(game, seats, setup, seed, *number, replay_setup, prepare.as_deref())?;
                Ok((Self::Game(Box::new(stepper)), opening))
            }
        }
    }

    /// As [`new`](Self::new), for a blank engine that `start` gives its first facts.
    pub fn of_engine(
        mut engine: Engine,
        start: impl FnOnce(&mut Engine) -> Result<()>,
    ) -> Result<(Self, Vec<SeatEvents>)> {
        let events = events_of(&mut engine, start)?;
        let opening = vec![SeatEvents {
            #[cfg(feature = "cli")]
            seat: None,
            events,
        }];
        Ok((Self::Program(Box::new(engine)), opening))
    }

    /// Makes one cycle, if there is one to make.
    pub fn advance(&mut self) -> Result<Option<Step>> {
        let engine = match self {
            Self::Game(stepper) => return stepper.advance(),
            Self::Program(engine) => engine,
        };
        let log = EventLog::default();
        engine.sink = log.sink();
        let has_fired = step_engine(engine);
        engine.sink = EventSink::default();
        if !has_fired? {
            return Ok(None);
        }
        Ok(Some(Step { events: log.into_events(), ..Step::default() }))
    }

    /// Makes a cycle that has been made before. A program makes it without events, which is far faster.
    #[cfg(feature = "cli")]
    pub fn advance_again(&mut self) -> Result<()> {
        let has_stepped = match self {
            Self::Program(engine) => step_engine(engine)?,
            Self::Game(stepper) => stepper.advance()?.is_some(),
        };
        if has_stepped { Ok(()) } else { Err(Error::usage("the run does not repeat itself")) }
    }

    pub fn snapshot(&self) -> Snapshot {
        match self {
            Self::Program(engine) => Snapshot::of_engine(engine),
            Self::Game(stepper) => stepper.snapshot(),
        }
    }

    /// What has ended the program's run or the policy's decision, in words, if a rule has.
    pub fn ending(&self) -> Option<String> {
        match self {
            Self::Program(engine) => engine.ending(),
            Self::Game(stepper) => stepper.ending(),
        }
    }

    pub fn stepper(&self) -> Option<&GameStepper> {
        if let Self::Game(stepper) = self { Some(stepper) } else { None }
    }
}

/// Fires one rule if any can fire, and says whether one did. In a stepped run, a `halt` is final.
fn step_engine(engine: &mut Engine) -> Result<bool> {
    if engine.is_halting {
        return Ok(false);
    }
    let stop = engine.step()?;
    engine.sink.printed.clear();
    Ok(stop.is_none())
}

/// Calls `act`, and gives the events that it caused.
pub(super) fn events_of(
    engine: &mut Engine,
    act: impl FnOnce(&mut Engine) -> Result<()>,
) -> Result<Vec<Event>> {
    let log = EventLog::default();
    engine.sink = log.sink();
    let result = act(engine);
    engine.sink = EventSink::default();
    result?;
    Ok(log.into_events())
}
