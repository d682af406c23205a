//! Which conditions cannot raise an error, and so may be reordered.

use crate::compile::ir::{Condition, Expr, Node, Shape, Test};
use crate::compile::{Model, Polarity, Visit, visit_all};
use crate::eval::{Aggregate, Builtin};
use crate::syntax::ast::Arithmetic;
use crate::value::Type;

/// Whether a search for one match may try the facts in any order, because no test can raise an error.
pub(super) fn all_are_safe_in_any_order(conditions: &[Condition]) -> bool {
    let mut is_safe = conditions.iter().all(|condition| match &condition.test {
        Test::IsTrue(test) => test.ty == Type::Bool,
        Test::Each { source, .. } => matches!(source.ty, Type::List(_)),
        _ => true,
    });
    visit_all(conditions, Polarity::Both, &mut |part, _| {
        let Visit::Expr(expr) = part else { return };
        is_safe &= match &expr.node {
            Node::Constant(_) | Node::Variable(_) | Node::Holds(_) | Node::Otherwise(..) => true,
            Node::Arithmetic(op, a, b) => is_safe_arithmetic(*op, a, b),
            Node::Builtin(function, args) => never_fails(*function, args),
            _ => false,
        };
    });
    is_safe
}

/// Whether a test or a `let` cannot raise an error, allowing for aggregates of plain variables.
pub(super) fn is_safe_anywhere(condition: &Condition, model: &Model) -> bool {
    match &condition.test {
        Test::Compare(_, a, b) => is_safe_value(a, model) && is_safe_value(b, model),
        Test::Let(Shape::Bind(_), value) => is_safe_value(value, model),
        Test::Not(inner) | Test::Exists(inner) => all_are_safe_in_any_order(inner),
        _ => false,
    }
}

/// The same for a value, which may be a call of a function whose body is such an aggregate.
pub(super) fn is_safe_value(expr: &Expr, model: &Model) -> bool {
    match &expr.node {
        Node::Call(function, args) => {
            let declared = &model.functions[function.index()];
            declared.native.is_none()
                && args.iter().all(is_atom)
                && declared.body.as_ref().is_some_and(is_safe_aggregate)
        }
        _ => is_safe_aggregate(expr),
    }
}

fn is_safe_aggregate(expr: &Expr) -> bool {
    match &expr.node {
        Node::Aggregate(aggregate, item, conditions) => {
            let can_reduce = match aggregate {
                Aggregate::Count | Aggregate::Min | Aggregate::Max | Aggregate::First => true,
                Aggregate::Sum | Aggregate::Mean => item.ty.is_int(),
                Aggregate::Collect => false,
            };
            can_reduce && is_atom(item) && all_are_safe_in_any_order(conditions)
        }
        Node::Otherwise(a, b) => is_safe_aggregate(a) && is_safe_aggregate(b),
        _ => is_atom(expr),
    }
}

/// Whether both operands are numbers, and enough of them are bounded that overflow is not a concern.
fn is_safe_arithmetic(op: Arithmetic, a: &Expr, b: &Expr) -> bool {
    if !a.ty.is_number() || !b.ty.is_number() {
        return false;
    }
    let is_bounded = |expr: &Expr| expr.constant().is_some() || matches!(expr.ty, Type::Range(..));
    match op {
        Arithmetic::Add | Arithmetic::Subtract => is_bounded(a) || is_bounded(b),
        Arithmetic::Multiply => is_bounded(a) && is_bounded(b),
        _ => false,
    }
}

fn never_fails(function: Builtin, args: &[Expr]) -> bool {
    match function {
        Builtin::InList => matches!(args[1].ty, Type::List(_)),
        Builtin::InRange => args[1].ty.is_int() && args[2].ty.is_int(),
        _ => false,
    }
}

/// Whether a condition only compares or binds variables and constants, so it is cheap and needs no guard.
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
        Shape::List(items) | Shape::Parts(_, items) => items.iter().all(compares_only_atoms),
    }
}
