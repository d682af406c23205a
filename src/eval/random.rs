//! Seeded randomness. One seed decides everything.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::value::mix;

#[derive(Debug, Clone)]
pub(crate) struct Stream {
    generator: Pcg64Mcg,
    was_used: bool,
    /// What `below` gives before it turns to the generator.
    #[cfg(test)]
    pub script: std::collections::VecDeque<usize>,
}

impl Stream {
    /// The stream that these numbers name, such as a seed, a game's number and a seat.
    pub fn new(name: &[u64]) -> Self {
        let low = name.iter().fold(0, |hash, &part| mix(hash, part));
        let state = u128::from(mix(low, 1)) << 64 | u128::from(low);
        Self {
            generator: Pcg64Mcg::from_seed(state.to_le_bytes()),
            was_used: false,
            #[cfg(test)]
            script: Default::default(),
        }
    }

    /// Uniform in `0..count`. A choice of one draws nothing.
    #[inline]
    pub fn below(&mut self, count: usize) -> usize {
        if count <= 1 {
            return 0;
        }
        self.was_used = true;
        #[cfg(test)]
        if let Some(scripted) = self.script.pop_front() {
            return scripted;
        }
        self.generator.random_range(0..count as u64) as usize
    }

    /// Uniform in `0.0..1.0`.
    pub fn fraction(&mut self) -> f64 {
        self.was_used = true;
        self.generator.random()
    }

    /// A seed for another stream.
    pub fn seed(&mut self) -> u64 {
        self.generator.random()
    }

    pub fn was_used(&self) -> bool {
        self.was_used
    }
}

#[cfg(test)]
mod tests {
    use super::Stream;

    /// `rand` may change its sampling between releases, which would change every seeded game.
    #[test]
    fn draws_are_pinned() {
        let mut stream = Stream::new(&[1, 2]);
        let draws = [7, 225, 1_000_000].map(|count| stream.below(count));
        insta::assert_snapshot!(format!("{draws:?} {} {}", stream.fraction(), stream.seed()), @"[3, 212, 37695] 0.8189123635491732 3463923708985328765");
    }
}
