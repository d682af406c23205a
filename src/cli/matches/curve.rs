//! A learner's curve, as a chart and as JSON.

use serde_json::{Value, json};

use crate::cli::output::{grouped, table};
use crate::inspect::{Curve, Stretch};

const BAR_WIDTH: u64 = 30;

pub(super) fn as_json(curve: &Curve) -> Value {
    let entry = |stretch: &Stretch| {
        json!({
            "first_game": stretch.first_game,
            "last_game": stretch.last_game,
            "wins": stretch.tally.wins,
            "losses": stretch.tally.losses,
            "draws": stretch.tally.draws,
            "measure": stretch.mean_measure(),
        })
    };
    curve.stretches.iter().map(entry).collect()
}

/// `measure` is the name of the game's first.
pub(super) fn as_text(curve: &Curve, player: &str, measure: Option<&str>) -> String {
    let header = ["games", "# won  = drawn  . lost", "wins", "draws", "losses"].into_iter().chain(measure);
    let rows = curve.stretches.iter().map(|stretch| {
        let games = format!("{}-{}", grouped(stretch.first_game), grouped(stretch.last_game));
        let counts = [stretch.tally.wins, stretch.tally.draws, stretch.tally.losses].map(grouped);
        let mean = stretch.mean_measure().map(|mean| format!("{mean:.3}"));
        [games, bar(stretch)].into_iter().chain(counts).chain(mean).collect()
    });
    let chart = table(std::iter::once(header.map(str::to_owned).collect()).chain(rows), 2);
    let ending = curve
        .last_loss
        .map_or("it never lost".to_owned(), |game| format!("its last loss was game {}", grouped(game)));
    format!("{player}, as it learnt; {ending}\n\n{chart}")
}

/// An outcome that happened at all gets a mark, so that one loss in a thousand still shows.
fn bar(stretch: &Stretch) -> String {
    let counts = [stretch.tally.wins, stretch.tally.draws, stretch.tally.losses];
    let mut widths = counts.map(|count| (count * BAR_WIDTH / stretch.games()).max(count.min(1)));
    let commonest = (0..counts.len()).max_by_key(|&outcome| counts[outcome]).unwrap_or(0);
    widths[commonest] = widths[commonest] + BAR_WIDTH - widths.iter().sum::<u64>();
    ["#", "=", "."].into_iter().zip(widths).map(|(mark, width)| mark.repeat(width as usize)).collect()
}
