//! Compares two matches that were played on the same seeds and openings.

use super::rating::{Estimate, MIN_SQUARED_DEVIATIONS, points, student_quantile};
use super::repeats::Repeats;
use super::result::GameResult;
use super::running_mean::RunningMean;
use super::schedule::Schedule;

/// A series keeps no more samples than this, so that a very long match cannot fill the memory.
const MAX_SAMPLES: usize = 4_000_000;

/// What a player is judged by: its payoff; or else, in a game for one, the first measure; or else its points.
/// `None` if it had no seat.
pub(crate) fn merit(result: &GameResult, player: usize) -> Option<f64> {
    let seat = result.seats.iter().position(|&(seated, _)| seated == player)?;
    if let Some(&payoff) = result.payoffs.get(seat) {
        return Some(payoff);
    }
    match result.measures.first() {
        Some(&measure) if result.seats.len() == 1 => Some(measure),
        _ => Some(points(result.seats[seat].1)),
    }
}

/// One player's [`merit`] through a match, sample by sample. A sample is one game, or all the games of one opening.
///
/// Two series on the same seeds are compared by a paired t-test. Luck that both had cancels in the difference of each
/// two samples, so the interval is narrower than the two matches' own intervals would suggest.
#[derive(Clone)]
pub(crate) struct Series {
    schedule: Schedule,
    player: usize,
    /// Whether the merit is points, and not a measure or a payoff.
    is_points: bool,
    samples: Vec<Sample>,
    repeats: Repeats,
}

#[derive(Clone, Copy)]
struct Sample {
    number: u64,
    games: u64,
    total: f64,
}

/// How much better one series is than another.
#[derive(Clone, Copy)]
pub(crate) struct Difference {
    /// How many games of each series were compared.
    pub games: u64,
    /// Its interval is infinite if there is only one sample.
    pub estimate: Estimate,
}

impl Series {
    pub fn new(schedule: &Schedule, player: usize) -> Self {
        let schedule = schedule.clone();
        Self { schedule, player, is_points: true, samples: Vec::new(), repeats: Repeats::default() }
    }

    /// The games must come in order.
    pub fn add(&mut self, result: &GameResult) {
        self.repeats.add(&self.schedule, result);
        let Some(merit) = merit(result, self.player) else { return };
        self.is_points = result.payoffs.is_empty() && (result.seats.len() > 1 || result.measures.is_empty());
        let number = result.number / self.schedule.games_of_a_sample();
        if let Some(last) = self.samples.last_mut()
            && last.number == number
        {
            last.games += 1;
            last.total += merit;
        } else if self.samples.len() < MAX_SAMPLES {
            self.samples.push(Sample { number, games: 1, total: merit });
        }
    }

    /// A series of the same games, with this merit in each.
    pub fn with_constant(&self, merit: f64) -> Self {
        let mut constant = self.clone();
        for sample in &mut constant.samples {
            sample.total = merit * sample.games as f64;
        }
        constant
    }

    /// The mean of the samples, and how many games they hold. Passes that only repeat the first are left out.
    pub fn mean(&self) -> (RunningMean, u64) {
        let mut mean = RunningMean::default();
        let mut games = 0;
        for sample in self.evidence(self.repeats.is_exact()) {
            mean.add(sample.total / sample.games as f64);
            games += sample.games;
        }
        (mean, games)
    }

    /// Only the samples that both series have are compared. `None` if there are none.
    pub fn minus(&self, other: &Self) -> Option<Difference> {
        let mut differences = RunningMean::default();
        let mut count: f64 = 0.0;
        let mut games = 0;
        for ours in self.evidence(self.repeats.is_exact() && other.repeats.is_exact()) {
            if let Ok(index) = other.samples.binary_search_by_key(&ours.number, |sample| sample.number)
                && other.samples[index].games == ours.games
            {
                differences.add((ours.total - other.samples[index].total) / ours.games as f64);
                count += 1.0;
                games += ours.games;
            }
        }
        if games == 0 {
            return None;
        }
        let mut margin = f64::INFINITY;
        if count > 1.0 {
            let floor = if self.is_points { MIN_SQUARED_DEVIATIONS / (count * (count - 1.0)) } else { 0.0 };
            margin = student_quantile(count - 1.0) * differences.standard_error().max(floor.sqrt());
        }
        let value = differences.mean();
        let limit = if self.is_points { 1.0 } else { f64::INFINITY };
        let estimate =
            Estimate { value, low: (value - margin).max(-limit), high: (value + margin).min(limit) };
        Some(Difference { games, estimate })
    }

    /// If the games only repeat, those after the first pass through the schedule are no new evidence.
    fn evidence(&self, are_repeats_exact: bool) -> &[Sample] {
        let Some(first) = self.samples.first().filter(|_| are_repeats_exact) else { return &self.samples };
        let end = first.number.saturating_add(self.schedule.pass() / self.schedule.games_of_a_sample());
        &self.samples[..self.samples.partition_point(|sample| sample.number < end)]
    }
}
