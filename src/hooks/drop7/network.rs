//! The network's twin: its inputs, and its games of training, on the simulator.

use super::facts::Kinds;
use super::sight::Sight;
use super::simulator::{State, random_number};
use crate::compile::Model;
use crate::eval::{Machine, Stream};
use crate::game::Position;
use crate::learn::network::{Environment, Inputs, NetworkTwin, Transition};
use crate::source::Result;

pub(super) struct Twin {
    kinds: Kinds,
    sight: Sight,
}

impl Twin {
    pub fn new(model: &Model) -> Option<Self> {
        Some(Self {
            kinds: Kinds::new(model)?,
            sight: Sight::new(model, model.policy.as_ref()?.network.as_ref()?)?,
        })
    }
}

impl NetworkTwin for Twin {
    fn read(&self, machine: &Machine, inputs: &mut Inputs) -> bool {
        self.kinds.read(machine).map(|state| self.sight.read(&state, inputs)).is_some()
    }

    fn environment(&self, start: &Position) -> Option<Box<dyn Environment>> {
        let start = self.kinds.read(&start.machine).filter(|_| self.kinds.hand(&start.machine).is_none())?;
        Some(Box::new(Games {
            sight: self.sight.clone(),
            start,
            state: start,
            hand: 0,
            luck: Stream::new(&[]),
        }))
    }
}

struct Games {
    sight: Sight,
    start: State,
    state: State,
    hand: u8,
    luck: Stream,
}

impl Games {
    #[inline]
    fn after(&self, place: usize, random: &mut Stream, transition: &mut Transition) -> State {
        let mut state = self.state;
        state.play(state.column_at(place), self.hand, || random_number(|count| random.below(count)));
        transition.reward = (state.rounds() - self.state.rounds()) as f32;
        transition.sign = f32::from(!state.is_over);
        if !state.is_over {
            self.sight.read(&state, &mut transition.inputs);
        }
        state
    }
}

impl Environment for Games {
    fn begin(&mut self, luck: Stream) -> Result<()> {
        self.state = self.start;
        self.luck = luck;
        Ok(())
    }

    fn deal(&mut self) -> Result<Option<(usize, usize)>> {
        Ok((!self.state.is_over).then(|| {
            self.hand = random_number(|count| self.luck.below(count));
            (0, self.state.columns().count())
        }))
    }

    fn foresee(&mut self, place: usize, guess: &mut Stream, transition: &mut Transition) -> Result<()> {
        self.after(place, guess, transition);
        Ok(())
    }

    fn play(&mut self, place: usize, transition: &mut Transition) -> Result<()> {
        let mut luck = self.luck.clone();
        self.state = self.after(place, &mut luck, transition);
        self.luck = luck;
        Ok(())
    }

    /// A deal never ends the game.
    fn last_reward(&mut self) -> Result<f32> {
        Ok(0.0)
    }
}
