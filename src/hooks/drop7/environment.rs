//! The network's games of training, on the simulator.

use std::sync::Arc;

use super::feature_extractor::{FeatureExtractor, View};
use super::simulator::{State, random_number};
use crate::eval::Stream;
use crate::learn::network::{Choice, Environment, Transition};
use crate::source::Result;

pub(super) struct SimulatedEnvironment<V> {
    extractor: Arc<FeatureExtractor<V>>,
    start: State,
    state: State,
    hand: u8,
    chance: Stream,
}

impl<V: View> SimulatedEnvironment<V> {
    pub fn new(extractor: Arc<FeatureExtractor<V>>, start: State) -> Self {
        Self { extractor, start, state: start, hand: 0, chance: Stream::new(&[]) }
    }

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

impl<V: View> Environment for SimulatedEnvironment<V> {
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
