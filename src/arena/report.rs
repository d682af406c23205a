//! The statistics of a match.

use super::rating::Sample;
use super::repeats::{Repeats, Repetition};
use super::{Estimate, GameResult, Schedule};
use crate::game::Outcome;

/// The results of a [`Match`](crate::Match).
///
/// ```
/// let loader = gatta::Loader::new();
/// let game = loader.game("drop7")?;
/// let report = gatta::Match::new(&game, [loader.policy("random", &game)?]).games(10).play()?;
/// assert_eq!((report.games, report.players[0].name.as_str()), (10, "random"));
/// assert!(report.measures[0].mean > 1.0);
/// # Ok::<(), gatta::Error>(())
/// ```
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
    /// For each player.
    pub(crate) conduct: Vec<Conduct>,
    /// Likewise. `None` before any game.
    pub(crate) scores: Vec<Option<Estimate>>,
    pub(crate) repetition: Option<Repetition>,
    /// Only for a round robin.
    pub(crate) pairings: Vec<Pairing>,
}

/// The games among some of a round robin's players.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Pairing {
    /// Their places in the order given.
    pub players: Vec<usize>,
    pub report: Report,
}

/// How one player kept to the rules and the clock.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Conduct {
    /// In milliseconds, if the match is timed.
    pub longest_move: u64,
    pub forfeits: u64,
    /// The first few that differ.
    pub reasons: Vec<Reason>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Reason {
    pub text: String,
    pub games: u64,
    pub first_game: u64,
}

impl Conduct {
    fn forfeit(&mut self, text: &str, game: u64) {
        const MOST_REASONS: usize = 10;
        self.forfeits += 1;
        if let Some(known) = self.reasons.iter_mut().find(|known| known.text == text) {
            known.games += 1;
        } else if self.reasons.len() < MOST_REASONS {
            self.reasons.push(Reason { text: text.to_owned(), games: 1, first_game: game });
        }
    }
}

/// One player's results. [`Report`] has an example.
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

/// A `measure`, over the final positions. [`Report`] has an example.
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
    schedule: Schedule,
    /// What users call the schedule's game 0.
    first_game: u64,
    overall: Totals,
    /// Only for a round robin: each pairing's players, and its own totals.
    pairings: Vec<(Vec<usize>, Totals)>,
}

/// Of a match, or of one pairing.
struct Totals {
    games: u64,
    moves: u64,
    players: Vec<PlayerTotals>,
    measures: Vec<(String, Spread)>,
    repeats: Repeats,
}

#[derive(Default)]
struct PlayerTotals {
    tally: Tally,
    conduct: Conduct,
    all: Sample,
    /// Without the games that repeat an earlier one, for as long as those are tracked.
    distinct: Sample,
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
    pub fn new(
        schedule: &Schedule,
        players: impl IntoIterator<Item = String>,
        measures: Vec<String>,
        first_game: u64,
    ) -> Self {
        let names: Vec<String> = players.into_iter().collect();
        let mut pairings = Vec::new();
        for group in &schedule.pairings {
            if group.len() < names.len() {
                let totals = Totals::new(group.iter().map(|&player| &names[player]), &measures);
                pairings.push((group.to_vec(), totals));
            }
        }
        Self {
            schedule: schedule.clone(),
            first_game,
            overall: Totals::new(names.iter(), &measures),
            pairings,
        }
    }

    pub fn add(&mut self, result: &GameResult) {
        self.overall.add(&self.schedule, self.first_game, result, |player| player);
        if let Some((group, totals)) = self.pairings.get_mut(result.pairing) {
            let place = |player: usize| group.partition_point(|&other| other < player);
            totals.add(&self.schedule, self.first_game, result, place);
        }
    }

    pub fn report(self) -> Report {
        let mut report = self.overall.report();
        for (players, totals) in self.pairings {
            report.pairings.push(Pairing { players, report: totals.report() });
        }
        report
    }
}

impl Totals {
    fn new<'n>(names: impl Iterator<Item = &'n String>, measures: &[String]) -> Self {
        let mut players = Vec::new();
        for name in names {
            let tally = Tally { name: name.clone(), ..Tally::default() };
            players.push(PlayerTotals { tally, ..PlayerTotals::default() });
        }
        let measures = measures.iter().map(|name| (name.clone(), Spread::default())).collect();
        Self { games: 0, moves: 0, players, measures, repeats: Repeats::default() }
    }

    /// `place` finds one of the match's players among its own.
    fn add(
        &mut self,
        schedule: &Schedule,
        first_game: u64,
        result: &GameResult,
        place: impl Fn(usize) -> usize,
    ) {
        self.games += 1;
        self.moves = self.moves.saturating_add(result.length as u64);
        let is_repeat = self.repeats.add(schedule, result);
        let is_distinct = !is_repeat && self.repeats.is_exact();
        let has_clusters = schedule.openings > 0 && schedule.orders > 1;
        let cluster = has_clusters.then(|| result.number / schedule.games_of_an_opening());
        for &(player, outcome) in &result.seats {
            let totals = &mut self.players[place(player)];
            totals.tally.add(outcome);
            totals.all.add(outcome, cluster);
            if is_distinct {
                totals.distinct.add(outcome, cluster);
            }
        }
        for ((_, spread), &value) in self.measures.iter_mut().zip(&result.measures) {
            spread.add(value);
        }
        let Some(details) = &result.details else { return };
        for (&(player, _), &taken) in result.seats.iter().zip(&details.longest) {
            let longest = &mut self.players[place(player)].conduct.longest_move;
            *longest = taken.max(*longest);
        }
        if let Some((player, reason)) = &details.forfeit {
            self.players[place(*player)].conduct.forfeit(reason, first_game + result.number);
        }
    }

    fn report(self) -> Report {
        let mut report = Report {
            games: self.games,
            mean_length: self.moves as f64 / self.games.max(1) as f64,
            players: Vec::new(),
            measures: Vec::new(),
            conduct: Vec::new(),
            scores: Vec::new(),
            repetition: self.repeats.repetition(),
            pairings: Vec::new(),
        };
        for (name, spread) in self.measures {
            report.measures.push(Measure {
                name,
                mean: spread.mean(),
                standard_error: spread.standard_error(),
            });
        }
        for player in self.players {
            report.scores.push(player.score(self.repeats.is_exact()));
            report.players.push(player.tally);
            report.conduct.push(player.conduct);
        }
        report
    }
}

impl PlayerTotals {
    /// A game that always goes the same way says no more for being played again.
    fn score(&self, are_repeats_exact: bool) -> Option<Estimate> {
        let all = self.all.score()?;
        if !are_repeats_exact {
            return Some(all);
        }
        let distinct = self.distinct.score()?;
        Some(Estimate {
            value: all.value,
            low: distinct.low.min(all.value),
            high: distinct.high.max(all.value),
        })
    }
}
