//! The whole state of a program's run or of a game, and one cycle of it.

use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use super::stepper::GameStepper;
use crate::compile::{Compiled, Strategy};
use crate::data::read_facts;
use crate::engine::{Engine, Event, EventSink, Options, Program, Prompt, Stop};
use crate::eval::Machine;
use crate::game::{Game, ReplaySetup, Setup};
use crate::inspect::Snapshot;
use crate::policy::{Player, Policy};
use crate::source::{Error, Result, Source};
use crate::value::Fact;

/// What is to be run.
#[derive(Clone)]
pub(crate) enum RunConfig {
    Program {
        program: Program,
        strategy: Option<Strategy>,
        facts: Vec<Arc<Source>>,
    },
    Game {
        game: Game,
        /// `None` is a human.
        seats: Vec<Option<Policy>>,
        setup: Setup,
        /// Which game of a match with this seed it is, from 0. That decides its draws.
        number: u64,
        replay_setup: ReplaySetup,
        /// Is given each player once its `init` has run.
        prepare: Option<Arc<Preparation>>,
    },
}

impl RunConfig {
    /// Whether the seed can matter.
    pub fn may_draw(&self) -> bool {
        match self {
            Self::Program { program, strategy, .. } => {
                strategy.or(program.0.model.strategy) == Some(Strategy::Random)
                    || program.0.model.game_draws()
            }
            Self::Game { game, seats, .. } => {
                game.0.draws || game.0.has_chance() || seats.iter().any(Option::is_some)
            }
        }
    }
}

type Preparation = dyn Fn(&mut Player) -> Result<()> + Send + Sync;

/// What the user can do to a run. It is kept as text, so that it can be repeated after a reload.
#[derive(Clone)]
pub(crate) enum Input {
    Assert(Arc<Source>),
    /// A pattern.
    Retract(Arc<Source>),
    /// As `play` takes it, or `resign`.
    Move(String),
    /// A question, and one of its choices.
    Answer(String, String),
}

/// One cycle.
#[derive(Debug, Clone, Default)]
pub(crate) struct Step {
    pub cycle: u64,
    /// The seat whose policy fired. `None` for a program's or a game's own rules.
    pub seat: Option<usize>,
    /// A firing or a move, and then any changes that followed from it.
    pub events: Vec<Event>,
    /// The move, or `resign`, if this cycle is one.
    pub played: Option<String>,
    pub is_chance: bool,
    /// For a move that a policy's rules decided on: their seat.
    pub decider: Option<usize>,
    /// Who moved and why, or what else is to be said, as in "x (block) plays place(1, 1), as its rules chose".
    pub remark: Option<String>,
}

/// Why there is no next cycle.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Ended {
    Quiet,
    Halt,
    /// With the result, in words.
    GameOver(String),
    /// With the player's name.
    HumanToMove(String),
    /// With the question.
    Asking(String),
}

impl fmt::Display for Ended {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Quiet => f.write_str("nothing is left to fire"),
            Self::Halt => f.write_str("a rule said `halt`"),
            Self::GameOver(result) => write!(f, "the game is over: {result}"),
            Self::HumanToMove(player) => write!(f, "it is your move, as {player}"),
            Self::Asking(question) => write!(f, "a rule asks: {question}"),
        }
    }
}

#[derive(Clone)]
pub(crate) enum RunState {
    Program(Box<Engine>),
    Game(Box<GameStepper>),
}

/// Events, with the seat of the policy whose facts they are about.
pub(super) type Heard = (Option<usize>, Vec<Event>);

/// Runs `act` with an audience that keeps the events, or the first of a great many.
pub(super) fn hearing<T>(act: impl FnOnce(EventSink) -> T) -> (T, Vec<Event>) {
    const MOST_FIRINGS: usize = 200_000;
    let heard = Arc::new(Mutex::new(Vec::new()));
    let inbox = Arc::clone(&heard);
    let mut firings = 0;
    let listener = move |event: &Event| {
        firings += usize::from(matches!(event, Event::Fired(_)));
        if firings <= MOST_FIRINGS {
            inbox.lock().unwrap_or_else(PoisonError::into_inner).push(event.clone());
        }
    };
    let result = act(EventSink::new(Some(Arc::new(Mutex::new(listener)))));
    let events = std::mem::take(&mut *heard.lock().unwrap_or_else(PoisonError::into_inner));
    (result, events)
}

fn listen_to<T>(engine: &mut Engine, act: impl FnOnce(&mut Engine) -> Result<T>) -> Result<(T, Vec<Event>)> {
    let (result, events) = hearing(|sink| {
        engine.sink = sink;
        act(engine)
    });
    engine.sink = EventSink::default();
    Ok((result?, events))
}

impl RunState {
    /// Also gives what happened before cycle 1, and how many cycles the given moves take.
    pub fn new(config: &RunConfig, seed: u64) -> Result<(Self, Vec<Heard>, u64)> {
        match config {
            RunConfig::Program { program, strategy, facts } => {
                let mut engine = Engine::blank(
                    program,
                    Options { cancel: None, seed, strategy: *strategy, listener: None },
                );
                let ((), events) = listen_to(&mut engine, |engine| {
                    engine.init()?;
                    facts.iter().try_for_each(|source| engine.assert_source(source))
                })?;
                Ok((Self::Program(Box::new(engine)), vec![(None, events)], 0))
            }
            RunConfig::Game { game, seats, setup, number, replay_setup, prepare } => {
                let prepare =
                    |player: &mut Player| prepare.as_ref().map_or(Ok(()), |prepare| prepare(player));
                let (stepper, preamble, given) =
                    GameStepper::new(game, seats, setup, [seed, *number], replay_setup, &prepare)?;
                Ok((Self::Game(Box::new(stepper)), preamble, given))
            }
        }
    }

    /// Unless `is_heard`, the step may have no events.
    pub fn advance(&mut self, is_heard: bool) -> Result<Result<Step, Ended>> {
        let engine = match self {
            Self::Game(stepper) => return stepper.advance(),
            Self::Program(engine) if engine.is_halting => return Ok(Err(Ended::Halt)),
            Self::Program(engine) => engine,
        };
        let (stop, events) =
            if is_heard { listen_to(engine, Engine::step)? } else { (engine.step()?, Vec::new()) };
        engine.sink.printed.clear();
        Ok(match (stop, engine.prompt()) {
            (None, _) => Ok(Step { events, ..Step::default() }),
            (_, Some(prompt)) => Err(Ended::Asking(prompt.question.clone())),
            _ => Err(Ended::Quiet),
        })
    }

    /// Makes a cycle that has been made before.
    pub fn advance_again(&mut self) -> Result<()> {
        self.advance(false)?.map(drop).map_err(|_| Error::usage("the run does not repeat itself"))
    }

    /// After an error the stage is of no use.
    pub fn apply(&mut self, input: &Input) -> Result<Heard> {
        let facts = match input {
            Input::Assert(source) => self.snapshot().read(source)?,
            Input::Retract(source) => Some(self.snapshot().facts_matching(source)?)
                .filter(|facts| !facts.is_empty())
                .ok_or_else(|| Error::usage(format!("no fact matches `{}`", source.text.trim())))?,
            Input::Move(_) | Input::Answer(..) => Vec::new(),
        };
        let are_added = matches!(input, Input::Assert(_));
        match (self, input) {
            (Self::Game(stepper), Input::Move(text)) => stepper.force(text).map(|events| (None, events)),
            (Self::Program(_), Input::Move(_)) => Err(Error::usage("this is not a game, so it has no moves")),
            (Self::Program(engine), Input::Answer(question, choice)) => {
                engine.supply((question.clone(), choice.clone()));
                Ok((None, Vec::new()))
            }
            (Self::Game(stepper), _) => stepper.edit(&facts, are_added),
            (Self::Program(engine), _) => {
                let edit = |engine: &mut Engine| {
                    facts.iter().try_for_each(|fact| {
                        if are_added { engine.assert(fact) } else { engine.retract(fact).map(drop) }
                    })
                };
                listen_to(engine, edit).map(|((), events)| (None, events))
            }
        }
    }

    /// The question that stands in the way of the next cycle.
    pub fn prompt(&self) -> Option<Prompt> {
        let Self::Program(engine) = self else { return None };
        let mut engine = engine.program.model.asks().then(|| engine.clone())?;
        (engine.step().ok()? == Some(Stop::Ask)).then(|| engine.prompt().cloned())?
    }

    pub fn repeat(&mut self, inputs: Option<&Vec<Input>>) -> Result<()> {
        inputs.into_iter().flatten().try_for_each(|input| self.apply(input).map(drop))
    }

    pub fn snapshot(&self) -> Snapshot {
        match self {
            Self::Program(engine) => Snapshot {
                program: Arc::clone(&engine.program),
                machine: engine.machine.clone(),
                cycle: Some(engine.cycle.clone()),
                referee: None,
            },
            Self::Game(stepper) => stepper.snapshot(),
        }
    }

    /// Lends the facts that a step has just left, without copying a program's.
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

    /// What has ended the run of the rules at hand.
    pub fn ending(&self) -> Option<String> {
        match self {
            Self::Program(engine) => engine.is_halting.then(|| Ended::Halt.to_string()),
            Self::Game(stepper) => stepper.verdict(),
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

    /// Roughly its size, in hundreds of bytes.
    pub fn weight(&self) -> usize {
        match self {
            Self::Program(engine) => engine.machine.weight() + 3 * engine.cycle.weight(),
            Self::Game(stepper) => stepper.weight(),
        }
    }
}

impl Snapshot {
    fn read(&mut self, source: &Arc<Source>) -> Result<Vec<Fact>> {
        let program = &*self.program;
        let mut facts = Vec::new();
        read_facts(program, &mut self.machine, source, |machine, kind, fields| {
            facts.push(machine.heap.export_fact(program.model.kind(kind).symbol, fields));
            Ok(())
        })?;
        Ok(facts)
    }
}
