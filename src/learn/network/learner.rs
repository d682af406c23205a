//! Changes a network's weights after each game.

use super::actor::{Episode, Step};
use super::net::Net;
use crate::compile::NetworkModel;

/// Inputs that are active in less than this share of positions are all boosted about alike.
const RARE: f32 = 0.01;

/// Temporal-difference learning, TD(λ), of the values of *afterstates*: the positions that moves lead to.
///
/// From a game's last move back to its first, each afterstate's value is moved toward its λ-return: the next reward,
/// plus a blend of the next afterstate's value and that one's own λ-return. The luck of each move's draws is taken off,
/// as a control variate: it is zero on average, and can be most of the noise.
///
/// Each step is divided by the gradient's squared norm, as in normalised least mean squares, so that one learning rate
/// suits any number of features. As in AdaGrad, an input's share of the step falls with the square root of how often
/// it is active, so that rare inputs are learnt too.
pub(super) struct Learner {
    pub net: Net,
    lambda: f32,
    /// How often each input has been active, in so many positions. A learner lasts for one batch, so no checkpoint
    /// need hold these.
    times_active: Vec<f32>,
    positions: f32,
}

impl Learner {
    pub fn new(net: Net, model: &NetworkModel) -> Self {
        Self { net, lambda: model.lambda, times_active: vec![0.0; model.inputs()], positions: 0.0 }
    }

    /// `rate` is the share of an error that one step corrects.
    pub fn learn(&mut self, episode: &Episode, rate: f32) {
        self.count_inputs(episode);
        let boost = |input: u32| (self.times_active[input as usize] / self.positions + RARE).sqrt().recip();
        let mut target = Some(episode.final_reward);
        for Step { transition, is_exploration, luck, .. } in episode.steps.iter().rev() {
            let mut blend = 0.0;
            if transition.sign != 0.0 {
                self.net.gradient_step(&transition.inputs, boost, |value, squared_norm| {
                    let error = target.map_or(0.0, |target| target - value);
                    blend = value + self.lambda * error;
                    rate * error / squared_norm
                });
            }
            // What follows a random move says nothing of the position before it.
            target =
                if *is_exploration { None } else { Some(transition.reward + transition.sign * blend - luck) };
        }
    }

    fn count_inputs(&mut self, episode: &Episode) {
        for step in &episode.steps {
            self.positions += 1.0;
            for &input in &step.transition.inputs.active {
                self.times_active[input as usize] += 1.0;
            }
        }
    }
}
