//! The optimiser. It knows nothing of games: it proposes points, and is told their noisy scores.

use std::f64::consts::TAU;

use serde::{Deserialize, Serialize};

use crate::eval::Stream;

/// The first deviation, and the largest, as shares of a range.
const FIRST_DEVIATION: f64 = 0.25;
const MAX_DEVIATION: f64 = 0.5;

/// The candidates' values of an int keep this standard deviation, so that some still round to its neighbours.
const MIN_WHOLE_DEVIATION: f64 = 0.35;

/// The scale is linear within this share of a range from zero, and logarithmic beyond.
const LINEAR_SHARE: f64 = 0.04;

/// The learning rates of the centre. A good start has more to lose from a noisy step, and less far to go.
const BOLD_RATE: f64 = 1.5;
const CAREFUL_RATE: f64 = 0.8;

/// The learning rates of each deviation by itself, and of all together.
const DEVIATION_RATE: f64 = 0.25;
const SHARED_DEVIATION_RATE: f64 = 0.1;

/// If every candidate scores the same, the next are drawn from this much further out.
const PLATEAU_WIDENING: f64 = 1.4;

/// In the average of the centres, that of step `t` has a weight of about `t` to this power.
const RECENCY: f64 = 6.0;

/// The values that one number may take.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Bounds {
    pub low: f64,
    pub high: f64,
    #[serde(rename = "int")]
    pub is_whole: bool,
}

/// A separable natural evolution strategy (SNES), with mirrored sampling and iterate averaging.
///
/// Candidates are drawn from a normal distribution that has a centre, and a deviation for each number. Both then move up
/// the gradient of the expected score, as the candidates estimate it. Each is used, and not only the best, since with
/// few games the best is mostly the luckiest. The centre keeps wandering with the noise, so the answer is an average
/// of its recent places.
///
/// Weights tend to matter by their ratios, so the search runs on *coordinates*, which are the inverse hyperbolic sines
/// of the values. Thus a range of 0..1000 serves for a best value of 5 as well as for one of 500.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Strategy {
    axes: Vec<Axis>,
    /// How many times the centre has moved.
    steps: u32,
    rate: f64,
}

/// The state of the search for one number, in coordinates.
#[derive(Clone, Serialize, Deserialize)]
struct Axis {
    #[serde(flatten)]
    bounds: Bounds,
    centre: f64,
    deviation: f64,
    average: f64,
}

pub(super) struct Candidate {
    pub point: Vec<f64>,
    /// How far it is from the centre on each axis, in deviations.
    offsets: Vec<f64>,
}

impl Strategy {
    /// Centred on `start`, or as near as the bounds allow.
    pub fn around(bounds: &[Bounds], start: &[f64]) -> Self {
        let axes =
            bounds.iter().zip(start).map(|(&bounds, &value)| Axis::new(bounds, bounds.coordinate(value)));
        Self { axes: axes.collect(), steps: 0, rate: BOLD_RATE }
    }

    /// Centred on the middle of every range.
    pub fn in_the_middle(bounds: &[Bounds]) -> Self {
        let middle = |bounds: Bounds| bounds.coordinate(bounds.low) + bounds.width() / 2.0;
        let axes = bounds.iter().map(|&bounds| Axis::new(bounds, middle(bounds)));
        Self { axes: axes.collect(), steps: 0, rate: BOLD_RATE }
    }

    /// Each candidate is followed by its mirror image, so `count` must be even.
    pub fn candidates(&self, count: usize, random: &mut Stream) -> Vec<Candidate> {
        let mut candidates = Vec::new();
        for _ in 0..count / 2 {
            let offsets: Vec<f64> = self.axes.iter().map(|_| standard_normal(random)).collect();
            let mirrored = offsets.iter().map(|offset| -offset).collect();
            candidates.push(self.candidate(offsets));
            candidates.push(self.candidate(mirrored));
        }
        candidates
    }

    fn candidate(&self, offsets: Vec<f64>) -> Candidate {
        let mut point = Vec::new();
        for (axis, offset) in self.axes.iter().zip(&offsets) {
            point.push(axis.bounds.value(axis.centre + offset * axis.deviation));
        }
        Candidate { point, offsets }
    }

    /// Takes a step towards the candidates that scored well. One that has no score counts as worse than all the rest.
    pub fn learn(&mut self, candidates: &[Candidate], scores: &[Option<f64>]) {
        let Some(utilities) = utilities(scores) else {
            for axis in &mut self.axes {
                axis.scale(PLATEAU_WIDENING);
            }
            return;
        };
        let mut slopes = vec![0.0; self.axes.len()];
        let mut widenings = vec![0.0; self.axes.len()];
        for (candidate, utility) in candidates.iter().zip(utilities) {
            for (index, offset) in candidate.offsets.iter().enumerate() {
                slopes[index] += utility * offset;
                widenings[index] += utility * (offset * offset - 1.0);
            }
        }
        let shared_widening = mean(&widenings);
        self.steps = self.steps.saturating_add(1);
        let weight = (RECENCY + 1.0) / (RECENCY + f64::from(self.steps));
        // With fewer candidates than numbers, a full step would be mostly noise.
        let rate = self.rate * (candidates.len() as f64 / self.axes.len() as f64).sqrt().min(1.0);
        for (index, axis) in self.axes.iter_mut().enumerate() {
            axis.centre = axis.bounds.clamp(axis.centre + rate * axis.deviation * slopes[index]);
            axis.average += weight * (axis.centre - axis.average);
            axis.scale((DEVIATION_RATE * widenings[index] + SHARED_DEVIATION_RATE * shared_widening).exp());
        }
    }

    /// Draws closer to the centre, which stays. Deviations that are large beside their values shrink the most.
    pub fn narrow(&mut self) {
        self.rate = CAREFUL_RATE;
        for axis in &mut self.axes {
            let is_large = axis.deviation * axis.stretch() > axis.bounds.value(axis.centre).abs() / 2.0;
            axis.scale(if is_large { 0.4 } else { 0.8 });
        }
    }

    /// The best guess so far.
    pub fn answer(&self) -> Vec<f64> {
        self.axes.iter().map(|axis| axis.bounds.value(axis.average)).collect()
    }

    /// The mean deviation, as a share of the range.
    pub fn spread(&self) -> f64 {
        let shares: Vec<f64> = self.axes.iter().map(|axis| axis.deviation / axis.bounds.width()).collect();
        mean(&shares)
    }

    /// Whether a strategy that was read from a file could have come from a search within these bounds.
    pub fn suits(&self, bounds: &[Bounds]) -> bool {
        let is_sound = |axis: &Axis| axis.deviation > 0.0 && axis.bounds.clamp(axis.centre) == axis.centre;
        self.axes.iter().map(|axis| &axis.bounds).eq(bounds)
            && self.axes.iter().all(is_sound)
            && [BOLD_RATE, CAREFUL_RATE].contains(&self.rate)
    }
}

impl Axis {
    fn new(bounds: Bounds, coordinate: f64) -> Self {
        let centre = bounds.clamp(coordinate);
        let mut axis = Self { bounds, centre, deviation: bounds.width(), average: centre };
        axis.scale(FIRST_DEVIATION);
        axis
    }

    /// How much the value changes with the coordinate, at the centre.
    fn stretch(&self) -> f64 {
        self.bounds.unit() * self.centre.cosh()
    }

    fn scale(&mut self, factor: f64) {
        let least = if self.bounds.is_whole { MIN_WHOLE_DEVIATION / self.stretch() } else { f64::EPSILON };
        self.deviation = (self.deviation * factor).min(MAX_DEVIATION * self.bounds.width()).max(least);
    }
}

impl Bounds {
    /// The size of value at which the scale turns from linear to logarithmic.
    fn unit(self) -> f64 {
        // Neighbouring ints must get about equal shares of a short range.
        let least = if self.is_whole { 4.0 } else { f64::MIN_POSITIVE };
        (LINEAR_SHARE * (self.high - self.low)).max(least)
    }

    fn coordinate(self, value: f64) -> f64 {
        (value / self.unit()).asinh()
    }

    /// The nearest value that is allowed. A float keeps no more digits than a search could tell apart.
    fn value(self, coordinate: f64) -> f64 {
        let exact = self.clamp(coordinate).sinh() * self.unit();
        let decimals = if self.is_whole { 0.0 } else { (6.0 - (self.high - self.low).log10()).max(0.0) };
        let rounded: f64 = format!("{exact:.*}", decimals as usize).parse().unwrap_or(exact);
        // Adding zero turns -0 into 0.
        rounded.clamp(self.low, self.high) + 0.0
    }

    fn clamp(self, coordinate: f64) -> f64 {
        coordinate.max(self.coordinate(self.low)).min(self.coordinate(self.high))
    }

    /// The width of the range, in coordinates.
    fn width(self) -> f64 {
        (self.coordinate(self.high) - self.coordinate(self.low)).max(f64::EPSILON)
    }
}

/// The scores, standardised and divided by their number. So the size of a step does not depend on their units.
/// `None` if they are all alike.
fn utilities(scores: &[Option<f64>]) -> Option<Vec<f64>> {
    let known: Vec<f64> = scores.iter().flatten().copied().collect();
    let worst = known.iter().copied().reduce(f64::min).unwrap_or(0.0);
    let penalty = if deviation(&known) > 0.0 { deviation(&known) } else { 1.0 };
    let filled: Vec<f64> = scores.iter().map(|score| score.unwrap_or(worst - penalty)).collect();
    let centre = mean(&filled);
    let divisor = deviation(&filled) * filled.len() as f64;
    let are_alike = filled.iter().all(|&score| score == filled[0]);
    if are_alike || !divisor.is_normal() {
        return None;
    }
    Some(filled.iter().map(|score| (score - centre) / divisor).collect())
}

pub(super) fn mean(numbers: &[f64]) -> f64 {
    numbers.iter().sum::<f64>() / numbers.len().max(1) as f64
}

/// The standard deviation.
pub(super) fn deviation(numbers: &[f64]) -> f64 {
    let centre = mean(numbers);
    let squares: Vec<f64> = numbers.iter().map(|number| (number - centre).powi(2)).collect();
    mean(&squares).sqrt()
}

/// By the Box-Muller transform.
fn standard_normal(random: &mut Stream) -> f64 {
    let radius = (-2.0 * (1.0 - random.fraction()).ln()).sqrt();
    radius * (TAU * random.fraction()).cos()
}

#[cfg(test)]
mod tests {
    use super::{Bounds, Strategy, Stream, standard_normal};

    fn search(bounds: &[Bounds], noise: f64, score: impl Fn(&[f64]) -> Option<f64>) -> Vec<f64> {
        let mut strategy = Strategy::in_the_middle(bounds);
        let mut random = Stream::new(&[1]);
        for _ in 0..60 {
            let candidates = strategy.candidates(20, &mut random);
            let mut scores = Vec::new();
            for candidate in &candidates {
                scores
                    .push(score(&candidate.point).map(|exact| exact + noise * standard_normal(&mut random)));
            }
            strategy.learn(&candidates, &scores);
        }
        assert!(strategy.suits(bounds));
        strategy.answer()
    }

    #[test]
    fn finds_values_of_very_different_sizes_through_noise() {
        let best = [-600.0, 40.0, 5.0, -0.02];
        let mut bounds = [Bounds { low: -1000.0, high: 1000.0, is_whole: true }; 4];
        bounds[3] = Bounds { low: -1.0, high: 1.0, is_whole: false };
        let errors = |point: &[f64]| -> Vec<f64> {
            point.iter().zip(best).map(|(x, b)| (x / b - 1.0).abs()).collect()
        };
        let found = search(&bounds, 0.2, |point| Some(-errors(point).iter().map(|e| e.ln_1p()).sum::<f64>()));
        assert!(errors(&found).iter().all(|&error| error <= 0.25), "{found:?}");
    }

    #[test]
    fn leaves_the_values_that_fail_and_reaches_a_bound() {
        let bounds = [Bounds { low: 0.0, high: 9.0, is_whole: true }; 2];
        let found = search(&bounds, 0.0, |point| (point[0] < 4.0).then_some(point[1]));
        assert!(found[0] < 4.0 && found[1] == 9.0, "{found:?}");
    }

    #[test]
    fn looks_beyond_a_plateau() {
        let bounds = [Bounds { low: -1000.0, high: 1000.0, is_whole: false }; 2];
        let found = search(&bounds, 0.0, |point| Some(f64::from(point[0] > 900.0 && point[1] > 900.0)));
        assert!(found.iter().all(|&value| value > 900.0), "{found:?}");
    }

    #[test]
    fn stays_put_when_every_score_is_the_same() {
        let bounds = [Bounds { low: -5.0, high: 5.0, is_whole: false }];
        assert_eq!(search(&bounds, 0.0, |_| Some(0.1)), [0.0]);
    }
}
