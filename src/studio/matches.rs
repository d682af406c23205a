//! A short match between the seated players.

use std::sync::atomic::Ordering;
use std::time::Duration;

use serde::Serialize;
use web_time::Instant;

use super::loading::LoadedSetup;
use crate::arena::{Curve, Match, MatchWorker, Scorer, Tally};
use crate::inspect::RunConfig;
use crate::policy::Policy;
use crate::source::{Error, Result};

const MAX_GAMES: u64 = 100_000;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct MatchReport {
    games: u64,
    /// Fewer games were played than were asked for.
    is_cut: bool,
    /// By seat; or if the game has a payoff, the best paid first.
    players: Vec<PlayerReport>,
    measures: Vec<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct PlayerReport {
    name: String,
    results: Results,
    /// The mean payoff and its standard error, if the game declares one.
    payoff: Option<(f64, f64)>,
    /// The learning curve, which is empty for a player that does not learn.
    curve: Vec<Stretch>,
}

/// The results of some consecutive games.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Stretch {
    first: u64,
    last: u64,
    results: Results,
}

/// Wins, draws and losses.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Results(u64, u64, u64);

impl Results {
    fn new(tally: &Tally) -> Self {
        Self(tally.wins, tally.draws, tally.losses)
    }
}

/// A human's seat goes to `random`, or to the adviser in a game for one. No game is started after `time_limit`.
pub(super) fn play(loaded: &LoadedSetup, games: u64, time_limit: Duration) -> Result<MatchReport> {
    let RunConfig::Game { game, seats, setup, .. } = &loaded.config else {
        return Err(Error::usage("this is not a game, so it has no matches"));
    };
    let substitute = match &loaded.adviser {
        Some(adviser) if seats.len() == 1 => adviser.clone(),
        _ => Policy::new("random", game, None),
    };
    let policies = seats.iter().map(|seat| seat.as_ref().unwrap_or(&substitute).clone());
    let mut series =
        Match::new(game, policies).games(games.clamp(1, MAX_GAMES)).seed(loaded.seed).fixed_seats(true);
    series.setup = setup.clone();
    series.saves_memory = true;

    let schedule = series.schedule()?;
    let started = Instant::now();
    let names = series.policies.iter().map(|policy| policy.name.clone());
    let mut scorer = Scorer::new(&schedule, names, game.0.measure_names(), 1);
    let mut curves = Vec::new();
    for policy in &series.policies {
        curves.push(if policy.learns() { Some(Curve::default()) } else { None });
    }
    series.play_games(&mut MatchWorker::new(&series)?, 0..schedule.games, |result| {
        scorer.add(&result);
        Curve::add_game(&mut curves, &result);
        series.interrupted.store(started.elapsed() > time_limit, Ordering::Relaxed);
        Ok(())
    })?;

    let report = scorer.report();
    let mut players = Vec::new();
    for (seat, player) in game.players().into_iter().enumerate() {
        let tally = &report.players[seat];
        players.push(PlayerReport {
            name: format!("{player} ({})", tally.name),
            results: Results::new(tally),
            payoff: report.payoffs.get(seat).map(|payoff| (payoff.mean, payoff.standard_error)),
            curve: curves[seat].as_ref().map(stretches).unwrap_or_default(),
        });
    }
    let mean_payoff = |player: &PlayerReport| player.payoff.map_or(0.0, |(mean, _)| mean);
    players.sort_by(|a, b| mean_payoff(b).total_cmp(&mean_payoff(a)));
    let mut measures = Vec::new();
    for measure in &report.measures {
        measures.push(format!(
            "{}: mean {:.2}, standard error {:.2}",
            measure.name, measure.mean, measure.standard_error
        ));
    }
    Ok(MatchReport { games: report.games, is_cut: report.games < games, players, measures })
}

fn stretches(curve: &Curve) -> Vec<Stretch> {
    let mut stretches = Vec::new();
    for stretch in &curve.stretches {
        stretches.push(Stretch {
            first: stretch.first_game,
            last: stretch.last_game,
            results: Results::new(&stretch.tally),
        });
    }
    stretches
}
