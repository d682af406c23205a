//! Writes a rule's watches: one for each nested pattern whose facts can change.

use super::assembler::Emitter;
use super::equations::is_polynomial;
use super::planner::Start;
use crate::compile::ir::{Expr, Node, Pattern, RuleDef, Shape, Slot};
use crate::compile::{Polarity, RuleId, Trigger, Visit, Watch, WatchId};
use crate::value::KindId;

/// A read of facts from inside one of a rule's conditions.
struct NestedRead<'m> {
    kind: KindId,
    polarity: Polarity,
    /// The index of the condition.
    condition: usize,
    /// `None` if the pattern is inside a function.
    pattern: Option<&'m Pattern>,
}

impl<'m> Emitter<'m> {
    pub fn watches(&mut self, id: RuleId, declared: &'m RuleDef) -> Vec<WatchId> {
        let mut watches = Vec::new();
        for read in self.nested_reads(declared) {
            if self.can_change(read.kind, declared.owner) {
                watches.push(self.watch(id, declared, read));
            }
        }
        watches
    }

    /// The reads inside functions are listed once for each kind and polarity.
    fn nested_reads(&self, declared: &'m RuleDef) -> Vec<NestedRead<'m>> {
        let mut reads = Vec::new();
        for (index, condition) in declared.conditions.iter().enumerate() {
            condition.visit_inside(Polarity::Positive, &mut |part, polarity| match part {
                Visit::Pattern(pattern) => {
                    let kind = pattern.kind;
                    reads.push(NestedRead { kind, polarity, condition: index, pattern: Some(pattern) });
                }
                Visit::Expr(Expr { node: Node::Call(function, _), .. }) => {
                    for &(kind, inner) in &self.summaries.function(*function).kinds {
                        let polarity = polarity.then(inner);
                        let is_same = |read: &NestedRead| {
                            read.kind == kind && read.polarity == polarity && read.pattern.is_none()
                        };
                        if !reads.iter().any(is_same) {
                            reads.push(NestedRead { kind, polarity, condition: index, pattern: None });
                        }
                    }
                }
                Visit::Expr(_) => {}
            });
        }
        reads
    }

    fn watch(&mut self, rule: RuleId, declared: &'m RuleDef, read: NestedRead<'m>) -> WatchId {
        let mut key = Vec::new();
        let mut reseed = None;
        if let Some(pattern) = read.pattern {
            key = watch_key(pattern, declared);
            // The fact is worth using as a seed only if it constrains the rule's variables.
            if !key.is_empty() || has_equation(pattern, declared) {
                reseed = Some(self.plan(rule, Start::Watched(read.condition, pattern)));
            }
        }
        let id = WatchId::new(self.watches.len());
        self.watches.push(Watch { rule, polarity: read.polarity, key, reseed });
        let triggers = &mut self.triggers[declared.owner as usize];
        triggers.add(read.kind, read.pattern, declared, Trigger::Watch(id), self.model);
        id
    }
}

/// The columns of a nested pattern that are plain variables of the rule, each with its variable.
fn watch_key(pattern: &Pattern, rule: &RuleDef) -> Vec<(usize, Slot)> {
    let mut key = Vec::new();
    for (column, field) in pattern.fields.iter().enumerate() {
        let variable = match field {
            Shape::Bind(slot) => Some(*slot),
            Shape::Equal(value) => value.variable(),
            Shape::Any | Shape::List(_) | Shape::Parts(..) => None,
        };
        if let Some(slot) = variable
            && rule.variables.contains(&slot)
        {
            key.push((column, slot));
        }
    }
    key
}

/// Whether a field of a nested pattern is arithmetic on the rule's variables, which the planner may solve.
fn has_equation(pattern: &Pattern, rule: &RuleDef) -> bool {
    pattern.fields.iter().any(|field| {
        let Shape::Equal(value) = field else { return false };
        is_polynomial(value) && value.variables().iter().any(|slot| rule.variables.contains(slot))
    })
}
