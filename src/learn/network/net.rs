//! The arithmetic: sparse inputs are summed into leaky rectified units, and one of several outputs reads those.

use super::Inputs;
use crate::compile::{NetworkModel, UNIT_BLOCK};
use crate::eval::Stream;

type Block = [f32; UNIT_BLOCK];

/// The slope of a unit below zero. With none, a unit that fell asleep early would never learn again.
const LEAK: f32 = 0.125;

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Net {
    hidden: usize,
    /// A row of `hidden` weights for each input, and then one for the units' biases.
    pub first: Vec<f32>,
    /// For each output, a weight for each unit, and then its bias.
    pub second: Vec<f32>,
}

impl Net {
    pub fn blank(inputs: usize, hidden: usize, outputs: usize) -> Self {
        Self { hidden, first: vec![0.0; (inputs + 1) * hidden], second: vec![0.0; outputs * (hidden + 1)] }
    }

    pub fn for_model(model: &NetworkModel) -> Self {
        Self::blank(model.inputs(), model.hidden, model.outputs())
    }

    /// Small weights that differ, so that the units learn different things; and biases that start every unit awake.
    /// The outputs start alike, so that what the units learn for one serves the others.
    pub fn scatter(&mut self, random: &mut Stream) {
        let mut about_zero = |reach: f32| (random.fraction() as f32 * 2.0 - 1.0) * reach;
        self.first.iter_mut().for_each(|weight| *weight = about_zero(0.03));
        let output: Vec<f32> = (0..self.hidden).map(|_| about_zero(0.4)).chain([0.0]).collect();
        self.second.chunks_mut(self.hidden + 1).for_each(|weights| weights.copy_from_slice(&output));
        let biases = self.first.len() - self.hidden;
        self.first[biases..].fill(0.2);
    }

    #[inline(always)]
    fn units(&self, inputs: &Inputs, block: usize) -> Block {
        let blocks = self.first.as_chunks::<UNIT_BLOCK>().0;
        let per_row = self.hidden / UNIT_BLOCK;
        let mut sums = blocks[blocks.len() - per_row + block];
        for &input in &inputs.active {
            let weights = &blocks[input as usize * per_row + block];
            sums = std::array::from_fn(|unit| sums[unit] + weights[unit]);
        }
        std::array::from_fn(|unit| if sums[unit] > 0.0 { sums[unit] } else { LEAK * sums[unit] })
    }

    #[inline]
    pub fn value(&self, inputs: &Inputs) -> f32 {
        let (weights, bias) =
            self.second[inputs.output * (self.hidden + 1)..][..=self.hidden].as_chunks::<UNIT_BLOCK>();
        let mut sums = Block::default();
        for (block, weights) in weights.iter().enumerate() {
            let units = self.units(inputs, block);
            sums = std::array::from_fn(|unit| sums[unit] + weights[unit] * units[unit]);
        }
        bias[0] + sums.iter().sum::<f32>()
    }

    /// Moves every weight along the gradient of the value. `step` is given that value, and the square of the gradient's
    /// length, and says how many times the gradient to add.
    #[inline]
    pub fn climb(&mut self, inputs: &Inputs, step: impl FnOnce(f32, f32) -> f32) {
        let hidden = self.hidden;
        let per_row = self.hidden / UNIT_BLOCK;
        let units: smallvec::SmallVec<[Block; 4]> =
            (0..per_row).map(|block| self.units(inputs, block)).collect();
        let (weights, bias) =
            self.second[inputs.output * (hidden + 1)..][..=hidden].as_chunks_mut::<UNIT_BLOCK>();
        let mut value = bias[0];
        let mut steepness = 1.0;
        let rows = inputs.active.len() as f32 + 1.0;
        let slope = |unit: f32, weight: f32| if unit > 0.0 { weight } else { LEAK * weight };
        for (&unit, &weight) in units.as_flattened().iter().zip(weights.as_flattened()) {
            value += weight * unit;
            steepness += unit * unit + rows * slope(unit, weight).powi(2);
        }
        let step = step(value, steepness);
        let blocks = self.first.as_chunks_mut::<UNIT_BLOCK>().0;
        let biases = blocks.len() / per_row - 1;
        for (block, (units, weights)) in units.iter().zip(weights).enumerate() {
            let change: Block = std::array::from_fn(|unit| step * slope(units[unit], weights[unit]));
            for row in inputs.active.iter().map(|&input| input as usize).chain([biases]) {
                let row = &mut blocks[row * per_row + block];
                *row = std::array::from_fn(|unit| row[unit] + change[unit]);
            }
            *weights = std::array::from_fn(|unit| weights[unit] + step * units[unit]);
        }
        bias[0] += step;
    }
}

#[cfg(test)]
mod tests {
    use super::{Inputs, Net, Stream};

    #[test]
    fn the_gradient_agrees_with_finite_differences() {
        const NUDGE: f32 = 1e-3;
        let mut net = Net::blank(6, 32, 2);
        net.scatter(&mut Stream::new(&[1]));
        // Some units are to be asleep, and one input is to count twice.
        net.first.iter_mut().step_by(3).for_each(|weight| *weight -= 0.2);
        let inputs = Inputs { active: vec![0, 2, 2, 5], output: 1 };
        let mut climbed = net.clone();
        climbed.climb(&inputs, |value, _| {
            assert!((value - net.value(&inputs)).abs() < 1e-5);
            1.0
        });
        let weight = |net: &mut Net, place| *net.first.iter().chain(&net.second).nth(place).unwrap();
        let mut slopes = Vec::new();
        for place in 0..net.first.len() + net.second.len() {
            let [above, below] = [NUDGE, -NUDGE].map(|nudge| {
                let mut nudged = net.clone();
                *nudged.first.iter_mut().chain(&mut nudged.second).nth(place).unwrap() += nudge;
                nudged.value(&inputs)
            });
            let measured = (above - below) / (2.0 * NUDGE);
            let claimed = weight(&mut climbed, place) - weight(&mut net, place);
            assert!((measured - claimed).abs() < 1e-3, "weight {place}: {measured} against {claimed}");
            slopes.push(claimed);
        }
        let moving = slopes.iter().filter(|slope| **slope != 0.0).count();
        assert_eq!(moving, 4 * 32 + 33, "three inputs, the biases and one output have a slope");
    }
}
