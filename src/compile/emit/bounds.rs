//! Turns comparisons into bounds on a pattern's columns, by which its scan can skip rows.

use super::assembler::Emitter;
use super::equations::soft_arithmetic;
use crate::compile::ir::{Condition, Expr, Node, Pattern, Slot, Test};
use crate::eval::{Builtin, Operand};
use crate::syntax::ast::{Arithmetic, Comparison};
use crate::value::Word;

pub(super) type Bound = (usize, Comparison, Operand);

/// Solves inequalities for the variables that one pattern binds. A bound only narrows a scan: its comparison
/// is still tested in its turn. It is computed ahead of any guard, so an error gives it no value.
struct Solver<'a, 'm> {
    emitter: &'a mut Emitter<'m>,
    pattern: &'a Pattern,
    is_bound: &'a dyn Fn(Slot) -> bool,
    bounds: Vec<Bound>,
}

impl<'m> Emitter<'m> {
    /// Writes code for the bounds that these conditions put on a pattern. `is_bound` says which variables have values.
    pub fn bounds(
        &mut self,
        pattern: &Pattern,
        conditions: impl Iterator<Item = &'m Condition>,
        is_bound: &dyn Fn(Slot) -> bool,
    ) -> Vec<Bound> {
        if !self.is_for_a_program {
            return Vec::new();
        }
        let mut solver = Solver { emitter: self, pattern, is_bound, bounds: Vec::new() };
        for condition in conditions {
            if let Test::Compare(op, a, b) = &condition.test
                && op.is_ordering()
            {
                solver.add(a, *op, b);
                solver.add(b, op.reversed(), a);
            }
        }
        solver.bounds
    }
}

impl<'m> Solver<'_, 'm> {
    fn add(&mut self, unknown: &'m Expr, op: Comparison, known: &'m Expr) {
        // Only the arithmetic of ints can be undone exactly.
        let is_exact = unknown.variable().is_some() || known.ty.is_int();
        if is_exact && self.is_known(known) && self.can_solve(unknown) {
            let value = self.compute(known);
            self.solve(unknown, op, value);
        }
    }

    fn is_known(&self, expr: &Expr) -> bool {
        match &expr.node {
            Node::Constant(_) => true,
            Node::Variable(slot) => self.pattern.column_binding(*slot).is_none() && (self.is_bound)(*slot),
            Node::Arithmetic(op, a, b) => *op != Arithmetic::Power && self.is_known(a) && self.is_known(b),
            _ => false,
        }
    }

    fn can_solve(&self, expr: &Expr) -> bool {
        match &expr.node {
            Node::Variable(slot) => self.pattern.column_binding(*slot).is_some(),
            Node::Arithmetic(Arithmetic::Add | Arithmetic::Subtract, a, b)
                if a.ty.is_int() && b.ty.is_int() =>
            {
                (self.is_known(b) && self.can_solve(a)) || (self.is_known(a) && self.can_solve(b))
            }
            Node::Builtin(Builtin::Abs, args) => args[0].ty.is_int() && self.can_solve(&args[0]),
            _ => false,
        }
    }

    fn compute(&mut self, expr: &'m Expr) -> Operand {
        let Node::Arithmetic(op, a, b) = &expr.node else { return self.emitter.value(expr) };
        let a = self.compute(a);
        let b = self.compute(b);
        soft_arithmetic(self.emitter, *op, a, b)
    }

    /// Solves `expr op value` by undoing one operation at a time.
    fn solve(&mut self, expr: &'m Expr, op: Comparison, value: Operand) {
        match &expr.node {
            Node::Variable(slot) => {
                self.bounds.extend(self.pattern.column_binding(*slot).map(|column| (column, op, value)))
            }
            Node::Arithmetic(Arithmetic::Add, a, b) => {
                let (unknown, known) = if self.is_known(b) { (a, b) } else { (b, a) };
                let known = self.compute(known);
                let rest = soft_arithmetic(self.emitter, Arithmetic::Subtract, value, known);
                self.solve(unknown, op, rest);
            }
            Node::Arithmetic(_, a, b) if self.is_known(b) => {
                let known = self.compute(b);
                let rest = soft_arithmetic(self.emitter, Arithmetic::Add, value, known);
                self.solve(a, op, rest);
            }
            Node::Arithmetic(_, a, b) => {
                let known = self.compute(a);
                let rest = soft_arithmetic(self.emitter, Arithmetic::Subtract, known, value);
                self.solve(b, op.reversed(), rest);
            }
            Node::Builtin(_, args) if op.is_upper_bound() => {
                let zero = self.emitter.constant(Word::index(0));
                let negated = soft_arithmetic(self.emitter, Arithmetic::Subtract, zero, value);
                self.solve(&args[0], op, value);
                self.solve(&args[0], op.reversed(), negated);
            }
            _ => {}
        }
    }
}
