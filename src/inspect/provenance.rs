//! The tree of firings and facts behind a fact, with facts and bindings as text.

use std::fmt;

use super::journal::{Actor, FactChange, Journal};
use super::unnamed::is_unnamed;
use crate::source::Location;

#[derive(Debug, Clone)]
pub(crate) struct Provenance {
    /// A fact; or a condition, a question or a `focus`.
    pub text: String,
    #[cfg(feature = "studio")]
    pub is_fact: bool,
    pub origin: Origin,
    pub supports: Vec<Provenance>,
    /// The change that this node is about, if the journal has it.
    pub(super) record: Option<FactChange>,
}

#[derive(Debug, Clone)]
pub(crate) enum Origin {
    Fired {
        cycle: u64,
        rule: String,
        location: Location,
        bindings: String,
    },
    /// The question that a rule is waiting on.
    #[cfg(feature = "cli")]
    Asked {
        rule: String,
        location: Location,
    },
    /// An origin of which no more is known than these words say.
    #[cfg(feature = "cli")]
    Described(String),
    /// A move that the viewer does not see. `words` stand for it.
    Unnamed {
        cycle: u64,
        words: String,
    },
    Init(Location),
    /// A line of a data file, or a picture of a board.
    Loaded(Location),
    /// The user made the change at this cycle.
    ByHand(u64),
    /// The game or a policy's memory gave the fact, as with `player`, a legal move or the result.
    Given,
    /// The fact is gone. `how` is "removed", "changed to ..." or "withdrawn".
    Gone {
        how: String,
        by: Box<Origin>,
    },
    /// A `not` that held.
    Absence,
    /// A condition that has more matches, or makes more calls, than are shown.
    More,
    /// The fact's tree is shown further up.
    Repeated,
    /// The fact's tree is too deep to show here.
    Cut,
}

impl Origin {
    pub(super) fn of(journal: &Journal, record: FactChange) -> Self {
        let cycle = record.cycle;
        match record.actor {
            Actor::Firing => Self::of_firing(journal, cycle),
            Actor::Init(location) => Self::Init(journal.location(location).clone()),
            Actor::File(location) => Self::Loaded(journal.location(location).clone()),
            Actor::User => Self::ByHand(cycle),
            Actor::Referee => Self::Given,
        }
    }

    pub(super) fn of_firing(journal: &Journal, cycle: u64) -> Self {
        let Some((rule, location)) = journal.rule(cycle).cloned() else { return Self::Given };
        if is_unnamed(&rule) {
            return Self::Unnamed { cycle, words: rule };
        }
        Self::Fired { cycle, rule, location, bindings: journal.entry(cycle).bindings.to_string() }
    }

    /// For a fact that is gone, what removed it. Any other origin is its own cause.
    pub fn cause(&self) -> &Self {
        if let Self::Gone { by, .. } = self { by } else { self }
    }
}

/// The words that follow the fact, as in "by `place` at cycle 1 (game.rules:40)".
impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = |location: &Location| format!("{}:{}", location.file(), location.line());
        match self {
            Self::Fired { cycle, rule, location, .. } => {
                write!(f, "by `{rule}` at cycle {cycle} ({})", line(location))
            }
            #[cfg(feature = "cli")]
            Self::Asked { rule, location } => write!(f, "asked by `{rule}` ({})", line(location)),
            #[cfg(feature = "cli")]
            Self::Described(words) => f.write_str(words),
            Self::Unnamed { cycle, words } => write!(f, "by {words} at cycle {cycle}"),
            Self::Init(location) => write!(f, "by `init` ({})", line(location)),
            Self::Loaded(location) => write!(f, "from {}", line(location)),
            Self::ByHand(cycle) => write!(f, "by hand at cycle {cycle}"),
            Self::Given => f.write_str("is given"),
            Self::Gone { how, by } if matches!(**by, Self::Given) => write!(f, "is gone: {how}"),
            Self::Gone { how, by } => write!(f, "is gone: {how} {by}"),
            Self::Absence => f.write_str("held"),
            Self::More => f.write_str("rests on more than is shown"),
            Self::Repeated => f.write_str("as above"),
            Self::Cut => f.write_str("... ask `why` of it to go on"),
        }
    }
}

impl Provenance {
    pub(super) fn leaf(text: String, origin: Origin) -> Self {
        Self {
            text,
            #[cfg(feature = "studio")]
            is_fact: !matches!(origin, Origin::Absence | Origin::More),
            origin,
            supports: Vec::new(),
            record: None,
        }
    }

    /// The cycle of the firing that made this occurrence of the fact, even if its tree is not shown here.
    #[cfg(feature = "studio")]
    pub fn made_at(&self) -> Option<u64> {
        match self.origin {
            Origin::Fired { .. } | Origin::Cut | Origin::Repeated => self.record.map(|record| record.cycle),
            _ => None,
        }
    }

    /// A node about an action, which is no fact.
    #[cfg(feature = "cli")]
    pub(super) fn of_action(text: String, origin: Origin, supports: Vec<Self>) -> Self {
        Self {
            text,
            #[cfg(feature = "studio")]
            is_fact: false,
            origin,
            supports,
            record: None,
        }
    }

    /// `lead` goes before the first line, and `indent` before each of the others.
    fn draw(&self, lead: &str, indent: &str, lines: &mut Vec<String>) {
        lines.push(format!("{lead}{}  {}", self.text, self.origin));
        if let Origin::Fired { bindings, .. } = self.origin.cause()
            && !bindings.is_empty()
        {
            let trunk = if self.supports.is_empty() { ' ' } else { '│' };
            lines.push(format!("{indent}{trunk}  with {bindings}"));
        }
        for (index, support) in self.supports.iter().enumerate() {
            let is_last = index + 1 == self.supports.len();
            let branch = if is_last { "└─ " } else { "├─ " };
            let trunk = if is_last { "   " } else { "│  " };
            support.draw(&format!("{indent}{branch}"), &format!("{indent}{trunk}"), lines);
        }
    }
}

impl fmt::Display for Provenance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = Vec::new();
        self.draw("", "", &mut lines);
        f.write_str(lines.join("\n").trim_end())
    }
}
