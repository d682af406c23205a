//! The pieces of text that the reports of a match and of a sweep share.

use super::mean::Mean;
use crate::Report;
use crate::arena::Estimate;
use crate::arena::record::Header;
use crate::cli::output::{counted, grouped};

pub(super) fn result_headings(header: &Header) -> Vec<String> {
    let mut headings = vec!["wins", "draws", "losses"];
    if header.game.payoff {
        headings.extend(["payoff", "standard error"]);
    } else if header.has_scores() {
        headings.extend(["score", "95% interval"]);
        if header.has_elo() {
            headings.extend(["Elo", "95% interval"]);
        }
    }
    if header.is_timed() {
        headings.push("longest move");
    }
    headings.into_iter().map(str::to_owned).collect()
}

pub(super) fn result_cells(header: &Header, report: &Report, player: usize) -> Vec<String> {
    let tally = &report.players[player];
    let score = report.scores[player];
    let mut cells = vec![grouped(tally.wins), grouped(tally.draws), grouped(tally.losses)];
    if let Some(payoff) = report.payoffs.get(player) {
        cells.extend([payoff.mean, payoff.standard_error].map(|number| format!("{number:.3}")));
    } else if header.has_scores() {
        cells.extend(estimate_cells(score, percentage));
        if header.has_elo() {
            cells.extend(estimate_cells(score.map(Estimate::elo), signed_integer));
        }
    }
    if header.is_timed() {
        cells.push(format!("{} ms", grouped(report.conduct[player].longest_move)));
    }
    cells
}

/// The value, and its interval.
pub(super) fn estimate_cells(estimate: Option<Estimate>, format: fn(f64) -> String) -> [String; 2] {
    match estimate {
        Some(Estimate { value, low, high }) => {
            [format(value), format!("{} to {}", format(low), format(high))]
        }
        None => [String::new(), String::new()],
    }
}

/// Only a share that is exactly none or all is shown as 0% or 100%.
pub(super) fn percentage(share: f64) -> String {
    let shown = if share == 0.0 || share == 1.0 { share } else { share.clamp(0.001, 0.999) };
    format!("{:.1}%", 100.0 * shown)
}

fn signed_integer(number: f64) -> String {
    // Adding zero turns -0 into 0.
    format!("{:+}", number.round() + 0.0)
}

pub(super) fn measure_cells(report: &Report) -> impl Iterator<Item = String> {
    report.measures.iter().map(|measure| Mean::from(measure).to_string())
}

/// `None` if nobody forfeited a game.
pub(super) fn forfeits(report: &Report) -> Option<String> {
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
