//! A sequential test of which of two Elo differences is nearer the truth.

use std::fmt;
use std::str::FromStr;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::result::GameResult;
use crate::game::Outcome;

/// The chance of the wrong verdict, when the true difference is at either bound.
const ERROR_RATE: f64 = 0.05;

const MAX_ELO: f64 = 1_000.0;

/// Players who only sometimes vary can repeat a few pairs by chance, so the test gives up after no fewer than this.
const MIN_REPEATS_TO_GIVE_UP: usize = 50;

/// The two hypotheses, as the first player's lead in logistic Elo. They are written `LOW,HIGH`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct EloBounds {
    pub low: f64,
    pub high: f64,
}

impl FromStr for EloBounds {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        const EXPECTED: &str = "expected two Elo differences, as in `0,10` or `-5,5`";
        let (low, high) = text.split_once(',').ok_or(EXPECTED)?;
        let low: f64 = low.trim().parse().map_err(|_| EXPECTED)?;
        let high: f64 = high.trim().parse().map_err(|_| EXPECTED)?;
        let allowed = -MAX_ELO..=MAX_ELO;
        if !allowed.contains(&low) || !allowed.contains(&high) {
            return Err(format!("each bound must be from -{MAX_ELO} to {MAX_ELO}"));
        }
        if low >= high {
            return Err("LOW must be less than HIGH".to_owned());
        }
        Ok(Self { low, high })
    }
}

impl fmt::Display for EloBounds {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{},{}", self.low, self.high)
    }
}

impl TryFrom<String> for EloBounds {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<EloBounds> for String {
    fn from(bounds: EloBounds) -> Self {
        bounds.to_string()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Verdict {
    /// The first player is nearer to the high bound.
    Better,
    NotBetter,
    Undecided,
}

/// Where a test stands.
#[derive(Clone, Copy)]
pub(crate) struct SprtResult {
    pub bounds: EloBounds,
    /// The log-likelihood ratio of the high bound to the low one.
    pub llr: f64,
    /// Whether the test gave up because the games only repeat.
    pub has_given_up: bool,
}

impl SprtResult {
    /// Wald's threshold: a ratio this far from 0 decides the test.
    pub fn threshold() -> f64 {
        ((1.0 - ERROR_RATE) / ERROR_RATE).ln()
    }

    pub fn verdict(&self) -> Verdict {
        if self.llr >= Self::threshold() {
            Verdict::Better
        } else if self.llr <= -Self::threshold() {
            Verdict::NotBetter
        } else {
            Verdict::Undecided
        }
    }

    /// Whether the match is to play no more games.
    pub fn is_final(&self) -> bool {
        self.has_given_up || self.verdict() != Verdict::Undecided
    }
}

/// A generalised sequential probability ratio test (GSPRT) on the pentanomial model.
///
/// One observation is a pair of games, the two seatings of an opening, so the opening's bias cancels. Each bound
/// fixes the first player's mean score, and is represented by the likeliest distribution of pairs with that mean.
/// The test ends once one of the two explains the pairs so far much better than the other.
pub(crate) struct Sprt {
    pub result: SprtResult,
    /// For each opening, the index of the first with the same text. A match without openings has one entry.
    openings: Vec<usize>,
    /// The first game of a pair, until the second comes.
    unpaired: Option<ScoredGame>,
    all: Pentanomial,
    /// The first pair of each opening.
    distinct: Pentanomial,
    /// The fingerprints of the first pair of each opening.
    fingerprints: FxHashMap<usize, [u64; 2]>,
    repeats: usize,
    /// Whether chance has had a part, or an opening has led to two different pairs. From then on, a pair that
    /// happens to repeat is a fair sample too.
    is_varied: bool,
}

struct ScoredGame {
    /// The first player's.
    half_points: usize,
    fingerprint: Option<u64>,
}

impl Sprt {
    /// The match must have two players, who swap two seats.
    pub fn new(bounds: EloBounds, opening_texts: &[String]) -> Self {
        let mut first_with_text = FxHashMap::default();
        let mut openings = Vec::new();
        for (index, text) in opening_texts.iter().enumerate() {
            openings.push(*first_with_text.entry(text).or_insert(index));
        }
        if openings.is_empty() {
            openings.push(0);
        }
        Self {
            result: SprtResult { bounds, llr: 0.0, has_given_up: false },
            openings,
            unpaired: None,
            all: Pentanomial::default(),
            distinct: Pentanomial::default(),
            fingerprints: FxHashMap::default(),
            repeats: 0,
            is_varied: false,
        }
    }

    /// The games must come in order.
    pub fn add(&mut self, result: &GameResult) {
        let half_points = if result.seats.contains(&(0, Outcome::Win)) {
            2
        } else {
            usize::from(result.seats.contains(&(0, Outcome::Draw)))
        };
        let game = ScoredGame { half_points, fingerprint: result.fingerprint };
        let Some(first) = self.unpaired.take() else {
            self.unpaired = Some(game);
            return;
        };
        let index = result.number / 2 % self.openings.len() as u64;
        self.add_pair(self.openings[index as usize], &first, &game);
    }

    fn add_pair(&mut self, opening: usize, first: &ScoredGame, second: &ScoredGame) {
        let half_points = first.half_points + second.half_points;
        self.all.counts[half_points] += 1;
        if let Some(one) = first.fingerprint
            && let Some(other) = second.fingerprint
        {
            match self.fingerprints.insert(opening, [one, other]) {
                None => self.distinct.counts[half_points] += 1,
                Some(earlier) if earlier == [one, other] => self.repeats += 1,
                Some(_) => self.is_varied = true,
            }
        } else {
            self.is_varied = true;
        }
        let evidence = if self.is_varied { &self.all } else { &self.distinct };
        self.result.llr = evidence.llr(self.result.bounds);
        let max_repeats = self.openings.len().max(MIN_REPEATS_TO_GIVE_UP);
        self.result.has_given_up = !self.is_varied && self.repeats >= max_repeats;
    }
}

/// How many pairs gave the first player 0, 1, 2, 3 and 4 half points.
#[derive(Default)]
struct Pentanomial {
    counts: [u64; 5],
}

impl Pentanomial {
    fn llr(&self, bounds: EloBounds) -> f64 {
        self.log_likelihood_loss(expected_score(bounds.low))
            - self.log_likelihood_loss(expected_score(bounds.high))
    }

    /// The log-likelihood that is lost by requiring the mean score to be `mean`.
    ///
    /// The likeliest distribution with that mean divides the frequency of each score by
    /// `1 + multiplier * (score - mean)`, and gives any mass that is left to the score 0 or 1. The Lagrange
    /// multiplier maximises a concave function, so bisection on the slope finds it. No variance is estimated, so
    /// the result is finite even if every pair scores alike.
    fn log_likelihood_loss(&self, mean: f64) -> f64 {
        const BISECTIONS: usize = 40;
        let terms: [(f64, f64); 5] = std::array::from_fn(|half_points| {
            (self.counts[half_points] as f64, half_points as f64 / 4.0 - mean)
        });
        // Strictly between these, every divisor is positive.
        let mut low = -1.0 / (1.0 - mean);
        let mut high = 1.0 / mean;
        for _ in 0..BISECTIONS {
            let multiplier = (low + high) / 2.0;
            let mut slope = 0.0;
            for (count, deviation) in terms {
                slope += count * deviation / (1.0 + multiplier * deviation);
            }
            if slope > 0.0 {
                low = multiplier;
            } else {
                high = multiplier;
            }
        }
        let multiplier = (low + high) / 2.0;
        terms.iter().map(|(count, deviation)| count * (multiplier * deviation).ln_1p()).sum()
    }
}

fn expected_score(elo: f64) -> f64 {
    1.0 / (1.0 + 10_f64.powf(-elo / 400.0))
}

#[cfg(test)]
mod tests {
    use super::{EloBounds, Pentanomial, ScoredGame, Sprt, Verdict, expected_score};
    use crate::eval::Stream;

    const BOUNDS: EloBounds = EloBounds { low: -10.0, high: 30.0 };

    /// An opening adds `bias` to the expected score from one seat, and takes it from the other.
    fn simulate(elo: f64, draw_rate: f64, bias: f64, random: &mut Stream) -> Verdict {
        let mut play = |score: f64| {
            let win_rate = score - draw_rate / 2.0;
            assert!(win_rate >= 0.0 && win_rate + draw_rate <= 1.0);
            let roll = random.fraction();
            let half_points = usize::from(roll < win_rate) + usize::from(roll < win_rate + draw_rate);
            ScoredGame { half_points, fingerprint: None }
        };
        let score = expected_score(elo);
        let mut test = Sprt::new(BOUNDS, &[]);
        while !test.result.is_final() {
            test.add_pair(0, &play(score + bias), &play(score - bias));
        }
        test.result.verdict()
    }

    #[test]
    fn the_test_errs_about_5_times_in_100_at_each_bound() {
        const MATCHES: usize = 1_000;
        let mut random = Stream::new(&[1]);
        for (draw_rate, bias) in [(0.0, 0.0), (0.0, 0.4), (0.4, 0.0), (0.4, 0.25), (0.8, 0.0), (0.8, 0.05)] {
            for (elo, wrong) in [(BOUNDS.low, Verdict::Better), (BOUNDS.high, Verdict::NotBetter)] {
                let mut errors = 0;
                for _ in 0..MATCHES {
                    errors += usize::from(simulate(elo, draw_rate, bias, &mut random) == wrong);
                }
                let rate = errors as f64 / MATCHES as f64;
                println!("draws {draw_rate}, bias {bias}, Elo {elo}: {rate}");
                assert!((0.025..0.07).contains(&rate), "{rate} is too far from 5%");
            }
        }
    }

    #[test]
    fn pairs_that_all_score_alike_have_the_exact_ratio() {
        let low = expected_score(BOUNDS.low);
        let high = expected_score(BOUNDS.high);
        for (counts, ratio) in [
            ([0, 0, 0, 0, 10], high / low),
            ([10, 0, 0, 0, 0], (1.0 - high) / (1.0 - low)),
            ([0, 0, 10, 0, 0], (1.0 - high) / low),
        ] {
            let llr = Pentanomial { counts }.llr(BOUNDS);
            assert!((llr - 10.0 * ratio.ln()).abs() < 1e-6, "{llr} for {counts:?}");
        }
    }
}
