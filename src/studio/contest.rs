//! A short match between the seated players.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use serde_json::{Value as Json, json};

use super::staging::Staging;
use crate::arena::{Match, MatchWorker, Scorer};
use crate::inspect::{Curve, RunConfig};
use crate::policy::Policy;
use crate::source::{Error, Result};

const MOST_GAMES: u64 = 100_000;

/// `random` sits in for a human; or in a game for one, the adviser. No game is begun after `longest`.
pub(super) fn play(staging: &Staging, games: u64, longest: Duration) -> Result<Json> {
    let RunConfig::Game { game, seats, setup, .. } = &staging.config else {
        return Err(Error::usage("this is not a game, so it has no matches"));
    };
    let stand_in = staging
        .adviser
        .clone()
        .filter(|_| seats.len() == 1)
        .unwrap_or_else(|| Policy::new("random", game, None));
    let policies = seats.iter().map(|seat| seat.as_ref().unwrap_or(&stand_in).clone());
    let mut contest =
        Match::new(game, policies).games(games.clamp(1, MOST_GAMES)).seed(staging.seed).fixed_seats(true);
    contest.setup = setup.clone();
    contest.keeps_lessons = true;
    let schedule = contest.schedule()?;
    let began = Instant::now();
    let mut scorer = Scorer::new(
        &schedule,
        contest.policies.iter().map(|policy| policy.name.clone()),
        game.0.measure_names(),
        1,
    );
    let mut curves: Vec<_> =
        contest.policies.iter().map(|policy| policy.learns().then(Curve::default)).collect();
    contest.play_at(&mut MatchWorker::new(&contest)?, 0..schedule.games, |result| {
        scorer.add(&result);
        Curve::add_game(&mut curves, &result);
        contest.interrupted.store(began.elapsed() > longest, Ordering::Relaxed);
        Ok(())
    })?;
    let report = scorer.report();
    let players = report.players.iter().zip(game.players()).zip(&curves).map(|((tally, seat), curve)| {
        let stretches = curve.iter().flat_map(|curve| &curve.stretches).map(|stretch| {
            json!({ "first": stretch.first_game, "last": stretch.last_game, "results": [stretch.tally.wins, stretch.tally.draws, stretch.tally.losses] })
        });
        json!({ "name": format!("{seat} ({})", tally.name), "results": [tally.wins, tally.draws, tally.losses], "curve": stretches.collect::<Json>() })
    });
    let measures = report
        .measures
        .iter()
        .map(|it| format!("{}: mean {:.2}, standard error {:.2}", it.name, it.mean, it.standard_error));
    Ok(json!({ "match": {
        "games": report.games,
        "is_cut": report.games < games,
        "players": players.collect::<Json>(),
        "measures": measures.collect::<Json>(),
    } }))
}
