//! The patterns that a condition reads besides the rule's own, through calls too.

use super::assembler::Emitter;
use crate::compile::ir::{Expr, FunctionId, Node, Pattern, RuleDef, Shape, Slot};
use crate::compile::{Polarity, Visit};
use crate::eval::SubqueryId;
use crate::value::{KindId, Type};

/// After so many calls, a function's patterns are no longer listed one by one.
const MAX_CALLS_FOLLOWED: usize = 16;

pub(super) struct NestedRead<'m> {
    pub kind: KindId,
    pub polarity: Polarity,
    /// `None` if any fact of the kind may matter.
    pub pattern: Option<&'m Pattern>,
    pub is_in_a_function: bool,
    /// The columns that are plain variables of the rule, each with its variable.
    pub key: Vec<(usize, Slot)>,
    pub subquery: Option<Enclosing>,
}

/// The outermost subquery that a read is in.
#[derive(Clone)]
pub(super) struct Enclosing {
    pub id: SubqueryId,
    /// For each variable of its key, the rule's variable that has that value, if there is one.
    pub key: Vec<Option<Slot>>,
}

#[derive(Default)]
pub(super) struct NestedReads<'m> {
    pub reads: Vec<NestedRead<'m>>,
    /// How often the rule's variables are used as anything but a whole field of a pattern.
    pub other_uses: i64,
    calls: usize,
}

/// A rule, or a function that it calls.
struct Scope {
    /// Pairs of a slot here and the rule's variable that has its value.
    variables: Vec<(Slot, Slot)>,
    callers: Vec<FunctionId>,
    subquery: Option<Enclosing>,
}

impl Scope {
    fn rule_variable(&self, slot: Slot) -> Option<Slot> {
        self.variables.iter().find(|&&(here, _)| here == slot).map(|&(_, variable)| variable)
    }
}

impl<'m> Emitter<'m> {
    /// The reads in the parts of a rule that `walk` visits.
    pub fn nested_reads(
        &self,
        rule: &RuleDef,
        walk: impl FnOnce(&mut dyn FnMut(Visit<'m>, Polarity)),
    ) -> NestedReads<'m> {
        let variables = rule.variables.iter().map(|&slot| (slot, slot)).collect();
        let scope = Scope { variables, callers: Vec::new(), subquery: None };
        let mut found = NestedReads::default();
        walk(&mut |part, polarity| self.add_reads(part, polarity, &scope, &mut found));
        found
    }

    fn add_reads(&self, part: Visit<'m>, polarity: Polarity, scope: &Scope, found: &mut NestedReads<'m>) {
        match part {
            Visit::Pattern(pattern) => {
                let mut key = Vec::new();
                for (column, field) in pattern.fields.iter().enumerate() {
                    let slot = match field {
                        Shape::Bind(slot) => Some(*slot),
                        Shape::Equal(value) => value.variable(),
                        _ => None,
                    };
                    if let Some(variable) = slot.and_then(|slot| scope.rule_variable(slot)) {
                        key.push((column, variable));
                        found.other_uses -= i64::from(matches!(field, Shape::Equal(_)));
                    }
                }
                found.reads.push(NestedRead {
                    kind: pattern.kind,
                    polarity,
                    pattern: Some(pattern),
                    is_in_a_function: !scope.callers.is_empty(),
                    key,
                    subquery: self.enclosing(part, scope),
                });
            }
            Visit::Expr(Expr { node: Node::Variable(slot), .. }) => {
                found.other_uses += i64::from(scope.rule_variable(*slot).is_some());
            }
            Visit::Expr(Expr { node: Node::Call(function, args), .. }) => {
                self.add_call(*function, args, polarity, self.enclosing(part, scope), scope, found);
            }
            Visit::Expr(_) => {}
        }
    }

    fn add_call(
        &self,
        function: FunctionId,
        args: &[Expr],
        polarity: Polarity,
        subquery: Option<Enclosing>,
        caller: &Scope,
        found: &mut NestedReads<'m>,
    ) {
        let declared = &self.model.functions[function.index()];
        let kinds = &self.summaries.function(function).kinds;
        if self.is_for_a_program
            && !kinds.is_empty()
            && declared.native.is_none()
            && found.calls < MAX_CALLS_FOLLOWED
            && !caller.callers.contains(&function)
            && let Some(body) = &declared.body
        {
            let mut variables = Vec::new();
            for (index, arg) in args.iter().enumerate() {
                if let Some(variable) = passed_variable(arg).and_then(|slot| caller.rule_variable(slot)) {
                    variables.push((Slot::new(index), variable));
                    found.other_uses -= 1;
                }
            }
            found.calls += 1;
            let scope = Scope { variables, callers: [&caller.callers[..], &[function]].concat(), subquery };
            body.visit(polarity, &mut |part, polarity| self.add_reads(part, polarity, &scope, found));
            return;
        }
        for &(kind, inner) in kinds {
            let polarity = polarity.then(inner);
            let is_same = |read: &NestedRead| {
                (read.kind, read.polarity) == (kind, polarity)
                    && read.pattern.is_none()
                    && read.subquery.is_none()
            };
            if !found.reads.iter().any(is_same) {
                let subquery = subquery.clone();
                let key = Vec::new();
                found.reads.push(NestedRead {
                    kind,
                    polarity,
                    pattern: None,
                    is_in_a_function: true,
                    key,
                    subquery,
                });
            }
        }
    }

    fn enclosing(&self, part: Visit, scope: &Scope) -> Option<Enclosing> {
        if scope.subquery.is_some() {
            return scope.subquery.clone();
        }
        let id = self.subqueries.around(part)?;
        let key = self.subqueries.get(id).key.iter().map(|&slot| scope.rule_variable(slot)).collect();
        Some(Enclosing { id, key })
    }
}

/// The variable that an argument equals. A conversion to a float may round, and so does not count.
fn passed_variable(arg: &Expr) -> Option<Slot> {
    match &arg.node {
        Node::Convert(inner, to) if !to.allows_list && !matches!(to.ty, Type::Float | Type::List(_)) => {
            inner.variable()
        }
        _ => arg.variable(),
    }
}
