//! Which facts a piece of code can read, through any calls.

use crate::compile::RuleId;
use crate::eval::FunctionId;
use std::collections::BTreeSet;

use super::Model;
use super::ir::{Condition, Expr, Node};
use super::visit::{Polarity, Visit, visit_all};
use crate::value::KindId;

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Reads {
    pub kinds: BTreeSet<(KindId, Polarity)>,
    /// By `position()` or `after`.
    pub whole_position: bool,
    pub looks_ahead: bool,
    /// By `random` or `ask`, which must be evaluated exactly as often as they are written.
    pub draws: bool,
}

/// What each function reads.
pub(crate) struct Summaries(Vec<Reads>);

impl Summaries {
    pub fn new(model: &Model) -> Self {
        let mut summaries = Self(vec![Reads::default(); model.functions.len()]);
        let mut changed = true;
        while std::mem::take(&mut changed) {
            // Both ways round, so that a long chain of calls settles at once in either order.
            for function in (0..model.functions.len()).chain((0..model.functions.len()).rev()) {
                let Some(body) = &model.functions[function].body else { continue };
                let reads = summaries.of(|visitor| body.visit(Polarity::Positive, visitor));
                changed |= reads != summaries.0[function];
                summaries.0[function] = reads;
            }
        }
        summaries
    }

    pub fn function(&self, function: FunctionId) -> &Reads {
        &self.0[function.index()]
    }

    /// With the polarity that each kind has for their holding.
    pub fn of_conditions(&self, conditions: &[Condition]) -> Reads {
        self.of(|visitor| visit_all(conditions, Polarity::Positive, visitor))
    }

    /// What the parts that `walk` visits can read.
    pub fn of<'a>(&self, walk: impl FnOnce(&mut dyn FnMut(Visit<'a>, Polarity))) -> Reads {
        let mut reads = Reads::default();
        walk(&mut |part, polarity| match part {
            Visit::Pattern(pattern) => drop(reads.kinds.insert((pattern.kind, polarity))),
            Visit::Expr(Expr { node, .. }) => match node {
                Node::Position | Node::Native => reads.whole_position = true,
                Node::After { .. } => (reads.whole_position, reads.looks_ahead) = (true, true),
                Node::Random(_) | Node::Ask(..) => reads.draws = true,
                Node::Call(function, _) => {
                    let callee = self.function(*function);
                    reads
                        .kinds
                        .extend(callee.kinds.iter().map(|&(kind, inner)| (kind, polarity.then(inner))));
                    reads.whole_position |= callee.whole_position;
                    reads.looks_ahead |= callee.looks_ahead;
                }
                _ => {}
            },
        });
        reads
    }
}

impl Model {
    /// For each of these functions, whether its result depends on nothing but its arguments.
    pub fn are_pure(&self, functions: &[FunctionId]) -> Vec<bool> {
        let summaries = Summaries::new(self);
        functions.iter().map(|&function| summaries.function(function).is_pure()).collect()
    }

    /// The kinds that these rules' conditions can read.
    pub fn kinds_read_by(&self, rules: &[RuleId]) -> Vec<KindId> {
        let conditions = rules.iter().flat_map(|&rule| &self.rules[rule.index()].conditions);
        Summaries::new(self)
            .of(|visitor| conditions.for_each(|condition| condition.visit(Polarity::Both, visitor)))
            .kind_list()
    }
}

impl Reads {
    /// Whether the result depends on nothing but variables and constants.
    pub fn is_pure(&self) -> bool {
        self.kinds.is_empty() && !self.whole_position && !self.draws
    }

    pub fn kind_list(&self) -> Vec<KindId> {
        let mut kinds: Vec<KindId> = self.kinds.iter().map(|&(kind, _)| kind).collect();
        kinds.dedup();
        kinds
    }
}
