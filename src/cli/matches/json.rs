//! A match's report, as JSON.

use serde_json::{Map, Value, json};

use super::{Results, curve};
use crate::Report;
use crate::arena::Estimate;
use crate::cli::record::{Header, Shard};

pub(super) fn report(header: &Header, rows: &[Results]) -> Value {
    let of_row = |(row, results): (usize, &Results)| {
        let settings = header.settings(row).map(|(axis, value)| {
            json!({ "player": axis.player + 1, "name": axis.name, "value": axis.in_force[value] })
        });
        let mut json = of_match(header, results);
        json["settings"] = settings.collect();
        json
    };
    let mut json = if header.sweep.is_empty() {
        of_match(header, &rows[0])
    } else {
        let rows: Value = rows.iter().enumerate().map(of_row).collect();
        json!({ "games": header.schedule.games, "seed": header.seed, "sweep": rows })
    };
    if header.shard != Shard::WHOLE {
        json["shard"] = header.shard.to_string().into();
    }
    json
}

fn of_match(header: &Header, Results { report, curves }: &Results) -> Value {
    let mut json = of_games(header, report);
    json.as_object_mut().and_then(|keys| keys.shift_insert(1, "seed".to_owned(), header.seed.into()));
    if let Some(time) = header.time {
        json["time_ms"] = time.into();
    }
    for (player, curve) in curves.iter().enumerate() {
        if let Some(curve) = curve {
            let entry = &mut json["players"][player];
            entry["curve"] = curve::as_json(curve);
            entry["last_loss"] = curve.last_loss.into();
        }
    }
    if !report.pairings.is_empty() {
        let pairings = report.pairings.iter().map(|pairing| {
            let mut json = of_games(header, &pairing.report);
            json["between"] = pairing.players.iter().map(|player| player + 1).collect();
            json
        });
        json["pairings"] = pairings.collect();
    }
    json
}

fn of_games(header: &Header, report: &Report) -> Value {
    let players = (0..report.players.len()).map(|player| of_player(header, report, player));
    let measures = report
        .measures
        .iter()
        .map(|measure| (measure.name.clone(), json!({ "mean": measure.mean, "se": measure.standard_error })));
    let mut json = json!({
        "games": report.games,
        "mean_length": report.mean_length,
        "players": players.collect::<Value>(),
        "measures": measures.collect::<Map<_, _>>(),
    });
    if let Some(repetition) = report.repetition {
        json["distinct_games"] = repetition.distinct.into();
    }
    json
}

/// JSON has no infinity, so an unbounded Elo difference is `null`.
fn of_player(header: &Header, report: &Report, player: usize) -> Value {
    let tally = &report.players[player];
    let conduct = &report.conduct[player];
    let mut json =
        json!({ "name": tally.name, "wins": tally.wins, "losses": tally.losses, "draws": tally.draws });
    let mut add = |key: &str, estimate: Option<Estimate>| {
        json[key] = estimate.map(|it| it.value).into();
        json[format!("{key}_interval")] = estimate.map(|it| vec![it.low, it.high]).into();
    };
    if header.has_scores() {
        add("score", report.scores[player]);
    }
    if header.has_elo() {
        add("elo", report.scores[player].map(Estimate::elo));
    }
    if header.time.is_some() {
        json["longest_move_ms"] = conduct.longest_move.into();
    }
    json["forfeits"] = conduct.forfeits.into();
    if conduct.forfeits > 0 {
        let reasons = conduct.reasons.iter();
        json["forfeit_reasons"] = reasons
            .map(|it| json!({ "reason": it.text, "games": it.games, "first_game": it.first_game }))
            .collect();
    }
    json
}
