//! A learning curve, as a chart in text.

use crate::arena::{Curve, Stretch};
use crate::cli::output::{grouped, table};

const BAR_WIDTH: u64 = 30;

/// `measure` is the name of the game's first measure.
pub(super) fn chart(curve: &Curve, player: &str, measure: Option<&str>) -> String {
    let mut headings = vec!["games", "# won  = drawn  . lost", "wins", "draws", "losses"];
    if let Some(measure) = measure {
        headings.push(measure);
    }
    let mut rows = vec![headings.into_iter().map(str::to_owned).collect()];
    for stretch in &curve.stretches {
        let games = format!("{}-{}", grouped(stretch.first_game), grouped(stretch.last_game));
        let tally = &stretch.tally;
        let mut row =
            vec![games, bar(stretch), grouped(tally.wins), grouped(tally.draws), grouped(tally.losses)];
        if let Some(mean) = stretch.mean_measure() {
            row.push(format!("{mean:.3}"));
        }
        rows.push(row);
    }
    let last_loss = match curve.last_loss {
        Some(game) => format!("its last loss was game {}", grouped(game)),
        None => "it never lost".to_owned(),
    };
    format!("{player}, as it learnt; {last_loss}\n\n{}", table(rows, 2))
}

fn bar(stretch: &Stretch) -> String {
    const MARKS: [&str; 3] = ["#", "=", "."];
    let counts = [stretch.tally.wins, stretch.tally.draws, stretch.tally.losses];
    // An outcome that happened at all gets a mark, so that one loss in a thousand still shows.
    let mut widths =
        counts.map(|count| if count == 0 { 0 } else { (count * BAR_WIDTH / stretch.games()).max(1) });
    // The commonest outcome takes up the error of rounding.
    let commonest = (0..counts.len()).max_by_key(|&outcome| counts[outcome]).unwrap_or(0);
    widths[commonest] = widths[commonest] + BAR_WIDTH - widths.iter().sum::<u64>();
    MARKS.iter().zip(widths).map(|(mark, width)| mark.repeat(width as usize)).collect()
}
