//! Random choices that are recorded, so that a run can be repeated with one of them changed.

use std::sync::Arc;

use super::{Stream, weighted_draw};

/// Among more options than this, a choice is remembered only by its index.
const MAX_HASHED: usize = 512;

/// One random choice.
#[derive(Clone)]
pub(crate) struct Choice {
    count: usize,
    /// The hash of each thing that could have been chosen, unless they are too many.
    options: Arc<[u64]>,
    index: usize,
    odds: f64,
}

impl Choice {
    pub fn has_alternatives(&self) -> bool {
        self.count > 1
    }
}

/// Makes the choices of one run. It chooses the same things as an earlier run did, as far as it can.
#[derive(Clone)]
pub(crate) struct Chooser {
    random: Stream,
    earlier: Vec<Choice>,
    /// The index of the earlier choice that is to be made afresh.
    redrawn: Option<usize>,
    pub made: Vec<Choice>,
    /// The odds of the repeated choices in this run, divided by their odds in the earlier one.
    pub likelihood_ratio: f64,
}

impl Chooser {
    pub fn new(seed: u64, earlier: &[Choice], redrawn: Option<usize>) -> Self {
        let random = Stream::new(&[seed]);
        Self { random, earlier: earlier.to_vec(), redrawn, made: Vec::new(), likelihood_ratio: 1.0 }
    }

    /// The index of one of `count` options, each of which `hash` identifies. Without weights, all are equally likely.
    pub fn choose(&mut self, count: usize, hash: impl Fn(usize) -> u64, weights: &[f64]) -> usize {
        let options: Arc<[u64]> =
            if count <= MAX_HASHED { (0..count).map(hash).collect() } else { Arc::default() };
        let number = self.made.len();
        let earlier = if self.redrawn == Some(number) { None } else { self.earlier.get(number) };
        let repeated = earlier.and_then(|earlier| repeat(earlier, count, &options, &mut self.random));
        let index = repeated.unwrap_or_else(|| weighted_draw(weights, count, &mut self.random));
        let odds = match weights.get(index) {
            Some(weight) => weight / weights.iter().sum::<f64>(),
            None => 1.0 / count as f64,
        };
        if repeated.is_some()
            && let Some(earlier) = earlier
        {
            self.likelihood_ratio *= odds / earlier.odds;
        }
        self.made.push(Choice { count, options, index, odds });
        index
    }
}

/// The option that was chosen before. If that is gone, one that was not on offer then takes its place, so
/// that dealing a card earlier swaps it with the card that it replaces.
fn repeat(earlier: &Choice, count: usize, options: &[u64], random: &mut Stream) -> Option<usize> {
    if count.max(earlier.count) > MAX_HASHED {
        return if earlier.index < count { Some(earlier.index) } else { None };
    }
    let wanted = earlier.options[earlier.index];
    if let Some(index) = options.iter().position(|&option| option == wanted) {
        return Some(index);
    }
    let new: Vec<usize> =
        (0..options.len()).filter(|&index| !earlier.options.contains(&options[index])).collect();
    new.get(random.below(new.len())).copied()
}
