//! Code for values.

use super::assembler::{Emitter, Label};
use super::scans::Order;
use crate::compile::Class;
use crate::compile::ir::{Condition, Expr, Node, Shape};
use crate::compile::visit::Polarity;
use crate::eval::{Aggregate, Args, Op, Operand, Register};
use crate::syntax::ast::Arithmetic;
use crate::value::{Type, Word};

impl<'m> Emitter<'m> {
    pub fn value(&mut self, expr: &'m Expr) -> Operand {
        match expr.node {
            Node::Constant(word) => self.constant(word),
            Node::Variable(slot) => Operand::register(slot.register()),
            _ => {
                let to = self.temporary();
                self.compute(expr, to);
                Operand::register(to)
            }
        }
    }

    pub fn values(&mut self, exprs: &'m [Expr]) -> Args {
        let operands: Vec<Operand> = exprs.iter().map(|expr| self.value(expr)).collect();
        self.args(operands)
    }

    pub fn compute(&mut self, expr: &'m Expr, to: Register) {
        self.closed(|emitter| {
            if let Some(op) = emitter.all_but_last_step(expr, to) {
                emitter.push_at(expr.span, op);
            }
        });
    }

    fn all_but_last_step(&mut self, expr: &'m Expr, to: Register) -> Option<Op> {
        match &expr.node {
            Node::Constant(_) | Node::Variable(_) => return Some(Op::Copy { to, from: self.value(expr) }),
            Node::Arithmetic(op, a, b) => {
                return Some(Op::Arithmetic { op: *op, soft: false, to, a: self.value(a), b: self.value(b) });
            }
            Node::Builtin(function, args) => {
                return Some(Op::Builtin { function: *function, to, args: self.values(args) });
            }
            Node::Fact(kind, fields) => {
                return Some(Op::MakeFact { kind: *kind, to, args: self.values(fields) });
            }
            Node::Member(fact, name) => {
                return Some(Op::Member { to, fact: self.value(fact), name: self.constant(*name) });
            }
            Node::Call(function, args) => {
                return Some(Op::Call { function: *function, to, args: self.values(args) });
            }
            Node::Random(list) => return Some(Op::Random { to, list: self.value(list) }),
            Node::Ask(question, list) => {
                return Some(Op::Ask { to, question: self.value(question), list: self.value(list) });
            }
            Node::Native => self.set(to, Word::NOTHING),
            Node::Position => return Some(Op::Position { to }),
            Node::Convert(value, conversion) => {
                let from = self.value(value);
                self.code.conversions.push((**conversion).clone());
                return Some(Op::Convert { to, from, conversion: self.code.conversions.len() as u32 - 1 });
            }
            Node::Otherwise(first, fallback) => self.either(
                |emitter, fail| {
                    emitter.compute(first, to);
                    emitter.push(Op::HasValue { value: Operand::register(to), fail });
                },
                |emitter| emitter.compute(fallback, to),
            ),
            Node::Holds(conditions) => self.either(
                |emitter, fail| {
                    emitter.any_match(conditions, fail);
                    emitter.set(to, Word::TRUE);
                },
                |emitter| emitter.set(to, Word::FALSE),
            ),
            Node::If(test, then, otherwise) => self.either(
                |emitter, fail| {
                    emitter.first_match(test, fail);
                    emitter.compute(then, to);
                },
                |emitter| emitter.compute(otherwise, to),
            ),
            Node::Block(lets, value) => self.or_no_value(to, |emitter, fail| {
                lets.iter().for_each(|(shape, bound)| emitter.block_let(shape, bound, fail));
                emitter.compute(value, to);
            }),
            Node::Aggregate(aggregate, item, conditions) => {
                self.aggregate(*aggregate, item, conditions, to, expr)
            }
            Node::After { chosen, sample, value } => self.or_no_value(to, |emitter, fail| {
                let chosen = emitter.value(chosen);
                let sample = emitter.value(sample);
                [chosen, sample].into_iter().for_each(|value| emitter.push(Op::HasValue { value, fail }));
                emitter.push_at(
                    expr.span,
                    Op::LookAhead { chosen, sample, lists_moves: emitter.reads_moves(value) },
                );
                emitter.compute(value, to);
                emitter.push(Op::LookBack);
            }),
        }
        None
    }

    /// Runs `attempt`, and `fallback` if that jumps to the label that it is given.
    pub fn either(&mut self, attempt: impl FnOnce(&mut Self, Label), fallback: impl FnOnce(&mut Self)) {
        let fail = self.label();
        let end = self.label();
        self.closed(|emitter| attempt(emitter, fail));
        self.jump(end);
        self.place(fail);
        self.closed(fallback);
        self.place(end);
    }

    fn or_no_value(&mut self, to: Register, attempt: impl FnOnce(&mut Self, Label)) {
        self.either(attempt, |emitter| emitter.set(to, Word::NOTHING));
    }

    /// A variable may hold "no value", which an `otherwise` below can still catch.
    fn block_let(&mut self, shape: &'m Shape, bound: &'m Expr, no_value: Label) {
        if let Shape::Bind(slot) = shape {
            return self.compute(bound, slot.register());
        }
        let value = self.value(bound);
        self.push(Op::HasValue { value, fail: no_value });
        self.must_fit(shape, value, bound);
    }

    pub fn must_fit(&mut self, shape: &'m Shape, value: Operand, written: &Expr) {
        self.either(
            |emitter, fail| emitter.fit(shape, value, fail),
            |emitter| emitter.push_at(written.span, Op::Misshapen { value }),
        );
    }

    fn aggregate(
        &mut self,
        aggregate: Aggregate,
        item: &'m Expr,
        conditions: &'m [Condition],
        to: Register,
        whole: &Expr,
    ) {
        // Floats round as they are added, and `1` ties with `1.0`.
        let is_commutative = match aggregate {
            Aggregate::Count | Aggregate::Sum | Aggregate::Mean => item.ty.is_int(),
            Aggregate::Min | Aggregate::Max => !matches!(item.ty, Type::Any | Type::Number | Type::List(_)),
            Aggregate::First | Aggregate::Collect => false,
        };
        let draws = self.summaries.of(|visitor| whole.visit(Polarity::Both, visitor)).draws;
        let order = if is_commutative && !draws { Order::Any } else { Order::Match };
        match aggregate {
            Aggregate::First => self.or_no_value(to, |emitter, fail| {
                emitter.first_match(conditions, fail);
                emitter.compute(item, to);
            }),
            Aggregate::Count | Aggregate::Sum => {
                self.set(to, Word::index(0));
                self.each_match(conditions, order, |emitter| {
                    let b = emitter.value(item);
                    emitter.push_at(
                        whole.span,
                        Op::Arithmetic { op: Arithmetic::Add, soft: false, to, a: Operand::register(to), b },
                    );
                });
            }
            _ => {
                let mark = self.temporary();
                self.push(Op::BeginGather { mark });
                self.each_match(conditions, order, |emitter| {
                    let args = emitter.values(std::slice::from_ref(item));
                    emitter.push_at(whole.span, Op::Gather { args });
                });
                self.push_at(whole.span, Op::Reduce { aggregate, to, mark });
            }
        }
    }

    fn reads_moves(&self, value: &Expr) -> bool {
        let kinds = self.summaries.of(|visitor| value.visit(Polarity::Both, visitor)).kind_list();
        let policy = self.model.policy.as_ref();
        kinds.iter().any(|&kind| {
            self.model.kind(kind).class == Class::Move
                || policy.is_some_and(|policy| kind == policy.legal || kind == policy.odds)
        })
    }
}
