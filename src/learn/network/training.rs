//! Trains a network on its own play.

use super::environment::{Choice, Environment, Transition};
use super::net::Net;
use super::rules_environment::{MachineReader, RulesEnvironment};
use super::weights::{self, CurvePoint, SavedTraining, WeightsFile};
use crate::arena::RunningMean;
use crate::compile::NetworkModel;
use crate::eval::Stream;
use crate::learn::player::spread_of;
use crate::learn::spec::LearnerSpec;
use crate::source::{Error, Result};

/// How much of a target comes from what followed in the game, and not from the next position's value.
const LAMBDA: f32 = 0.5;
/// The share of an error that one step corrects. It falls geometrically from the first to the last.
const FIRST_RATE: f64 = 0.3;
const LAST_RATE: f64 = 0.005;
/// How often a move is picked at random in a game that has no chance, where play would otherwise repeat itself.
const EXPLORATION: f64 = 0.15;
/// Sets the streams of training apart from those of any match.
const TRAINING_STREAM: u64 = 1 << 40;

/// Temporal-difference learning, TD(λ), of the values of *afterstates*: the positions that moves lead to.
///
/// The network plays a whole game against itself, greedily or ε-greedily. Then, from the last move back to the first,
/// each afterstate's value is moved toward its λ-return: the next reward, plus a blend of the next afterstate's value
/// and that one's own λ-return. Each step is divided by the gradient's squared norm, as in normalised least mean
/// squares, so that one learning rate suits any number of features.
pub(crate) struct Training<'a> {
    pub(super) spec: &'a LearnerSpec,
    pub(super) model: &'a NetworkModel,
    pub seed: u64,
    pub games: u64,
    /// Kept by the caller, which has the clock.
    pub seconds: f64,
    pub curve: Vec<CurvePoint>,
    net: Net,
    environment: Box<dyn Environment + 'a>,
    /// The moves of the game under way. Any beyond its length are left from earlier games, for their allocations.
    episode: Vec<Step>,
    /// Where the moves that are only simulated are described.
    scratch: Transition,
}

/// One move of a game of training.
#[derive(Default)]
struct Step {
    transition: Transition,
    /// Whether the move was picked at random.
    is_exploration: bool,
}

impl<'a> Training<'a> {
    pub fn new(spec: &'a LearnerSpec, model: &'a NetworkModel, seed: u64) -> Result<Self> {
        if spec.program().game().players.len() > 2 {
            return Err(Error::usage("a network can be trained for a game of one player or two"));
        }
        let environment = environment(spec, model)?;
        let mut net = Net::for_model(model);
        net.initialise(&mut Stream::new(&[seed, TRAINING_STREAM]));
        Ok(Self {
            spec,
            model,
            seed,
            games: 0,
            seconds: 0.0,
            curve: Vec::new(),
            net,
            environment,
            episode: Vec::new(),
            scratch: Transition::default(),
        })
    }

    /// Plays one game against itself, and learns from it. `progress` runs from 0 to 1 over the whole training.
    pub fn learn_one_game(&mut self, progress: f64) -> Result<()> {
        let length = self.play_episode()?;
        let rate = (FIRST_RATE * (LAST_RATE / FIRST_RATE).powf(progress.clamp(0.0, 1.0))) as f32;
        let mut target = Some(self.environment.final_reward()?);
        for Step { transition, is_exploration } in self.episode[..length].iter().rev() {
            let mut blend = 0.0;
            if transition.sign != 0.0 {
                self.net.gradient_step(&transition.inputs, |value, squared_norm| {
                    let error = target.map_or(0.0, |target| target - value);
                    blend = value + LAMBDA * error;
                    rate * error / squared_norm
                });
            }
            // What follows a random move says nothing of the position before it.
            target = if *is_exploration { None } else { Some(transition.reward + transition.sign * blend) };
        }
        self.games += 1;
        Ok(())
    }

    /// Plays one game into `episode`, and gives its length.
    fn play_episode(&mut self) -> Result<usize> {
        let mut random = Stream::new(&[self.seed, TRAINING_STREAM, self.games, 1]);
        let referee = &self.spec.policy.game.0;
        let is_deterministic = !referee.has_chance() && !referee.calls_random;
        self.environment.reset(Stream::new(&[self.seed, TRAINING_STREAM, self.games, 0]))?;
        let mut length = 0;
        while let Some(Choice { moves, .. }) = self.environment.next_turn()? {
            let is_exploration = is_deterministic && random.fraction() < EXPLORATION;
            let index =
                if is_exploration { random.below(moves) } else { self.best_move(moves, 1, &mut random)? };
            if length == self.episode.len() {
                self.episode.push(Step::default());
            }
            let step = &mut self.episode[length];
            step.is_exploration = is_exploration;
            self.environment.play(index, &mut step.transition)?;
            length += 1;
        }
        Ok(length)
    }

    /// The index of the first move with the highest expected value, of so many legal moves.
    fn best_move(&mut self, moves: usize, samples: u32, random: &mut Stream) -> Result<usize> {
        // Every move is tried on the same draws, so that none is favoured by luck.
        let draws = Stream::new(&[random.seed()]);
        if moves == 1 {
            return Ok(0);
        }
        let mut best = 0;
        let mut best_value = f32::NEG_INFINITY;
        for index in 0..moves {
            let value = self.expected_value(index, samples, &draws)?;
            if value > best_value {
                best = index;
                best_value = value;
            }
        }
        Ok(best)
    }

    /// A move's reward plus the value of its afterstate, averaged over stratified samples of its draws.
    fn expected_value(&mut self, index: usize, samples: u32, draws: &Stream) -> Result<f32> {
        let transition = &mut self.scratch;
        let mut total = 0.0;
        let mut taken = 0.0;
        for sample in 0..samples {
            let mut draws = draws.clone();
            draws.stratify(sample, samples);
            self.environment.simulate(index, &mut draws, transition)?;
            let to_come = if transition.sign == 0.0 { 0.0 } else { self.net.value(&transition.inputs) };
            total += transition.reward;
            total += transition.sign * to_come;
            taken += 1.0;
            // A move that draws nothing has only one outcome.
            if !draws.was_used() {
                break;
            }
        }
        Ok(total / taken)
    }

    /// The network's scores at depth 1, in games that training never plays; against `random`, if the game is for two.
    pub fn test(&mut self, games: u64) -> Result<RunningMean> {
        let is_measured = self.spec.scoring_measure().is_some();
        let mut scores = Vec::new();
        for number in 0..games {
            let reward = self.play_test_game(number)?;
            // A result of -1, 0 or 1 becomes a score of 0, a half or 1.
            scores.push(if is_measured { reward } else { (reward + 1.0) / 2.0 });
        }
        Ok(spread_of(scores))
    }

    /// The network's total reward in game `number` of a match with the training's seed.
    fn play_test_game(&mut self, number: u64) -> Result<f64> {
        let mut draws = self.spec.streams(self.seed, number);
        let own_seat = number as usize % draws.seats.len();
        let mut total = 0.0;
        let mut last = Transition::default();
        // 1 if the network made the last move, and -1 if its opponent did.
        let mut mover_sign = 1.0;
        self.environment.reset(draws.game)?;
        while let Some(Choice { seat, moves }) = self.environment.next_turn()? {
            let random = &mut draws.seats[seat];
            let index = if seat == own_seat {
                self.best_move(moves, self.model.samples, random)?
            } else {
                random.below(moves)
            };
            self.environment.play(index, &mut last)?;
            mover_sign = if seat == own_seat { 1.0 } else { -1.0 };
            total += mover_sign * f64::from(last.reward);
        }
        Ok(total + mover_sign * f64::from(last.sign * self.environment.final_reward()?))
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

/// The environment of the hook's twin if it has one for this game, and else that of the rules.
fn environment<'a>(spec: &'a LearnerSpec, model: &'a NetworkModel) -> Result<Box<dyn Environment + 'a>> {
    if let Some(start) = spec.fixed_start()?
        && let Some(twin) = &spec.twins.network
        && let Some(environment) = twin.environment(&start)
    {
        return Ok(environment);
    }
    Ok(Box::new(RulesEnvironment::new(MachineReader::new(spec, model)?)?))
}
