//! Effect analysis: which facts a piece of code can read, through any calls.

use std::collections::BTreeSet;

use crate::compile::ir::{Condition, Expr, FunctionId, Node};
use crate::compile::{Model, Polarity, RuleId, Visit, visit_all};
use crate::value::KindId;

/// What a piece of code can depend on, besides its variables.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Reads {
    pub kinds: BTreeSet<(KindId, Polarity)>,
    /// Whether the code can read the whole position: by `position()`, `after` or a `native` with no body.
    pub whole_position: bool,
    /// Whether the code uses `after`.
    pub looks_ahead: bool,
    /// Whether the code uses `random` or `ask`, which must be evaluated exactly as often as they are written.
    pub calls_random: bool,
}

/// What each function reads, directly or through its callees.
///
/// This is an interprocedural analysis by function summaries. Every summary starts empty, and is recomputed
/// from the function's body and its callees' summaries until none changes. The result is the least fixed
/// point, so recursion needs no special case.
pub(crate) struct Summaries(Vec<Reads>);

impl Summaries {
    pub fn new(model: &Model) -> Self {
        let mut summaries = Self(vec![Reads::default(); model.functions.len()]);
        let count = model.functions.len();
        let mut changed = true;
        while changed {
            changed = false;
            // A pass in each direction settles a long chain of calls, whichever way it is declared.
            for index in (0..count).chain((0..count).rev()) {
                let Some(body) = &model.functions[index].body else { continue };
                let reads = summaries.of(|visitor| body.visit(Polarity::Positive, visitor));
                changed |= reads != summaries.0[index];
                summaries.0[index] = reads;
            }
        }
        summaries
    }

    pub fn function(&self, function: FunctionId) -> &Reads {
        &self.0[function.index()]
    }

    /// What these conditions can read, with the polarity that each kind has in them.
    pub fn of_conditions(&self, conditions: &[Condition]) -> Reads {
        self.of(|visitor| visit_all(conditions, Polarity::Positive, visitor))
    }

    /// What an expression can read. Every kind has the polarity `Both`.
    pub fn of_expr(&self, expr: &Expr) -> Reads {
        self.of(|visitor| expr.visit(Polarity::Both, visitor))
    }

    /// What the parts that `walk` visits can read.
    pub fn of<'a>(&self, walk: impl FnOnce(&mut dyn FnMut(Visit<'a>, Polarity))) -> Reads {
        let mut reads = Reads::default();
        walk(&mut |part, polarity| match part {
            Visit::Pattern(pattern) => {
                reads.kinds.insert((pattern.kind, polarity));
            }
            Visit::Expr(Expr { node, .. }) => match node {
                Node::Position | Node::Native => reads.whole_position = true,
                Node::After { .. } => {
                    reads.whole_position = true;
                    reads.looks_ahead = true;
                }
                Node::Random(_) | Node::Ask(..) | Node::AskFor(..) => reads.calls_random = true,
                Node::Call(function, _) => {
                    let callee = self.function(*function);
                    for &(kind, inner) in &callee.kinds {
                        reads.kinds.insert((kind, polarity.then(inner)));
                    }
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
    #[cfg(feature = "cli")]
    pub fn are_pure(&self, functions: &[FunctionId]) -> Vec<bool> {
        let summaries = Summaries::new(self);
        functions.iter().map(|&function| summaries.function(function).is_pure()).collect()
    }

    /// The kinds that these rules' conditions can read.
    pub fn kinds_read_by(&self, rules: &[RuleId]) -> Vec<KindId> {
        let reads = Summaries::new(self).of(|visitor| {
            for rule in rules {
                visit_all(&self.rules[rule.index()].conditions, Polarity::Both, visitor);
            }
        });
        reads.kind_list()
    }
}

impl Reads {
    /// Whether the result depends on nothing but variables and constants.
    pub fn is_pure(&self) -> bool {
        self.kinds.is_empty() && !self.whole_position && !self.calls_random
    }

    /// The kinds that are read, in order and each once.
    pub fn kind_list(&self) -> Vec<KindId> {
        let mut kinds: Vec<KindId> = self.kinds.iter().map(|&(kind, _)| kind).collect();
        kinds.dedup();
        kinds
    }
}
