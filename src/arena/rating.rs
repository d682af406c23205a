//! What a tally says of a player's strength, and how surely.

use super::tally::Tally;
use crate::game::Outcome;

/// An estimate, and its 95% confidence interval.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

/// The normal quantile for 95%.
const Z: f64 = 1.959_963_984_540_054;

/// A few equal clusters do not show that the variance is 0. This floor is what three decisive pairs of games give.
pub(super) const MIN_SQUARED_DEVIATIONS: f64 = 0.75;

pub(super) fn points(outcome: Outcome) -> f64 {
    match outcome {
        Outcome::Win => 1.0,
        Outcome::Draw => 0.5,
        Outcome::Loss => 0.0,
    }
}

#[cfg(feature = "cli")]
impl Estimate {
    /// From a score, the difference in rating that predicts it. It is infinite at 0% and 100%.
    pub fn elo(self) -> Self {
        let elo = |score: f64| 400.0 * (score / (1.0 - score)).log10();
        Self { value: elo(self.value), low: elo(self.low), high: elo(self.high) }
    }
}

/// One player's games, as a statistical sample. The games of one opening share its bias, so
/// together they are one observation: a cluster.
#[derive(Clone, Default)]
pub(super) struct Sample {
    tally: Tally,
    /// The number of the cluster that is being filled, and its games so far.
    open: Option<(u64, Cluster)>,
    closed: ClusterSums,
}

#[derive(Clone, Copy, Default)]
struct Cluster {
    games: f64,
    points: f64,
}

#[derive(Clone, Copy, Default)]
struct ClusterSums {
    count: f64,
    games_squared: f64,
    points_squared: f64,
    products: f64,
}

impl ClusterSums {
    fn add(&mut self, cluster: Cluster) {
        self.count += 1.0;
        self.games_squared += cluster.games * cluster.games;
        self.points_squared += cluster.points * cluster.points;
        self.products += cluster.games * cluster.points;
    }
}

impl Sample {
    /// Either every game has a cluster, or none has. A cluster's games come together.
    #[inline]
    pub fn add(&mut self, outcome: Outcome, cluster: Option<u64>) {
        self.tally.add(outcome);
        let Some(number) = cluster else { return };
        if let Some((_, full)) = self.open.take_if(|(open_number, _)| *open_number != number) {
            self.closed.add(full);
        }
        let (_, cluster) = self.open.get_or_insert((number, Cluster::default()));
        cluster.games += 1.0;
        cluster.points += points(outcome);
    }

    /// With clusters, the interval is Student's, on the cluster-robust standard error.
    pub fn score(&self) -> Option<Estimate> {
        let independent = self.tally.score()?;
        let Some((_, last)) = self.open else { return Some(independent) };
        let mut sums = self.closed;
        sums.add(last);
        let value = independent.value;
        if sums.count < 2.0 {
            return Some(Estimate { value, low: 0.0, high: 1.0 });
        }
        let size = (self.tally.wins + self.tally.draws + self.tally.losses) as f64 / sums.count;
        let residuals =
            sums.points_squared - 2.0 * value * sums.products + value * value * sums.games_squared;
        let squared_deviations = (residuals / (size * size)).max(MIN_SQUARED_DEVIATIONS);
        let freedom = sums.count - 1.0;
        let margin = student_quantile(freedom) * (squared_deviations / (sums.count * freedom)).sqrt();
        Some(Estimate { value, low: (value - margin).max(0.0), high: (value + margin).min(1.0) })
    }
}

/// The quantile of Student's t for a 95% interval, by the Cornish-Fisher expansion.
pub(super) fn student_quantile(freedom: f64) -> f64 {
    let first = (Z.powi(3) + Z) / 4.0;
    let second = (5.0 * Z.powi(5) + 16.0 * Z.powi(3) + 3.0 * Z) / 96.0;
    Z + first / freedom + second / (freedom * freedom)
}

impl Tally {
    /// The share of the points, where a draw is half of one. `None` before any game.
    ///
    /// The interval is Tango's, which is Wilson's if there are no draws: it holds each score that the
    /// results are within 1.96 standard errors of, were that score the true one. Unlike the mean give or
    /// take its own standard error, it has a width even when every game ends the same way.
    fn score(&self) -> Option<Estimate> {
        let wins = self.wins as f64;
        let draws = self.draws as f64;
        let losses = self.losses as f64;
        let games = wins + draws + losses;
        if games == 0.0 {
            return None;
        }
        let value = (wins + draws / 2.0) / games;
        let is_plausible = |score: f64| {
            // `lead` is the rate of wins less that of losses. Given it, the likeliest rate of losses solves a quadratic.
            let lead = 2.0 * score - 1.0;
            let b = (2.0 * games - wins + losses) * lead - wins - losses;
            let root = (b * b + 8.0 * games * losses * lead * (1.0 - lead)).max(0.0).sqrt();
            let variance = 2.0 * (root - b) / (4.0 * games) + lead * (1.0 - lead);
            (wins - losses - games * lead).powi(2) <= Z * Z * games * variance
        };
        let bisect = |end: f64| {
            let mut inside = value;
            let mut outside = end;
            for _ in 0..60 {
                let middle = (inside + outside) / 2.0;
                if is_plausible(middle) {
                    inside = middle;
                } else {
                    outside = middle;
                }
            }
            inside
        };
        Some(Estimate { value, low: bisect(0.0), high: bisect(1.0) })
    }
}

#[cfg(test)]
mod tests {
    use super::{Outcome, Sample, Tally};
    use crate::eval::Stream;

    fn tally(wins: u64, draws: u64, losses: u64) -> Tally {
        Tally { wins, draws, losses, ..Tally::default() }
    }

    #[test]
    #[cfg(feature = "cli")]
    fn without_draws_the_interval_is_wilsons() {
        for (wins, losses, expected) in
            [(50, 50, "0.4038 0.5962"), (10, 0, "0.7225 1.0000"), (0, 10, "0.0000 0.2775")]
        {
            let score = tally(wins, 0, losses).score().unwrap();
            assert_eq!(format!("{:.4} {:.4}", score.low, score.high), expected);
        }
        assert_eq!(tally(3, 0, 1).score().unwrap().elo().value.round(), 191.0);
        assert_eq!(tally(0, 0, 0).score(), None);
    }

    /// Each model lists equally likely openings, by the player's chance of winning from each side.
    #[test]
    fn intervals_on_pairs_hold_the_true_score_about_95_times_in_100() {
        const MATCHES: usize = 2_000;
        let mut lopsided = vec![[1.0, 0.0]; 21];
        lopsided.extend([[1.0, 1.0]; 4]);
        let even = vec![[0.5, 0.5]];
        let same_from_both_sides = vec![[0.95, 0.95], [0.1, 0.1]];
        let mixed = vec![[0.9, 0.3], [0.6, 0.6], [0.99, 0.1], [0.8, 0.9]];
        let mut random = Stream::new(&[1]);
        for model in [lopsided, even, same_from_both_sides, mixed] {
            let truth = model.iter().flatten().sum::<f64>() / (2 * model.len()) as f64;
            for pairs in [10, 50, 200] {
                let mut held = 0;
                for _ in 0..MATCHES {
                    let mut sample = Sample::default();
                    for pair in 0..pairs {
                        for chance in model[random.below(model.len())] {
                            let outcome =
                                if random.fraction() < chance { Outcome::Win } else { Outcome::Loss };
                            sample.add(outcome, Some(pair));
                        }
                    }
                    let score = sample.score().unwrap();
                    held += usize::from((score.low..=score.high).contains(&truth));
                }
                let coverage = held as f64 / MATCHES as f64;
                assert!(coverage > 0.9, "{coverage} for {pairs} pairs of {model:?}");
                assert!(pairs < 200 || coverage < 0.97, "{coverage} for {pairs} pairs of {model:?}");
            }
        }
    }

    /// Sums the chance of every result of a match whose interval holds the true score.
    #[test]
    fn intervals_hold_the_true_score_about_95_times_in_100() {
        let factorial = |n: u64| (1..=n).map(|k| k as f64).product::<f64>();
        let mut coverages = Vec::new();
        for games in [24, 100] {
            let results = (0..=games).flat_map(|w| (0..=games - w).map(move |d| [w, d, games - w - d]));
            let results: Vec<_> =
                results.map(|[w, d, l]| ([w, d, l], tally(w, d, l).score().unwrap())).collect();
            for (won, drawn) in (0..=20).flat_map(|won| (0..=20 - won).map(move |drawn| (won, drawn))) {
                let rates = [won, drawn, 20 - won - drawn].map(|share| f64::from(share) / 20.0);
                let truth = rates[0] + rates[1] / 2.0;
                let holding = results.iter().filter(|(_, score)| (score.low..=score.high).contains(&truth));
                let chance = |counts: [u64; 3]| {
                    let each = counts.iter().zip(rates).map(|(&n, rate)| rate.powi(n as i32) / factorial(n));
                    factorial(games) * each.product::<f64>()
                };
                coverages.push(holding.map(|&(counts, _)| chance(counts)).sum::<f64>());
            }
        }
        let mean = coverages.iter().sum::<f64>() / coverages.len() as f64;
        assert!((0.94..0.97).contains(&mean), "{mean}");
        let worst = coverages.into_iter().fold(1.0, f64::min);
        assert!(worst > 0.9, "{worst}");
    }
}
