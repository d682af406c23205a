//! The answers to "why" and "why not".

use serde::Serialize;

use super::finding::{Finding, Place, findings};
use crate::inspect::{DEFAULT_TERMS, Origin, Provenance, Session};
use crate::source::{Result, Source};

const MAX_DEPTH: usize = 8;
/// What an error calls the text that the user typed.
const QUESTION: &str = "the question";

/// A fact or a condition, with where it came from and what supports it.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct WhyTree {
    text: String,
    is_fact: bool,
    /// Where it came from, in words.
    account: String,
    place: Option<Place>,
    bindings: String,
    supports: Vec<WhyTree>,
}

/// A tree for each fact that matches the pattern.
pub(super) fn why(session: &Session, pattern: &str) -> Result<Vec<WhyTree>> {
    let provenances = session.why(&Source::new(QUESTION, pattern), None, MAX_DEPTH)?;
    Ok(provenances.iter().map(WhyTree::new).collect())
}

/// What led to the question that is waiting. An error in finding that must not keep the question from being shown.
pub(super) fn goals(session: &Session, question: &str) -> Vec<WhyTree> {
    session.goals(question, MAX_DEPTH).unwrap_or_default().iter().map(WhyTree::new).collect()
}

pub(super) fn why_not(session: &Session, subject: &str) -> Result<Vec<Finding>> {
    Ok(findings(&session.why_not(&Source::new(QUESTION, subject), None, DEFAULT_TERMS)?))
}

impl WhyTree {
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
            Origin::Cut => "goes further back: click it".to_owned(),
            other => other.to_string(),
        };
        Self {
            text: provenance.text.clone(),
            is_fact: provenance.is_fact,
            account,
            place: location.map(Place::new),
            bindings: bindings.to_owned(),
            supports: provenance.supports.iter().map(Self::new).collect(),
        }
    }
}
