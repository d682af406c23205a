//! The network's twin: its inputs, and its games of training, on the simulator.

use super::facts::Kinds;
use super::feature_extractor::FeatureExtractor;
use super::simulator::{State, random_number};
use crate::compile::Model;
use crate::eval::{Machine, Stream};
use crate::game::Position;
use crate::learn::network::{Choice, Environment, Inputs, NetworkTwin, Transition};
use crate::source::Result;

pub(super) struct Drop7Network {
    kinds: Kinds,
    extractor: FeatureExtractor,
}

impl Drop7Network {
    pub fn new(model: &Model) -> Option<Self> {
        Some(Self {
            kinds: Kinds::for_policy(model)?,
            extractor: FeatureExtractor::new(model, model.policy.as_ref()?.network.as_ref()?)?,
        })
    }
}

impl NetworkTwin for Drop7Network {
    fn read(&self, machine: &Machine, inputs: &mut Inputs) -> bool {
        let Some(state) = self.kinds.read(machine) else { return false };
        self.extractor.read(&state, inputs);
        true
    }

    fn environment(&self, start: &Position) -> Option<Box<dyn Environment>> {
        if self.kinds.hand(&start.machine).is_some() {
            return None;
        }
        let start = self.kinds.read(&start.machine)?;
        Some(Box::new(SimulatedEnvironment {
            extractor: self.extractor.clone(),
            start,
            state: start,
            hand: 0,
            chance: Stream::new(&[]),
        }))
    }
}

struct SimulatedEnvironment {
    extractor: FeatureExtractor,
    start: State,
    state: State,
    hand: u8,
    chance: Stream,
}

impl SimulatedEnvironment {
    /// The state after the legal move with this index, which is also described in `transition`.
    #[inline]
    fn successor(&self, index: usize, random: &mut Stream, transition: &mut Transition) -> State {
        let mut state = self.state;
        state.play(state.column_at(index), self.hand, || random_number(|count| random.below(count)));
        transition.reward = (state.rounds() - self.state.rounds()) as f32;
        transition.sign = f32::from(!state.is_over);
        if !state.is_over {
            self.extractor.read(&state, &mut transition.inputs);
        }
        state
    }
}

impl Environment for SimulatedEnvironment {
    fn reset(&mut self, chance: Stream) -> Result<()> {
        self.state = self.start;
        self.chance = chance;
        Ok(())
    }

    fn next_turn(&mut self) -> Result<Option<Choice>> {
        if self.state.is_over {
            return Ok(None);
        }
        self.hand = random_number(|count| self.chance.below(count));
        Ok(Some(Choice { seat: 0, moves: self.state.columns().count() }))
    }

    fn simulate(&mut self, index: usize, draws: &mut Stream, transition: &mut Transition) -> Result<()> {
        self.successor(index, draws, transition);
        Ok(())
    }

    fn play(&mut self, index: usize, transition: &mut Transition) -> Result<()> {
        let mut chance = self.chance.clone();
        self.state = self.successor(index, &mut chance, transition);
        self.chance = chance;
        Ok(())
    }

    /// A deal never ends the game.
    fn final_reward(&mut self) -> Result<f32> {
        Ok(0.0)
    }
}
