//! Events as JSON. Facts and values are strings, written as in the language.

use indexmap::IndexMap;
use serde::{Serialize, Serializer};

use crate::engine::{AgendaEntry, Change, Event, Firing, Signal};
use crate::inspect::is_unnamed;
use crate::value::{Fact, Value};

/// Whose event it is.
#[derive(Serialize)]
pub(super) struct Context<'a> {
    pub game: Option<u64>,
    pub policy: Option<&'a str>,
    pub player: Option<&'a str>,
    /// How many `after`s are under way.
    pub depth: usize,
}

/// One line of a trace.
#[derive(Serialize)]
#[serde(tag = "event", rename_all = "lowercase")]
enum EventJson<'a> {
    Init {
        #[serde(flatten)]
        context: Context<'a>,
        #[serde(flatten)]
        firing: FiringJson<'a>,
    },
    Fire {
        #[serde(flatten)]
        context: Context<'a>,
        #[serde(flatten)]
        firing: FiringJson<'a>,
    },
    Move {
        #[serde(flatten)]
        context: Context<'a>,
        /// `None` if the viewer does not see it.
        #[serde(rename = "move")]
        chosen: Option<String>,
        #[serde(flatten)]
        firing: FiringJson<'a>,
    },
    Withdraw {
        #[serde(flatten)]
        context: Context<'a>,
        changes: Vec<ChangeJson>,
    },
    Load {
        #[serde(flatten)]
        context: Context<'a>,
        file: &'a str,
        line: usize,
        changes: Vec<ChangeJson>,
        omitted: usize,
    },
    Change {
        #[serde(flatten)]
        context: Context<'a>,
        changes: Vec<ChangeJson>,
    },
}

#[derive(Serialize)]
struct FiringJson<'a> {
    number: u64,
    rule: &'a str,
    file: &'a str,
    line: usize,
    #[serde(serialize_with = "as_object")]
    bindings: &'a [(String, Value)],
    matched: Vec<String>,
    changes: Vec<ChangeJson>,
    actions: Vec<SignalJson>,
    printed: &'a [String],
    /// Only with `--trace=agenda`.
    #[serde(flatten)]
    agenda: Option<AgendaJson<'a>>,
}

#[derive(Serialize)]
#[serde(tag = "change", rename_all = "lowercase")]
enum ChangeJson {
    Add { fact: String },
    Modify { fact: String, was: String },
    Remove { fact: String },
}

#[derive(Serialize)]
struct SignalJson {
    action: &'static str,
    subject: Option<String>,
    amount: Option<serde_json::Number>,
}

#[derive(Serialize)]
struct AgendaJson<'a> {
    agenda: Vec<AgendaEntryJson<'a>>,
    agenda_cut: bool,
    #[serde(skip_serializing_if = "<[String]>::is_empty")]
    focus: &'a [String],
}

#[derive(Serialize)]
struct AgendaEntryJson<'a> {
    rule: &'a str,
    file: &'a str,
    line: usize,
    priority: i64,
    #[serde(serialize_with = "as_object")]
    bindings: &'a [(String, Value)],
    loses_on: Option<&'static str>,
}

/// `omitted` counts the changes that were left out of the event.
pub(super) fn line(event: &Event, context: Context, omitted: usize) -> String {
    let json = match event {
        Event::Init(firing) => EventJson::Init { context, firing: firing_json(firing) },
        Event::Fired(firing) => EventJson::Fire { context, firing: firing_json(firing) },
        Event::Moved(chosen, firing) => {
            let chosen = if is_unnamed(&firing.rule) { None } else { Some(chosen.to_string()) };
            EventJson::Move { context, chosen, firing: firing_json(firing) }
        }
        Event::Withdrawn(fact) => {
            EventJson::Withdraw { context, changes: vec![ChangeJson::Remove { fact: fact.to_string() }] }
        }
        Event::Changed(changes, Some(location)) => EventJson::Load {
            context,
            file: location.file(),
            line: location.line(),
            changes: changes.iter().map(change_json).collect(),
            omitted,
        },
        Event::Changed(changes, None) => {
            EventJson::Change { context, changes: changes.iter().map(change_json).collect() }
        }
    };
    serde_json::to_string(&json).expect("every key is a string")
}

fn firing_json(firing: &Firing) -> FiringJson<'_> {
    let agenda = firing.conflict_set.as_ref().map(|conflict_set| AgendaJson {
        agenda: conflict_set.entries.iter().map(agenda_entry_json).collect(),
        agenda_cut: conflict_set.is_cut,
        focus: &conflict_set.focus,
    });
    FiringJson {
        number: firing.number,
        rule: &firing.rule,
        file: firing.location.file(),
        line: firing.location.line(),
        bindings: &firing.bindings,
        matched: firing.matched.iter().map(Fact::to_string).collect(),
        changes: firing.changes.iter().map(change_json).collect(),
        actions: firing.signals.iter().map(signal_json).collect(),
        printed: &firing.printed,
        agenda,
    }
}

fn as_object<S: Serializer>(bindings: &[(String, Value)], serializer: S) -> Result<S::Ok, S::Error> {
    // A map keeps the order, and one value for each name.
    let object: IndexMap<&str, String> =
        bindings.iter().map(|(name, value)| (name.as_str(), value.to_string())).collect();
    serializer.collect_map(object)
}

fn change_json(change: &Change) -> ChangeJson {
    match change {
        Change::Added(fact) => ChangeJson::Add { fact: fact.to_string() },
        Change::Modified(before, after) => {
            ChangeJson::Modify { fact: after.to_string(), was: before.to_string() }
        }
        Change::Removed(fact) => ChangeJson::Remove { fact: fact.to_string() },
    }
}

fn signal_json(signal: &Signal) -> SignalJson {
    let amount = match signal.amount {
        Some(Value::Int(amount)) => Some(amount.into()),
        Some(Value::Float(amount)) => serde_json::Number::from_f64(amount),
        _ => None,
    };
    SignalJson { action: signal.action, subject: signal.subject.as_ref().map(Value::to_string), amount }
}

fn agenda_entry_json(entry: &AgendaEntry) -> AgendaEntryJson<'_> {
    AgendaEntryJson {
        rule: &entry.rule,
        file: entry.location.file(),
        line: entry.location.line(),
        priority: entry.priority,
        bindings: &entry.bindings,
        loses_on: entry.loses_on.map(|criterion| criterion.name()),
    }
}
