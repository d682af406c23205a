//! Small questions about a rule's parts, which the lints and the graph of rules ask.

use crate::compile::ir::{Action, Condition, Effect, Expr, Node, Pattern, Shape, Slot, Target};
use crate::compile::{Polarity, Visit};
use crate::eval::Verb;
use crate::value::{KindId, Type, Word};

/// Every action, however deeply it is nested, and whether a `for` repeats it.
pub(crate) fn all_actions(actions: &[Action]) -> Vec<(&Effect, bool)> {
    let mut all = Vec::new();
    let mut pending = vec![(actions, false)];
    while let Some((block, repeats)) = pending.pop() {
        for Action { effect, .. } in block {
            all.push((effect, repeats));
            match effect {
                Effect::If(_, then, otherwise) => {
                    pending.extend([(&then[..], repeats), (otherwise, repeats)])
                }
                Effect::For(_, body) => pending.push((body, true)),
                _ => {}
            }
        }
    }
    all
}

/// Whether nothing fires after it.
pub(crate) fn ends_the_run(effect: &Effect) -> bool {
    use Verb::{Choose, Draw, Halt, Lose, Resign, Win};
    matches!(effect, Effect::Signal(Halt | Win | Lose | Draw | Choose | Resign, _))
}

pub(crate) fn kind_of_value(fact: &Expr) -> Option<KindId> {
    match fact.ty {
        Type::Fact(kind) => kind,
        _ => None,
    }
}

pub(crate) fn kind_of_target(target: &Target) -> Option<KindId> {
    match target {
        Target::Matched(kind, _) => Some(*kind),
        Target::Value(fact) => kind_of_value(fact),
    }
}

/// The variables that a condition reads.
pub(crate) fn slots_read(condition: &Condition) -> Vec<Slot> {
    let mut slots = Vec::new();
    condition.visit(Polarity::Both, &mut |part: Visit, _| slots.extend(part.variable()));
    slots
}

/// The patterns that stand directly in a list of conditions.
pub(crate) fn patterns(conditions: &[Condition]) -> impl Iterator<Item = (&Condition, &Pattern)> {
    conditions.iter().filter_map(|condition| Some((condition, condition.pattern()?)))
}

pub(crate) fn unconverted(expr: &Expr) -> &Expr {
    match &expr.node {
        Node::Convert(inner, _) => unconverted(inner),
        _ => expr,
    }
}

/// A value that is plain enough to recognise where it is written again.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Term {
    Variable(Slot),
    Constant(Word),
}

impl Term {
    pub fn of(expr: &Expr) -> Option<Self> {
        let expr = unconverted(expr);
        expr.variable().map(Self::Variable).or(expr.constant().map(Self::Constant))
    }

    pub fn in_field(shape: &Shape) -> Option<Self> {
        match shape {
            Shape::Bind(slot) => Some(Self::Variable(*slot)),
            Shape::Equal(value) => Self::of(value),
            Shape::Any | Shape::List(_) => None,
        }
    }
}
