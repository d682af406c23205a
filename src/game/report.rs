//! The statistics of a match.

use super::table::GameResult;
use super::{Match, Outcome};

/// The results of a [`Match`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// How many games were played.
    pub games: u64,
    /// The mean number of players' moves in a game. Chance's do not count.
    pub mean_length: f64,
    /// Each player's results, in the order that the players were given.
    pub players: Vec<Tally>,
    /// The game's measures, as declared.
    pub measures: Vec<Measure>,
}

/// One player's results.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Tally {
    /// Its policy's name.
    pub name: String,
    /// Games that it won.
    pub wins: u64,
    /// Games that it lost.
    pub losses: u64,
    /// Games that it drew.
    pub draws: u64,
}

/// A `measure`, over the final positions.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Measure {
    /// Its name, as declared.
    pub name: String,
    /// Its mean.
    pub mean: f64,
    /// The standard error of that mean; 0 for a single game.
    pub standard_error: f64,
}

impl Tally {
    pub(crate) fn add(&mut self, outcome: Outcome) {
        *match outcome {
            Outcome::Win => &mut self.wins,
            Outcome::Loss => &mut self.losses,
            Outcome::Draw => &mut self.draws,
        } += 1;
    }
}

/// Takes the games in order, so that its sums round the same way at any thread count.
pub(crate) struct Scorer {
    games: u64,
    moves: u64,
    players: Vec<Tally>,
    measures: Vec<(String, Spread)>,
}

/// A running mean and variance, by Welford's method.
#[derive(Clone, Copy, Default)]
pub(crate) struct Spread {
    count: f64,
    sum: f64,
    squared_deviations: f64,
}

impl Spread {
    pub fn add(&mut self, value: f64) {
        let earlier_mean = self.mean();
        (self.count, self.sum) = (self.count + 1.0, self.sum + value);
        self.squared_deviations += (value - earlier_mean) * (value - self.mean());
    }

    pub fn mean(&self) -> f64 {
        self.sum / self.count.max(1.0)
    }

    pub fn standard_error(&self) -> f64 {
        if self.count < 2.0 {
            0.0
        } else {
            (self.squared_deviations.max(0.0) / (self.count - 1.0) / self.count).sqrt()
        }
    }
}

impl Scorer {
    pub fn new(contest: &Match) -> Self {
        let players = contest
            .policies
            .iter()
            .map(|policy| Tally { name: policy.name.clone(), ..Tally::default() })
            .collect();
        let measures =
            contest.game.0.measure_names().into_iter().map(|name| (name, Spread::default())).collect();
        Self { games: 0, moves: 0, players, measures }
    }

    pub fn add(&mut self, result: &GameResult) {
        (self.games, self.moves) = (self.games + 1, self.moves + result.length as u64);
        result.seats.iter().for_each(|&(player, outcome)| self.players[player].add(outcome));
        self.measures.iter_mut().zip(&result.measures).for_each(|((_, spread), &value)| spread.add(value));
    }

    pub fn report(self) -> Report {
        let measure = |(name, spread): (String, Spread)| Measure {
            name,
            mean: spread.mean(),
            standard_error: spread.standard_error(),
        };
        let measures = self.measures.into_iter().map(measure).collect();
        Report {
            games: self.games,
            mean_length: self.moves as f64 / self.games.max(1) as f64,
            players: self.players,
            measures,
        }
    }
}
