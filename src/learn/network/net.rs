//! The network's arithmetic.

#[cfg(feature = "cli")]
use smallvec::SmallVec;

use super::inputs::Inputs;
use crate::compile::{NetworkModel, UNIT_BLOCK};
#[cfg(feature = "cli")]
use crate::eval::Stream;

type Block = [f32; UNIT_BLOCK];

/// A block that fills one line of the cache.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[repr(align(64))]
struct Aligned(Block);

/// The slope of a unit below zero. With no slope, a unit that was negative for every input would never learn again.
const LEAK: f32 = 0.125;

/// A multilayer perceptron with one hidden layer of leaky ReLU units, and several linear outputs of which a
/// position reads one.
///
/// The inputs are sparse and binary, so the hidden layer is a sum of a few rows of weights, and backpropagation
/// changes only those rows. Units are handled in blocks, in loops that become vector instructions.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Net {
    /// The number of hidden units, which is a whole number of blocks.
    hidden: usize,
    /// A row of `hidden` weights for each input, and then one for the units' biases.
    hidden_weights: Vec<Aligned>,
    /// For each output, a weight for each unit, and then its bias.
    output_weights: Vec<f32>,
}

impl Net {
    fn zeroed(inputs: usize, hidden: usize, outputs: usize) -> Self {
        Self {
            hidden,
            hidden_weights: vec![Aligned::default(); (inputs + 1) * hidden / UNIT_BLOCK],
            output_weights: vec![0.0; outputs * (hidden + 1)],
        }
    }

    pub fn for_model(model: &NetworkModel) -> Self {
        Self::zeroed(model.inputs(), model.hidden, model.outputs())
    }

    /// Every weight, in the order of the file.
    pub fn weights(&self) -> impl Iterator<Item = &f32> {
        self.hidden_weights.iter().flat_map(|block| &block.0).chain(&self.output_weights)
    }

    pub fn weights_mut(&mut self) -> impl Iterator<Item = &mut f32> {
        self.hidden_weights.iter_mut().flat_map(|block| &mut block.0).chain(&mut self.output_weights)
    }

    /// Sets small random weights, so that the units learn different things, and biases that start every unit above
    /// zero. The outputs start alike, so that what the units learn for one serves the others.
    #[cfg(feature = "cli")]
    pub fn initialise(&mut self, random: &mut Stream) {
        let mut within = |bound: f32| (random.fraction() as f32 * 2.0 - 1.0) * bound;
        self.hidden_weights.fill_with(|| Aligned(std::array::from_fn(|_| within(0.03))));
        let mut output: Vec<f32> = (0..self.hidden).map(|_| within(0.4)).collect();
        output.push(0.0);
        for weights in self.output_weights.chunks_mut(self.hidden + 1) {
            weights.copy_from_slice(&output);
        }
        let biases = self.hidden_weights.len() - self.hidden / UNIT_BLOCK;
        self.hidden_weights[biases..].fill(Aligned([0.2; UNIT_BLOCK]));
    }

    /// Gives `visit` the index and the activations of each block of hidden units, in order.
    #[inline(always)]
    fn visit_units(&self, inputs: &Inputs, mut visit: impl FnMut(usize, Block)) {
        let per_row = self.hidden / UNIT_BLOCK;
        // The sums of three blocks fit in the vector registers of any processor.
        for first in (0..per_row).step_by(3) {
            match per_row - first {
                1 => self.visit_blocks::<1>(inputs, first, &mut visit),
                2 => self.visit_blocks::<2>(inputs, first, &mut visit),
                _ => self.visit_blocks::<3>(inputs, first, &mut visit),
            }
        }
    }

    /// Sums `N` blocks in one pass over the inputs.
    #[inline(always)]
    fn visit_blocks<const N: usize>(
        &self,
        inputs: &Inputs,
        first: usize,
        visit: &mut impl FnMut(usize, Block),
    ) {
        let per_row = self.hidden / UNIT_BLOCK;
        let blocks_from = |start: usize| &self.hidden_weights[start + first..start + first + N];
        let biases = blocks_from(self.hidden_weights.len() - per_row);
        let mut sums: [Block; N] = std::array::from_fn(|block| biases[block].0);
        for &input in &inputs.active {
            for (sums, Aligned(weights)) in sums.iter_mut().zip(blocks_from(input as usize * per_row)) {
                *sums = std::array::from_fn(|unit| sums[unit] + weights[unit]);
            }
        }
        for (block, sums) in sums.into_iter().enumerate() {
            visit(
                first + block,
                std::array::from_fn(|unit| if sums[unit] > 0.0 { sums[unit] } else { LEAK * sums[unit] }),
            );
        }
    }

    pub fn value(&self, inputs: &Inputs) -> f32 {
        let (weights, bias) = self.output_weights[inputs.output * (self.hidden + 1)..][..=self.hidden]
            .as_chunks::<UNIT_BLOCK>();
        let mut sums = Block::default();
        self.visit_units(inputs, |block, units| {
            let weights = &weights[block];
            sums = std::array::from_fn(|unit| sums[unit] + weights[unit] * units[unit]);
        });
        bias[0] + sums.iter().sum::<f32>()
    }

    /// Adds a multiple of the value's gradient to the weights, with each input's row scaled by `boost`. `step` is
    /// given the value, and how far a multiple of 1 would move it, and gives the multiple.
    #[cfg(feature = "cli")]
    #[inline]
    pub fn gradient_step(
        &mut self,
        inputs: &Inputs,
        boost: impl Fn(u32) -> f32,
        step: impl FnOnce(f32, f32) -> f32,
    ) {
        let hidden = self.hidden;
        let per_row = self.hidden / UNIT_BLOCK;
        let mut units = SmallVec::<[Block; 4]>::new();
        self.visit_units(inputs, |_, block| units.push(block));
        // Each active input's row has the same gradient, and so has the row of biases.
        let mut rows: SmallVec<[(usize, f32); 256]> =
            inputs.active.iter().map(|&input| (input as usize, boost(input))).collect();
        rows.push((self.hidden_weights.len() / per_row - 1, 1.0));
        let total_boost: f32 = rows.iter().map(|(_, boost)| boost).sum();
        let (weights, bias) =
            self.output_weights[inputs.output * (hidden + 1)..][..=hidden].as_chunks_mut::<UNIT_BLOCK>();
        let mut value = bias[0];
        let mut squared_norm = 1.0;
        let slope = |unit: f32, weight: f32| if unit > 0.0 { weight } else { LEAK * weight };
        for (&unit, &weight) in units.as_flattened().iter().zip(weights.as_flattened()) {
            value += weight * unit;
            squared_norm += unit * unit + total_boost * slope(unit, weight).powi(2);
        }
        let step = step(value, squared_norm);
        for (block, (units, weights)) in units.iter().zip(weights).enumerate() {
            let change: Block = std::array::from_fn(|unit| step * slope(units[unit], weights[unit]));
            for &(row, boost) in &rows {
                let Aligned(row) = &mut self.hidden_weights[row * per_row + block];
                *row = std::array::from_fn(|unit| row[unit] + boost * change[unit]);
            }
            *weights = std::array::from_fn(|unit| weights[unit] + step * units[unit]);
        }
        bias[0] += step;
    }
}

#[cfg(all(test, feature = "cli"))]
mod tests {
    use super::{Inputs, Net, Stream};

    #[test]
    fn the_gradient_agrees_with_finite_differences() {
        const NUDGE: f32 = 1e-3;
        let mut net = Net::zeroed(6, 32, 2);
        net.initialise(&mut Stream::new(&[1]));
        // Some units are to be below zero, and one input is to count twice.
        for weight in net.weights_mut().take(7 * 32).step_by(3) {
            *weight -= 0.2;
        }
        let inputs = Inputs { active: vec![0, 2, 2, 5], output: 1 };
        let mut stepped = net.clone();
        stepped.gradient_step(
            &inputs,
            |_| 1.0,
            |value, _| {
                assert!((value - net.value(&inputs)).abs() < 1e-5);
                1.0
            },
        );
        let nudged_value = |index, nudge: f32| {
            let mut nudged = net.clone();
            *nudged.weights_mut().nth(index).unwrap() += nudge;
            nudged.value(&inputs)
        };
        let mut slopes = Vec::new();
        for (index, (before, after)) in net.weights().zip(stepped.weights()).enumerate() {
            let measured = (nudged_value(index, NUDGE) - nudged_value(index, -NUDGE)) / (2.0 * NUDGE);
            let claimed = after - before;
            assert!((measured - claimed).abs() < 1e-3, "weight {index}: {measured} against {claimed}");
            slopes.push(claimed);
        }
        let moving = slopes.iter().filter(|slope| **slope != 0.0).count();
        assert_eq!(moving, 4 * 32 + 33, "three inputs, the biases and one output have a slope");
    }
}
