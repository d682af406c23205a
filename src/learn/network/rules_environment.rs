//! The environment that plays a game by its rules, and reads the inputs by running the spec's queries.

use super::environment::{Choice, Environment, Transition};
use crate::compile::NetworkModel;
use crate::eval::Stream;
use crate::game::{Belief, GameState, Guesses, Outcome, Payoffs, Position};
use crate::learn::player::{LearnerPlayer, measure};
use crate::learn::spec::LearnerSpec;
use crate::source::Result;

pub(super) struct RulesEnvironment<'a> {
    spec: &'a LearnerSpec,
    model: &'a NetworkModel,
    player: LearnerPlayer<'a>,
    position: Position,
    /// The measure that has been rewarded so far.
    earned: f64,
    /// In a game that hides anything: each seat's belief, and the guesses of the player to move once they are needed.
    beliefs: [Option<Box<Belief>>; 2],
    guesses: Option<Guesses>,
}

impl<'a> RulesEnvironment<'a> {
    pub fn new(spec: &'a LearnerSpec, model: &'a NetworkModel) -> Result<Self> {
        let player = LearnerPlayer::new(spec)?;
        let position = spec.start(Stream::new(&[0]))?;
        Ok(Self { spec, model, player, position, earned: 0.0, beliefs: [None, None], guesses: None })
    }

    fn reward(&mut self, seat: usize) -> Result<f32> {
        if self.spec.has_payoff() {
            return Ok(self.position.payoff(seat)?.unwrap_or(0.0) as f32);
        }
        if let Some(measure) = measure(&mut self.position)? {
            return Ok((measure - self.earned) as f32);
        }
        Ok(match self.position.outcome(seat) {
            Some(Outcome::Win) => 1.0,
            Some(Outcome::Loss) => -1.0,
            _ => 0.0,
        })
    }

    /// Describes the position that `mover` has just made.
    fn describe(&mut self, mover: usize, transition: &mut Transition) -> Result<()> {
        *transition = Transition { reward: self.reward(mover)?, ..Transition::default() };
        if self.position.is_over() {
            return Ok(());
        }
        let seat = if self.spec.has_payoff() { mover } else { self.position.turn() };
        transition.sign = if seat == mover { 1.0 } else { -1.0 };
        self.position.sink.printed.clear();
        let runner = &mut self.player.runner;
        runner.observe_whole(&self.position, seat)?;
        runner.machine.reset_step_budget();
        transition.inputs.read(self.model, &runner.referee.program.code, &mut runner.machine)
    }

    /// Puts a guess of the player to move in place of the hidden facts.
    fn load_guess(&mut self, draws: &mut Stream) -> Result<()> {
        /// Only `below` spreads its draws over the samples.
        const STEPS: usize = 1 << 30;
        let guesses = match self.guesses.take() {
            Some(guesses) => guesses,
            None => Belief::guesses(&mut self.beliefs[self.position.turn()], &self.position, None)?,
        };
        let index = guesses.index_at(draws.below(STEPS) as f64 / STEPS as f64);
        self.position.load_guess(self.guesses.insert(guesses).get(index))
    }
}

impl Environment for RulesEnvironment<'_> {
    fn reset(&mut self, chance: Stream) -> Result<()> {
        self.position = self.spec.start(chance)?;
        self.earned = 0.0;
        Ok(())
    }

    fn next_turn(&mut self) -> Result<Option<Choice>> {
        self.guesses = None;
        self.position.play_chance()?;
        if self.position.is_over() {
            return Ok(None);
        }
        Ok(Some(Choice { seat: self.position.turn(), moves: self.position.legal.list.len() }))
    }

    fn simulate(&mut self, index: usize, draws: &mut Stream, transition: &mut Transition) -> Result<()> {
        let mover = self.position.turn();
        let saved = self.position.save();
        if self.position.referee.hides_anything() {
            self.load_guess(draws)?;
        }
        self.position.machine.random = draws.clone();
        self.position.play_listed(index)?;
        self.describe(mover, transition)?;
        *draws = self.position.machine.random.clone();
        self.position.restore(&saved);
        Ok(())
    }

    fn play(&mut self, index: usize, transition: &mut Transition) -> Result<()> {
        let mover = self.position.turn();
        self.position.play_listed(index)?;
        self.describe(mover, transition)?;
        self.earned = measure(&mut self.position)?.unwrap_or(0.0);
        Ok(())
    }

    fn final_reward(&mut self) -> Result<f32> {
        self.reward(self.position.turn())
    }

    fn payoffs(&mut self) -> Result<Payoffs> {
        GameState::payoffs(&mut self.position)
    }
}
