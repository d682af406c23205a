//! What a matcher knows that the facts do not say, in a form that is the same for every matcher.

use super::Identity;
use crate::compile::RuleId;

/// With the facts, it is enough to rebuild the conflict set. A fact is named by its time tag.
///
/// If a limit cut matching short, it may list activations that no longer hold, and a matcher ignores those.
#[derive(Default)]
pub(crate) struct MatchHistory {
    /// The activations that have fired, and have held ever since.
    pub fired: Vec<Fired>,
    /// Each is a rule and a tag. Every match of the rule with no newer fact has fired, and is in `fired` only if
    /// it supports a fact. Such a rule reads no facts but those of its own patterns.
    pub fired_through: Vec<(RuleId, u64)>,
    /// Under `depth` and `breadth`: the activations of `dated_rules` that wait, each with the cycle in which it
    /// began to hold.
    pub births: Vec<(Identity, u64)>,
    /// A match of one of these that is not listed has just begun to hold. A match of any other rule began to hold
    /// when its newest fact was added.
    pub dated_rules: Vec<RuleId>,
}

pub(crate) struct Fired {
    pub identity: Identity,
    /// The facts that it supports.
    pub derived: Vec<u64>,
}
