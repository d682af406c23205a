//! The variables that some conditions read from outside, and how they use them.

use crate::compile::ir::{Condition, Expr, Node, Shape, Slot, Test};
use crate::compile::{Polarity, Visit};

/// Some conditions, and an expression that is evaluated for their matches.
#[derive(Clone, Copy)]
pub(super) struct Part<'a, 'm> {
    pub conditions: &'a [&'m Condition],
    pub value: Option<&'m Expr>,
}

impl<'m> Part<'_, 'm> {
    pub fn visit(&self, visitor: &mut dyn FnMut(Visit<'m>, Polarity)) {
        for condition in self.conditions {
            condition.visit(Polarity::Both, visitor);
        }
        if let Some(value) = self.value {
            value.visit(Polarity::Both, visitor);
        }
    }

    /// The variables that it reads and does not bind, in order of first use.
    pub fn free_variables(&self) -> Vec<Slot> {
        let mut bound = Vec::new();
        let mut free = Vec::new();
        for condition in self.conditions {
            add_bound(condition, &mut bound);
        }
        self.visit(&mut |part, _| {
            let Visit::Expr(expr) = part else { return };
            match &expr.node {
                Node::Variable(slot) if !free.contains(slot) => free.push(*slot),
                Node::Holds(inner) | Node::If(inner, ..) | Node::Aggregate(_, _, inner) => {
                    for condition in inner {
                        add_bound(condition, &mut bound);
                    }
                }
                Node::Block(lets, _) => {
                    for (shape, _) in lets {
                        shape.add_bound(&mut bound);
                    }
                }
                _ => {}
            }
        });
        free.retain(|slot| !bound.contains(slot));
        free
    }

    /// Whether each use of a variable is as a whole field of a pattern.
    pub fn only_compares(&self, variable: Slot) -> bool {
        let mut other_uses = 0;
        self.visit(&mut |part, _| match part {
            Visit::Pattern(pattern) => {
                other_uses -=
                    pattern.fields.iter().filter(|field| is_variable(field, variable)).count() as i64;
            }
            Visit::Expr(expr) => other_uses += i64::from(expr.variable() == Some(variable)),
        });
        other_uses == 0
    }
}

/// Whether a field must equal this variable.
pub(super) fn is_variable(field: &Shape, variable: Slot) -> bool {
    matches!(field, Shape::Equal(value) if value.variable() == Some(variable))
}

/// Appends the slots that a condition binds, for those below it or for itself.
fn add_bound(condition: &Condition, slots: &mut Vec<Slot>) {
    slots.extend(condition.bound());
    let nested = match &condition.test {
        Test::Not(inner) | Test::Exists(inner) => std::slice::from_ref(inner),
        Test::Distinct { branches, .. } => branches,
        _ => &[],
    };
    for inner in nested.iter().flatten() {
        add_bound(inner, slots);
    }
}
