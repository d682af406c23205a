//! Events as text.

use crate::cli::output::grouped;
use crate::engine::{Change, ConflictSet, Event, Firing, Signal};
use crate::inspect::{Agenda, is_unnamed};
use crate::source::Location;
use crate::value::Value;

/// How many facts are shown of an `init` block or a file, which may hold millions.
pub(super) const MAX_LOADED_SHOWN: usize = 20;

const INDENT: &str = "\n    ";

/// One event, with no number before it and no newline after it.
pub(in crate::cli) fn describe(event: &Event) -> String {
    lines(event, 0).join(INDENT)
}

/// An event as a trace shows it. `omitted` counts the changes that were left out of it.
pub(super) fn numbered(event: &Event, omitted: usize) -> String {
    let text = lines(event, omitted).join(INDENT);
    let Event::Fired(firing) = event else { return text };
    let mut text = format!("{} {text}", firing.number);
    if let Some(conflict_set) = &firing.conflict_set {
        text += &format!("{INDENT}agenda:");
        for line in describe_conflict_set(conflict_set).split('\n') {
            text += &format!("{INDENT}  {line}");
        }
    }
    text
}

/// The activations in the order that they would fire, and why each loses to the first.
fn describe_conflict_set(set: &ConflictSet) -> String {
    if set.entries.is_empty() {
        return "no rule is waiting to fire".to_owned();
    }
    Agenda::new(set.clone()).to_string()
}

/// A heading, and then the details.
fn lines(event: &Event, omitted: usize) -> Vec<String> {
    let in_full = |firing: &Firing| firing.changes.iter().map(change).collect();
    match event {
        Event::Init(firing) => firing_lines("init", firing, first_few(&firing.changes, omitted)),
        Event::Fired(firing) => firing_lines(&firing.rule, firing, in_full(firing)),
        Event::Moved(_, firing) if is_unnamed(&firing.rule) => {
            firing_lines(&firing.rule, firing, in_full(firing))
        }
        Event::Moved(chosen, firing) => firing_lines(&format!("move {chosen}"), firing, in_full(firing)),
        Event::Withdrawn(fact) => vec![format!("    - {fact}  (withdrawn)")],
        Event::Changed(changes, location) => {
            let heading = match location {
                Some(location) => with_location("load", location),
                None => "outside the rules".to_owned(),
            };
            let mut lines = vec![heading];
            lines.extend(first_few(changes, omitted));
            lines
        }
    }
}

fn firing_lines(name: &str, firing: &Firing, changes: Vec<String>) -> Vec<String> {
    let heading = if is_unnamed(name) { name.to_owned() } else { with_location(name, &firing.location) };
    let mut lines = vec![heading];
    if !firing.bindings.is_empty() {
        lines.push(bindings(&firing.bindings));
    }
    lines.extend(changes);
    lines.extend(firing.signals.iter().map(Signal::to_string));
    lines
}

fn first_few(changes: &[Change], omitted: usize) -> Vec<String> {
    let mut lines: Vec<String> = changes.iter().take(MAX_LOADED_SHOWN).map(change).collect();
    let more = omitted + changes.len() - lines.len();
    if more > 0 {
        lines.push(format!("... and {} more", grouped(more as u64)));
    }
    lines
}

fn with_location(name: &str, location: &Location) -> String {
    format!("{name}  ({}:{})", location.file(), location.line())
}

fn bindings(bindings: &[(String, Value)]) -> String {
    let each: Vec<String> = bindings.iter().map(|(name, value)| format!("{name} = {value}")).collect();
    each.join(", ")
}

fn change(change: &Change) -> String {
    match change {
        Change::Added(fact) => format!("+ {fact}"),
        Change::Modified(before, after) => format!("~ {before} -> {after}"),
        Change::Removed(fact) => format!("- {fact}"),
    }
}
