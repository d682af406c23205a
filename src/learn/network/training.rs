//! Trains a network on its own play.

use std::sync::atomic::{AtomicBool, Ordering};

use super::actor::{Actor, TRAINING_STREAM};
use super::learner::Learner;
use super::net::Net;
use super::parallel::play_in_order;
use super::weights::{self, CurvePoint, SavedTraining, WeightsFile};
use crate::arena::RunningMean;
use crate::compile::NetworkModel;
use crate::eval::Stream;
use crate::learn::spec::LearnerSpec;
use crate::source::{Error, Result};

/// The share of an error that one step corrects. It falls along a parabola from the first to the last.
const FIRST_RATE: f64 = 0.4;
const LAST_RATE: f64 = 0.004;

/// A batch is this many times smaller than the training so far, so its games are played by weights that are
/// nearly up to date.
const BATCHES_SO_FAR: u64 = 64;
const SMALLEST_BATCH: u64 = 16;
const LARGEST_BATCH: u64 = 512;

/// A network's training on its own play, in which [`Actor`]s play and a [`Learner`] learns.
///
/// Games come in batches. All of a batch are played by the weights that it began with, on any number of threads,
/// while a copy of the weights learns from them in the order of their numbers. So the threads change no result.
pub(crate) struct Training<'a> {
    pub(super) spec: &'a LearnerSpec,
    pub(super) model: &'a NetworkModel,
    pub seed: u64,
    pub games: u64,
    /// Kept by the caller, which has the clock.
    pub seconds: f64,
    pub curve: Vec<CurvePoint>,
    net: Net,
    /// One for each thread.
    actors: Vec<Actor<'a>>,
}

impl<'a> Training<'a> {
    pub fn new(spec: &'a LearnerSpec, model: &'a NetworkModel, seed: u64, threads: usize) -> Result<Self> {
        if spec.program().game().players.len() > 2 {
            return Err(Error::usage("a network can be trained for a game of one player or two"));
        }
        let mut actors = Vec::new();
        for _ in 0..threads.clamp(1, LARGEST_BATCH as usize) {
            actors.push(Actor::new(spec, model, seed)?);
        }
        let mut net = Net::for_model(model);
        net.initialise(&mut Stream::new(&[seed, TRAINING_STREAM]));
        Ok(Self { spec, model, seed, games: 0, seconds: 0.0, curve: Vec::new(), net, actors })
    }

    /// Plays a batch of games, and learns from them. `progress` is given a count of games, and runs from 0 to 1 over
    /// the whole training. No game starts once it has reached 1.
    ///
    /// After an error or an interruption the training is as it was, so that going on later changes no result.
    pub fn learn_one_batch(
        &mut self,
        progress: impl Fn(u64) -> f64 + Sync,
        interrupted: &AtomicBool,
    ) -> Result<()> {
        let size = (self.games / BATCHES_SO_FAR).clamp(SMALLEST_BATCH, LARGEST_BATCH);
        let mut games = self.games;
        let mut learner = Learner::new(self.net.clone(), self.model);
        let play = |actor: &mut Actor, number| {
            if progress(number) >= 1.0 || interrupted.load(Ordering::Relaxed) {
                return Ok(None);
            }
            actor.play_episode(&self.net, number).map(Some)
        };
        play_in_order(&mut self.actors, games..games.saturating_add(size), play, |episode| {
            let left = 1.0 - progress(games).min(1.0);
            let rate = LAST_RATE + (FIRST_RATE - LAST_RATE) * left * left;
            learner.learn(&episode, rate as f32);
            games += 1;
        })?;
        if !interrupted.load(Ordering::Relaxed) {
            self.net = learner.net;
            self.games = games;
        }
        Ok(())
    }

    /// The network's scores at depth 1, in games that training never plays; against `random`, if the game is for two.
    pub fn test(&mut self, games: u64) -> Result<RunningMean> {
        let is_measured = self.spec.scoring_measure().is_some() || self.spec.has_payoff();
        let mut scores = RunningMean::default();
        let play = |actor: &mut Actor, number| actor.play_test_game(&self.net, number).map(Some);
        play_in_order(&mut self.actors, 0..games, play, |reward| {
            // A result of -1, 0 or 1 becomes a score of 0, a half or 1.
            scores.add(if is_measured { reward } else { (reward + 1.0) / 2.0 });
        })?;
        Ok(scores)
    }

    /// The file of weights.
    pub fn weights(&self) -> Vec<u8> {
        weights::write(self.model, &self.net, None)
    }

    pub fn checkpoint(&self) -> Vec<u8> {
        let saved = SavedTraining {
            rules: self.spec.fingerprint(),
            seed: self.seed,
            games: self.games,
            seconds: self.seconds,
            curve: self.curve.clone(),
        };
        weights::write(self.model, &self.net, Some(saved))
    }

    /// The seed that a checkpoint was made with.
    pub fn seed_of(bytes: &[u8]) -> Result<u64> {
        Ok(WeightsFile::read(bytes)?.into_training()?.seed)
    }

    /// Goes on from a checkpoint, which must have this training's rules and seed.
    pub fn restore(&mut self, bytes: &[u8]) -> Result<()> {
        let file = WeightsFile::read(bytes)?;
        let net = file.net(self.model)?;
        let saved = file.into_training()?;
        if saved.rules != self.spec.fingerprint() {
            return Err(Error::usage("it was made with other rules or parameters"));
        }
        if saved.seed != self.seed {
            return Err(Error::usage(format!("it was made with the seed {}", saved.seed)));
        }
        self.games = saved.games;
        self.seconds = saved.seconds;
        self.curve = saved.curve;
        self.net = net;
        Ok(())
    }
}
