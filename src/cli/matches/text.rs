//! A match's report, as text.

use super::{Results, curve};
use crate::Report;
use crate::arena::Estimate;
use crate::cli::output::{counted, grouped, table};
use crate::cli::record::{Header, Shard};

pub(super) fn report(header: &Header, rows: &[Results]) -> String {
    let shard = (header.shard != Shard::WHOLE)
        .then(|| format!("shard {} only; `gatta merge` gives the whole match", header.shard));
    let body = if header.sweep.is_empty() { of_match(header, &rows[0]) } else { of_sweep(header, rows) };
    shard.into_iter().chain(body).collect::<Vec<_>>().join("\n\n")
}

/// Its paragraphs.
fn of_match(header: &Header, Results { report, curves }: &Results) -> Vec<String> {
    let games = counted(report.games, "game");
    let is_round_robin = !report.pairings.is_empty();
    let mut paragraphs = vec![
        format!("{games} of {}, {:.1} moves long on average", header.game.name, report.mean_length),
        standings(header, report),
    ];
    if is_round_robin && header.has_scores() {
        paragraphs.push(pairings(header, report));
    }
    if header.has_scores() || !is_round_robin {
        paragraphs.extend(report.measures.iter().map(|measure| {
            format!(
                "{}: mean {:.3}, standard error {:.3}",
                measure.name, measure.mean, measure.standard_error
            )
        }));
    }
    paragraphs.extend(forfeits(report));
    let measure = report.measures.first().map(|measure| measure.name.as_str());
    let learners =
        report.players.iter().zip(curves).filter_map(|(tally, curve)| Some((tally, curve.as_ref()?)));
    paragraphs.extend(learners.map(|(tally, curve)| curve::as_text(curve, &tally.name, measure)));
    paragraphs
}

/// A round robin's has the best first. Players who each play alone are compared by their measures.
fn standings(header: &Header, report: &Report) -> String {
    let mut order: Vec<usize> = (0..report.players.len()).collect();
    if !report.pairings.is_empty() {
        let score = |player: usize| report.scores[player].map_or(0.0, |score| score.value);
        order.sort_by(|&a, &b| score(b).total_cmp(&score(a)));
    }
    let alone = if header.has_scores() { &[][..] } else { &report.pairings };
    let measures = alone.first().into_iter().flat_map(|_| header.game.measures.clone());
    let top = ["player".to_owned()].into_iter().chain(headings(header)).chain(measures).collect();
    let rows = order.into_iter().map(|player| {
        let measures = alone.get(player).into_iter().flat_map(|own| measure_cells(&own.report));
        [report.players[player].name.clone()]
            .into_iter()
            .chain(cells(header, report, player))
            .chain(measures)
            .collect()
    });
    table(std::iter::once(top).chain(rows), 1)
}

/// Of two players, the second's results follow from the first's.
fn pairings(header: &Header, report: &Report) -> String {
    let top = ["player", "against"].map(str::to_owned).into_iter().chain(headings(header)).collect();
    let shown = if header.has_elo() { 1 } else { header.game.seats.len() };
    let row = |report: &Report, player: usize| {
        let mut names: Vec<&str> = report.players.iter().map(|tally| tally.name.as_str()).collect();
        [names.remove(player).to_owned(), names.join(", ")]
            .into_iter()
            .chain(cells(header, report, player))
            .collect()
    };
    let rows = report.pairings.iter().flat_map(|it| (0..shown).map(|player| row(&it.report, player)));
    table(std::iter::once(top).chain(rows), 2)
}

/// The results are those of the first axis's player.
fn of_sweep(header: &Header, rows: &[Results]) -> Vec<String> {
    let subject = header.sweep[0].player;
    let axes = header.sweep.iter().map(|axis| {
        if axis.player == subject { axis.name.clone() } else { format!("{}:{}", axis.player + 1, axis.name) }
    });
    let top = axes.chain(headings(header)).chain(["length".to_owned()]).chain(header.game.measures.clone());
    let lines = rows.iter().enumerate().map(|(row, Results { report, .. })| {
        let values = header.settings(row).map(|(axis, value)| axis.in_force[value].clone());
        let own =
            report.pairings.get(subject).filter(|_| !header.has_scores()).map_or(report, |it| &it.report);
        let length = format!("{:.1}", own.mean_length);
        values.chain(cells(header, report, subject)).chain([length]).chain(measure_cells(own)).collect()
    });
    let title = format!(
        "{} of {} for each row, with the parameters and results of player {}, {}",
        counted(header.schedule.games, "game"),
        header.game.name,
        subject + 1,
        header.players[subject].name,
    );
    let forfeits = rows.iter().filter_map(|row| forfeits(&row.report));
    [title, table(std::iter::once(top.collect()).chain(lines), header.sweep.len())]
        .into_iter()
        .chain(forfeits)
        .collect()
}

fn headings(header: &Header) -> Vec<String> {
    let mut headings = vec!["wins", "draws", "losses"];
    if header.has_scores() {
        headings.extend(["score", "95% interval"]);
    }
    if header.has_elo() {
        headings.extend(["Elo", "95% interval"]);
    }
    headings.extend(header.time.map(|_| "longest move"));
    headings.into_iter().map(str::to_owned).collect()
}

fn cells(header: &Header, report: &Report, player: usize) -> Vec<String> {
    let tally = &report.players[player];
    let mut cells = [tally.wins, tally.draws, tally.losses].map(grouped).to_vec();
    if header.has_scores() {
        cells.extend(estimate(report.scores[player], percentage));
    }
    if header.has_elo() {
        // Adding zero turns -0 into 0.
        cells.extend(estimate(report.scores[player].map(Estimate::elo), |elo| {
            format!("{:+}", elo.round() + 0.0)
        }));
    }
    cells.extend(header.time.map(|_| format!("{} ms", grouped(report.conduct[player].longest_move))));
    cells
}

fn estimate(estimate: Option<Estimate>, write: impl Fn(f64) -> String) -> [String; 2] {
    estimate.map_or_else(Default::default, |it| {
        [write(it.value), format!("{} to {}", write(it.low), write(it.high))]
    })
}

/// Nothing else is rounded to all or none.
fn percentage(share: f64) -> String {
    let shown = if share == 0.0 || share == 1.0 { share } else { share.clamp(0.001, 0.999) };
    format!("{:.1}%", 100.0 * shown)
}

fn measure_cells(report: &Report) -> impl Iterator<Item = String> {
    report.measures.iter().map(|it| format!("{:.3} ± {:.3}", it.mean, it.standard_error))
}

fn forfeits(report: &Report) -> Option<String> {
    let mut lines = Vec::new();
    for (tally, conduct) in report.players.iter().zip(&report.conduct).filter(|(_, it)| it.forfeits > 0) {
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
        lines.extend((others > 0).then(|| format!("  {} for other reasons", counted(others, "game"))));
    }
    (!lines.is_empty()).then(|| lines.join("\n"))
}
