//! The answers to "why" and "why not".

use serde::Serialize;

use super::cap::{is_shortened, short_fact, short_line};
use super::finding::{Finding, Place, findings};
use crate::inspect::{DEFAULT_TERMS, Origin, Provenance, Session};
use crate::source::{Result, Source};

pub(super) const MAX_DEPTH: usize = 8;
const MAX_SUPPORTS: usize = 50;
/// For how many long facts that were shortened alike a tree is given.
const MAX_ALIKE: usize = 3;
/// What an error calls the text that the user typed.
const QUESTION: &str = "the question";

/// A fact or a condition, with where it came from and what supports it.
#[derive(Serialize, Default)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct WhyTree {
    text: String,
    is_fact: bool,
    /// Where it came from, in words.
    account: String,
    place: Option<Place>,
    bindings: String,
    /// The cycle of the firing that made this occurrence of the fact.
    made_at: Option<u64>,
    /// That firing's tree is left out, and can be asked for by its cycle.
    is_cut: bool,
    supports: Vec<WhyTree>,
}

/// A tree for each fact that matches the pattern.
pub(super) fn why(session: &Session, pattern: &str) -> Result<Vec<WhyTree>> {
    let mut patterns = if is_shortened(pattern) { whole_facts(session, pattern)? } else { Vec::new() };
    if patterns.is_empty() {
        patterns.push(pattern.to_owned());
    }
    let mut trees = Vec::new();
    for pattern in patterns {
        trees.extend(session.why(&Source::new(QUESTION, pattern), None, MAX_DEPTH)?.iter().map(WhyTree::new));
    }
    Ok(trees)
}

/// The facts of the present frame that were sent as this shortened text.
fn whole_facts(session: &Session, short: &str) -> Result<Vec<String>> {
    let mut facts = Vec::new();
    let present = session.snapshot(None)?.facts();
    let changed = session.cycle_summary().map(|last| [last.added, last.removed].concat()).unwrap_or_default();
    let of_its_kind = present.iter().filter(|fact| short.starts_with(fact.kind())).map(ToString::to_string);
    for fact in of_its_kind.chain(changed.into_iter().map(str::to_owned)) {
        if short_fact(&fact) == short && !facts.contains(&fact) {
            facts.push(fact);
        }
        if facts.len() == MAX_ALIKE {
            break;
        }
    }
    Ok(facts)
}

/// The tree of one firing. Its root has no text, since the page knows which fact it asked about.
pub(super) fn why_fired(session: &Session, cycle: u64, depth: usize) -> Result<WhyTree> {
    Ok(WhyTree::new(&session.why_fired(cycle, depth)?))
}

/// What led to the question that is waiting. An error in finding that must not keep the question from being shown.
pub(super) fn goals(session: &Session, question: &str) -> Vec<WhyTree> {
    session.goals(question, MAX_DEPTH).unwrap_or_default().iter().map(WhyTree::new).collect()
}

pub(super) fn why_not(session: &Session, subject: &str) -> Result<Vec<Finding>> {
    Ok(findings(&session.why_not(&Source::new(QUESTION, subject), None, DEFAULT_TERMS)?))
}

impl WhyTree {
    /// Adds the cycle of each firing that the page can ask about from this tree.
    pub fn add_firings(&self, cycles: &mut Vec<u64>) {
        cycles.extend(self.made_at);
        for support in &self.supports {
            support.add_firings(cycles);
        }
    }

    fn new(provenance: &Provenance) -> Self {
        let (location, bindings) = match provenance.origin.cause() {
            Origin::Fired { location, bindings, .. } => (Some(location), bindings.as_str()),
            Origin::Init(location) | Origin::Loaded(location) | Origin::Asked { location, .. } => {
                (Some(location), "")
            }
            _ => (None, ""),
        };
        let account = match &provenance.origin {
            Origin::Fired { rule, cycle, .. } => format!("by `{rule}` at cycle {cycle}"),
            Origin::Asked { rule, .. } => format!("asked by `{rule}`"),
            Origin::Init(_) => "by `init`".to_owned(),
            Origin::Cut => format!("from cycle {}", provenance.made_at().unwrap_or_default()),
            other => other.to_string(),
        };
        let mut supports: Vec<Self> = provenance.supports.iter().take(MAX_SUPPORTS).map(Self::new).collect();
        if provenance.supports.len() > MAX_SUPPORTS {
            supports.push(Self {
                text: format!("{} more", provenance.supports.len() - MAX_SUPPORTS),
                account: "were cut".to_owned(),
                ..Self::default()
            });
        }
        Self {
            text: short_fact(&provenance.text),
            is_fact: provenance.is_fact,
            account,
            place: location.map(Place::new),
            bindings: short_line(bindings),
            made_at: provenance.made_at(),
            is_cut: matches!(provenance.origin, Origin::Cut),
            supports,
        }
    }
}
