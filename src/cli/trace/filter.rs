//! `--trace-rule` and `--trace-kind`.

use std::borrow::Cow;
use std::collections::BTreeSet;

use crate::compile::Compiled;
use crate::engine::{Change, Event, Firing};
use crate::source::{Diagnostic, ErrorKind, Result, did_you_mean, listing};
use crate::value::{Fact, Value};

/// An event must pass both lists. An empty list passes everything.
pub(super) struct Filter {
    rules: Vec<String>,
    kinds: Vec<String>,
}

impl Filter {
    pub fn new(rules: &[String], kinds: &[String], programs: &[&Compiled]) -> Result<Self> {
        let mut known_rules = BTreeSet::new();
        let mut known_kinds = BTreeSet::new();
        for program in programs {
            known_rules.extend(program.model.rules.iter().map(|rule| rule.name.as_str()));
            known_kinds.extend(program.model.kinds.iter().map(|kind| kind.name.as_str()));
        }
        Ok(Self { rules: checked(rules, "rule", known_rules)?, kinds: checked(kinds, "kind", known_kinds)? })
    }

    /// The part of an event to show. A firing passes whole or not at all, but loaded facts pass one by one.
    pub fn apply<'e>(&self, event: &'e Event) -> Option<Cow<'e, Event>> {
        if !self.wants_rule_of(event) {
            return None;
        }
        if self.kinds.is_empty() {
            return Some(Cow::Borrowed(event));
        }
        let passes = match event {
            Event::Fired(firing) => self.wants_firing(firing),
            Event::Moved(chosen, firing) => self.wants_fact(chosen) || self.wants_firing(firing),
            Event::Withdrawn(fact) => self.wants_fact(fact),
            Event::Init(firing) => {
                let changes = self.wanted_changes(&firing.changes)?;
                return Some(Cow::Owned(Event::Init(Firing { changes, ..firing.clone() })));
            }
            Event::Changed(changes, location) => {
                let changes = self.wanted_changes(changes)?;
                return Some(Cow::Owned(Event::Changed(changes, location.clone())));
            }
        };
        if passes { Some(Cow::Borrowed(event)) } else { None }
    }

    fn wants_rule_of(&self, event: &Event) -> bool {
        if self.rules.is_empty() {
            return true;
        }
        match event {
            Event::Init(firing) | Event::Fired(firing) | Event::Moved(_, firing) => {
                self.rules.contains(&firing.rule)
            }
            Event::Withdrawn(_) | Event::Changed(..) => false,
        }
    }

    fn wants_fact(&self, fact: &Fact) -> bool {
        self.kinds.iter().any(|kind| kind == fact.kind())
    }

    fn wants_change(&self, change: &Change) -> bool {
        let (Change::Added(fact) | Change::Modified(fact, _) | Change::Removed(fact)) = change;
        self.wants_fact(fact)
    }

    /// `None` if no change is wanted.
    fn wanted_changes(&self, changes: &[Change]) -> Option<Vec<Change>> {
        let wanted: Vec<Change> =
            changes.iter().filter(|change| self.wants_change(change)).cloned().collect();
        if wanted.is_empty() { None } else { Some(wanted) }
    }

    /// Whether the firing changes a fact of a wanted kind, or scores, avoids or chooses a move of one.
    fn wants_firing(&self, firing: &Firing) -> bool {
        let mut subjects = firing.signals.iter().filter_map(|signal| signal.subject.as_ref());
        firing.changes.iter().any(|change| self.wants_change(change))
            || subjects.any(|subject| matches!(subject, Value::Fact(fact) if self.wants_fact(fact)))
    }
}

/// The given names, trimmed. Each must be known.
fn checked(given: &[String], noun: &str, known: BTreeSet<&str>) -> Result<Vec<String>> {
    const MAX_LISTED: usize = 30;
    let names: Vec<String> = given.iter().map(|name| name.trim().to_owned()).collect();
    let Some(unknown) = names.iter().find(|name| !known.contains(name.as_str())) else { return Ok(names) };
    let help = did_you_mean(unknown, known.iter().copied()).unwrap_or_else(|| {
        let which = if known.len() > MAX_LISTED { "include" } else { "are" };
        format!("the {noun}s {which} {}", listing(known.iter().take(MAX_LISTED), "and"))
    });
    Err(Diagnostic::error(format!("there is no {noun} `{unknown}` to trace"))
        .with_help(help)
        .into_error(ErrorKind::Usage))
}
