//! A pre-order walk over the IR, which the analyses share. It tracks the polarity of each part.

use super::ir::{Action, Condition, Effect, Expr, Node, Pattern, Shape, Slot, Target, Test};

/// How adding a fact can affect whether a rule holds. Removing the fact has the opposite effect.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Polarity {
    /// The fact can only make the rule hold, as under `exists`.
    Positive,
    /// The fact can only make the rule fail, as under `not`.
    Negative,
    /// The fact can do either, as in an aggregate.
    Both,
}

impl Polarity {
    /// Composes polarities as signs multiply: `inner` is that of a part nested in one with this polarity.
    pub fn then(self, inner: Self) -> Self {
        match (self, inner) {
            (Self::Both, _) | (_, Self::Both) => Self::Both,
            _ if self == inner => Self::Positive,
            _ => Self::Negative,
        }
    }

    /// Whether adding a fact, or removing one if `added` is false, can make the rule hold.
    pub fn can_help(self, added: bool) -> bool {
        match self {
            Self::Positive => added,
            Self::Negative => !added,
            Self::Both => true,
        }
    }

    /// Whether that change can make the rule fail.
    pub fn can_hinder(self, added: bool) -> bool {
        self.can_help(!added)
    }
}

/// A part of the IR that a walk has reached.
#[derive(Clone, Copy)]
pub(crate) enum Visit<'a> {
    Expr(&'a Expr),
    Pattern(&'a Pattern),
}

type Visitor<'v, 'a> = &'v mut dyn FnMut(Visit<'a>, Polarity);

impl Expr {
    pub fn visit<'a>(&'a self, polarity: Polarity, visitor: Visitor<'_, 'a>) {
        use Polarity::Both;
        visitor(Visit::Expr(self), polarity);
        match &self.node {
            Node::Constant(_) | Node::Variable(_) | Node::Position | Node::Native => {}
            Node::Arithmetic(_, a, b) | Node::Otherwise(a, b) | Node::Ask(a, b) => {
                a.visit(Both, visitor);
                b.visit(Both, visitor);
            }
            Node::Builtin(_, args) | Node::Fact(_, args) | Node::Call(_, args) => {
                for arg in args {
                    arg.visit(Both, visitor);
                }
            }
            Node::Member(inner, _) | Node::Random(inner) | Node::AskFor(inner, _) => {
                inner.visit(Both, visitor)
            }
            Node::Convert(inner, _) => inner.visit(polarity, visitor),
            Node::Holds(conditions) => visit_all(conditions, polarity, visitor),
            Node::If(test, then, otherwise) => {
                visit_all(test, Both, visitor);
                then.visit(polarity, visitor);
                otherwise.visit(polarity, visitor);
            }
            Node::Block(lets, value) => {
                for (shape, bound) in lets {
                    bound.visit(Both, visitor);
                    shape.visit(visitor);
                }
                value.visit(polarity, visitor);
            }
            Node::Aggregate(_, item, conditions) => {
                visit_all(conditions, Both, visitor);
                item.visit(Both, visitor);
            }
            Node::After { chosen, sample, value } => {
                chosen.visit(Both, visitor);
                sample.visit(Both, visitor);
                value.visit(Both, visitor);
            }
        }
    }

    /// The variables that this expression reads, once for each use.
    pub fn variables(&self) -> Vec<Slot> {
        let mut slots = Vec::new();
        self.visit(Polarity::Both, &mut |part, _| {
            if let Some(slot) = part.variable() {
                slots.push(slot);
            }
        });
        slots
    }
}

impl Visit<'_> {
    pub fn variable(self) -> Option<Slot> {
        match self {
            Self::Expr(expr) => expr.variable(),
            Self::Pattern(_) => None,
        }
    }
}

impl Shape {
    pub fn visit<'a>(&'a self, visitor: Visitor<'_, 'a>) {
        match self {
            Self::Equal(expr) => expr.visit(Polarity::Both, visitor),
            Self::List(items) | Self::Parts(_, items) => {
                for item in items {
                    item.visit(visitor);
                }
            }
            Self::Any | Self::Bind(_) => {}
        }
    }
}

impl Condition {
    pub fn visit<'a>(&'a self, polarity: Polarity, visitor: Visitor<'_, 'a>) {
        if let Test::Pattern(pattern) = &self.test {
            visitor(Visit::Pattern(pattern), polarity);
        }
        self.visit_inside(polarity, visitor);
    }

    /// Like [`Condition::visit`], but if the condition is a pattern, visits only what is in its fields.
    pub fn visit_inside<'a>(&'a self, polarity: Polarity, visitor: Visitor<'_, 'a>) {
        match &self.test {
            Test::Pattern(pattern) => {
                for field in &pattern.fields {
                    field.visit(visitor);
                }
            }
            Test::Compare(_, a, b) => {
                a.visit(Polarity::Both, visitor);
                b.visit(Polarity::Both, visitor);
            }
            Test::IsTrue(test) => test.visit(polarity, visitor),
            Test::Let(shape, source) | Test::Each { shape, source, .. } => {
                source.visit(Polarity::Both, visitor);
                shape.visit(visitor);
            }
            Test::Not(inner) => visit_all(inner, polarity.then(Polarity::Negative), visitor),
            Test::Exists(inner) => visit_all(inner, polarity, visitor),
            Test::Distinct { branches, .. } => {
                for branch in branches {
                    visit_all(branch, polarity, visitor);
                }
            }
        }
    }
}

pub(crate) fn visit_all<'a>(conditions: &'a [Condition], polarity: Polarity, visitor: Visitor<'_, 'a>) {
    for condition in conditions {
        condition.visit(polarity, visitor);
    }
}

impl Action {
    pub fn visit<'a>(&'a self, visitor: Visitor<'_, 'a>) {
        use Polarity::Both;
        if let Effect::Retract(Target::Value(fact)) | Effect::Modify(Target::Value(fact), _) = &self.effect {
            fact.visit(Both, visitor);
        }
        match &self.effect {
            Effect::Assert(_, args) | Effect::Derive(_, args) | Effect::Signal(_, args) => {
                for arg in args {
                    arg.visit(Both, visitor);
                }
            }
            Effect::AssertValue(value) => value.visit(Both, visitor),
            Effect::Let(shape, value) => {
                value.visit(Both, visitor);
                shape.visit(visitor);
            }
            Effect::Call(call) => {
                for (_, value) in &call.arguments {
                    value.visit(Both, visitor);
                }
            }
            Effect::Modify(_, changes) => {
                for (_, value) in changes {
                    value.visit(Both, visitor);
                }
            }
            Effect::Retract(_) | Effect::Inlined(_) => {}
            Effect::If(test, then, otherwise) => {
                visit_all(test, Both, visitor);
                for action in then.iter().chain(otherwise) {
                    action.visit(visitor);
                }
            }
            Effect::For(each, body) => {
                visit_all(each, Both, visitor);
                for action in body {
                    action.visit(visitor);
                }
            }
        }
        if let Some(body) = self.effect.action_body() {
            for action in &body.actions {
                action.visit(visitor);
            }
        }
    }
}
