//! A match's report, as JSON. Players count from 1.

use serde::Serialize;

use super::mean::Mean;
use super::seats::{SeatResults, by_seat};
use crate::Report;
use crate::arena::record::{Header, MatchPlan, Results, Shard, pairs_as_object};
use crate::arena::{Curve, Difference, Estimate, Verdict};

#[derive(Serialize)]
pub(super) struct ReportJson {
    #[serde(flatten)]
    body: Body,
    #[serde(skip_serializing_if = "Option::is_none")]
    shard: Option<Shard>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Body {
    Match(Summary),
    Sweep { games: u64, seed: u64, sweep: Vec<SweepRow> },
}

/// The results of a match, or of one of its pairings. A pairing has no seed, time or pairings of its own.
#[derive(Serialize)]
struct Summary {
    games: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    seed: Option<u64>,
    mean_length: f64,
    players: Vec<PlayerSummary>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    seats: Vec<SeatResults>,
    #[serde(with = "pairs_as_object")]
    measures: Vec<(String, Mean)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    distinct_games: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    time_ms: Option<u64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pairings: Vec<PairingSummary>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sprt: Option<SprtSummary>,
}

#[derive(Serialize)]
struct SprtSummary {
    verdict: Verdict,
    llr: f64,
}

#[derive(Serialize)]
struct PairingSummary {
    #[serde(flatten)]
    summary: Summary,
    between: Vec<usize>,
}

#[derive(Serialize)]
struct SweepRow {
    #[serde(flatten)]
    summary: Summary,
    settings: Vec<Setting>,
    #[serde(skip_serializing_if = "Option::is_none")]
    difference: Option<DifferenceSummary>,
}

/// An unbounded end of the interval is `null`.
#[derive(Serialize)]
struct DifferenceSummary {
    player: usize,
    of: String,
    games: u64,
    mean: f64,
    interval: [f64; 2],
}

#[derive(Serialize)]
struct Setting {
    player: usize,
    name: String,
    value: String,
}

#[derive(Serialize)]
struct PlayerSummary {
    name: String,
    wins: u64,
    losses: u64,
    draws: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    payoff: Option<Mean>,
    #[serde(flatten)]
    score: Option<Score>,
    #[serde(flatten)]
    elo: Option<Elo>,
    #[serde(skip_serializing_if = "Option::is_none")]
    longest_move_ms: Option<u64>,
    forfeits: u64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    forfeit_reasons: Vec<ForfeitReason>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    seats: Vec<SeatResults>,
    #[serde(flatten)]
    learning: Option<Learning>,
}

/// Both are `null` for a player who has had no game.
#[derive(Serialize)]
struct Score {
    score: Option<f64>,
    score_interval: Option<[f64; 2]>,
}

/// JSON has no infinity, so an unbounded Elo difference is `null` too.
#[derive(Serialize)]
struct Elo {
    elo: Option<f64>,
    elo_interval: Option<[f64; 2]>,
}

#[derive(Serialize)]
struct ForfeitReason {
    reason: String,
    games: u64,
    first_game: u64,
}

#[derive(Serialize)]
struct Learning {
    curve: Vec<CurvePoint>,
    last_loss: Option<u64>,
}

#[derive(Serialize)]
struct CurvePoint {
    first_game: u64,
    last_game: u64,
    wins: u64,
    losses: u64,
    draws: u64,
    measure: Option<f64>,
}

pub(super) fn report(plan: &MatchPlan, rows: &[Results]) -> ReportJson {
    let header = &plan.header;
    let body = if header.sweep.is_empty() {
        Body::Match(match_summary(header, &rows[0]))
    } else {
        let sweep = rows.iter().enumerate().map(|(row, results)| sweep_row(header, row, results)).collect();
        Body::Sweep { games: plan.schedule.games, seed: header.seed, sweep }
    };
    ReportJson { body, shard: if header.shard == Shard::WHOLE { None } else { Some(header.shard) } }
}

fn sweep_row(header: &Header, row: usize, results: &Results) -> SweepRow {
    let mut settings = Vec::new();
    for (axis, index) in header.settings(row) {
        let value = axis.in_force[index].clone();
        settings.push(Setting { player: axis.player + 1, name: axis.name.clone(), value });
    }
    let difference = results.difference.map(|Difference { games, estimate }| DifferenceSummary {
        player: header.sweep[0].player + 1,
        of: header.compared_measure().unwrap_or("score").to_owned(),
        games,
        mean: estimate.value,
        interval: [estimate.low, estimate.high],
    });
    SweepRow { summary: match_summary(header, results), settings, difference }
}

fn match_summary(header: &Header, results: &Results) -> Summary {
    let mut summary = games_summary(header, &results.report);
    summary.seed = Some(header.seed);
    summary.time_ms = header.time_ms;
    summary.sprt = results.sprt.map(|sprt| SprtSummary { verdict: sprt.verdict(), llr: sprt.llr });
    for (player, curve) in summary.players.iter_mut().zip(&results.curves) {
        player.learning = curve.as_ref().map(learning);
    }
    for pairing in &results.report.pairings {
        summary.pairings.push(PairingSummary {
            summary: games_summary(header, &pairing.report),
            between: pairing.players.iter().map(|player| player + 1).collect(),
        });
    }
    summary
}

/// The part that a match and a pairing have in common.
fn games_summary(header: &Header, report: &Report) -> Summary {
    let mut measures = Vec::new();
    for measure in &report.measures {
        measures.push((measure.name.clone(), Mean::from(measure)));
    }
    Summary {
        games: report.games,
        seed: None,
        mean_length: report.mean_length,
        players: (0..report.players.len()).map(|player| player_summary(header, report, player)).collect(),
        seats: by_seat(header, report, None),
        measures,
        distinct_games: report.repetition.map(|repetition| repetition.distinct),
        time_ms: None,
        pairings: Vec::new(),
        sprt: None,
    }
}

fn player_summary(header: &Header, report: &Report, player: usize) -> PlayerSummary {
    let tally = &report.players[player];
    let conduct = &report.conduct[player];
    let value = |estimate: Estimate| estimate.value;
    let interval = |estimate: Estimate| [estimate.low, estimate.high];
    let score = report.scores[player];
    let elo = score.map(Estimate::elo);
    let mut forfeit_reasons = Vec::new();
    for reason in &conduct.reasons {
        forfeit_reasons.push(ForfeitReason {
            reason: reason.text.clone(),
            games: reason.games,
            first_game: reason.first_game,
        });
    }
    PlayerSummary {
        name: tally.name.clone(),
        wins: tally.wins,
        losses: tally.losses,
        draws: tally.draws,
        payoff: report.payoffs.get(player).map(Mean::from),
        score: header
            .has_scores()
            .then_some(Score { score: score.map(value), score_interval: score.map(interval) }),
        elo: header.has_elo().then_some(Elo { elo: elo.map(value), elo_interval: elo.map(interval) }),
        longest_move_ms: header.is_timed().then_some(conduct.longest_move),
        forfeits: conduct.forfeits,
        forfeit_reasons,
        seats: by_seat(header, report, Some(player)),
        learning: None,
    }
}

fn learning(curve: &Curve) -> Learning {
    let mut points = Vec::new();
    for stretch in &curve.stretches {
        points.push(CurvePoint {
            first_game: stretch.first_game,
            last_game: stretch.last_game,
            wins: stretch.tally.wins,
            losses: stretch.tally.losses,
            draws: stretch.tally.draws,
            measure: stretch.mean_measure(),
        });
    }
    Learning { curve: points, last_loss: curve.last_loss }
}
