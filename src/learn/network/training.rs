//! TD(λ): the network plays by its own values, and each value is then moved toward what followed it.

use serde_json::{Value, json};

use super::environment::{Environment, MachineReader, PlainEnvironment, Transition};
use super::net::Net;
use super::weights;
use crate::arena::Spread;
use crate::compile::NetworkModel;
use crate::eval::Stream;
use crate::learn::{LearnerSpec, spread};
use crate::source::{Error, Result};

const LAMBDA: f32 = 0.5;
/// The share of an error that one step corrects, at the start of training and at its end.
const RATES: (f64, f64) = (0.3, 0.005);
/// How often a move is picked at random in a game that has no luck of its own, where play would otherwise repeat itself.
const EXPLORATION: f64 = 0.15;
/// Sets the streams of training apart from those of any match.
const TRAINING: u64 = 1 << 40;

pub(crate) struct Training<'a> {
    pub(super) spec: &'a LearnerSpec,
    pub(super) model: &'a NetworkModel,
    pub seed: u64,
    pub games: u64,
    /// Kept by the caller, which has the clock.
    pub seconds: f64,
    pub curve: Vec<Point>,
    net: Net,
    environment: Box<dyn Environment + 'a>,
    /// The game under way, as each move left it; and whether that move was an exploration. Later items are spare.
    moves: Vec<(Transition, bool)>,
}

/// One point of the learning curve.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Point {
    pub games: u64,
    pub seconds: f64,
    pub unseen: f64,
}

impl<'a> Training<'a> {
    pub fn new(spec: &'a LearnerSpec, model: &'a NetworkModel, seed: u64) -> Result<Self> {
        if spec.program().game().players.len() > 2 {
            return Err(Error::usage("a network can be trained for a game of one player or two"));
        }
        let start = spec.start(Stream::new(&[0]))?;
        let twin = spec
            .twins
            .network
            .as_ref()
            .filter(|_| !start.machine.random.was_used())
            .and_then(|twin| twin.environment(&start));
        let environment: Box<dyn Environment> = match twin {
            Some(environment) => environment,
            None => Box::new(PlainEnvironment::new(MachineReader::new(spec, model)?)?),
        };
        let mut net = Net::for_model(model);
        net.scatter(&mut Stream::new(&[seed, TRAINING]));
        Ok(Self {
            spec,
            model,
            seed,
            games: 0,
            seconds: 0.0,
            curve: Vec::new(),
            net,
            environment,
            moves: Vec::new(),
        })
    }

    /// Plays one game against itself, and learns from it. `progress` runs from 0 to 1 over the whole training.
    pub fn learn_one_game(&mut self, progress: f64) -> Result<()> {
        let mut random = Stream::new(&[self.seed, TRAINING, self.games, 1]);
        let explores = !self.spec.policy.game.0.has_chance() && !self.spec.policy.game.0.draws;
        self.environment.begin(Stream::new(&[self.seed, TRAINING, self.games, 0]))?;
        let mut length = 0;
        while let Some((_, count)) = self.environment.deal()? {
            let is_exploring = explores && random.fraction() < EXPLORATION;
            let place = if is_exploring {
                random.below(count)
            } else {
                self.best_move(count, 1, length, &mut random)?
            };
            self.moves.resize_with(self.moves.len().max(length + 1), Default::default);
            self.environment.play(place, &mut self.moves[length].0)?;
            self.moves[length].1 = is_exploring;
            length += 1;
        }
        let rate = (RATES.0 * (RATES.1 / RATES.0).powf(progress.clamp(0.0, 1.0))) as f32;
        let mut target = Some(self.environment.last_reward()?);
        for (transition, was_exploring) in self.moves[..length].iter().rev() {
            let mut blend = 0.0;
            if transition.sign != 0.0 {
                self.net.climb(&transition.inputs, |value, steepness| {
                    let error = target.map_or(0.0, |target| target - value);
                    blend = value + LAMBDA * error;
                    rate * error / steepness
                });
            }
            // What follows a random move says nothing of the position before it.
            target = Some(transition.reward + transition.sign * blend).filter(|_| !was_exploring);
        }
        self.games += 1;
        Ok(())
    }

    /// `spare` is the place of an item of `moves` that is not in use.
    fn best_move(&mut self, count: usize, samples: u32, spare: usize, random: &mut Stream) -> Result<usize> {
        self.moves.resize_with(self.moves.len().max(spare + 1), Default::default);
        let transition = &mut self.moves[spare].0;
        let guesses = Stream::new(&[random.seed()]);
        let mut best = (f32::NEG_INFINITY, 0);
        for place in (0..count).filter(|_| count > 1) {
            let mut total = 0.0;
            let mut taken = 0.0;
            for sample in 0..samples {
                let mut guess = guesses.clone();
                guess.stratify(sample, samples);
                self.environment.foresee(place, &mut guess, transition)?;
                let to_come = if transition.sign == 0.0 { 0.0 } else { self.net.value(&transition.inputs) };
                total = total + transition.reward + transition.sign * to_come;
                taken = taken + 1.0;
                if !guess.was_used() {
                    break;
                }
            }
            if total / taken > best.0 {
                best = (total / taken, place);
            }
        }
        Ok(best.1)
    }

    /// Its scores at depth 1, in games that training never plays; against `random`, if the game is for two.
    pub fn test(&mut self, games: u64) -> Result<Spread> {
        let seats = self.spec.program().game().players.len();
        let is_measured = !self.spec.program().game().measures.is_empty();
        let mut scores = Vec::new();
        for number in 0..games {
            let mut draws = self.spec.draws(self.seed, number);
            let own = number as usize % seats;
            let mut total = 0.0;
            let mut last = Transition::default();
            self.environment.begin(draws.game)?;
            let mut side = 1.0;
            while let Some((seat, count)) = self.environment.deal()? {
                let place = if seat == own {
                    self.best_move(count, self.model.samples, 0, &mut draws.seats[seat])?
                } else {
                    draws.seats[seat].below(count)
                };
                self.environment.play(place, &mut last)?;
                side = if seat == own { 1.0 } else { -1.0 };
                total += side * f64::from(last.reward);
            }
            total += side * f64::from(last.sign * self.environment.last_reward()?);
            scores.push(if seats == 1 && is_measured { total } else { (total + 1.0) / 2.0 });
        }
        Ok(spread(scores))
    }

    pub fn weights(&self) -> Vec<u8> {
        weights::write(self.model, &self.net, Value::Null)
    }

    pub fn checkpoint(&self) -> Vec<u8> {
        let curve = self
            .curve
            .iter()
            .map(|point| json!([point.games, point.seconds, point.unseen]))
            .collect::<Value>();
        let training = json!({ "rules": self.spec.fingerprint(), "seed": self.seed, "games": self.games, "seconds": self.seconds, "curve": curve });
        weights::write(self.model, &self.net, training)
    }

    /// The seed that a checkpoint was made with.
    pub fn seed_of(bytes: &[u8]) -> Result<u64> {
        weights::split(bytes)?.0["training"]["seed"].as_u64().ok_or_else(weights::damaged)
    }

    pub fn restore(&mut self, bytes: &[u8]) -> Result<()> {
        let (net, saved) = weights::read(self.model, bytes)?;
        if saved["rules"] != self.spec.fingerprint() {
            return Err(Error::usage("it was made with other rules or parameters"));
        }
        if saved["seed"] != self.seed {
            return Err(Error::usage(format!("it was made with the seed {}", saved["seed"])));
        }
        let point = |one: &Value| {
            Some(Point { games: one[0].as_u64()?, seconds: one[1].as_f64()?, unseen: one[2].as_f64()? })
        };
        let state = || {
            Some((
                saved["games"].as_u64()?,
                saved["seconds"].as_f64()?,
                saved["curve"].as_array()?.iter().map(point).collect::<Option<_>>()?,
            ))
        };
        (self.games, self.seconds, self.curve) = state().ok_or_else(weights::damaged)?;
        self.net = net;
        Ok(())
    }
}
