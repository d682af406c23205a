//! `--trace`.

use std::fmt::Write;
use std::sync::{Arc, Mutex};

use super::output::note;
use crate::engine::Listener;
use crate::{Change, Event};

pub(super) fn listener() -> Listener {
    Arc::new(Mutex::new(|event: &Event| note(&describe(event))))
}

fn describe(event: &Event) -> String {
    let (mut text, firing) = match event {
        Event::Init(firing) => ("init".to_owned(), firing),
        Event::Fired(firing) => (format!("{} {}", firing.number, firing.rule), firing),
        Event::Moved(chosen, firing) => (format!("move {chosen}"), firing),
        Event::Withdrawn(fact) => return format!("    - {fact}  (withdrawn)"),
        Event::Changed(changes, _) => return format!("{changes:?}"),
    };
    let bindings: Vec<String> =
        firing.bindings.iter().map(|(name, value)| format!("{name} = {value}")).collect();
    let _ = write!(text, "  ({}:{})", firing.location.file(), firing.location.line());
    if !bindings.is_empty() {
        let _ = write!(text, "\n    {}", bindings.join(", "));
    }
    for change in &firing.changes {
        let _ = match change {
            Change::Added(fact) => write!(text, "\n    + {fact}"),
            Change::Modified(before, after) => write!(text, "\n    ~ {before} -> {after}"),
            Change::Removed(fact) => write!(text, "\n    - {fact}"),
        };
    }
    text
}
