//! From games to a report. `match` and `merge` both go this way, which is why they agree.

use super::{json, text};
use crate::Report;
use crate::arena::{GameResult, Scorer};
use crate::cli::output::{Outcome, counted, grouped, note, print, print_json};
use crate::cli::profile::Profile;
use crate::cli::record::Header;
use crate::inspect::Curve;
use crate::source::listing;

/// For a match, or one row of a sweep.
pub(in crate::cli) struct Scoreboard {
    scorer: Scorer,
    curves: Vec<Option<Curve>>,
}

pub(in crate::cli) struct Results {
    pub report: Report,
    /// For each player, if it learns.
    pub curves: Vec<Option<Curve>>,
}

impl Scoreboard {
    pub fn new(header: &Header, row: usize) -> Self {
        Self {
            scorer: Scorer::new(
                &header.schedule,
                header.players_in(row),
                header.game.measures.clone(),
                header.number_of(row, 0),
            ),
            curves: header.players.iter().map(|player| player.learns.then(Curve::default)).collect(),
        }
    }

    pub fn add(&mut self, result: &GameResult) {
        self.scorer.add(result);
        Curve::add_game(&mut self.curves, result);
    }

    pub fn results(self) -> Results {
        Results { report: self.scorer.report(), curves: self.curves }
    }
}

/// There is always a first row.
pub(in crate::cli) fn show(
    header: &Header,
    rows: &[Results],
    as_json: bool,
    profile: Option<&Profile>,
) -> Outcome {
    for row in rows {
        warn_of_repeats(&row.report);
    }
    if as_json {
        return print_json(&Profile::add_to(profile, json::report(header, rows)));
    }
    print(&text::report(header, rows))?;
    profile.into_iter().for_each(Profile::show);
    Ok(())
}

/// In a round robin it is about each pairing.
fn warn_of_repeats(report: &Report) {
    if !report.pairings.is_empty() {
        for pairing in &report.pairings {
            warn_of_repeats(&pairing.report);
        }
        return;
    }
    let Some(repetition) = report.repetition else { return };
    let names = listing(report.players.iter().map(|player| &player.name), "and");
    let distinct = grouped(repetition.distinct);
    let verb = if repetition.distinct == 1 { "is" } else { "are" };
    let games = counted(report.games, "game");
    let effect = if repetition.is_exact {
        "only those count toward an interval"
    } else {
        "they say little of other positions"
    };
    note(&format!(
        "warning: the games of {names} repeat: only {distinct} of {games} {verb} distinct, and {effect}; give them `--openings`, and play each once"
    ));
}
