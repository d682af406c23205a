//! Prints the report of a match, whether it was just played or merged from records.

use super::{json, text};
use crate::Report;
use crate::arena::record::{MatchPlan, Results};
use crate::cli::arguments::Shared;
use crate::cli::output::{Outcome, counted, grouped, note, print, print_json};
use crate::cli::profile::Profile;
use crate::source::listing;

/// `rows` must not be empty.
pub(in crate::cli) fn print_report(
    plan: &MatchPlan,
    rows: &[Results],
    profile: Option<&Profile>,
    shared: &Shared,
) -> Outcome {
    for row in rows {
        warn_of_repeats(&row.report);
    }
    if shared.json {
        let report = json::report(plan, rows);
        return print_json(&Profile::add_to(profile, report));
    }
    print(&text::report(plan, rows))?;
    if let Some(profile) = profile {
        profile.show();
    }
    Ok(())
}

/// A round robin gets a warning for each pairing whose games repeat.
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
        "warning: the games of {names} repeat: only {distinct} of {games} {verb} distinct, and {effect}; give them `--random-openings`, or `--openings` and play each once"
    ));
}
