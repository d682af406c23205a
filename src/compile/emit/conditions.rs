//! Code for conditions, in the order that they are written.

use super::assembler::{Emitter, Label};
use super::safety::all_are_safe_in_any_order;
use super::scans::Order;
use crate::compile::ir::{Condition, Expr, Node, Shape, Slot, Test, Whole};
use crate::eval::{Builtin, Op, Operand, Register};
use crate::syntax::ast::Comparison;
use crate::value::Word;

impl<'m> Emitter<'m> {
    /// Falls through at each match, and returns the label that looks for the next.
    pub fn conditions(&mut self, conditions: &'m [Condition], order: Order, fail: Label) -> Label {
        let mut again = fail;
        for (index, condition) in conditions.iter().enumerate() {
            self.span = condition.span;
            again = match condition.pattern() {
                Some(pattern) => self.pattern(pattern, &conditions[index + 1..], order, again),
                None => self.condition(condition, order, again),
            };
        }
        again
    }

    /// A loop that runs the code which `body` writes once for each match.
    pub fn each_match(&mut self, conditions: &'m [Condition], order: Order, body: impl FnOnce(&mut Self)) {
        self.with_temporaries(|emitter| {
            let done = emitter.label();
            let again = emitter.conditions(conditions, order, done);
            body(emitter);
            emitter.jump(again);
            emitter.place_label(done);
        });
    }

    /// Falls through if there is a match.
    pub fn any_match(&mut self, conditions: &'m [Condition], fail: Label) {
        match self.subqueries.of_conditions(conditions) {
            Some(subquery) => self.cached_match(subquery, conditions, fail),
            None => self.search_for_a_match(conditions, fail),
        }
    }

    /// If a test could raise an error, the matches are tried in match order, so that both matchers meet the same error.
    pub fn search_for_a_match(&mut self, conditions: &'m [Condition], fail: Label) {
        let order = if all_are_safe_in_any_order(conditions) { Order::Any } else { Order::Match };
        self.one_match(conditions, order, fail);
    }

    /// Falls through with the first match bound.
    pub fn first_match(&mut self, conditions: &'m [Condition], fail: Label) {
        if conditions.iter().all(|condition| condition.bound().is_empty()) {
            self.any_match(conditions, fail);
        } else {
            self.one_match(conditions, Order::Match, fail);
        }
    }

    /// Leaves the loops at their first match, and drops whatever they still have queued.
    fn one_match(&mut self, conditions: &'m [Condition], order: Order, fail: Label) {
        let leaves_a_queue = conditions.iter().any(|condition| match &condition.test {
            Test::Pattern(pattern) => self.may_sort(pattern, order),
            Test::Distinct { outputs, .. } => !outputs.is_empty(),
            _ => false,
        });
        self.with_temporaries(|emitter| {
            if leaves_a_queue {
                let mark = emitter.temporary();
                emitter.push(Op::NoteQueue { mark });
                emitter.conditions(conditions, order, fail);
                emitter.push(Op::DropQueue { mark });
            } else {
                emitter.conditions(conditions, order, fail);
            }
        });
    }

    pub fn condition(&mut self, condition: &'m Condition, order: Order, fail: Label) -> Label {
        self.span = condition.span;
        match &condition.test {
            Test::Pattern(pattern) => self.pattern(pattern, &[], order, fail),
            Test::Each { shape, source, place } => {
                let item = self.receiver(shape);
                let again = self.each_item(source, place.register(), item, fail);
                self.match_received(shape, item, again);
                again
            }
            Test::Distinct { branches, outputs } if !outputs.is_empty() => {
                self.distinct(branches, outputs, fail)
            }
            _ => {
                self.with_temporaries(|emitter| emitter.filter(condition, fail));
                fail
            }
        }
    }

    /// Falls through if a test that has passed still does, or if a `let` would give the same value.
    pub fn retest(&mut self, condition: &'m Condition, fail: Label) {
        self.span = condition.span;
        self.with_temporaries(|emitter| {
            if let Test::Let(Shape::Bind(slot), value) = &condition.test {
                let a = emitter.value(value);
                emitter.push(Op::Identical {
                    a,
                    b: Operand::register(slot.register()),
                    fail: fail.unpatched(),
                });
            } else {
                emitter.filter(condition, fail);
            }
        });
    }

    /// A condition that matches at most once.
    fn filter(&mut self, condition: &'m Condition, fail: Label) {
        match &condition.test {
            Test::Compare(op, a, b) => {
                let a = self.value(a);
                let b = self.value(b);
                self.push(Op::Compare { op: *op, a, b, fail: fail.unpatched() });
            }
            Test::IsTrue(Expr { node: Node::Holds(inner), .. }) | Test::Exists(inner) => {
                self.any_match(inner, fail)
            }
            Test::IsTrue(written) => {
                let test = self.value(written);
                self.push_at(written.span, Op::IsTrue { test, fail: fail.unpatched() });
            }
            Test::Let(shape, bound) => {
                let value = self.value(bound);
                self.check_has_value(value, fail);
                self.match_shape(shape, value, fail);
            }
            Test::Not(inner) => {
                let none = self.label();
                self.any_match(inner, none);
                self.jump(fail);
                self.place_label(none);
            }
            Test::Distinct { branches, .. } => {
                let found = self.label();
                for branch in branches {
                    let next_branch = self.label();
                    self.any_match(branch, next_branch);
                    self.jump(found);
                    self.place_label(next_branch);
                }
                self.jump(fail);
                self.place_label(found);
            }
            Test::Pattern(_) | Test::Each { .. } => unreachable!("these are loops"),
        }
    }

    /// A loop that puts each item of a list or a range in `to`, and its index in `index`.
    pub fn each_item(&mut self, source: &'m Expr, index: Register, to: Register, fail: Label) -> Label {
        let step = match &source.node {
            Node::Builtin(Builtin::Range, ends) => {
                Op::NextInt { bounds: self.values(ends).start, place: index, to, fail: fail.unpatched() }
            }
            _ => Op::NextItem { list: self.value(source), place: index, to, fail: fail.unpatched() },
        };
        // The index starts at -1, and each step increments it first.
        self.set(index, Word::index(usize::MAX));
        let again = self.label_here();
        self.push_at(source.span, step);
        again
    }

    /// Gathers the outputs of every branch, and then loops over the distinct tuples.
    fn distinct(&mut self, branches: &'m [Vec<Condition>], outputs: &[Slot], fail: Label) -> Label {
        let mark = self.temporary();
        let registers: Vec<Register> = outputs.iter().map(|slot| slot.register()).collect();
        let args = self.register_args(&registers);
        self.push(Op::BeginGather { mark });
        for branch in branches {
            let calls_random = self.summaries.of_conditions(branch).calls_random;
            let order = if calls_random { Order::Match } else { Order::Any };
            self.each_match(branch, order, |emitter| emitter.push(Op::Gather { args }));
        }
        self.push(Op::Queue { mark, width: args.count, distinct: true });
        let again = self.label_here();
        self.push(Op::Dequeue { mark, into: args, fail: fail.unpatched() });
        again
    }

    /// Matches a value against a shape.
    pub fn match_shape(&mut self, shape: &'m Shape, value: Operand, fail: Label) {
        match shape {
            Shape::Any => {}
            Shape::Bind(slot) => {
                self.push(Op::Copy { to: slot.register(), from: value });
                self.check_required(*slot, fail);
            }
            Shape::Equal(expected) => {
                let expected = self.value(expected);
                self.check_equal(value, expected, fail);
            }
            Shape::List(items) => {
                let receivers: Vec<Register> = items.iter().map(|item| self.receiver(item)).collect();
                let into = self.register_args(&receivers);
                self.push(Op::Unpack { list: value, into, fail: fail.unpatched() });
                for (item, receiver) in items.iter().zip(receivers) {
                    self.match_received(item, receiver, fail);
                }
            }
            Shape::Parts(whole, parts) => {
                self.check_whole(*whole, value, fail);
                for (index, part) in parts.iter().enumerate() {
                    if !matches!(part, Shape::Any) {
                        let receiver = self.receiver(part);
                        self.take_part(*whole, value, index, receiver);
                        self.match_received(part, receiver, fail);
                    }
                }
            }
        }
    }

    /// Jumps to `fail` unless the value can be taken apart as `whole`.
    pub fn check_whole(&mut self, whole: Whole, value: Operand, fail: Label) {
        let (function, argument) = whole.test();
        let argument = self.constant(argument);
        let args = self.args([value, argument]);
        let to = self.temporary();
        self.push(Op::Builtin { function, to, args });
        self.push(Op::IsTrue { test: Operand::register(to), fail: fail.unpatched() });
    }

    pub fn take_part(&mut self, whole: Whole, value: Operand, index: usize, to: Register) {
        let position = self.constant(Word::index(index));
        let args = self.args([value, position]);
        self.push(Op::Builtin { function: whole.accessor(index), to, args });
    }

    /// Where to put a value that is to be matched against `shape`.
    fn receiver(&mut self, shape: &Shape) -> Register {
        if let Shape::Bind(slot) = shape { slot.register() } else { self.temporary() }
    }

    /// Matches a shape against the value in the register that [`Emitter::receiver`] chose for it.
    fn match_received(&mut self, shape: &'m Shape, receiver: Register, fail: Label) {
        match shape {
            Shape::Bind(slot) => self.check_required(*slot, fail),
            _ => self.match_shape(shape, Operand::register(receiver), fail),
        }
    }

    /// Checks a variable that has just been bound against its required value, if it has one.
    pub fn check_required(&mut self, slot: Slot, fail: Label) {
        if let Some(&required) = self.required.get(&slot) {
            self.check_equal(Operand::register(slot.register()), required, fail);
        }
    }

    pub fn check_equal(&mut self, a: Operand, b: Operand, fail: Label) {
        self.push(Op::Compare { op: Comparison::Equal, a, b, fail: fail.unpatched() });
    }
}
