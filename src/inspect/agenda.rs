//! The agenda, as the library gives it and the debugger prints it.

use std::fmt;

use crate::engine::{self, ConflictSet};
use crate::source::Location;
use crate::value::Value;

/// The activations that wait to fire. It displays as the debugger's `agenda` does.
/// [`Engine::agenda`](crate::Engine::agenda) has an example.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Agenda {
    /// In the order that they would fire, if no firing changed a fact.
    pub entries: Vec<AgendaEntry>,
    /// Whether more activations wait than were asked for.
    pub has_more: bool,
    /// The focus stack in the next cycle, from the top down. The entries are the activations of the top module,
    /// and of the rules outside any module.
    pub focus: Vec<String>,
}

/// One activation: a rule with values for its variables. [`Engine::agenda`](crate::Engine::agenda) has an example.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct AgendaEntry {
    /// The rule's name.
    pub rule: String,
    /// Where the rule is written.
    pub location: Location,
    /// The rule's priority.
    pub priority: i64,
    /// Each variable, with its `?`, and its value.
    pub bindings: Vec<(String, Value)>,
    /// Why the first entry goes before this one. `None` for the first entry itself.
    pub loses_on: Option<Criterion>,
    /// The strategy's exact test, which `loses_on` sums up.
    exact_criterion: Option<engine::Criterion>,
}

/// What conflict resolution told two activations apart by. [`Engine::agenda`](crate::Engine::agenda) has an example.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Criterion {
    /// The priorities of their rules.
    Priority,
    /// The age of their facts, or of the activations themselves.
    Recency,
    /// How many tests their rules make.
    Specificity,
    /// The order of their rules in the file, or of two matches of one rule.
    Order,
    /// A random draw.
    Chance,
}

impl Criterion {
    pub(super) fn of(exact: engine::Criterion) -> Self {
        use engine::Criterion as Exact;
        match exact {
            Exact::Priority => Self::Priority,
            Exact::Recency | Exact::MoreFacts | Exact::FirstPattern | Exact::Newer | Exact::Older => {
                Self::Recency
            }
            Exact::MoreSpecific | Exact::LessSpecific => Self::Specificity,
            Exact::RuleOrder | Exact::MatchOrder => Self::Order,
            Exact::Random => Self::Chance,
        }
    }
}

impl Agenda {
    pub(crate) fn new(conflict_set: ConflictSet) -> Self {
        let mut entries = Vec::new();
        for entry in conflict_set.entries {
            entries.push(AgendaEntry {
                rule: entry.rule,
                location: entry.location,
                priority: entry.priority,
                bindings: entry.bindings,
                loses_on: entry.loses_on.map(Criterion::of),
                exact_criterion: entry.loses_on,
            });
        }
        Self { entries, has_more: conflict_set.is_cut, focus: conflict_set.focus }
    }
}

/// A focus stack from the top down, as in "interview, then advise".
pub(crate) fn focus_in_words(names: &[String]) -> String {
    const MAX_NAMED: usize = 8;
    let mut text = names[..names.len().min(MAX_NAMED)].join(", then ");
    if names.len() > MAX_NAMED {
        text += &format!(", and {} more", names.len() - MAX_NAMED);
    }
    text
}

impl fmt::Display for Agenda {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = Vec::new();
        if !self.focus.is_empty() {
            lines.push(format!("focus: {}", focus_in_words(&self.focus)));
        }
        for (index, entry) in self.entries.iter().enumerate() {
            lines.push(format!("{}. {entry}", index + 1));
        }
        if self.has_more {
            lines.push("... and more".to_owned());
        }
        if lines.is_empty() { f.write_str("nothing waits to fire") } else { f.write_str(&lines.join("\n")) }
    }
}

impl fmt::Display for AgendaEntry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}  ({}:{})", self.rule, self.location.file(), self.location.line())?;
        if self.priority != 0 {
            write!(f, "  priority {}", self.priority)?;
        }
        for (index, (name, value)) in self.bindings.iter().enumerate() {
            let separator = if index == 0 { "  " } else { ", " };
            write!(f, "{separator}{name} = {value}")?;
        }
        if let Some(criterion) = self.exact_criterion {
            write!(f, "\n     loses on {criterion}")?;
        }
        Ok(())
    }
}
