//! What a tally says of a player's strength, and how surely.

use super::Tally;

/// A figure, and its 95% confidence interval.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

impl Tally {
    /// The share of the points, where a draw is half of one. `None` before any game.
    ///
    /// The interval is Tango's, which is Wilson's if there are no draws: it holds each score that the
    /// results are within 1.96 standard errors of, were that score the true one. Unlike the mean give or
    /// take its own standard error, it has a width even when every game ends the same way.
    pub(crate) fn score(&self) -> Option<Estimate> {
        const Z: f64 = 1.959_963_984_540_054;
        let [wins, draws, losses] = [self.wins, self.draws, self.losses].map(|count| count as f64);
        let games = Some(wins + draws + losses).filter(|&games| games > 0.0)?;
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
            let (mut inside, mut outside) = (value, end);
            for _ in 0..60 {
                let middle = (inside + outside) / 2.0;
                *if is_plausible(middle) { &mut inside } else { &mut outside } = middle;
            }
            inside
        };
        Some(Estimate { value, low: bisect(0.0), high: bisect(1.0) })
    }

    /// The difference in rating from its opponents that predicts its score. It is infinite at 0% and 100%.
    pub(crate) fn elo(&self) -> Option<Estimate> {
        let elo = |score: f64| 400.0 * (score / (1.0 - score)).log10();
        self.score().map(|it| Estimate { value: elo(it.value), low: elo(it.low), high: elo(it.high) })
    }
}

#[cfg(test)]
mod tests {
    use super::Tally;

    fn tally(wins: u64, draws: u64, losses: u64) -> Tally {
        Tally { wins, draws, losses, ..Tally::default() }
    }

    #[test]
    fn without_draws_the_interval_is_wilsons() {
        for (wins, losses, expected) in
            [(50, 50, "0.4038 0.5962"), (10, 0, "0.7225 1.0000"), (0, 10, "0.0000 0.2775")]
        {
            let score = tally(wins, 0, losses).score().unwrap();
            assert_eq!(format!("{:.4} {:.4}", score.low, score.high), expected);
        }
        assert_eq!(tally(3, 0, 1).elo().unwrap().value.round(), 191.0);
        assert_eq!(tally(0, 0, 0).score(), None);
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
