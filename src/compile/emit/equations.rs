//! Works out the value that a variable must have before the condition that binds it is reached.
//!
//! A plan that starts from `cell(?r + 1, ?c)` can look `cell(?r, ?c)` up, and need not scan for it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::assembler::{Emitter, Label};
use crate::compile::ir::{Condition, Expr, Node, RuleDef, Shape, Slot, Test};
use crate::compile::visit::{Polarity, Visit};
use crate::eval::{Builtin, Op, Operand, Register};
use crate::syntax::ast::{Arithmetic, Comparison};
use crate::value::Heap;

/// A table with more items than this is not gone through just to solve an equation.
const LARGEST_TABLE: i64 = 64;

#[derive(Clone, Copy)]
enum Side<'m> {
    Value(Operand),
    Slot(Slot),
    Expr(&'m Expr),
}

pub(super) struct Equations<'m> {
    rule: &'m RuleDef,
    pub bound: FxHashSet<Slot>,
    /// Values for variables inside a `not` or its kin, which serve only to solve for others.
    supposed: FxHashMap<Slot, Operand>,
    unsolved: Vec<(Side<'m>, &'m Expr)>,
}

impl<'m> Equations<'m> {
    pub fn new(rule: &'m RuleDef) -> Self {
        let mut unsolved = Vec::new();
        for condition in &rule.conditions {
            match &condition.test {
                Test::Compare(Comparison::Equal, a, b) => {
                    unsolved.extend([(Side::Expr(a), b), (Side::Expr(b), a)])
                }
                Test::Let(Shape::Bind(slot), value) => unsolved.push((Side::Slot(*slot), value)),
                _ => {}
            }
        }
        Self { rule, bound: FxHashSet::default(), supposed: FxHashMap::default(), unsolved }
    }

    pub fn add(&mut self, value: Operand, expr: &'m Expr) {
        self.unsolved.push((Side::Value(value), expr));
    }

    pub fn known(&self, emitter: &Emitter, slot: Slot) -> Option<Operand> {
        let promised = || emitter.wanted.get(&slot).or(self.supposed.get(&slot)).copied();
        self.bound.contains(&slot).then_some(Operand::register(slot.register())).or_else(promised)
    }

    /// Notes the value of a variable that is not known yet.
    pub fn require(&mut self, emitter: &mut Emitter, slot: Slot, value: Operand) {
        let is_own = self.rule.conditions.iter().any(|condition| condition.bound().contains(&slot));
        if is_own { &mut emitter.wanted } else { &mut self.supposed }.insert(slot, value);
    }

    /// Whether [`Equations::compute`] can give its value now.
    pub fn can_compute(&self, emitter: &Emitter, expr: &Expr) -> bool {
        match &expr.node {
            Node::Constant(_) => true,
            Node::Variable(slot) => self.known(emitter, *slot).is_some(),
            Node::Arithmetic(_, a, b) => {
                is_linear(expr) && self.can_compute(emitter, a) && self.can_compute(emitter, b)
            }
            _ => false,
        }
    }

    /// This runs ahead of the guards, so an overflow gives no value instead of an error.
    pub fn compute(&self, emitter: &mut Emitter<'m>, expr: &'m Expr) -> Operand {
        match &expr.node {
            Node::Arithmetic(op, a, b) => {
                let a = self.compute(emitter, a);
                let b = self.compute(emitter, b);
                soft(emitter, *op, a, b)
            }
            _ => expr
                .variable()
                .and_then(|slot| self.known(emitter, slot))
                .unwrap_or_else(|| emitter.value(expr)),
        }
    }

    pub fn solve_all(&mut self, emitter: &mut Emitter<'m>) {
        while let Some(place) = self
            .unsolved
            .iter()
            .position(|&(side, expr)| self.is_known(emitter, side) && self.can_solve(emitter, expr))
        {
            let (side, expr) = self.unsolved.swap_remove(place);
            let value = match side {
                Side::Value(value) => value,
                Side::Slot(slot) => self.known(emitter, slot).expect("it was just found known"),
                Side::Expr(side) => self.compute(emitter, side),
            };
            self.solve(emitter, expr, value);
        }
    }

    fn is_known(&self, emitter: &Emitter, side: Side) -> bool {
        match side {
            Side::Value(_) => true,
            Side::Slot(slot) => self.known(emitter, slot).is_some(),
            Side::Expr(expr) => self.can_compute(emitter, expr),
        }
    }

    /// Whether it is one unknown variable, plus or minus what is known.
    fn can_solve(&self, emitter: &Emitter, expr: &Expr) -> bool {
        match &expr.node {
            Node::Variable(slot) => self.known(emitter, *slot).is_none(),
            Node::Arithmetic(Arithmetic::Add | Arithmetic::Subtract, a, b) if is_linear(expr) => {
                [(a, b), (b, a)]
                    .iter()
                    .any(|(open, known)| self.can_compute(emitter, known) && self.can_solve(emitter, open))
            }
            _ => false,
        }
    }

    fn solve(&mut self, emitter: &mut Emitter<'m>, expr: &'m Expr, value: Operand) {
        let Node::Arithmetic(op, a, b) = &expr.node else {
            return self.require(
                emitter,
                expr.variable().expect("only variables and sums are solved"),
                value,
            );
        };
        let is_left_open = self.can_compute(emitter, b);
        let known = self.compute(emitter, if is_left_open { b } else { a });
        let value = match op {
            Arithmetic::Add => soft(emitter, Arithmetic::Subtract, value, known),
            _ if is_left_open => soft(emitter, Arithmetic::Add, value, known),
            _ => soft(emitter, Arithmetic::Subtract, known, value),
        };
        self.solve(emitter, if is_left_open { a } else { b }, value);
    }

    /// Whether going through `table` first would help to solve for a variable that no table binds.
    pub fn waits_for(&self, emitter: &Emitter, table: &Condition, tables: &[&Condition]) -> bool {
        let is_tabled = |slot: &Slot| tables.iter().any(|table| table.bound().contains(slot));
        self.unsolved.iter().filter(|&&(side, expr)| self.is_known(emitter, side) && is_linear(expr)).any(
            |(_, expr)| {
                let mut unknown = expr.variables();
                unknown.retain(|&slot| self.known(emitter, slot).is_none());
                unknown.iter().any(|slot| table.bound().contains(slot))
                    && unknown.iter().filter(|slot| !is_tabled(slot)).count() == 1
            },
        )
    }

    /// Goes through a table that is inside a `not` or its kin, in registers of its own.
    pub fn suppose_each(&mut self, emitter: &mut Emitter<'m>, table: &'m Condition, fail: Label) -> Label {
        let Test::Each { shape, source, .. } = &table.test else { return fail };
        let place = emitter.temporary();
        let item = emitter.temporary();
        let again = emitter.each_item(source, place, item, fail);
        self.suppose(emitter, shape, item, again);
        again
    }

    fn suppose(&mut self, emitter: &mut Emitter, shape: &Shape, value: Register, fail: Label) {
        match shape {
            Shape::Bind(slot) => drop(self.supposed.entry(*slot).or_insert(Operand::register(value))),
            Shape::List(items) => {
                let receivers: Vec<Register> = items.iter().map(|_| emitter.temporary()).collect();
                let into = emitter.register_args(&receivers);
                emitter.push(Op::Unpack { list: Operand::register(value), into, fail });
                items
                    .iter()
                    .zip(receivers)
                    .for_each(|(item, receiver)| self.suppose(emitter, item, receiver, fail));
            }
            Shape::Any | Shape::Equal(_) => {}
        }
    }
}

fn soft(emitter: &mut Emitter, op: Arithmetic, a: Operand, b: Operand) -> Operand {
    let to = emitter.temporary();
    emitter.push(Op::Arithmetic { op, soft: true, to, a, b });
    Operand::register(to)
}

/// Whether it is a variable, a constant, or sums and products of int ones.
pub(super) fn is_linear(expr: &Expr) -> bool {
    match &expr.node {
        Node::Constant(_) | Node::Variable(_) => true,
        Node::Arithmetic(Arithmetic::Add | Arithmetic::Subtract | Arithmetic::Multiply, a, b) => {
            [a, b].iter().all(|part| part.ty.is_int() && is_linear(part))
        }
        _ => false,
    }
}

/// Whether it is an `in` over a small constant list or range, which can be gone through at any point.
pub(super) fn is_table(condition: &Condition, heap: &Heap) -> bool {
    let Test::Each { shape, source, .. } = &condition.test else { return false };
    let mut compares = false;
    shape.visit(&mut |_, _| compares = true);
    let size = match &source.node {
        Node::Constant(list) if matches!(source.ty, crate::value::Type::List(_)) => {
            Some(heap.parts(*list).len() as i64)
        }
        Node::Builtin(Builtin::Range, ends) => {
            let [low, high] = [0, 1].map(|end| ends[end].constant()?.as_small());
            low.zip(high).map(|(low, high)| high - low)
        }
        _ => None,
    };
    !compares && size.is_some_and(|size| size <= LARGEST_TABLE)
}

/// The tables inside a condition. Those directly in an `or` are left out, as branches share variables.
pub(super) fn inner_tables<'m>(condition: &'m Condition, heap: &Heap) -> Vec<&'m Condition> {
    let mut lists: Vec<&[Condition]> = vec![std::slice::from_ref(condition)];
    condition.visit_inside(Polarity::Both, &mut |part, _| {
        if let Visit::Expr(Expr { node: Node::Aggregate(_, _, inner) | Node::Holds(inner), .. }) = part {
            lists.push(inner);
        }
    });
    let mut tables = Vec::new();
    while let Some(list) = lists.pop() {
        for inner in list {
            match &inner.test {
                Test::Not(list) | Test::Exists(list) => lists.push(list),
                _ if is_table(inner, heap) && !std::ptr::eq(inner, condition) => tables.push(inner),
                _ => {}
            }
        }
    }
    tables
}
