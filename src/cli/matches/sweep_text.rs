//! A sweep's report, as text.

use super::cells::{estimate_cells, forfeits, measure_cells, result_cells, result_headings};
use crate::arena::record::{Header, MatchPlan, Results};
use crate::cli::output::{counted, table};

/// A sweep shows the results of one player: the owner of its first axis.
pub(super) fn paragraphs(plan: &MatchPlan, rows: &[Results]) -> Vec<String> {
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
        let compared = header.compared_measure().unwrap_or("score");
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
