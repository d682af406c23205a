//! Code for actions.

use super::assembler::Emitter;
use super::scans::Order;
use crate::compile::Owner;
use crate::compile::ir::{Action, Condition, Effect, Expr, Shape, Slot, Target};
use crate::compile::visit::{Polarity, visit_all};
use crate::eval::{Args, GuardId, Op, Operand};
use crate::value::Word;

impl<'m> Emitter<'m> {
    pub fn actions(&mut self, actions: &'m [Action], writer: Owner) {
        for action in actions {
            self.closed(|emitter| {
                if let Some(op) = emitter.prepare(action, writer) {
                    emitter.push_at(action.span, op);
                }
            });
        }
    }

    /// Writes all of an action but its last instruction, if it is of one that has one.
    fn prepare(&mut self, action: &'m Action, writer: Owner) -> Option<Op> {
        Some(match &action.effect {
            Effect::Assert(kind, fields) => Op::Assert { kind: *kind, args: self.values(fields) },
            Effect::Derive(kind, fields) => Op::Derive { kind: *kind, args: self.values(fields) },
            Effect::AssertValue(fact) => {
                Op::AssertValue { fact: self.value(fact), guard: GuardId::new(writer as usize) }
            }
            Effect::Retract(Target::Matched(kind, row)) => Op::Retract { kind: *kind, row: row.register() },
            Effect::Retract(Target::Value(fact)) => {
                Op::RetractValue { fact: self.value(fact), guard: GuardId::new(writer as usize) }
            }
            Effect::Modify(Target::Matched(kind, row), changes) => {
                Op::Modify { kind: *kind, row: row.register(), changes: self.changes(changes) }
            }
            Effect::Modify(Target::Value(fact), changes) => Op::ModifyValue {
                fact: self.value(fact),
                changes: self.changes(changes),
                guard: GuardId::new(writer as usize),
            },
            Effect::Signal(verb, operands) => {
                let [subject, amount] = [0, 1].map(|place| match operands.get(place) {
                    Some(operand) => self.value(operand),
                    None => self.constant(Word::index(0)),
                });
                Op::Signal { verb: *verb, subject, amount }
            }
            Effect::Let(shape, bound) => {
                let value = self.value(bound);
                self.push_at(bound.span, Op::Require { value });
                match shape {
                    Shape::Bind(slot) => self.push(Op::Copy { to: slot.register(), from: value }),
                    _ => self.must_fit(shape, value, bound),
                }
                return None;
            }
            Effect::If(test, then, otherwise) => {
                let attempt = |emitter: &mut Self, fail| {
                    emitter.first_match(test, fail);
                    emitter.actions(then, writer);
                };
                self.either(attempt, |emitter| emitter.actions(otherwise, writer));
                return None;
            }
            Effect::For(each, body) => {
                self.for_each(each, body, writer);
                return None;
            }
        })
    }

    fn changes(&mut self, changes: &'m [(Word, Expr)]) -> Args {
        let operands: Vec<[Operand; 2]> =
            changes.iter().map(|(field, value)| [self.constant(*field), self.value(value)]).collect();
        self.args(operands.into_iter().flatten())
    }

    /// Finds every match before it acts, unless acting could not change them.
    fn for_each(&mut self, each: &'m [Condition], body: &'m [Action], writer: Owner) {
        if self.summaries.of(|visitor| visit_all(each, Polarity::Both, visitor)).is_pure() {
            return self.each_match(each, Order::Match, |emitter| emitter.actions(body, writer));
        }
        let mark = self.temporary();
        let mut kept: Vec<_> = each
            .iter()
            .flat_map(|condition| {
                condition.bound().into_iter().chain(condition.pattern().map(|pattern| pattern.row))
            })
            .map(Slot::register)
            .collect();
        if kept.is_empty() {
            kept.push(self.temporary());
        }
        let args = self.register_args(&kept);
        self.push(Op::BeginGather { mark });
        self.each_match(each, Order::Match, |emitter| emitter.push(Op::Gather { args }));
        self.push(Op::Queue { mark, width: args.count, distinct: false });
        let again = self.label_here();
        let done = self.label();
        self.push(Op::Dequeue { mark, into: args, fail: done });
        self.actions(body, writer);
        self.jump(again);
        self.place(done);
    }
}
