//! A match's report, as text.

use super::cells::{forfeits, measure_cells, percentage, result_cells, result_headings};
use super::seats::{SeatResults, by_seat};
use super::{curve, sweep_text};
use crate::Report;
use crate::arena::record::{Header, MatchPlan, Results, Shard};
use crate::arena::{EloBounds, SprtResult, Verdict};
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
        paragraphs.extend(sweep_text::paragraphs(plan, rows));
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
    let charted = if header.game.payoff { Some("payoff") } else { first_measure };
    for (tally, curve) in report.players.iter().zip(curves) {
        if let Some(curve) = curve {
            paragraphs.push(curve::chart(curve, &tally.name, charted));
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
        let merit = |player: usize| match report.payoffs.get(player) {
            Some(payoff) => payoff.mean,
            None => report.scores[player].map_or(0.0, |score| score.value),
        };
        order.sort_by(|&a, &b| merit(b).total_cmp(&merit(a)));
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
    // Of two players, the second's results follow from the first's, but its payoff does not.
    let seats = header.game.seats.len();
    let players_shown = if seats == 2 && !header.game.payoff { 1 } else { seats };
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

/// For each seat, the results of all the players, and each one's payoff or score from it.
fn seats_table(header: &Header, report: &Report) -> String {
    let merit = if header.game.payoff { "payoff" } else { "score" };
    let mut rows = vec![["seat", "wins", "draws", "losses", merit].map(str::to_owned).to_vec()];
    let merit_cell = |seat: &SeatResults| match seat.payoff {
        Some(payoff) => payoff.to_string(),
        None => seat.score.map(percentage).unwrap_or_default(),
    };
    for seat in by_seat(header, report, None) {
        let merit = merit_cell(&seat);
        rows.push(vec![seat.name, grouped(seat.wins), grouped(seat.draws), grouped(seat.losses), merit]);
    }
    for (player, tally) in report.players.iter().enumerate() {
        rows[0].push(tally.name.clone());
        for (row, seat) in rows[1..].iter_mut().zip(by_seat(header, report, Some(player))) {
            row.push(merit_cell(&seat));
        }
    }
    table(rows, 1)
}
