//! Small questions about a rule's conditions and actions, which the lints and the other analyses share.

use crate::compile::Polarity;
use crate::compile::ir::{Action, ActionCall, Condition, Effect, Expr, Node, Pattern, Shape, Slot, Target};
use crate::eval::Verb;
use crate::value::{KindId, Type, Word};

/// Every action, however deeply it is nested, and whether a `for` or a recursion repeats it.
pub(crate) fn all_actions(actions: &[Action]) -> Vec<(&Effect, bool)> {
    let mut all = Vec::new();
    let mut pending = vec![(actions, false)];
    while let Some((block, repeats)) = pending.pop() {
        for Action { effect, .. } in block {
            all.push((effect, repeats));
            match effect {
                Effect::If(_, then, otherwise) => {
                    pending.push((then, repeats));
                    pending.push((otherwise, repeats));
                }
                Effect::For(_, body) => pending.push((body, true)),
                Effect::Inlined(body) => pending.push((&body.actions, repeats)),
                Effect::Call(ActionCall { body: Some(body), .. }) => pending.push((&body.actions, true)),
                _ => {}
            }
        }
    }
    all
}

/// The actions that always run when the block does: its own, and those that its `do`s inline.
pub(crate) fn unconditional(block: &[Action]) -> Vec<&Action> {
    let mut all = Vec::new();
    for action in block {
        match &action.effect {
            Effect::Inlined(body) => all.extend(unconditional(&body.actions)),
            _ => all.push(action),
        }
    }
    all
}

/// Whether no rule fires after this effect.
pub(crate) fn ends_the_run(effect: &Effect) -> bool {
    use Verb::{Choose, Draw, Halt, Lose, Resign, Win};
    matches!(effect, Effect::Signal(Halt | Win | Lose | Draw | Choose | Resign, _))
}

/// The kind of fact that an expression gives, if its type says.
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
    condition.visit(Polarity::Both, &mut |part, _| {
        if let Some(slot) = part.variable() {
            slots.push(slot);
        }
    });
    slots
}

/// The conditions in the list that are patterns. Nested patterns are left out.
pub(crate) fn patterns(conditions: &[Condition]) -> impl Iterator<Item = (&Condition, &Pattern)> {
    conditions.iter().filter_map(|condition| Some((condition, condition.pattern()?)))
}

/// The expression without the type conversions around it.
pub(crate) fn unconverted(expr: &Expr) -> &Expr {
    match &expr.node {
        Node::Convert(inner, _) => unconverted(inner),
        _ => expr,
    }
}

/// A variable or a constant. Two equal terms are known to have the same value.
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
            Shape::Any | Shape::List(_) | Shape::Parts(..) => None,
        }
    }
}
