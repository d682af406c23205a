//! Which conditions cannot fail, and so may be tried out of turn.

use crate::compile::ir::{Condition, Expr, Node, Shape, Test};
use crate::compile::visit::{Polarity, Visit, visit_all};
use crate::eval::Builtin;
use crate::syntax::ast::Arithmetic;
use crate::value::Type;

/// Whether it makes no difference which facts a search for one match tries first.
pub(super) fn all_are_safe_in_any_order(conditions: &[Condition]) -> bool {
    let is_small = |expr: &Expr| expr.constant().is_some() || matches!(expr.ty, Type::Range(..));
    let mut is_safe = conditions.iter().all(|condition| match &condition.test {
        Test::IsTrue(test) => test.ty == Type::Bool,
        Test::Each { source, .. } => matches!(source.ty, Type::List(_)),
        _ => true,
    });
    visit_all(conditions, Polarity::Both, &mut |part, _| {
        let Visit::Expr(expr) = part else { return };
        is_safe &= match &expr.node {
            Node::Constant(_) | Node::Variable(_) | Node::Holds(_) | Node::Otherwise(..) => true,
            Node::Arithmetic(Arithmetic::Add | Arithmetic::Subtract, a, b) => is_small(a) || is_small(b),
            Node::Arithmetic(Arithmetic::Multiply, a, b) => is_small(a) && is_small(b),
            Node::Builtin(function, args) => never_fails(*function, args),
            _ => false,
        };
        if let Node::Arithmetic(_, a, b) = &expr.node {
            is_safe &= a.ty.is_number() && b.ty.is_number();
        }
    });
    is_safe
}

fn never_fails(function: Builtin, args: &[Expr]) -> bool {
    match function {
        Builtin::InList => matches!(args[1].ty, Type::List(_)),
        Builtin::InRange => args[1].ty.is_int() && args[2].ty.is_int(),
        _ => false,
    }
}

/// Whether it is a cheap test of variables that needs no guard.
pub(super) fn is_simple_filter(condition: &Condition) -> bool {
    match &condition.test {
        Test::Compare(_, a, b) => is_atom(a) && is_atom(b),
        Test::IsTrue(Expr { node: Node::Builtin(function, args), .. }) => {
            never_fails(*function, args) && args.iter().all(is_atom)
        }
        Test::Let(shape, value) => is_atom(value) && compares_only_atoms(shape),
        _ => false,
    }
}

fn is_atom(expr: &Expr) -> bool {
    matches!(expr.node, Node::Constant(_) | Node::Variable(_))
}

fn compares_only_atoms(shape: &Shape) -> bool {
    match shape {
        Shape::Any | Shape::Bind(_) => true,
        Shape::Equal(value) => is_atom(value),
        Shape::List(items) => items.iter().all(compares_only_atoms),
    }
}
