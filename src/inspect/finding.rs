//! The answer to `whynot`.

use std::fmt;

use super::agenda::Criterion;
use crate::source::Diagnostic;

/// Why a rule does not fire, a fact is missing or a move is illegal. It displays as the debugger's `whynot` does.
/// [`Engine::why_not`](crate::Engine::why_not) has an example.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct WhyNot {
    /// For a missing fact there is one for each action that could make it, up to eight, the nearest miss first.
    pub findings: Vec<Finding>,
}

/// One part of a [`WhyNot`]. [`Engine::why_not`](crate::Engine::why_not) has an example.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Finding {
    /// What was found.
    pub kind: FindingKind,
    /// The name of the rule or move that it is about, if it is about one.
    pub rule: Option<String>,
    /// The same in words, with the source lines, the bindings and the nearest facts.
    pub diagnostic: Diagnostic,
}

/// What a [`Finding`] says. [`Engine::why_not`](crate::Engine::why_not) has an example.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum FindingKind {
    /// The conditions have no match.
    #[non_exhaustive]
    NoMatch {
        /// The first condition that fails, as it is written.
        condition: String,
    },
    /// The rule matches, and fires next.
    FiresNext,
    /// The rule matches, but loses conflict resolution.
    #[non_exhaustive]
    Loses {
        /// The name of the rule that fires next.
        winner: String,
        /// What decided between the two.
        criterion: Criterion,
        /// How many activations wait ahead of this one.
        ahead: usize,
    },
    /// The rule matches, but has fired on that match, and refraction keeps it from firing again.
    #[non_exhaustive]
    AlreadyFired {
        /// The [number](crate::Firing::number) of that firing. Only a [`History`](crate::History) knows it.
        firing: Option<u64>,
    },
    /// The rule matches, but its module does not have the focus.
    #[non_exhaustive]
    LacksFocus {
        /// The name of the rule's module.
        module: String,
    },
    /// The rule matches, but another has ended the run.
    Halted,
    /// The rule matches, but never waits to fire: it is a move, or derives its facts as a position settles.
    NotOnAgenda,
    /// The fact is there.
    Present,
    /// The fact was there, and has been removed. Only a [`History`](crate::History) finds this.
    #[non_exhaustive]
    Removed {
        /// How many rules had fired once it was gone.
        firings: u64,
    },
    /// No rule has an action that could make the fact.
    NoRule,
    /// The move is legal.
    Legal,
    /// The move's conditions hold, but so does its `unless`, once the move is made.
    #[non_exhaustive]
    Unless {
        /// What follows `unless`, as it is written.
        condition: String,
    },
    /// The move's conditions hold, but chance must move first.
    ChanceIsDue,
    /// The game is over.
    GameOver,
}

impl Finding {
    pub(super) fn new(kind: FindingKind, diagnostic: Diagnostic) -> Self {
        Self { kind, rule: None, diagnostic }
    }

    pub(super) fn about_rule(rule: &str, kind: FindingKind, diagnostic: Diagnostic) -> Self {
        Self { kind, rule: Some(rule.to_owned()), diagnostic }
    }
}

pub(crate) fn diagnostics_of(findings: Vec<Finding>) -> Vec<Diagnostic> {
    findings.into_iter().map(|finding| finding.diagnostic).collect()
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.diagnostic.fmt(f)
    }
}

impl fmt::Display for WhyNot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reports: Vec<String> = self.findings.iter().map(Finding::to_string).collect();
        f.write_str(&reports.join("\n"))
    }
}
