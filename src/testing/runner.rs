//! Runs a test as far as its `expect` lines. It keeps no journal, so a long run costs no memory.

use std::sync::Arc;

use super::cases::TestCase;
use super::firings::Firings;
use super::model::Test;
use crate::compile::Strategy;
use crate::data::read_facts;
use crate::engine::{Engine, Event, EventSink, Stop};
use crate::eval::Stream;
use crate::game::{Game, ReplaySetup, Setup};
use crate::inspect::stepping::{GameStepper, Phase, RunConfig, RunState};
use crate::load::Loaded;
use crate::policy::{Player, Policy};
use crate::source::{Diagnostic, ErrorKind, Result, Source, on_a_deep_stack};

/// How many times a policy decides if its own rules draw at random, so that it cannot pass a test by luck.
const ATTEMPTS: u64 = 100;
/// The same for a policy that also searches, which takes far longer.
const SEARCH_ATTEMPTS: u64 = 10;

/// A test's run, stopped where its expectations are checked.
pub(super) struct TestRunner {
    pub run_state: RunState,
    pub printed: Vec<String>,
    pub firings: Firings,
    /// `None` unless a policy has decided on a move.
    pub decision: Option<Decision>,
}

pub(super) struct Decision {
    /// The game just before the policy's first firing.
    pub at_start: GameStepper,
    pub firings: u64,
    /// The indexes of the moves that could be played. Empty if the policy resigns.
    pub finalists: Vec<usize>,
    pub scores: Vec<f64>,
    pub was_random: bool,
    pub has_searched: bool,
}

/// How a test went.
pub(crate) struct Attempt {
    /// Each thing that is wrong, followed by its reasons. Empty if the test passes.
    pub failures: Vec<Diagnostic>,
    /// What was run last, which for a policy that draws at random is the run that failed. `None` if the test is malformed.
    pub config: Option<RunConfig>,
}

impl TestCase {
    /// Runs the test, and gives each thing that is wrong, followed by its reasons. Empty if the test passes.
    pub fn failures(&self, seed: u64) -> Vec<Diagnostic> {
        self.attempt(seed, None).failures
    }

    /// `strategy` overrides a program's own.
    pub fn attempt(&self, seed: u64, strategy: Option<Strategy>) -> Attempt {
        let mut attempt = Attempt { failures: Vec::new(), config: None };
        let result = match &self.prepared {
            Ok((loaded, test)) => {
                let config = attempt.config.insert(first_config(loaded, test, strategy));
                on_a_deep_stack(|| match loaded {
                    Loaded::Policy(policy) => run_policy_test(policy, test, seed, config),
                    _ => TestRunner::new(config, seed, test)?.check(test),
                })
            }
            Err(error) => Err(error.clone()),
        };
        attempt.failures =
            result.unwrap_or_else(|error| error.or_at(self.location.clone()).diagnostics().to_vec());
        attempt
    }

    /// The `answer` lines, each with its question; or what is wrong with the test.
    #[cfg(feature = "studio")]
    pub fn answers(&self) -> Result<Vec<(String, String)>> {
        match &self.prepared {
            Ok((_, test)) => Ok(test.answers.clone()),
            Err(error) => Err(error.clone()),
        }
    }
}

fn first_config(loaded: &Loaded, test: &Test, strategy: Option<Strategy>) -> RunConfig {
    match loaded {
        Loaded::Program(program) => {
            RunConfig::Program { program: program.clone(), strategy, facts: vec![Arc::clone(&test.facts)] }
        }
        Loaded::Game(game) => game_config(game, test),
        Loaded::Policy(policy) => game_config(&policy.game, test),
    }
}

/// Seats the policy in `config`, and leaves there the draws of its last attempt.
fn run_policy_test(
    policy: &Policy,
    test: &Test,
    seed: u64,
    config: &mut RunConfig,
) -> Result<Vec<Diagnostic>> {
    let seat = seat_to_test(&policy.game, test, seed)?;
    for attempt in 0..ATTEMPTS {
        if let RunConfig::Game { seats, prepare, .. } = config {
            seats[seat] = Some(policy.clone());
            let memory = Arc::clone(&test.memory);
            *prepare = Some(Arc::new(move |player: &mut Player| {
                player.random = Stream::new(&[seed, attempt]);
                replace_facts(player, &memory)
            }));
        }
        let mut runner = TestRunner::new(config, seed, test)?;
        runner.decide()?;
        let failures = runner.check(test)?;
        if !failures.is_empty() {
            return Ok(failures);
        }
        let Some(decision) = runner.decision else { break };
        if !decision.was_random || (decision.has_searched && attempt + 1 >= SEARCH_ATTEMPTS) {
            break;
        }
    }
    Ok(Vec::new())
}

/// The test's position, with no policy in any seat.
fn game_config(game: &Game, test: &Test) -> RunConfig {
    let setup = Setup {
        facts: vec![Arc::clone(&test.facts)],
        picture: test.picture.clone(),
        turn: test.turn.clone(),
        moves: test.moves.clone(),
    };
    let seats = vec![None; game.players().len()];
    RunConfig::Game {
        game: game.clone(),
        seats,
        setup,
        number: 0,
        replay_setup: ReplaySetup::default(),
        prepare: None,
    }
}

/// The seat that is to move once chance has; or in a finished game, the seat that moved last.
fn seat_to_test(game: &Game, test: &Test, seed: u64) -> Result<usize> {
    let (mut run_state, _) = RunState::new(&game_config(game, test), seed)?;
    while run_state.advance()?.is_some() {}
    let position = &run_state.stepper().expect("this is a game").position;
    if position.is_over()
        && let Some(last_mover) = position.history.iter().rev().find_map(|ply| ply.seat)
    {
        return Ok(last_mover);
    }
    Ok(position.turn())
}

/// Gives a policy facts of its own, in place of any others of their kinds.
fn replace_facts(player: &mut Player, facts: &Arc<Source>) -> Result<()> {
    let Some(runner) = player.runner.as_deref_mut() else { return Ok(()) };
    let mut cleared = Vec::new();
    read_facts(&runner.referee.program, &mut runner.machine, facts, |machine, kind, fields| {
        if !cleared.contains(&kind) {
            cleared.push(kind);
            machine.memory.clear(kind, &machine.heap);
        }
        machine.assert(kind, fields)?;
        Ok(())
    })
}

/// As [`Engine::run`]. A test keeps all that is printed, so that counts toward the limit on memory.
fn run_and_count(engine: &mut Engine, firings: &mut Firings) -> Result<Stop> {
    let mut lines = 0;
    let mut bytes = 0;
    firings.watch(&mut engine.sink);
    loop {
        let stop = engine.step()?;
        firings.take_from(&mut engine.sink);
        for line in &engine.sink.printed[lines..] {
            bytes += size_of::<String>() + line.len();
        }
        lines = engine.sink.printed.len();
        if engine.machine.limits.check_memory(bytes).is_err() {
            let message = format!("this prints more than {} MB", engine.machine.limits.memory);
            return Err(Diagnostic::limit(message, "memory").into_error(ErrorKind::Limit));
        }
        if let Some(stop) = stop {
            return Ok(stop);
        }
    }
}

/// A question's answers are used in order, and its last answer is used from then on.
fn run_with_answers(
    engine: &mut Engine,
    mut answers: Vec<(String, String)>,
    firings: &mut Firings,
) -> Result<()> {
    while run_and_count(engine, firings)? == Stop::Ask {
        let prompt = engine.prompt().expect("the run stopped to ask");
        let is_for_prompt = |(question, _): &(String, String)| *question == prompt.question;
        let Some(index) = answers.iter().position(is_for_prompt) else {
            let line = format!("answer {:?} = {}", prompt.question, prompt.example());
            return Err(prompt.unanswered(&format!("give the test a line such as `{line}`")));
        };
        let has_later_answer = answers[index + 1..].iter().any(is_for_prompt);
        // Each answer runs its firing again from the start, so an action that asks without end would take hours.
        const MAX_QUESTIONS_IN_A_FIRING: usize = 2_000;
        if !has_later_answer && engine.answers_in_firing() >= MAX_QUESTIONS_IN_A_FIRING {
            return Err(prompt.unanswered(&format!(
                "one firing has asked {MAX_QUESTIONS_IN_A_FIRING} questions; end the test's answers with one that it accepts"
            )));
        }
        let (_, choice) = if has_later_answer { answers.remove(index) } else { answers[index].clone() };
        engine.answer(&choice)?;
    }
    Ok(())
}

impl TestRunner {
    /// Runs a program to its end, or a game until its position has settled.
    fn new(config: &RunConfig, seed: u64, test: &Test) -> Result<Self> {
        let (run_state, opening) = RunState::new(config, seed)?;
        let mut runner =
            Self { run_state, printed: Vec::new(), firings: test.watched.clone(), decision: None };
        for part in opening {
            runner.keep_output(part.events);
        }
        if let RunState::Program(engine) = &mut runner.run_state {
            run_with_answers(engine, test.answers.clone(), &mut runner.firings)?;
            runner.printed.append(&mut engine.sink.printed);
        }
        runner.advance_while(GameStepper::is_settling)?;
        Ok(runner)
    }

    fn advance_while(&mut self, condition: impl Fn(&GameStepper) -> bool) -> Result<()> {
        while self.run_state.stepper().is_some_and(&condition) {
            let Some(step) = self.run_state.advance()? else { break };
            self.keep_output(step.events);
        }
        Ok(())
    }

    fn keep_output(&mut self, events: Vec<Event>) {
        for event in events {
            if let Event::Init(firing) | Event::Fired(firing) | Event::Moved(_, firing) = event {
                self.firings.add(&firing);
                self.printed.extend(firing.printed);
            }
        }
    }

    /// Runs the policy's rules to their end, and then any search. The move is left unplayed.
    fn decide(&mut self) -> Result<()> {
        self.advance_while(|stepper| stepper.deciding_seat().is_none())?;
        let RunState::Game(stepper) = &mut self.run_state else { return Ok(()) };
        let at_start = GameStepper::clone(stepper);
        let mut sink = EventSink::default();
        self.firings.watch(&mut sink);
        let firings = stepper.fire_policy_rules(u64::MAX, &mut sink)?;
        self.firings.take_from(&mut sink);
        self.printed.append(&mut sink.printed);
        if let Phase::Deciding { seat, policy_run, .. } = &mut stepper.phase
            && let Some(Player { runner: Some(runner), .. }) = &mut stepper.players[*seat]
            && !stepper.position.is_over()
        {
            runner.scores_every_move = true;
            runner.search(&stepper.position, &mut policy_run.move_scores)?;
            self.decision = Some(Decision {
                at_start,
                firings,
                finalists: policy_run.move_scores.finalists(runner.referee.policy().ties),
                scores: policy_run.move_scores.final_scores(),
                has_searched: policy_run.move_scores.search_result.is_some(),
                was_random: runner.machine.random.was_used(),
            });
        }
        Ok(())
    }
}
