//! Adds up the games of a match into a report.

use super::rating::{Estimate, Sample};
use super::repeats::Repeats;
use super::report::{ForfeitsAndTimes, Measure, Pairing, Report};
use super::result::GameResult;
use super::running_mean::RunningMean;
use super::schedule::Schedule;
use super::tally::Tally;

/// Keeps the running totals of a match. It takes the games in order, so that its sums round the same way at any thread count.
pub(crate) struct Scorer {
    schedule: Schedule,
    /// The number that users see for the schedule's game 0.
    first_game: u64,
    overall: Totals,
    /// Only for a round robin: each pairing's players, and its own totals.
    pairings: Vec<(Vec<usize>, Totals)>,
}

/// The totals of a match, or of one pairing.
struct Totals {
    games: u64,
    moves: u64,
    players: Vec<PlayerTotals>,
    measures: Vec<(String, RunningMean)>,
    has_payoffs: bool,
    repeats: Repeats,
}

#[derive(Default)]
struct PlayerTotals {
    tally: Tally,
    seats: Vec<Tally>,
    payoff: RunningMean,
    payoff_by_seat: Vec<RunningMean>,
    conduct: ForfeitsAndTimes,
    all: Sample,
    /// Without the games that repeat an earlier one, for as long as those are tracked.
    distinct: Sample,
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
                let totals =
                    Totals::new(group.iter().map(|&player| &names[player]), schedule.seats(), &measures);
                pairings.push((group.to_vec(), totals));
            }
        }
        Self {
            schedule: schedule.clone(),
            first_game,
            overall: Totals::new(names.iter(), schedule.seats(), &measures),
            pairings,
        }
    }

    pub fn add(&mut self, result: &GameResult) {
        self.overall.add(&self.schedule, self.first_game, result, |player| player);
        if let Some((group, totals)) = self.pairings.get_mut(result.pairing) {
            let index_of = |player: usize| group.partition_point(|&other| other < player);
            totals.add(&self.schedule, self.first_game, result, index_of);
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
    fn new<'n>(names: impl Iterator<Item = &'n String>, seats: usize, measures: &[String]) -> Self {
        let mut players = Vec::new();
        for name in names {
            let tally = Tally { name: name.clone(), ..Tally::default() };
            players.push(PlayerTotals {
                tally,
                seats: vec![Tally::default(); seats],
                payoff_by_seat: vec![RunningMean::default(); seats],
                ..PlayerTotals::default()
            });
        }
        let measures = measures.iter().map(|name| (name.clone(), RunningMean::default())).collect();
        Self { games: 0, moves: 0, players, measures, has_payoffs: false, repeats: Repeats::default() }
    }

    /// `index_of` turns a player's index in the match into its index in these totals.
    fn add(
        &mut self,
        schedule: &Schedule,
        first_game: u64,
        result: &GameResult,
        index_of: impl Fn(usize) -> usize,
    ) {
        self.games += 1;
        self.moves = self.moves.saturating_add(result.length as u64);
        let is_repeat = self.repeats.add(schedule, result);
        let is_distinct = !is_repeat && self.repeats.is_exact();
        let cluster =
            if schedule.has_clusters() { Some(result.number / schedule.games_of_an_opening()) } else { None };
        for (seat, &(player, outcome)) in result.seats.iter().enumerate() {
            let totals = &mut self.players[index_of(player)];
            totals.tally.add(outcome);
            totals.seats[seat].add(outcome);
            totals.all.add(outcome, cluster);
            if let Some(&payoff) = result.payoffs.get(seat) {
                self.has_payoffs = true;
                totals.payoff.add(payoff);
                totals.payoff_by_seat[seat].add(payoff);
            }
            if is_distinct {
                totals.distinct.add(outcome, cluster);
            }
        }
        for ((_, spread), &value) in self.measures.iter_mut().zip(&result.measures) {
            spread.add(value);
        }
        let Some(details) = &result.details else { return };
        for (&(player, _), &taken) in result.seats.iter().zip(&details.longest) {
            let longest = &mut self.players[index_of(player)].conduct.longest_move;
            *longest = taken.max(*longest);
        }
        if let Some((player, reason)) = &details.forfeit {
            self.players[index_of(*player)].conduct.add_forfeit(reason, first_game + result.number);
        }
    }

    fn report(self) -> Report {
        let mut report = Report {
            games: self.games,
            mean_length: self.moves as f64 / self.games.max(1) as f64,
            players: Vec::new(),
            measures: Vec::new(),
            payoffs: Vec::new(),
            payoffs_by_seat: Vec::new(),
            seats: Vec::new(),
            conduct: Vec::new(),
            scores: Vec::new(),
            repetition: self.repeats.repetition(),
            pairings: Vec::new(),
        };
        for (name, spread) in self.measures {
            report.measures.push(Measure::new(name, &spread));
        }
        for player in self.players {
            report.scores.push(player.score(self.repeats.is_exact()));
            if self.has_payoffs {
                report.payoffs.push(Measure::new(player.tally.name.clone(), &player.payoff));
                report.payoffs_by_seat.push(player.payoff_by_seat);
            }
            report.players.push(player.tally);
            report.seats.push(player.seats);
            report.conduct.push(player.conduct);
        }
        report
    }
}

impl PlayerTotals {
    /// An exact repeat of a game is no new evidence, so only the distinct games narrow the interval.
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
