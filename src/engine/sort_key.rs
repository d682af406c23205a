//! The strategies, as they are defined: what each compares, and in what order.

use std::cmp::{Ordering, Reverse};
use std::fmt;

use super::Activation;
use super::activation::is_ageless;
use crate::compile::{Compiled, Strategy};
use crate::memory::{FactRef, Memory};

/// What the strategies compare of an activation.
pub(super) struct SortKey {
    priority: i64,
    /// Newest first.
    tags: Vec<u64>,
    /// The time tag of the fact that the first pattern matched.
    first: Option<u64>,
    /// The cycle in which the activation began to hold.
    birth: u64,
    specificity: u32,
}

/// Why one activation goes before another.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Criterion {
    Priority,
    Recency,
    /// The two have the same newest facts, and one has more besides.
    MoreFacts,
    FirstPattern,
    Newer,
    Older,
    MoreSpecific,
    LessSpecific,
    RuleOrder,
    MatchOrder,
    Random,
}

impl SortKey {
    pub fn new(program: &Compiled, memory: &Memory, activation: &Activation, birth: u64) -> Self {
        let tag = |fact: FactRef| if is_ageless(program, fact.kind) { 0 } else { memory.tag(fact) };
        let mut tags: Vec<u64> = activation.facts(program).map(tag).collect();
        let first = tags.first().copied();
        let declared = program.definition(activation.rule);
        tags.sort_by_key(|&tag| Reverse(tag));
        Self { priority: declared.priority, tags, first, birth, specificity: declared.specificity }
    }

    /// The greater goes first. `None` is a tie, which is broken by the order of rules and matches, or at random.
    pub fn compare(&self, other: &Self, strategy: Strategy) -> Option<(Ordering, Criterion)> {
        use Criterion::*;
        let criteria: &[Criterion] = match strategy {
            Strategy::Lex => &[Priority, Recency, MoreFacts, MoreSpecific],
            Strategy::Mea => &[Priority, FirstPattern, Recency, MoreFacts, MoreSpecific],
            Strategy::Depth => &[Priority, Newer, Recency, MoreFacts, MoreSpecific],
            Strategy::Breadth => &[Priority, Older],
            Strategy::Simplicity => &[Priority, LessSpecific, Recency, MoreFacts],
            Strategy::Complexity => &[Priority, MoreSpecific, Recency, MoreFacts],
            Strategy::Order | Strategy::Random => &[Priority],
        };
        let shared = self.tags.len().min(other.tags.len());
        let order = |criterion| match criterion {
            Priority => self.priority.cmp(&other.priority),
            Recency => self.tags[..shared].cmp(&other.tags[..shared]),
            MoreFacts => self.tags.len().cmp(&other.tags.len()),
            FirstPattern => self.first.cmp(&other.first),
            Newer => self.birth.cmp(&other.birth),
            Older => other.birth.cmp(&self.birth),
            MoreSpecific => self.specificity.cmp(&other.specificity),
            LessSpecific => other.specificity.cmp(&self.specificity),
            RuleOrder | MatchOrder | Random => Ordering::Equal,
        };
        criteria.iter().map(|&criterion| (order(criterion), criterion)).find(|(order, _)| order.is_ne())
    }
}

impl Criterion {
    /// One word for it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Priority => "priority",
            Self::Recency | Self::MoreFacts | Self::FirstPattern | Self::Newer | Self::Older => "recency",
            Self::MoreSpecific | Self::LessSpecific => "specificity",
            Self::RuleOrder | Self::MatchOrder => "order",
            Self::Random => "chance",
        }
    }
}

/// As in "it loses on recency: the winner matched a newer fact".
impl fmt::Display for Criterion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let detail = match self {
            Self::Priority => "has a higher one",
            Self::Recency => "matched a newer fact",
            Self::MoreFacts => "matched facts as new, and more of them",
            Self::FirstPattern => "matched a newer fact in its first pattern",
            Self::Newer => "began to hold later",
            Self::Older => "has waited longer",
            Self::MoreSpecific => "tests more",
            Self::LessSpecific => "tests less",
            Self::RuleOrder => "is written first",
            Self::MatchOrder => "is an earlier match of the same rule",
            Self::Random => "was drawn at random",
        };
        write!(f, "{}: the winner {detail}", self.name())
    }
}
