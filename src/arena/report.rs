//! The statistics of a match.

use super::{GameResult, Schedule};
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
    /// What users call the schedule's game 0.
    first_game: u64,
    games: u64,
    moves: u64,
    players: Vec<Tally>,
    measures: Vec<(String, Spread)>,
    conduct: Vec<Conduct>,
    pairings: Vec<(Vec<usize>, Scorer)>,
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
        let of_group = |group: &[usize]| {
            (group.to_vec(), Self::among(group.iter().map(|&player| &names[player]), &measures, first_game))
        };
        let pairings = schedule.pairings.iter().filter(|group| group.len() < names.len());
        Self {
            pairings: pairings.map(|group| of_group(group)).collect(),
            ..Self::among(names.iter(), &measures, first_game)
        }
    }

    fn among<'n>(names: impl Iterator<Item = &'n String>, measures: &[String], first_game: u64) -> Self {
        let players: Vec<_> = names.map(|name| Tally { name: name.clone(), ..Tally::default() }).collect();
        let measures = measures.iter().map(|name| (name.clone(), Spread::default())).collect();
        let conduct = vec![Conduct::default(); players.len()];
        Self { first_game, games: 0, moves: 0, players, measures, conduct, pairings: Vec::new() }
    }

    pub fn add(&mut self, result: &GameResult) {
        self.add_as(result, |player| player);
        if let Some((group, scorer)) = self.pairings.get_mut(result.pairing) {
            scorer.add_as(result, |player| group.partition_point(|&other| other < player));
        }
    }

    /// `place` finds one of the match's players among its own.
    fn add_as(&mut self, result: &GameResult, place: impl Fn(usize) -> usize) {
        (self.games, self.moves) = (self.games + 1, self.moves.saturating_add(result.length as u64));
        result.seats.iter().for_each(|&(player, outcome)| self.players[place(player)].add(outcome));
        self.measures.iter_mut().zip(&result.measures).for_each(|((_, spread), &value)| spread.add(value));
        let Some(details) = &result.details else { return };
        for (&(player, _), &taken) in result.seats.iter().zip(&details.longest) {
            let longest = &mut self.conduct[place(player)].longest_move;
            *longest = taken.max(*longest);
        }
        if let Some((player, reason)) = &details.forfeit {
            self.conduct[place(*player)].forfeit(reason, self.first_game + result.number);
        }
    }

    pub fn report(self) -> Report {
        let measure = |(name, spread): (String, Spread)| Measure {
            name,
            mean: spread.mean(),
            standard_error: spread.standard_error(),
        };
        let measures = self.measures.into_iter().map(measure).collect();
        let pairing = |(players, scorer): (_, Self)| Pairing { players, report: scorer.report() };
        Report {
            games: self.games,
            mean_length: self.moves as f64 / self.games.max(1) as f64,
            players: self.players,
            measures,
            conduct: self.conduct,
            pairings: self.pairings.into_iter().map(pairing).collect(),
        }
    }
}
