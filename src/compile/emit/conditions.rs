//! Code for conditions, in the order that they are written.

use super::assembler::{Emitter, Label};
use super::safety::all_are_safe_in_any_order;
use super::scans::Order;
use crate::compile::ir::{Condition, Expr, Node, Shape, Slot, Test};
use crate::compile::visit::{Polarity, visit_all};
use crate::eval::{Builtin, Op, Operand, Register};
use crate::syntax::ast::Comparison;
use crate::value::Word;

impl<'m> Emitter<'m> {
    /// Falls through at each match, and returns the label that looks for the next.
    pub fn conditions(&mut self, conditions: &'m [Condition], order: Order, fail: Label) -> Label {
        conditions.iter().fold(fail, |fail, condition| self.condition(condition, order, fail))
    }

    pub fn each_match(&mut self, conditions: &'m [Condition], order: Order, body: impl FnOnce(&mut Self)) {
        self.closed(|emitter| {
            let done = emitter.label();
            let again = emitter.conditions(conditions, order, done);
            body(emitter);
            emitter.jump(again);
            emitter.place(done);
        });
    }

    /// Falls through if there is a match. Where trying one could fail, the order decides if it does.
    pub fn any_match(&mut self, conditions: &'m [Condition], fail: Label) {
        let order = if all_are_safe_in_any_order(conditions) { Order::Any } else { Order::Match };
        self.one_match(conditions, order, fail);
    }

    /// Falls through with the first match bound.
    pub fn first_match(&mut self, conditions: &'m [Condition], fail: Label) {
        if conditions.iter().all(|condition| condition.bound().is_empty()) {
            return self.any_match(conditions, fail);
        }
        self.one_match(conditions, Order::Match, fail);
    }

    fn one_match(&mut self, conditions: &'m [Condition], order: Order, fail: Label) {
        let leaves_a_queue = conditions.iter().any(|condition| match &condition.test {
            Test::Pattern(pattern) => self.may_sort(pattern, order),
            Test::Distinct { outputs, .. } => !outputs.is_empty(),
            _ => false,
        });
        self.closed(|emitter| {
            let mark = leaves_a_queue.then(|| emitter.temporary());
            mark.inspect(|&mark| emitter.push(Op::NoteQueue { mark }));
            emitter.conditions(conditions, order, fail);
            mark.inspect(|&mark| emitter.push(Op::DropQueue { mark }));
        });
    }

    pub fn condition(&mut self, condition: &'m Condition, order: Order, fail: Label) -> Label {
        self.span = condition.span;
        match &condition.test {
            Test::Pattern(pattern) => self.pattern(pattern, order, fail),
            Test::Each { shape, source, place } => {
                let item = self.receiver(shape);
                let again = self.each_item(source, place.register(), item, fail);
                self.fit_received(shape, item, again);
                again
            }
            Test::Distinct { branches, outputs } if !outputs.is_empty() => {
                self.distinct(branches, outputs, fail)
            }
            _ => {
                self.closed(|emitter| emitter.filter(condition, fail));
                fail
            }
        }
    }

    /// A condition that matches at most once.
    fn filter(&mut self, condition: &'m Condition, fail: Label) {
        match &condition.test {
            Test::Compare(op, a, b) => {
                let a = self.value(a);
                let b = self.value(b);
                self.push(Op::Compare { op: *op, a, b, fail });
            }
            Test::IsTrue(Expr { node: Node::Holds(inner), .. }) | Test::Exists(inner) => {
                self.any_match(inner, fail)
            }
            Test::IsTrue(written) => {
                let test = self.value(written);
                self.push_at(written.span, Op::IsTrue { test, fail });
            }
            Test::Let(shape, bound) => {
                let value = self.value(bound);
                self.push(Op::HasValue { value, fail });
                self.fit(shape, value, fail);
            }
            Test::Not(inner) => {
                let none = self.label();
                self.any_match(inner, none);
                self.jump(fail);
                self.place(none);
            }
            Test::Distinct { branches, .. } => {
                let found = self.label();
                for branch in branches {
                    let next_branch = self.label();
                    self.any_match(branch, next_branch);
                    self.jump(found);
                    self.place(next_branch);
                }
                self.jump(fail);
                self.place(found);
            }
            Test::Pattern(_) | Test::Each { .. } => unreachable!("these are loops"),
        }
    }

    pub fn each_item(&mut self, source: &'m Expr, place: Register, to: Register, fail: Label) -> Label {
        let step = match &source.node {
            Node::Builtin(Builtin::Range, ends) => {
                Op::NextInt { bounds: self.values(ends).start, place, to, fail }
            }
            _ => Op::NextItem { list: self.value(source), place, to, fail },
        };
        self.set(place, Word::index(usize::MAX));
        let again = self.label_here();
        self.push_at(source.span, step);
        again
    }

    fn distinct(&mut self, branches: &'m [Vec<Condition>], outputs: &[Slot], fail: Label) -> Label {
        let mark = self.temporary();
        let registers: Vec<Register> = outputs.iter().map(|slot| slot.register()).collect();
        let args = self.register_args(&registers);
        self.push(Op::BeginGather { mark });
        for branch in branches {
            let draws = self.summaries.of(|visitor| visit_all(branch, Polarity::Both, visitor)).draws;
            self.each_match(branch, if draws { Order::Match } else { Order::Any }, |emitter| {
                emitter.push(Op::Gather { args })
            });
        }
        self.push(Op::Queue { mark, width: args.count, distinct: true });
        let again = self.label_here();
        self.push(Op::Dequeue { mark, into: args, fail });
        again
    }

    /// Matches a value against a shape.
    pub fn fit(&mut self, shape: &'m Shape, value: Operand, fail: Label) {
        match shape {
            Shape::Any => {}
            Shape::Bind(slot) => {
                self.push(Op::Copy { to: slot.register(), from: value });
                self.check_wanted(*slot, fail);
            }
            Shape::Equal(expected) => {
                let b = self.value(expected);
                self.push(Op::Compare { op: Comparison::Equal, a: value, b, fail });
            }
            Shape::List(items) => {
                let receivers: Vec<Register> = items.iter().map(|item| self.receiver(item)).collect();
                let into = self.register_args(&receivers);
                self.push(Op::Unpack { list: value, into, fail });
                items
                    .iter()
                    .zip(receivers)
                    .for_each(|(item, receiver)| self.fit_received(item, receiver, fail));
            }
        }
    }

    /// Where to put a value that is to be matched against `shape`.
    fn receiver(&mut self, shape: &Shape) -> Register {
        if let Shape::Bind(slot) = shape { slot.register() } else { self.temporary() }
    }

    fn fit_received(&mut self, shape: &'m Shape, receiver: Register, fail: Label) {
        match shape {
            Shape::Bind(slot) => self.check_wanted(*slot, fail),
            _ => self.fit(shape, Operand::register(receiver), fail),
        }
    }

    pub fn check_wanted(&mut self, slot: Slot, fail: Label) {
        if let Some(&b) = self.wanted.get(&slot) {
            self.push(Op::Compare { op: Comparison::Equal, a: Operand::register(slot.register()), b, fail });
        }
    }
}
