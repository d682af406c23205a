//! Events as text.

use crate::cli::output::grouped;
use crate::engine::{AgendaEntry, ConflictSet, Signal};
use crate::source::Location;
use crate::{Change, Event, Firing, Value};

/// How many facts are shown of an `init` block or a file, which may hold millions.
pub(super) const MOST_LOADED: usize = 20;

const INDENT: &str = "\n    ";

/// One event, with no number before it and no newline after it.
pub(in crate::cli) fn describe(event: &Event) -> String {
    lines(event, 0).join(INDENT)
}

/// An event as a trace shows it. `omitted` counts the changes that were left out of it.
pub(super) fn numbered(event: &Event, omitted: usize) -> String {
    let text = if omitted == 0 { describe(event) } else { lines(event, omitted).join(INDENT) };
    let Event::Fired(firing) = event else { return text };
    let agenda = firing.conflict_set.as_ref().map_or(String::new(), |conflict_set| {
        let listing = format!("agenda:\n{}", describe_conflict_set(conflict_set));
        format!("{INDENT}{}", listing.replace('\n', &format!("{INDENT}  ")))
    });
    format!("{} {text}{agenda}", firing.number)
}

/// The activations in the order that they would fire, and why each loses to the first.
pub(in crate::cli) fn describe_conflict_set(set: &ConflictSet) -> String {
    if set.entries.is_empty() {
        return "no rule is waiting to fire".to_owned();
    }
    let mut lines: Vec<String> = set.entries.iter().zip(1..).map(entry).collect();
    lines.extend(set.is_cut.then(|| "... and more".to_owned()));
    lines.join("\n")
}

fn entry((entry, rank): (&AgendaEntry, usize)) -> String {
    let mut text = format!("{rank}. {}", placed(&entry.rule, &entry.location));
    if entry.priority != 0 {
        text += &format!("  priority {}", entry.priority);
    }
    text.extend(bindings(&entry.bindings).map(|bindings| format!("  {bindings}")));
    text.extend(entry.loses_on.map(|criterion| format!("\n     loses on {criterion}")));
    text
}

/// A heading, and then the details.
fn lines(event: &Event, omitted: usize) -> Vec<String> {
    let in_full = |firing: &Firing| firing.changes.iter().map(change).collect();
    match event {
        Event::Init(firing) => of_firing("init", firing, first_few(&firing.changes, omitted)),
        Event::Fired(firing) => of_firing(&firing.rule, firing, in_full(firing)),
        Event::Moved(chosen, firing) => of_firing(&format!("move {chosen}"), firing, in_full(firing)),
        Event::Withdrawn(fact) => vec![format!("    - {fact}  (withdrawn)")],
        Event::Changed(changes, place) => {
            let heading = place.as_ref().map_or("outside the rules".to_owned(), |at| placed("load", at));
            std::iter::once(heading).chain(first_few(changes, omitted)).collect()
        }
    }
}

fn of_firing(name: &str, firing: &Firing, changes: Vec<String>) -> Vec<String> {
    std::iter::once(placed(name, &firing.location))
        .chain(bindings(&firing.bindings))
        .chain(changes)
        .chain(firing.said.iter().map(Signal::to_string))
        .collect()
}

fn first_few(changes: &[Change], omitted: usize) -> Vec<String> {
    let more = omitted + changes.len().saturating_sub(MOST_LOADED);
    let rest = (more > 0).then(|| format!("... and {} more", grouped(more as u64)));
    changes.iter().take(MOST_LOADED).map(change).chain(rest).collect()
}

fn placed(name: &str, location: &Location) -> String {
    format!("{name}  ({}:{})", location.file(), location.line())
}

fn bindings(bindings: &[(String, Value)]) -> Option<String> {
    let each: Vec<String> = bindings.iter().map(|(name, value)| format!("{name} = {value}")).collect();
    (!each.is_empty()).then(|| each.join(", "))
}

fn change(change: &Change) -> String {
    match change {
        Change::Added(fact) => format!("+ {fact}"),
        Change::Modified(before, after) => format!("~ {before} -> {after}"),
        Change::Removed(fact) => format!("- {fact}"),
    }
}
