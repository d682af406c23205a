//! One walk over expressions and conditions, for every analysis.

use super::ir::{Action, Condition, Effect, Expr, Node, Pattern, Shape, Slot, Target, Test};

/// How a fact's arrival can bear on whether a rule holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Polarity {
    /// It can only help, as under `exists`.
    Positive,
    /// It can only hinder, as under `not`.
    Negative,
    /// It can do either, as in an aggregate.
    Both,
}

impl Polarity {
    /// The polarity of something that has `inner` within a part that has this one.
    pub fn then(self, inner: Self) -> Self {
        match (self, inner) {
            (Self::Both, _) | (_, Self::Both) => Self::Both,
            _ if self == inner => Self::Positive,
            _ => Self::Negative,
        }
    }

    pub fn can_help(self, added: bool) -> bool {
        self != if added { Self::Negative } else { Self::Positive }
    }

    pub fn can_hinder(self, added: bool) -> bool {
        self.can_help(!added)
    }
}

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
                [a, b].into_iter().for_each(|part| part.visit(Both, visitor))
            }
            Node::Builtin(_, args) | Node::Fact(_, args) | Node::Call(_, args) => {
                args.iter().for_each(|arg| arg.visit(Both, visitor))
            }
            Node::Member(inner, _) | Node::Random(inner) => inner.visit(Both, visitor),
            Node::Convert(inner, _) => inner.visit(polarity, visitor),
            Node::Holds(conditions) => visit_all(conditions, polarity, visitor),
            Node::If(test, then, otherwise) => {
                visit_all(test, Both, visitor);
                [then, otherwise].into_iter().for_each(|branch| branch.visit(polarity, visitor));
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
                [chosen, sample, value].into_iter().for_each(|part| part.visit(Both, visitor))
            }
        }
    }

    pub fn variables(&self) -> Vec<Slot> {
        let mut slots = Vec::new();
        self.visit(Polarity::Both, &mut |part, _| slots.extend(part.variable()));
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
            Self::List(items) => items.iter().for_each(|item| item.visit(visitor)),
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

    /// Visits all but the pattern that the condition itself is.
    pub fn visit_inside<'a>(&'a self, polarity: Polarity, visitor: Visitor<'_, 'a>) {
        match &self.test {
            Test::Pattern(pattern) => pattern.fields.iter().for_each(|field| field.visit(visitor)),
            Test::Compare(_, a, b) => [a, b].into_iter().for_each(|side| side.visit(Polarity::Both, visitor)),
            Test::IsTrue(test) => test.visit(polarity, visitor),
            Test::Let(shape, source) | Test::Each { shape, source, .. } => {
                source.visit(Polarity::Both, visitor);
                shape.visit(visitor);
            }
            Test::Not(inner) => visit_all(inner, polarity.then(Polarity::Negative), visitor),
            Test::Exists(inner) => visit_all(inner, polarity, visitor),
            Test::Distinct { branches, .. } => {
                branches.iter().for_each(|branch| visit_all(branch, polarity, visitor))
            }
        }
    }
}

pub(crate) fn visit_all<'a>(conditions: &'a [Condition], polarity: Polarity, visitor: Visitor<'_, 'a>) {
    conditions.iter().for_each(|condition| condition.visit(polarity, visitor));
}

impl Action {
    pub fn visit<'a>(&'a self, visitor: Visitor<'_, 'a>) {
        use Polarity::Both;
        if let Effect::Retract(Target::Value(fact)) | Effect::Modify(Target::Value(fact), _) = &self.effect {
            fact.visit(Both, visitor);
        }
        match &self.effect {
            Effect::Assert(_, args) | Effect::Derive(_, args) | Effect::Signal(_, args) => {
                args.iter().for_each(|arg| arg.visit(Both, visitor))
            }
            Effect::AssertValue(value) | Effect::Let(_, value) => value.visit(Both, visitor),
            Effect::Modify(_, changes) => changes.iter().for_each(|(_, value)| value.visit(Both, visitor)),
            Effect::Retract(_) => {}
            Effect::If(test, then, otherwise) => {
                visit_all(test, Both, visitor);
                then.iter().chain(otherwise).for_each(|action| action.visit(visitor));
            }
            Effect::For(each, body) => {
                visit_all(each, Both, visitor);
                body.iter().for_each(|action| action.visit(visitor));
            }
        }
    }
}
