//! Runs a test as far as its `expect` lines. It keeps no journal, so a long run costs no memory.

mod judge;

use std::sync::Arc;

use super::sitting::{Phase, Sitting};
use super::stage::{Cast, Stage};
use crate::compile::{Test, read_facts};
use crate::engine::{Audience, Engine, Event, Stop};
use crate::error::{Diagnostic, Result, Source};
use crate::eval::Stream;
use crate::game::{Game, Setup};
use crate::load::{Loaded, TestCase};
use crate::policy::{Player, Policy};

/// How often a policy decides if its own rules draw at random, so that luck does not pass a test.
const ATTEMPTS: u64 = 100;
/// Likewise if it searches, which takes far longer.
const SEARCH_ATTEMPTS: u64 = 10;

/// What a test's expectations are held against.
struct Trial {
    stage: Stage,
    printed: Vec<String>,
    decision: Option<Decision>,
}

struct Decision {
    begun: Sitting,
    firings: u64,
    /// The places of the moves that could be played. None is a resignation.
    finalists: Vec<usize>,
    scores: Vec<f64>,
    was_random: bool,
    has_searched: bool,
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
                let cast = Cast::Program {
                    program: program.clone(),
                    strategy: None,
                    facts: vec![Arc::clone(&test.facts)],
                };
                Trial::new(&cast, seed, test).and_then(|trial| trial.judge(test))
            }
            Loaded::Game(game) => {
                Trial::new(&seating(game, test, None), seed, test).and_then(|trial| trial.judge(test))
            }
            Loaded::Policy(policy) => try_policy(policy, test, seed),
        };
        judged.unwrap_or_else(|error| error.or_at(self.location.clone()).diagnostics().to_vec())
    }
}

fn try_policy(policy: &Policy, test: &Test, seed: u64) -> Result<Vec<Diagnostic>> {
    let seat = seat_in_question(&policy.game, test, seed)?;
    for attempt in 0..ATTEMPTS {
        let mut cast = seating(&policy.game, test, Some((seat, policy)));
        if let Cast::Game { prepare, .. } = &mut cast {
            let memory = Arc::clone(&test.memory);
            *prepare = Some(Arc::new(move |player: &mut Player| {
                player.random = Stream::new(&[seed, attempt]);
                remind(player, &memory)
            }));
        }
        let mut trial = Trial::new(&cast, seed, test)?;
        trial.decide()?;
        let failures = trial.judge(test)?;
        let is_in_doubt = |decision: Decision| {
            decision.was_random && !(decision.has_searched && attempt + 1 >= SEARCH_ATTEMPTS)
        };
        if !failures.is_empty() || !trial.decision.is_some_and(is_in_doubt) {
            return Ok(failures);
        }
    }
    Ok(Vec::new())
}

fn seating(game: &Game, test: &Test, seated: Option<(usize, &Policy)>) -> Cast {
    let policy_in = |seat| seated.filter(|&(taken, _)| taken == seat).map(|(_, policy)| policy.clone());
    let setup = Setup {
        facts: vec![Arc::clone(&test.facts)],
        picture: test.picture.clone(),
        turn: test.turn.clone(),
        moves: test.moves.clone(),
    };
    let seats = (0..game.players().len()).map(policy_in).collect();
    Cast::Game { game: game.clone(), seats, setup, number: 0, rematch: Default::default(), prepare: None }
}

/// Whoever is to move once chance has; in a finished game, whoever moved last.
fn seat_in_question(game: &Game, test: &Test, seed: u64) -> Result<usize> {
    let (mut stage, ..) = Stage::new(&seating(game, test, None), seed)?;
    while stage.advance(false)?.is_ok() {}
    let position = &stage.sitting().expect("this is a game").position;
    let last = position.history.iter().rev().find_map(|ply| ply.seat).filter(|_| position.is_over());
    Ok(last.unwrap_or(position.turn()))
}

/// Gives a policy facts of its own, in place of any others of their kinds.
fn remind(player: &mut Player, facts: &Arc<Source>) -> Result<()> {
    let Some(mind) = player.mind.as_deref_mut() else { return Ok(()) };
    let mut replaced = Vec::new();
    read_facts(&mind.referee.program, &mut mind.machine, facts, |machine, kind, fields| {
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

impl Trial {
    /// Runs a program to its end, or a game until its position has settled.
    fn new(cast: &Cast, seed: u64, test: &Test) -> Result<Self> {
        let (stage, preamble, _) = Stage::new(cast, seed)?;
        let mut trial = Self { stage, printed: Vec::new(), decision: None };
        preamble.into_iter().for_each(|(_, events)| trial.note(events));
        if let Stage::Program(engine) = &mut trial.stage {
            run_answering(engine, test.answers.clone())?;
            trial.printed.append(&mut engine.audience.printed);
        }
        trial.advance_while(Sitting::is_settling)?;
        Ok(trial)
    }

    fn advance_while(&mut self, goes_on: impl Fn(&Sitting) -> bool) -> Result<()> {
        while self.stage.sitting().is_some_and(&goes_on) {
            let Ok(step) = self.stage.advance(true)? else { break };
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
        self.advance_while(|sitting| sitting.thinker().is_none())?;
        let Stage::Game(sitting) = &mut self.stage else { return Ok(()) };
        let (begun, mut audience) = (Sitting::clone(sitting), Audience::default());
        let firings = sitting.fire(u64::MAX, &mut audience)?;
        self.printed.append(&mut audience.printed);
        if let Phase::Thinking { seat, thought, .. } = &mut sitting.phase
            && let Some(Player { mind: Some(mind), .. }) = &mut sitting.players[*seat]
            && !sitting.position.is_over()
        {
            mind.is_thorough = true;
            mind.search(&sitting.position, &mut thought.opinions)?;
            self.decision = Some(Decision {
                begun,
                firings,
                finalists: thought.opinions.finalists(mind.referee.policy().ties),
                scores: thought.opinions.final_scores(),
                has_searched: thought.opinions.findings.is_some(),
                was_random: mind.machine.random.was_used(),
            });
        }
        Ok(())
    }
}

impl Sitting {
    /// Fires up to `most` of a deciding policy's rules, and says how many.
    fn fire(&mut self, most: u64, audience: &mut Audience) -> Result<u64> {
        let mut firings = 0;
        if let Phase::Thinking { seat, thought, .. } = &mut self.phase
            && let Some(Player { mind: Some(mind), .. }) = &mut self.players[*seat]
        {
            while firings < most && mind.fire(thought, audience, |_, _| {})? {
                firings += 1;
            }
        }
        Ok(firings)
    }
}
