//! Code for expressions.

use super::assembler::{Emitter, Label};
use super::scans::Order;
use crate::compile::ir::{Condition, Expr, Node, Shape};
use crate::eval::{Aggregate, Args, Builtin, Op, Operand, Register};
use crate::source::Span;
use crate::syntax::ast::Arithmetic;
use crate::value::Word;

impl<'m> Emitter<'m> {
    /// An operand that holds the value of `expr`. A constant or a variable needs no code.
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

    /// Writes code that leaves the value of `expr` in `to`.
    pub fn compute(&mut self, expr: &'m Expr, to: Register) {
        self.with_temporaries(|emitter| emitter.expression(expr, to));
    }

    fn expression(&mut self, expr: &'m Expr, to: Register) {
        // Most expressions are one instruction, which follows the code for its operands.
        let op = match &expr.node {
            Node::Constant(_) | Node::Variable(_) => Op::Copy { to, from: self.value(expr) },
            Node::Arithmetic(op, a, b) => {
                Op::Arithmetic { op: *op, soft: false, to, a: self.value(a), b: self.value(b) }
            }
            Node::Builtin(function, args) => Op::Builtin { function: *function, to, args: self.values(args) },
            Node::Fact(kind, fields) => Op::MakeFact { kind: *kind, to, args: self.values(fields) },
            Node::Member(fact, name) => Op::Member { to, fact: self.value(fact), name: self.constant(*name) },
            Node::Call(function, args) => Op::Call { function: *function, to, args: self.values(args) },
            Node::Random(list) => match &list.node {
                Node::Builtin(Builtin::Range, ends) => Op::RandomInt { to, bounds: self.values(ends).start },
                _ => Op::Random { to, list: self.value(list) },
            },
            Node::Ask(question, list) => match &list.node {
                Node::Builtin(Builtin::Range, ends) => {
                    Op::AskInRange { to, question: self.value(question), bounds: self.values(ends).start }
                }
                _ => Op::Ask { to, question: self.value(question), list: self.value(list) },
            },
            Node::AskFor(question, answer_type) => {
                let question = self.value(question);
                self.code.answer_types.push(*answer_type);
                Op::AskFor { to, question, answer_type: self.code.answer_types.len() as u32 - 1 }
            }
            Node::Position => Op::Position { to },
            Node::Convert(value, conversion) => {
                let from = self.value(value);
                self.code.conversions.push((**conversion).clone());
                Op::Convert { to, from, conversion: self.code.conversions.len() as u32 - 1 }
            }
            Node::Native => return self.set(to, Word::NOTHING),
            Node::Otherwise(first, fallback) => return self.otherwise(first, fallback, to),
            Node::Holds(conditions) => {
                return self.truth(to, |emitter, fail| emitter.any_match(conditions, fail));
            }
            Node::If(test, then, otherwise) => return self.if_expression(test, then, otherwise, to),
            Node::Block(lets, value) => return self.block(lets, value, to),
            Node::Aggregate(..) => {
                return self.cached_aggregate(self.subqueries.of_aggregate(expr), expr, to);
            }
            Node::After { chosen, sample, value } => return self.after(chosen, sample, value, to, expr.span),
        };
        self.push_at(expr.span, op);
    }

    fn otherwise(&mut self, first: &'m Expr, fallback: &'m Expr, to: Register) {
        self.if_else(
            |emitter, fail| {
                emitter.compute(first, to);
                emitter.check_has_value(Operand::register(to), fail);
            },
            |emitter| emitter.compute(fallback, to),
        );
    }

    /// Sets `to` to whether the code of `test` falls through.
    pub fn truth(&mut self, to: Register, test: impl FnOnce(&mut Self, Label)) {
        self.if_else(
            |emitter, fail| {
                test(emitter, fail);
                emitter.set(to, Word::TRUE);
            },
            |emitter| emitter.set(to, Word::FALSE),
        );
    }

    fn if_expression(&mut self, test: &'m [Condition], then: &'m Expr, otherwise: &'m Expr, to: Register) {
        self.if_else(
            |emitter, fail| {
                emitter.first_match(test, fail);
                emitter.compute(then, to);
            },
            |emitter| emitter.compute(otherwise, to),
        );
    }

    fn block(&mut self, lets: &'m [(Shape, Expr)], value: &'m Expr, to: Register) {
        self.or_no_value(to, |emitter, fail| {
            for (shape, bound) in lets {
                emitter.block_let(shape, bound, fail);
            }
            emitter.compute(value, to);
        });
    }

    /// Plays the chosen move, computes `value`, and takes the move back.
    fn after(&mut self, chosen: &'m Expr, sample: &'m Expr, value: &'m Expr, to: Register, span: Span) {
        let kinds = self.summaries.of_expr(value).kind_list();
        let lists_moves = kinds.iter().any(|&kind| self.model.lists_moves(kind));
        self.or_no_value(to, |emitter, fail| {
            let chosen = emitter.value(chosen);
            let sample = emitter.value(sample);
            emitter.check_has_value(chosen, fail);
            emitter.check_has_value(sample, fail);
            emitter.push_at(span, Op::LookAhead { chosen, sample, lists_moves });
            emitter.compute(value, to);
            emitter.push(Op::LookBack);
        });
    }

    pub fn check_has_value(&mut self, value: Operand, fail: Label) {
        self.push(Op::HasValue { value, fail: fail.unpatched() });
    }

    /// An if-else: the code of `fallback` runs if that of `attempt` jumps to the label that it is given.
    pub fn if_else(&mut self, attempt: impl FnOnce(&mut Self, Label), fallback: impl FnOnce(&mut Self)) {
        let fail = self.label();
        let end = self.label();
        self.with_temporaries(|emitter| attempt(emitter, fail));
        self.jump(end);
        self.place_label(fail);
        self.with_temporaries(fallback);
        self.place_label(end);
    }

    /// If the code of `attempt` jumps to its label, `to` is set to "no value".
    fn or_no_value(&mut self, to: Register, attempt: impl FnOnce(&mut Self, Label)) {
        self.if_else(attempt, |emitter| emitter.set(to, Word::NOTHING));
    }

    /// A `let` in a block. A plain variable may hold "no value", which a later `otherwise` can still catch.
    fn block_let(&mut self, shape: &'m Shape, bound: &'m Expr, no_value: Label) {
        if let Shape::Bind(slot) = shape {
            self.compute(bound, slot.register());
            return;
        }
        let value = self.value(bound);
        self.check_has_value(value, no_value);
        self.match_shape_or_raise(shape, value, bound);
    }

    /// Matches a value against a shape. A mismatch is a run-time error.
    pub fn match_shape_or_raise(&mut self, shape: &'m Shape, value: Operand, written: &Expr) {
        self.if_else(
            |emitter, fail| emitter.match_shape(shape, value, fail),
            |emitter| emitter.push_at(written.span, Op::Misshapen { value }),
        );
    }

    pub fn aggregate(
        &mut self,
        aggregate: Aggregate,
        item: &'m Expr,
        conditions: &'m [Condition],
        to: Register,
        whole: &Expr,
    ) {
        // Order can matter: floats round as they are added, and `1` ties with `1.0` in a minimum.
        let is_commutative = match aggregate {
            Aggregate::Count | Aggregate::Sum | Aggregate::Mean => item.ty.is_int(),
            Aggregate::Min | Aggregate::Max => !item.ty.may_mix_numbers(),
            Aggregate::First | Aggregate::Collect => false,
        };
        let calls_random = self.summaries.of_expr(whole).calls_random;
        let order = if is_commutative && !calls_random { Order::Any } else { Order::Match };
        match aggregate {
            Aggregate::First => self.or_no_value(to, |emitter, fail| {
                emitter.first_match(conditions, fail);
                emitter.compute(item, to);
            }),
            Aggregate::Count | Aggregate::Sum => {
                self.set(to, Word::index(0));
                self.each_match(conditions, order, |emitter| {
                    let a = Operand::register(to);
                    let b = emitter.value(item);
                    emitter
                        .push_at(whole.span, Op::Arithmetic { op: Arithmetic::Add, soft: false, to, a, b });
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
}
