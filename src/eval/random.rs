//! Seeded randomness. One seed decides everything.

use std::num::NonZeroU32;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::value::mix;

#[derive(Debug, Clone)]
pub(crate) struct Stream {
    generator: Pcg64Mcg,
    was_used: bool,
    /// Which of how many samples this is, if they share out the draws between them.
    stratum: Option<(u32, NonZeroU32)>,
    /// What `below` gives before it turns to the generator.
    #[cfg(test)]
    pub script: std::collections::VecDeque<usize>,
}

impl Stream {
    /// The stream that these numbers name, such as a seed, and a number for each use of it.
    pub fn new(name: &[u64]) -> Self {
        let low = name.iter().fold(0, |hash, &part| mix(hash, part));
        let state = u128::from(mix(low, 1)) << 64 | u128::from(low);
        Self {
            generator: Pcg64Mcg::from_seed(state.to_le_bytes()),
            was_used: false,
            stratum: None,
            #[cfg(test)]
            script: Default::default(),
        }
    }

    /// The stream that goes on from a [`state`](Self::state).
    pub fn at_state(state: u128) -> Self {
        Self { generator: Pcg64Mcg::new(state), ..Self::new(&[]) }
    }

    pub fn state(&self) -> u128 {
        self.generator.state()
    }

    /// Stratified sampling. Makes this one of several copies whose draws spread evenly over what can be drawn, so that a mean
    /// over the copies has less noise. Within each, `below` stays uniform and independent.
    pub fn stratify(&mut self, sample: u32, samples: u32) {
        self.stratum = match NonZeroU32::new(samples) {
            Some(count) if samples > 1 => Some((sample, count)),
            _ => None,
        };
    }

    /// Uniform in `0..count`. A choice of one draws nothing.
    #[inline]
    pub fn below(&mut self, count: usize) -> usize {
        self.below_wide(count as u64) as usize
    }

    /// For a range of ints, which may be too long for a 32-bit `usize`.
    #[inline]
    pub fn below_wide(&mut self, count: u64) -> u64 {
        if count <= 1 {
            return 0;
        }
        self.was_used = true;
        #[cfg(test)]
        if let Some(scripted) = self.script.pop_front() {
            return scripted as u64;
        }
        let drawn = self.generator.random_range(0..count);
        self.stratum.map_or(drawn, |(sample, samples)| self.in_stratum(drawn, count, sample, samples.get()))
    }

    /// Maps a draw into one of `samples` equal parts of its range. Each copy gets a different part,
    /// since the stride shares no factor with their number.
    #[inline(never)]
    fn in_stratum(&mut self, drawn: u64, count: u64, sample: u32, samples: u32) -> u64 {
        let shift = self.generator.random_range(0..samples);
        let stride = loop {
            let stride = self.generator.random_range(1..samples);
            if gcd(stride, samples) == 1 {
                break stride;
            }
        };
        let part = (u64::from(shift) + u64::from(stride) * u64::from(sample)) % u64::from(samples);
        ((u128::from(part) * u128::from(count) + u128::from(drawn)) / u128::from(samples)) as u64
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

/// Draws the index of one of `count` moves, by roulette-wheel selection. Without weights, all are
/// equally likely.
#[inline]
pub(crate) fn weighted_draw(weights: &[f64], count: usize, random: &mut Stream) -> usize {
    if weights.is_empty() {
        return random.below(count);
    }
    let mut rest = random.fraction() * weights.iter().sum::<f64>();
    for (index, weight) in weights.iter().enumerate() {
        rest -= weight;
        if rest < 0.0 {
            return index;
        }
    }
    count - 1
}

fn gcd(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { gcd(b, a % b) }
}

#[cfg(test)]
mod tests {
    use super::Stream;

    fn stratified(seed: u64, sample: u32, samples: u32) -> Stream {
        let mut stream = Stream::new(&[seed]);
        stream.stratify(sample, samples);
        stream
    }

    #[test]
    fn samples_share_out_every_draw() {
        for (count, samples) in [(7, 7), (6, 6), (2, 8), (7, 14)] {
            let mut streams: Vec<Stream> =
                (0..samples).map(|sample| stratified(1, sample, samples)).collect();
            for _ in 0..20 {
                let mut times = vec![0; count];
                for stream in &mut streams {
                    times[stream.below(count)] += 1;
                }
                assert_eq!(times, vec![samples as usize / count; count]);
            }
        }
    }

    #[test]
    fn one_sample_alone_is_uniform_and_independent() {
        let mut times = [0; 9];
        for seed in 0..9000 {
            let mut stream = stratified(seed, 1, 4);
            times[3 * stream.below(3) + stream.below(3)] += 1;
        }
        assert!(times.iter().all(|times| (880..1120).contains(times)), "{times:?}");
    }

    /// `rand` may change its sampling between releases, which would change every seeded run.
    #[test]
    fn draws_are_pinned() {
        let mut stream = Stream::new(&[1, 2]);
        let draws = [7, 225, 1_000_000].map(|count| stream.below(count));
        insta::assert_snapshot!(format!("{draws:?} {} {}", stream.fraction(), stream.seed()), @"[3, 212, 37695] 0.8189123635491732 3463923708985328765");
    }
}
