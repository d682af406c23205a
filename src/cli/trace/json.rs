//! Events as JSON. Facts and values are strings, written as in the language.

use serde_json::{Map, Value as Json, json};

use crate::engine::{AgendaEntry, Signal};
use crate::{Change, Event, Fact, Firing, Value};

/// `context` is an object that says whose event it is. `omitted` counts the changes left out of it.
pub(super) fn line(event: &Event, context: Json, omitted: usize) -> String {
    let (name, details) = match event {
        Event::Init(it) => ("init", firing(it)),
        Event::Fired(it) => ("fire", firing(it)),
        Event::Moved(chosen, it) => ("move", joined([json!({ "move": chosen.to_string() }), firing(it)])),
        Event::Withdrawn(fact) => {
            ("withdraw", json!({ "changes": [change(&Change::Removed(fact.clone()))] }))
        }
        Event::Changed(changes, place) => {
            let changes = json!({ "changes": changes.iter().map(change).collect::<Json>() });
            match place {
                Some(place) => {
                    let place = json!({ "file": place.file(), "line": place.line() });
                    ("load", joined([place, changes, json!({ "omitted": omitted })]))
                }
                None => ("change", changes),
            }
        }
    };
    joined([json!({ "event": name }), context, details]).to_string()
}

/// One object with the keys of all.
fn joined(objects: impl IntoIterator<Item = Json>) -> Json {
    let entries = |object| if let Json::Object(entries) = object { entries } else { Map::new() };
    objects.into_iter().flat_map(entries).collect()
}

fn firing(firing: &Firing) -> Json {
    let mut entry = json!({
        "number": firing.number,
        "rule": firing.rule,
        "file": firing.location.file(),
        "line": firing.location.line(),
        "bindings": bindings(&firing.bindings),
        "matched": firing.matched.iter().map(Fact::to_string).collect::<Json>(),
        "changes": firing.changes.iter().map(change).collect::<Json>(),
        "actions": firing.said.iter().map(signal).collect::<Json>(),
        "printed": firing.printed,
    });
    if let Some(conflict_set) = &firing.conflict_set {
        entry["agenda"] = conflict_set.entries.iter().map(agenda_entry).collect();
        entry["agenda_cut"] = conflict_set.is_cut.into();
    }
    entry
}

fn bindings(bindings: &[(String, Value)]) -> Json {
    bindings.iter().map(|(name, value)| (name.clone(), value.to_string())).collect()
}

fn change(change: &Change) -> Json {
    match change {
        Change::Added(fact) => json!({ "change": "add", "fact": fact.to_string() }),
        Change::Modified(before, after) => {
            json!({ "change": "modify", "fact": after.to_string(), "was": before.to_string() })
        }
        Change::Removed(fact) => json!({ "change": "remove", "fact": fact.to_string() }),
    }
}

fn signal(said: &Signal) -> Json {
    let amount = match said.amount {
        Some(Value::Int(amount)) => amount.into(),
        Some(Value::Float(amount)) => amount.into(),
        _ => Json::Null,
    };
    json!({ "action": said.action, "subject": said.subject.as_ref().map(Value::to_string), "amount": amount })
}

fn agenda_entry(entry: &AgendaEntry) -> Json {
    json!({
        "rule": entry.rule,
        "file": entry.location.file(),
        "line": entry.location.line(),
        "priority": entry.priority,
        "bindings": bindings(&entry.bindings),
        "loses_on": entry.loses_on.map(|criterion| criterion.name()),
    })
}
