//! Solves for the value that a variable must have, before the join reaches the condition that binds it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::assembler::{Emitter, Label};
use crate::compile::ir::{Condition, Expr, Node, RuleDef, Shape, Slot, Test};
use crate::compile::{Polarity, Visit};
use crate::eval::{Builtin, Op, Operand, Register};
use crate::syntax::ast::{Arithmetic, Comparison};
use crate::value::{Heap, Type};

/// A longer list is not worth enumerating just to solve an equation.
const MAX_ENUMERATION_LENGTH: i64 = 64;

/// The side of an equation whose value is known first.
#[derive(Clone, Copy)]
enum Side<'m> {
    Value(Operand),
    Slot(Slot),
    Expr(&'m Expr),
}

/// The equations among a rule's variables, which the planner solves as values become known.
///
/// This is sideways information passing, extended to invert addition and subtraction. Take a rule that
/// matches `cell(?r, ?c)` and `cell(?r + 1, ?c)`. A plan that starts from the second pattern solves for `?r`,
/// and so can look the first up where it would otherwise scan. A solution only narrows a search: the
/// condition that gave the equation is still tested in its turn.
pub(super) struct Equations<'m> {
    rule: &'m RuleDef,
    /// The variables that the plan has bound so far.
    pub bound: FxHashSet<Slot>,
    /// Values for variables that are local to a nested condition. They serve only to solve for others.
    assumed: FxHashMap<Slot, Operand>,
    unsolved: Vec<(Side<'m>, &'m Expr)>,
}

impl<'m> Equations<'m> {
    pub fn new(rule: &'m RuleDef) -> Self {
        let mut unsolved = Vec::new();
        for condition in &rule.conditions {
            match &condition.test {
                Test::Compare(Comparison::Equal, a, b) => {
                    unsolved.push((Side::Expr(a), b));
                    unsolved.push((Side::Expr(b), a));
                }
                Test::Let(Shape::Bind(slot), value) => unsolved.push((Side::Slot(*slot), value)),
                _ => {}
            }
        }
        Self { rule, bound: FxHashSet::default(), assumed: FxHashMap::default(), unsolved }
    }

    /// Adds the equation `value == expr`.
    pub fn add(&mut self, value: Operand, expr: &'m Expr) {
        self.unsolved.push((Side::Value(value), expr));
    }

    /// Where a variable's value is, if it is bound or has been solved for.
    fn known(&self, emitter: &Emitter, slot: Slot) -> Option<Operand> {
        if self.bound.contains(&slot) {
            return Some(Operand::register(slot.register()));
        }
        emitter.required.get(&slot).or(self.assumed.get(&slot)).copied()
    }

    /// Records the value that an unbound variable must have.
    pub fn require(&mut self, emitter: &mut Emitter, slot: Slot, value: Operand) {
        let is_own = self.rule.conditions.iter().any(|condition| condition.bound().contains(&slot));
        if is_own {
            emitter.required.insert(slot, value);
        } else {
            self.assumed.insert(slot, value);
        }
    }

    /// Whether [`Equations::compute`] can give the value of `expr` at this point of the plan.
    pub fn can_compute(&self, emitter: &Emitter, expr: &Expr) -> bool {
        match &expr.node {
            Node::Constant(_) => true,
            Node::Variable(slot) => self.known(emitter, *slot).is_some(),
            Node::Arithmetic(_, a, b) => {
                is_polynomial(expr) && self.can_compute(emitter, a) && self.can_compute(emitter, b)
            }
            _ => false,
        }
    }

    /// Writes code for `expr`. It runs ahead of any guards, so an overflow gives "no value" and not an error.
    pub fn compute(&self, emitter: &mut Emitter<'m>, expr: &'m Expr) -> Operand {
        match &expr.node {
            Node::Arithmetic(op, a, b) => {
                let a = self.compute(emitter, a);
                let b = self.compute(emitter, b);
                soft_arithmetic(emitter, *op, a, b)
            }
            Node::Variable(slot) if let Some(value) = self.known(emitter, *slot) => value,
            _ => emitter.value(expr),
        }
    }

    /// Solves equations until no more can be solved.
    pub fn solve_all(&mut self, emitter: &mut Emitter<'m>) {
        while let Some(index) = self.next_solvable(emitter) {
            let (side, expr) = self.unsolved.swap_remove(index);
            let value = match side {
                Side::Value(value) => value,
                Side::Slot(slot) => self.known(emitter, slot).expect("a solvable equation has a known side"),
                Side::Expr(side) => self.compute(emitter, side),
            };
            self.solve(emitter, expr, value);
        }
    }

    fn next_solvable(&self, emitter: &Emitter) -> Option<usize> {
        self.unsolved
            .iter()
            .position(|&(side, expr)| self.is_known(emitter, side) && self.can_solve(emitter, expr))
    }

    fn is_known(&self, emitter: &Emitter, side: Side) -> bool {
        match side {
            Side::Value(_) => true,
            Side::Slot(slot) => self.known(emitter, slot).is_some(),
            Side::Expr(expr) => self.can_compute(emitter, expr),
        }
    }

    /// Whether `expr` is one unknown variable, plus or minus known values.
    fn can_solve(&self, emitter: &Emitter, expr: &Expr) -> bool {
        match &expr.node {
            Node::Variable(slot) => self.known(emitter, *slot).is_none(),
            Node::Arithmetic(Arithmetic::Add | Arithmetic::Subtract, a, b) if is_polynomial(expr) => {
                (self.can_compute(emitter, b) && self.can_solve(emitter, a))
                    || (self.can_compute(emitter, a) && self.can_solve(emitter, b))
            }
            _ => false,
        }
    }

    /// Solves `expr == value` by undoing one operation at a time.
    fn solve(&mut self, emitter: &mut Emitter<'m>, expr: &'m Expr, value: Operand) {
        let Node::Arithmetic(op, a, b) = &expr.node else {
            let slot = expr.variable().expect("only variables and sums are solved");
            self.require(emitter, slot, value);
            return;
        };
        if self.can_compute(emitter, b) {
            let right = self.compute(emitter, b);
            let left = match op {
                Arithmetic::Add => soft_arithmetic(emitter, Arithmetic::Subtract, value, right),
                _ => soft_arithmetic(emitter, Arithmetic::Add, value, right),
            };
            self.solve(emitter, a, left);
        } else {
            let left = self.compute(emitter, a);
            let right = match op {
                Arithmetic::Add => soft_arithmetic(emitter, Arithmetic::Subtract, value, left),
                _ => soft_arithmetic(emitter, Arithmetic::Subtract, left, value),
            };
            self.solve(emitter, b, right);
        }
    }

    /// Whether enumerating `candidate` would help to solve for a variable that none of `enumerations` binds.
    pub fn is_helped_by(
        &self,
        emitter: &Emitter,
        candidate: &Condition,
        enumerations: &[&Condition],
    ) -> bool {
        let is_enumerated = |slot: &Slot| enumerations.iter().any(|each| each.bound().contains(slot));
        for &(side, expr) in &self.unsolved {
            if !self.is_known(emitter, side) || !is_polynomial(expr) {
                continue;
            }
            let mut unknowns = expr.variables();
            unknowns.retain(|&slot| self.known(emitter, slot).is_none());
            let binds_an_unknown = unknowns.iter().any(|slot| candidate.bound().contains(slot));
            if binds_an_unknown && unknowns.iter().filter(|slot| !is_enumerated(slot)).count() == 1 {
                return true;
            }
        }
        false
    }

    /// Loops over an enumeration from inside a nested condition. The items go to temporaries, since the
    /// condition will bind its own variables when it is tested.
    pub fn assume_each(
        &mut self,
        emitter: &mut Emitter<'m>,
        enumeration: &'m Condition,
        fail: Label,
    ) -> Label {
        let Test::Each { shape, source, .. } = &enumeration.test else { return fail };
        let index = emitter.temporary();
        let item = emitter.temporary();
        let again = emitter.each_item(source, index, item, fail);
        self.assume(emitter, shape, item, again);
        again
    }

    fn assume(&mut self, emitter: &mut Emitter, shape: &Shape, value: Register, fail: Label) {
        match shape {
            Shape::Bind(slot) => {
                self.assumed.entry(*slot).or_insert(Operand::register(value));
            }
            Shape::List(items) => {
                let receivers: Vec<Register> = items.iter().map(|_| emitter.temporary()).collect();
                let into = emitter.register_args(&receivers);
                emitter.push(Op::Unpack { list: Operand::register(value), into, fail: fail.unpatched() });
                for (item, receiver) in items.iter().zip(receivers) {
                    self.assume(emitter, item, receiver, fail);
                }
            }
            Shape::Parts(whole, parts) => {
                emitter.check_whole(*whole, Operand::register(value), fail);
                for (index, part) in parts.iter().enumerate() {
                    let receiver = emitter.temporary();
                    emitter.take_part(*whole, Operand::register(value), index, receiver);
                    self.assume(emitter, part, receiver, fail);
                }
            }
            Shape::Any | Shape::Equal(_) => {}
        }
    }
}

/// Writes arithmetic that gives "no value" where it would raise an error.
pub(super) fn soft_arithmetic(emitter: &mut Emitter, op: Arithmetic, a: Operand, b: Operand) -> Operand {
    let to = emitter.temporary();
    emitter.push(Op::Arithmetic { op, soft: true, to, a, b });
    Operand::register(to)
}

/// Whether `expr` is a variable, a constant, or sums, differences and products of ints.
pub(super) fn is_polynomial(expr: &Expr) -> bool {
    match &expr.node {
        Node::Constant(_) | Node::Variable(_) => true,
        Node::Arithmetic(Arithmetic::Add | Arithmetic::Subtract | Arithmetic::Multiply, a, b) => {
            a.ty.is_int() && b.ty.is_int() && is_polynomial(a) && is_polynomial(b)
        }
        _ => false,
    }
}

/// Whether a condition is an *enumeration*: an `in` over a small constant list or range, with a shape that
/// compares nothing. An enumeration depends on no variable, so it can go anywhere in a join.
pub(super) fn is_enumeration(condition: &Condition, heap: &Heap) -> bool {
    let Test::Each { shape, source, .. } = &condition.test else { return false };
    let mut compares = false;
    shape.visit(&mut |_, _| compares = true);
    let size = match &source.node {
        Node::Constant(list) if matches!(source.ty, Type::List(_)) => Some(heap.parts(*list).len() as i64),
        Node::Builtin(Builtin::Range, ends) => {
            let low = ends[0].constant().and_then(|end| end.as_small());
            let high = ends[1].constant().and_then(|end| end.as_small());
            low.zip(high).map(|(low, high)| high - low)
        }
        _ => None,
    };
    !compares && size.is_some_and(|size| size <= MAX_ENUMERATION_LENGTH)
}

/// The enumerations nested in a condition. Those directly in an `or` are left out, as branches share slots.
pub(super) fn nested_enumerations<'m>(condition: &'m Condition, heap: &Heap) -> Vec<&'m Condition> {
    let mut lists: Vec<&[Condition]> = vec![std::slice::from_ref(condition)];
    condition.visit_inside(Polarity::Both, &mut |part, _| {
        if let Visit::Expr(Expr { node: Node::Aggregate(_, _, inner) | Node::Holds(inner), .. }) = part {
            lists.push(inner);
        }
    });
    let mut enumerations = Vec::new();
    while let Some(list) = lists.pop() {
        for inner in list {
            match &inner.test {
                Test::Not(list) | Test::Exists(list) => lists.push(list),
                _ if is_enumeration(inner, heap) && !std::ptr::eq(inner, condition) => {
                    enumerations.push(inner)
                }
                _ => {}
            }
        }
    }
    enumerations
}
