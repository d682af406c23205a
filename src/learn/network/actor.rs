//! Plays a network's games, for training and for testing.

use super::environment::{Choice, Environment, Transition};
use super::net::Net;
use super::rules_environment::RulesEnvironment;
use crate::compile::NetworkModel;
use crate::eval::Stream;
use crate::learn::spec::LearnerSpec;
use crate::source::Result;

/// How often a move is picked at random in a game that has no chance, where play would otherwise repeat itself.
/// With a payoff or secrets, a move that first looks bad would likewise never be tried again.
const EXPLORATION: f64 = 0.15;
/// Sets the streams of training apart from those of any match.
pub(super) const TRAINING_STREAM: u64 = 1 << 40;

/// One thread's player. It picks the move of the highest expected value, and learns nothing, so a game depends only
/// on the weights, the seed and the game's number.
pub(super) struct Actor<'a> {
    spec: &'a LearnerSpec,
    samples: u32,
    seed: u64,
    environment: Box<dyn Environment + 'a>,
    /// Where the moves that are only simulated are described.
    scratch: Transition,
}

/// A game of training.
pub(super) struct Episode {
    pub steps: Vec<Step>,
    /// If chance ended the game, the reward to the player whose turn it was.
    pub final_reward: f32,
}

/// One move of a game of training.
pub(super) struct Step {
    seat: usize,
    pub transition: Transition,
    /// Whether the move was picked at random.
    pub is_exploration: bool,
    /// How much better its draws turned out than they do on average.
    pub luck: f32,
}

impl Episode {
    /// One player's gain need not be the other's loss, so each seat's moves are a run of their own, which ends in
    /// that seat's payoff.
    fn by_seat(mut steps: Vec<Step>, payoffs: &[f64]) -> Self {
        for (seat, &payoff) in payoffs.iter().enumerate() {
            let transition = Transition { reward: payoff as f32, ..Transition::default() };
            steps.push(Step { seat, transition, is_exploration: false, luck: 0.0 });
        }
        steps.sort_by_key(|step| step.seat);
        Self { steps, final_reward: 0.0 }
    }
}

impl<'a> Actor<'a> {
    pub fn new(spec: &'a LearnerSpec, model: &'a NetworkModel, seed: u64) -> Result<Self> {
        let environment = environment(spec, model)?;
        Ok(Self { spec, samples: model.samples, seed, environment, scratch: Transition::default() })
    }

    /// Plays game `number` of the training, in every seat.
    pub fn play_episode(&mut self, net: &Net, number: u64) -> Result<Episode> {
        let mut random = Stream::new(&[self.seed, TRAINING_STREAM, number, 1]);
        let referee = &self.spec.policy.game.0;
        let is_deterministic = !referee.has_chance() && !referee.calls_random;
        let explores = is_deterministic || self.spec.has_payoff() || referee.hides_anything();
        let measures_luck = referee.calls_random && self.samples > 1;
        self.environment.reset(Stream::new(&[self.seed, TRAINING_STREAM, number, 0]))?;
        let mut steps = Vec::new();
        while let Some(Choice { seat, moves }) = self.environment.next_turn()? {
            let is_exploration = explores && random.fraction() < EXPLORATION;
            let index =
                if is_exploration { random.below(moves) } else { self.best_move(net, moves, &mut random)? };
            // The samples that picked the move flatter it, so its average is taken on new ones.
            let average = if measures_luck {
                Some(self.expected_value(net, index, &Stream::new(&[random.seed()]))?)
            } else {
                None
            };
            let mut transition = Transition::default();
            self.environment.play(index, &mut transition)?;
            let luck = average.map_or(0.0, |average| value_of(net, &transition) - average);
            steps.push(Step { seat, transition, is_exploration, luck });
        }
        if self.spec.has_payoff() {
            return Ok(Episode::by_seat(steps, &self.environment.payoffs()?));
        }
        Ok(Episode { steps, final_reward: self.environment.final_reward()? })
    }

    /// The network's total reward in game `number` of a match with the training's seed.
    pub fn play_test_game(&mut self, net: &Net, number: u64) -> Result<f64> {
        let mut draws = self.spec.streams(self.seed, number);
        let own_seat = number as usize % draws.seats.len();
        let mut total = 0.0;
        let mut last = Transition::default();
        // 1 if the network made the last move, and -1 if its opponent did.
        let mut mover_sign = 1.0;
        self.environment.reset(draws.game)?;
        while let Some(Choice { seat, moves }) = self.environment.next_turn()? {
            let random = &mut draws.seats[seat];
            let index =
                if seat == own_seat { self.best_move(net, moves, random)? } else { random.below(moves) };
            self.environment.play(index, &mut last)?;
            mover_sign = if seat == own_seat { 1.0 } else { -1.0 };
            total += mover_sign * f64::from(last.reward);
        }
        if let Some(&payoff) = self.environment.payoffs()?.get(own_seat) {
            return Ok(payoff);
        }
        Ok(total + mover_sign * f64::from(last.sign * self.environment.final_reward()?))
    }

    /// The index of the first move with the highest expected value, of so many legal moves.
    fn best_move(&mut self, net: &Net, moves: usize, random: &mut Stream) -> Result<usize> {
        // Every move is tried on the same draws, so that none is favoured by luck.
        let draws = Stream::new(&[random.seed()]);
        if moves == 1 {
            return Ok(0);
        }
        let mut best = 0;
        let mut best_value = f32::NEG_INFINITY;
        for index in 0..moves {
            let value = self.expected_value(net, index, &draws)?;
            if value > best_value {
                best = index;
                best_value = value;
            }
        }
        Ok(best)
    }

    /// A move's value, averaged over stratified samples of its draws.
    fn expected_value(&mut self, net: &Net, index: usize, draws: &Stream) -> Result<f32> {
        let mut total = 0.0;
        let mut taken = 0.0;
        for sample in 0..self.samples {
            let mut draws = draws.clone();
            draws.stratify(sample, self.samples);
            self.environment.simulate(index, &mut draws, &mut self.scratch)?;
            total += value_of(net, &self.scratch);
            taken += 1.0;
            // A move that draws nothing has only one outcome.
            if !draws.was_used() {
                break;
            }
        }
        Ok(total / taken)
    }
}

/// A move's reward, plus the value of its afterstate.
fn value_of(net: &Net, transition: &Transition) -> f32 {
    if transition.sign == 0.0 {
        return transition.reward;
    }
    transition.reward + transition.sign * net.value(&transition.inputs)
}

/// The environment of the hook's twin if it has one for this game, and else that of the rules.
fn environment<'a>(spec: &'a LearnerSpec, model: &'a NetworkModel) -> Result<Box<dyn Environment + 'a>> {
    if let Some(start) = spec.fixed_start()?
        && let Some(twin) = &spec.twins.network
        && let Some(environment) = twin.environment(&start)
    {
        return Ok(environment);
    }
    Ok(Box::new(RulesEnvironment::new(spec, model)?))
}
