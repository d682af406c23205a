//! Syntactic queries on expressions, conditions and actions.

use crate::compile::ir::{Action, Condition, Effect, Expr, FunctionDef, Node, Slot, Target};
use crate::compile::{Polarity, all_actions, visit_all};
use crate::value::KindId;

pub(super) fn unconverted(expr: &Expr) -> &Expr {
    match &expr.node {
        Node::Convert(inner, _) => inner,
        _ => expr,
    }
}

pub(super) fn variables_in(conditions: &[Condition]) -> Vec<Slot> {
    let mut slots = Vec::new();
    visit_all(conditions, Polarity::Both, &mut |part, _| {
        if let Some(slot) = part.variable() {
            slots.push(slot);
        }
    });
    slots
}

/// The slots that the conditions bind, including those that hold the facts that their patterns match.
pub(super) fn bound_by(conditions: &[Condition]) -> Vec<Slot> {
    let mut slots = Vec::new();
    for condition in conditions {
        slots.extend(condition.bound());
        if let Some(pattern) = condition.pattern() {
            slots.push(pattern.row);
        }
    }
    slots
}

/// The variables that actions read, and the matched facts that they change.
pub(super) fn used_by(actions: &[Action]) -> Vec<Slot> {
    let mut slots = Vec::new();
    for action in actions {
        action.visit(&mut |part, _| {
            if let Some(slot) = part.variable() {
                slots.push(slot);
            }
        });
    }
    for (effect, _) in all_actions(actions) {
        if let Effect::Retract(Target::Matched(_, row)) | Effect::Modify(Target::Matched(_, row), _) = effect
        {
            slots.push(*row);
        }
    }
    slots
}

/// Whether any action, at any depth of nesting, passes `test`.
pub(super) fn any_action(actions: &[Action], test: impl Fn(&Effect) -> bool) -> bool {
    all_actions(actions).into_iter().any(|(effect, _)| test(effect))
}

/// Whether the actions can change facts of this kind.
pub(super) fn can_write(actions: &[Action], kind: KindId) -> bool {
    any_action(actions, |effect| match effect {
        Effect::Assert(written, _)
        | Effect::Derive(written, _)
        | Effect::Retract(Target::Matched(written, _))
        | Effect::Modify(Target::Matched(written, _), _) => *written == kind,
        Effect::AssertValue(_) | Effect::Retract(_) | Effect::Modify(..) => true,
        Effect::Let(..)
        | Effect::If(..)
        | Effect::For(..)
        | Effect::Signal(..)
        | Effect::Inlined(_)
        | Effect::Call(_) => false,
    })
}

pub(super) fn body_of(declared: &FunctionDef) -> &Expr {
    declared.body.as_ref().expect("a program that loaded has every body")
}
