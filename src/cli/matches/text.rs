//! A match's report, as text.

use super::curve;
use super::seats::by_seat;
use crate::Report;
use crate::arena::record::{Header, MatchPlan, Results, Shard};
use crate::arena::{EloBounds, Estimate, SprtResult, Verdict};
use crate::cli::output::{counted, grouped, table};

pub(super) fn report(plan: &MatchPlan, rows: &[Results]) -> String {
    let header = &plan.header;
    let mut paragraphs = Vec::new();
    if header.shard != Shard::WHOLE {
        paragraphs.push(format!("shard {} only; `gatta merge` gives the whole match", header.shard));
    }
    if header.sweep.is_empty() {
        paragraphs.extend(match_paragraphs(plan, &rows[0]));
    } else {
        paragraphs.extend(sweep_paragraphs(plan, rows));
    }
    paragraphs.join("\n\n")
}

fn match_paragraphs(plan: &MatchPlan, Results { report, curves, sprt, .. }: &Results) -> Vec<String> {
    let header = &plan.header;
    let games = counted(report.games, "game");
    let is_round_robin = !report.pairings.is_empty();
    let mut paragraphs = vec![
        format!("{games} of {}, {:.1} moves long on average", header.game.name, report.mean_length),
        standings_table(header, report),
    ];
    if is_round_robin && header.has_scores() {
        paragraphs.push(pairings_table(header, report));
    }
    // With one player to a seat, the standings are the results by seat.
    if header.has_scores() && (is_round_robin || plan.schedule.orders > 1) {
        paragraphs.push(seats_table(header, report));
    }
    if header.has_scores() || !is_round_robin {
        for measure in &report.measures {
            let name = &measure.name;
            paragraphs.push(format!(
                "{name}: mean {:.3}, standard error {:.3}",
                measure.mean, measure.standard_error
            ));
        }
    }
    if let Some(forfeits) = forfeits(report) {
        paragraphs.push(forfeits);
    }
    let first_measure = report.measures.first().map(|measure| measure.name.as_str());
    for (tally, curve) in report.players.iter().zip(curves) {
        if let Some(curve) = curve {
            paragraphs.push(curve::chart(curve, &tally.name, first_measure));
        }
    }
    if let Some(sprt) = sprt {
        paragraphs.push(sprt_verdict(sprt, &report.players[0].name));
    }
    paragraphs
}

fn sprt_verdict(sprt: &SprtResult, player: &str) -> String {
    let EloBounds { low, high } = sprt.bounds;
    let verdict = match sprt.verdict() {
        Verdict::Better => format!("{player} is better: its lead is nearer to {high} Elo than to {low}"),
        Verdict::NotBetter => {
            format!("{player} is not better: its lead is nearer to {low} Elo than to {high}")
        }
        Verdict::Undecided if sprt.has_given_up => {
            format!("undecided between {low} and {high} Elo, since the games only repeat")
        }
        Verdict::Undecided => format!("undecided between {low} and {high} Elo"),
    };
    let threshold = SprtResult::threshold();
    format!("SPRT: {verdict}\nlog-likelihood ratio {:.2}; a verdict needs ±{threshold:.2}", sprt.llr)
}

/// A round robin lists its best player first.
fn standings_table(header: &Header, report: &Report) -> String {
    let is_round_robin = !report.pairings.is_empty();
    let mut order: Vec<usize> = (0..report.players.len()).collect();
    if is_round_robin {
        let score = |player: usize| report.scores[player].map_or(0.0, |score| score.value);
        order.sort_by(|&a, &b| score(b).total_cmp(&score(a)));
    }
    // In a game for one, each player is a pairing by itself, and the players are compared by their measures.
    let compares_measures = is_round_robin && !header.has_scores();
    let mut headings = vec!["player".to_owned()];
    headings.extend(result_headings(header));
    if compares_measures {
        headings.extend_from_slice(&header.game.measures);
    }
    let mut rows = vec![headings];
    for player in order {
        let mut row = vec![report.players[player].name.clone()];
        row.extend(result_cells(header, report, player));
        if compares_measures {
            row.extend(measure_cells(&report.pairings[player].report));
        }
        rows.push(row);
    }
    table(rows, 1)
}

fn pairings_table(header: &Header, report: &Report) -> String {
    let mut headings = vec!["player".to_owned(), "against".to_owned()];
    headings.extend(result_headings(header));
    // Of two players, the second's results follow from the first's.
    let seats = header.game.seats.len();
    let players_shown = if seats == 2 { 1 } else { seats };
    let mut rows = vec![headings];
    for pairing in &report.pairings {
        for player in 0..players_shown {
            let mut names: Vec<&str> =
                pairing.report.players.iter().map(|tally| tally.name.as_str()).collect();
            let own_name = names.remove(player);
            let mut row = vec![own_name.to_owned(), names.join(", ")];
            row.extend(result_cells(header, &pairing.report, player));
            rows.push(row);
        }
    }
    table(rows, 2)
}

/// For each seat, the results of all the players, and each one's score from it.
fn seats_table(header: &Header, report: &Report) -> String {
    let mut rows = vec![["seat", "wins", "draws", "losses", "score"].map(str::to_owned).to_vec()];
    let score_cell = |score: Option<f64>| score.map(percentage).unwrap_or_default();
    for seat in by_seat(header, report, None) {
        rows.push(vec![
            seat.name,
            grouped(seat.wins),
            grouped(seat.draws),
            grouped(seat.losses),
            score_cell(seat.score),
        ]);
    }
    for (player, tally) in report.players.iter().enumerate() {
        rows[0].push(tally.name.clone());
        for (row, seat) in rows[1..].iter_mut().zip(by_seat(header, report, Some(player))) {
            row.push(score_cell(seat.score));
        }
    }
    table(rows, 1)
}

/// A sweep shows the results of one player: the owner of its first axis.
fn sweep_paragraphs(plan: &MatchPlan, rows: &[Results]) -> Vec<String> {
    let header = &plan.header;
    let player = header.sweep[0].player;
    let title = format!(
        "{} of {} for each row, with the parameters and results of player {}, {}",
        counted(plan.schedule.games, "game"),
        header.game.name,
        player + 1,
        header.players[player].name,
    );
    let mut paragraphs = vec![title, sweep_table(header, rows, player)];
    if rows.iter().any(|row| row.difference.is_some()) {
        let compared = header.compared_measure().map_or("score", String::as_str);
        paragraphs.push(format!("each row's gain in {compared} over the first row, in the same games"));
        paragraphs.push(differences_table(header, rows, player));
    }
    paragraphs.extend(rows.iter().filter_map(|row| forfeits(&row.report)));
    paragraphs
}

fn setting_headings(header: &Header, player: usize) -> Vec<String> {
    let mut headings = Vec::new();
    for axis in &header.sweep {
        if axis.player == player {
            headings.push(axis.name.clone());
        } else {
            headings.push(format!("{}:{}", axis.player + 1, axis.name));
        }
    }
    headings
}

fn setting_cells(header: &Header, row: usize) -> Vec<String> {
    header.settings(row).into_iter().map(|(axis, index)| axis.in_force[index].clone()).collect()
}

fn differences_table(header: &Header, rows: &[Results], player: usize) -> String {
    let format: fn(f64) -> String = match header.compared_measure() {
        Some(_) => |gain| format!("{gain:+.3}"),
        None => |gain| format!("{:+.1}%", 100.0 * gain),
    };
    let mut headings = setting_headings(header, player);
    headings.extend(["gain", "95% interval"].map(str::to_owned));
    let mut lines = vec![headings];
    for (row, results) in rows.iter().enumerate() {
        if let Some(difference) = results.difference {
            let mut cells = setting_cells(header, row);
            cells.extend(estimate_cells(Some(difference.estimate), format));
            lines.push(cells);
        }
    }
    table(lines, header.sweep.len())
}

fn sweep_table(header: &Header, rows: &[Results], player: usize) -> String {
    let mut headings = setting_headings(header, player);
    headings.extend(result_headings(header));
    headings.push("length".to_owned());
    headings.extend_from_slice(&header.game.measures);

    let mut lines = vec![headings];
    for (row, Results { report, .. }) in rows.iter().enumerate() {
        // In a game for one, the length and the measures are those of this player's own games.
        let own_games = match report.pairings.get(player) {
            Some(pairing) if !header.has_scores() => &pairing.report,
            _ => report,
        };
        let mut cells = setting_cells(header, row);
        cells.extend(result_cells(header, report, player));
        cells.push(format!("{:.1}", own_games.mean_length));
        cells.extend(measure_cells(own_games));
        lines.push(cells);
    }
    table(lines, header.sweep.len())
}

fn result_headings(header: &Header) -> Vec<String> {
    let mut headings = vec!["wins", "draws", "losses"];
    if header.has_scores() {
        headings.extend(["score", "95% interval"]);
    }
    if header.has_elo() {
        headings.extend(["Elo", "95% interval"]);
    }
    if header.is_timed() {
        headings.push("longest move");
    }
    headings.into_iter().map(str::to_owned).collect()
}

fn result_cells(header: &Header, report: &Report, player: usize) -> Vec<String> {
    let tally = &report.players[player];
    let score = report.scores[player];
    let mut cells = vec![grouped(tally.wins), grouped(tally.draws), grouped(tally.losses)];
    if header.has_scores() {
        cells.extend(estimate_cells(score, percentage));
    }
    if header.has_elo() {
        cells.extend(estimate_cells(score.map(Estimate::elo), signed_integer));
    }
    if header.is_timed() {
        cells.push(format!("{} ms", grouped(report.conduct[player].longest_move)));
    }
    cells
}

/// The value, and its interval.
fn estimate_cells(estimate: Option<Estimate>, format: fn(f64) -> String) -> [String; 2] {
    match estimate {
        Some(Estimate { value, low, high }) => {
            [format(value), format!("{} to {}", format(low), format(high))]
        }
        None => [String::new(), String::new()],
    }
}

/// Only a share that is exactly none or all is shown as 0% or 100%.
fn percentage(share: f64) -> String {
    let shown = if share == 0.0 || share == 1.0 { share } else { share.clamp(0.001, 0.999) };
    format!("{:.1}%", 100.0 * shown)
}

fn signed_integer(number: f64) -> String {
    // Adding zero turns -0 into 0.
    format!("{:+}", number.round() + 0.0)
}

fn measure_cells(report: &Report) -> impl Iterator<Item = String> {
    report.measures.iter().map(|measure| format!("{:.3} ± {:.3}", measure.mean, measure.standard_error))
}

/// `None` if nobody forfeited a game.
fn forfeits(report: &Report) -> Option<String> {
    let mut lines = Vec::new();
    for (tally, conduct) in report.players.iter().zip(&report.conduct) {
        if conduct.forfeits == 0 {
            continue;
        }
        lines.push(format!("{} forfeited {}", tally.name, counted(conduct.forfeits, "game")));
        for reason in &conduct.reasons {
            let more = if reason.games > 1 {
                format!(" and {} more", grouped(reason.games - 1))
            } else {
                String::new()
            };
            lines.push(format!("  game {}{more}: {}", reason.first_game, reason.text));
        }
        let others = conduct.forfeits - conduct.reasons.iter().map(|reason| reason.games).sum::<u64>();
        if others > 0 {
            lines.push(format!("  {} for other reasons", counted(others, "game")));
        }
    }
    if lines.is_empty() { None } else { Some(lines.join("\n")) }
}
