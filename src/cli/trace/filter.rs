//! `--trace-rule` and `--trace-kind`.

use std::borrow::Cow;
use std::collections::BTreeSet;

use crate::compile::Compiled;
use crate::source::{Diagnostic, ErrorKind, Result, did_you_mean, listing};
use crate::{Change, Event, Fact, Firing, Value};

/// An event must pass both lists. An empty list passes everything.
pub(super) struct Filter {
    rules: Vec<String>,
    kinds: Vec<String>,
}

impl Filter {
    pub fn new(rules: &[String], kinds: &[String], programs: &[&Compiled]) -> Result<Self> {
        let models = || programs.iter().map(|program| &program.model);
        let known_rules = models().flat_map(|model| &model.rules).map(|rule| &*rule.name).collect();
        let known_kinds = models().flat_map(|model| &model.kinds).map(|kind| &*kind.name).collect();
        Ok(Self { rules: checked(rules, "rule", known_rules)?, kinds: checked(kinds, "kind", known_kinds)? })
    }

    /// A firing passes whole. Facts that are only being loaded pass one by one.
    pub fn apply<'e>(&self, event: &'e Event) -> Option<Cow<'e, Event>> {
        let firing = match event {
            Event::Init(firing) | Event::Fired(firing) | Event::Moved(_, firing) => Some(firing),
            Event::Withdrawn(_) | Event::Changed(..) => None,
        };
        if !self.rules.is_empty() && !firing.is_some_and(|firing| self.rules.contains(&firing.rule)) {
            return None;
        }
        let whole_if = |passes: bool| passes.then_some(Cow::Borrowed(event));
        let narrowed = |changes: &[Change]| {
            let kept: Vec<Change> = changes.iter().filter(|change| self.is_to(change)).cloned().collect();
            (!kept.is_empty()).then_some(kept)
        };
        match event {
            _ if self.kinds.is_empty() => whole_if(true),
            Event::Fired(firing) => whole_if(self.is_touched_by(firing)),
            Event::Moved(chosen, firing) => whole_if(self.wants(chosen) || self.is_touched_by(firing)),
            Event::Withdrawn(fact) => whole_if(self.wants(fact)),
            Event::Init(firing) => narrowed(&firing.changes)
                .map(|changes| Cow::Owned(Event::Init(Firing { changes, ..firing.clone() }))),
            Event::Changed(changes, place) => {
                narrowed(changes).map(|changes| Cow::Owned(Event::Changed(changes, place.clone())))
            }
        }
    }

    fn wants(&self, fact: &Fact) -> bool {
        self.kinds.iter().any(|kind| kind == fact.kind())
    }

    fn is_to(&self, change: &Change) -> bool {
        let (Change::Added(fact) | Change::Modified(fact, _) | Change::Removed(fact)) = change;
        self.wants(fact)
    }

    /// A policy touches a move by scoring, avoiding or choosing it.
    fn is_touched_by(&self, firing: &Firing) -> bool {
        firing.changes.iter().any(|change| self.is_to(change))
            || firing.said.iter().any(|said| matches!(&said.subject, Some(Value::Fact(it)) if self.wants(it)))
    }
}

fn checked(given: &[String], noun: &str, known: BTreeSet<&str>) -> Result<Vec<String>> {
    const MOST_LISTED: usize = 30;
    let names: Vec<String> = given.iter().map(|name| name.trim().to_owned()).collect();
    let Some(unknown) = names.iter().find(|name| !known.contains(name.as_str())) else { return Ok(names) };
    let help = did_you_mean(unknown, known.iter().copied()).unwrap_or_else(|| {
        let which = if known.len() > MOST_LISTED { "include" } else { "are" };
        format!("the {noun}s {which} {}", listing(known.iter().take(MOST_LISTED), "and"))
    });
    Err(Diagnostic::error(format!("there is no {noun} `{unknown}` to trace"))
        .with_help(help)
        .into_error(ErrorKind::Usage))
}
