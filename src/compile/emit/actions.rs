//! Code for actions.

use super::assembler::Emitter;
use super::scans::Order;
use crate::compile::Owner;
use crate::compile::ir::{Action, Condition, Effect, Expr, Shape, Target};
use crate::eval::{Args, GuardId, Op, Operand};
use crate::value::Word;

impl<'m> Emitter<'m> {
    pub fn actions(&mut self, actions: &'m [Action], writer: Owner) {
        for action in actions {
            self.with_temporaries(|emitter| emitter.action(action, writer));
        }
    }

    fn action(&mut self, action: &'m Action, writer: Owner) {
        let guard = GuardId::new(writer as usize);
        // Most actions are one instruction, which follows the code for its operands.
        let op = match &action.effect {
            Effect::Assert(kind, fields) => Op::Assert { kind: *kind, args: self.values(fields) },
            Effect::Derive(kind, fields) => Op::Derive { kind: *kind, args: self.values(fields) },
            Effect::AssertValue(fact) => Op::AssertValue { fact: self.value(fact), guard },
            Effect::Retract(Target::Matched(kind, row)) => Op::Retract { kind: *kind, row: row.register() },
            Effect::Retract(Target::Value(fact)) => Op::RetractValue { fact: self.value(fact), guard },
            Effect::Modify(Target::Matched(kind, row), changes) => {
                Op::Modify { kind: *kind, row: row.register(), changes: self.changes(changes) }
            }
            Effect::Modify(Target::Value(fact), changes) => {
                Op::ModifyValue { fact: self.value(fact), changes: self.changes(changes), guard }
            }
            Effect::Signal(verb, operands) => {
                let subject = self.value_or_zero(operands.first());
                let amount = self.value_or_zero(operands.get(1));
                Op::Signal { verb: *verb, subject, amount }
            }
            Effect::Inlined(body) => return self.inlined_action(body, action.span, writer),
            Effect::Call(call) => return self.action_call(call, action.span, writer),
            Effect::Let(shape, bound) => return self.let_action(shape, bound),
            Effect::If(test, then, otherwise) => return self.if_action(test, then, otherwise, writer),
            Effect::For(each, body) => return self.for_action(each, body, writer),
        };
        self.push_at(action.span, op);
    }

    fn value_or_zero(&mut self, expr: Option<&'m Expr>) -> Operand {
        match expr {
            Some(expr) => self.value(expr),
            None => self.constant(Word::index(0)),
        }
    }

    fn let_action(&mut self, shape: &'m Shape, bound: &'m Expr) {
        let value = self.value(bound);
        self.push_at(bound.span, Op::Require { value });
        match shape {
            Shape::Bind(slot) => self.push(Op::Copy { to: slot.register(), from: value }),
            _ => self.match_shape_or_raise(shape, value, bound),
        }
    }

    fn if_action(
        &mut self,
        test: &'m [Condition],
        then: &'m [Action],
        otherwise: &'m [Action],
        writer: Owner,
    ) {
        self.if_else(
            |emitter, fail| {
                emitter.first_match(test, fail);
                emitter.actions(then, writer);
            },
            |emitter| emitter.actions(otherwise, writer),
        );
    }

    fn changes(&mut self, changes: &'m [(Word, Expr)]) -> Args {
        let mut operands = Vec::new();
        for (field, value) in changes {
            operands.push(self.constant(*field));
            operands.push(self.value(value));
        }
        self.args(operands)
    }

    /// Queues every match before the body runs, since the body could change the facts that the conditions
    /// read. Pure conditions need no queue.
    fn for_action(&mut self, each: &'m [Condition], body: &'m [Action], writer: Owner) {
        if self.summaries.of_conditions(each).is_pure() {
            self.each_match(each, Order::Match, |emitter| emitter.actions(body, writer));
            return;
        }
        let mark = self.temporary();
        let mut kept = Vec::new();
        for condition in each {
            for slot in condition.bound() {
                kept.push(slot.register());
            }
            if let Some(pattern) = condition.pattern() {
                kept.push(pattern.row.register());
            }
        }
        // The queue cannot count tuples of no values.
        if kept.is_empty() {
            kept.push(self.temporary());
        }
        let args = self.register_args(&kept);
        self.push(Op::BeginGather { mark });
        self.each_match(each, Order::Match, |emitter| emitter.push(Op::Gather { args }));
        self.push(Op::Queue { mark, width: args.count, distinct: false });
        let again = self.label_here();
        let done = self.label();
        self.push(Op::Dequeue { mark, into: args, fail: done.unpatched() });
        self.actions(body, writer);
        self.jump(again);
        self.place_label(done);
    }
}
