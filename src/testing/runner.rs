//! Runs a test as far as its `expect` lines. It keeps no journal, so a long run costs no memory.

use std::sync::Arc;

use super::TestCase;
use super::model::Test;
use crate::data::read_facts;
use crate::engine::{Engine, Event, EventSink, Stop};
use crate::eval::Stream;
use crate::game::{Game, Setup};
use crate::inspect::session::run_state::{RunConfig, RunState};
use crate::inspect::session::stepper::{GameStepper, Phase};
use crate::load::Loaded;
use crate::policy::{Player, Policy};
use crate::source::{Diagnostic, Result, Source};

/// How often a policy decides if its own rules draw at random, so that luck does not pass a test.
const ATTEMPTS: u64 = 100;
/// Likewise if it searches, which takes far longer.
const SEARCH_ATTEMPTS: u64 = 10;

/// What a test's expectations are held against.
pub(super) struct TestRunner {
    pub run_state: RunState,
    pub printed: Vec<String>,
    pub decision: Option<Decision>,
}

pub(super) struct Decision {
    pub begun: GameStepper,
    pub firings: u64,
    /// The places of the moves that could be played. None is a resignation.
    pub finalists: Vec<usize>,
    pub scores: Vec<f64>,
    pub was_random: bool,
    pub has_searched: bool,
}

impl TestCase {
    /// Nothing if the test passes; else each thing that is wrong, followed by its reasons.
    pub fn failures(&self, seed: u64) -> Vec<Diagnostic> {
        let (loaded, test) = match &self.prepared {
            Ok(prepared) => prepared,
            Err(error) => return error.diagnostics().to_vec(),
        };
        let judged = match loaded {
            Loaded::Program(program) => {
                let config = RunConfig::Program {
                    program: program.clone(),
                    strategy: None,
                    facts: vec![Arc::clone(&test.facts)],
                };
                TestRunner::new(&config, seed, test).and_then(|runner| runner.check(test))
            }
            Loaded::Game(game) => {
                TestRunner::new(&seating(game, test, None), seed, test).and_then(|runner| runner.check(test))
            }
            Loaded::Policy(policy) => try_policy(policy, test, seed),
        };
        judged.unwrap_or_else(|error| error.or_at(self.location.clone()).diagnostics().to_vec())
    }
}

fn try_policy(policy: &Policy, test: &Test, seed: u64) -> Result<Vec<Diagnostic>> {
    let seat = seat_in_question(&policy.game, test, seed)?;
    for attempt in 0..ATTEMPTS {
        let mut config = seating(&policy.game, test, Some((seat, policy)));
        if let RunConfig::Game { prepare, .. } = &mut config {
            let memory = Arc::clone(&test.memory);
            *prepare = Some(Arc::new(move |player: &mut Player| {
                player.random = Stream::new(&[seed, attempt]);
                remind(player, &memory)
            }));
        }
        let mut runner = TestRunner::new(&config, seed, test)?;
        runner.decide()?;
        let failures = runner.check(test)?;
        let is_in_doubt = |decision: Decision| {
            decision.was_random && !(decision.has_searched && attempt + 1 >= SEARCH_ATTEMPTS)
        };
        if !failures.is_empty() || !runner.decision.is_some_and(is_in_doubt) {
            return Ok(failures);
        }
    }
    Ok(Vec::new())
}

fn seating(game: &Game, test: &Test, seated: Option<(usize, &Policy)>) -> RunConfig {
    let policy_in = |seat| seated.filter(|&(taken, _)| taken == seat).map(|(_, policy)| policy.clone());
    let setup = Setup {
        facts: vec![Arc::clone(&test.facts)],
        picture: test.picture.clone(),
        turn: test.turn.clone(),
        moves: test.moves.clone(),
    };
    let seats = (0..game.players().len()).map(policy_in).collect();
    RunConfig::Game {
        game: game.clone(),
        seats,
        setup,
        number: 0,
        replay_setup: Default::default(),
        prepare: None,
    }
}

/// Whoever is to move once chance has; in a finished game, whoever moved last.
fn seat_in_question(game: &Game, test: &Test, seed: u64) -> Result<usize> {
    let (mut run_state, ..) = RunState::new(&seating(game, test, None), seed)?;
    while run_state.advance(false)?.is_ok() {}
    let position = &run_state.stepper().expect("this is a game").position;
    let last = position.history.iter().rev().find_map(|ply| ply.seat).filter(|_| position.is_over());
    Ok(last.unwrap_or(position.turn()))
}

/// Gives a policy facts of its own, in place of any others of their kinds.
fn remind(player: &mut Player, facts: &Arc<Source>) -> Result<()> {
    let Some(runner) = player.runner.as_deref_mut() else { return Ok(()) };
    let mut replaced = Vec::new();
    read_facts(&runner.referee.program, &mut runner.machine, facts, |machine, kind, fields| {
        if !replaced.contains(&kind) {
            replaced.push(kind);
            machine.memory.clear(kind, &machine.heap);
        }
        machine.assert(kind, fields).map(drop)
    })
}

/// A question's answers are used in order, and its last one for ever after.
fn run_answering(engine: &mut Engine, mut answers: Vec<(String, String)>) -> Result<()> {
    while engine.run()? == Stop::Ask {
        let prompt = engine.prompt().expect("the run stopped to ask");
        let mut fitting = (0..answers.len()).filter(|&place| answers[place].0 == prompt.question);
        let (_, choice) = match (fitting.next(), fitting.next()) {
            (Some(place), Some(_)) => answers.remove(place),
            (Some(place), None) => answers[place].clone(),
            _ => {
                let line = format!("answer {:?} = {}", prompt.question, prompt.choices[0]);
                return Err(prompt.unanswered(&format!("give the test a line such as `{line}`")));
            }
        };
        engine.answer(&choice)?;
    }
    Ok(())
}

impl TestRunner {
    /// Runs a program to its end, or a game until its position has settled.
    fn new(config: &RunConfig, seed: u64, test: &Test) -> Result<Self> {
        let (run_state, preamble, _) = RunState::new(config, seed)?;
        let mut runner = Self { run_state, printed: Vec::new(), decision: None };
        preamble.into_iter().for_each(|(_, events)| runner.note(events));
        if let RunState::Program(engine) = &mut runner.run_state {
            run_answering(engine, test.answers.clone())?;
            runner.printed.append(&mut engine.sink.printed);
        }
        runner.advance_while(GameStepper::is_settling)?;
        Ok(runner)
    }

    fn advance_while(&mut self, goes_on: impl Fn(&GameStepper) -> bool) -> Result<()> {
        while self.run_state.stepper().is_some_and(&goes_on) {
            let Ok(step) = self.run_state.advance(true)? else { break };
            self.note(step.events);
        }
        Ok(())
    }

    fn note(&mut self, events: Vec<Event>) {
        for event in events {
            if let Event::Init(firing) | Event::Fired(firing) | Event::Moved(_, firing) = event {
                self.printed.extend(firing.printed);
            }
        }
    }

    /// Runs the policy's rules to their end, then any search, and leaves its move unplayed.
    fn decide(&mut self) -> Result<()> {
        self.advance_while(|stepper| stepper.thinker().is_none())?;
        let RunState::Game(stepper) = &mut self.run_state else { return Ok(()) };
        let begun = GameStepper::clone(stepper);
        let mut sink = EventSink::default();
        let firings = stepper.fire(u64::MAX, &mut sink)?;
        self.printed.append(&mut sink.printed);
        if let Phase::Thinking { seat, policy_run, .. } = &mut stepper.phase
            && let Some(Player { runner: Some(runner), .. }) = &mut stepper.players[*seat]
            && !stepper.position.is_over()
        {
            runner.is_thorough = true;
            runner.search(&stepper.position, &mut policy_run.move_scores)?;
            self.decision = Some(Decision {
                begun,
                firings,
                finalists: policy_run.move_scores.finalists(runner.referee.policy().ties),
                scores: policy_run.move_scores.final_scores(),
                has_searched: policy_run.move_scores.findings.is_some(),
                was_random: runner.machine.random.was_used(),
            });
        }
        Ok(())
    }
}

impl GameStepper {
    /// Fires up to `most` of a deciding policy's rules, and says how many.
    pub fn fire(&mut self, most: u64, sink: &mut EventSink) -> Result<u64> {
        let mut firings = 0;
        if let Phase::Thinking { seat, policy_run, .. } = &mut self.phase
            && let Some(Player { runner: Some(runner), .. }) = &mut self.players[*seat]
        {
            while firings < most && runner.fire(policy_run, sink, |_, _| {})? {
                firings += 1;
            }
        }
        Ok(firings)
    }
}
