//! Code for `do`.

use super::assembler::Emitter;
use crate::compile::Owner;
use crate::compile::ir::{ActionBody, ActionCall, FunctionId};
use crate::eval::{Function, InlinedAction, Op};
use crate::source::Span;
use crate::value::Word;

impl<'m> Emitter<'m> {
    pub fn inlined_action(&mut self, body: &'m ActionBody, call: Span, writer: Owner) {
        let start = self.here().index();
        self.actions(&body.actions, writer);
        self.code.inlined_actions.push(InlinedAction {
            name: body.name.clone(),
            parameters: body.parameters.iter().map(|(name, slot)| (name.clone(), slot.register())).collect(),
            call,
            ops: start..self.here().index(),
        });
    }

    pub fn action_call(&mut self, call: &'m ActionCall, span: Span, writer: Owner) {
        if let Some(body) = &call.body {
            self.callee(call.callee, body, writer);
        }
        let mut operands = Vec::new();
        for (_, argument) in &call.arguments {
            let value = self.value(argument);
            self.push_at(argument.span, Op::Require { value });
            operands.push(value);
        }
        let args = self.args(operands);
        let to = self.temporary();
        self.push_at(span, Op::Do { action: self.callees[&call.callee], to, args });
    }

    /// Writes the body of an action where the rule first calls it, with a jump over it.
    fn callee(&mut self, callee: usize, body: &'m ActionBody, writer: Owner) {
        let function = FunctionId::new(self.code.functions.len());
        self.callees.insert(callee, function);
        self.code.functions.push(Function {
            name: body.name.clone(),
            parameters: body.parameters.iter().map(|(name, _)| name.clone()).collect(),
            first_register: body.slots.start,
            ..Function::default()
        });
        let end = self.label();
        self.jump(end);
        self.code.functions[function.index()].routine = self.subroutine(body.slots.end, |emitter| {
            emitter.actions(&body.actions, writer);
            let value = emitter.constant(Word::TRUE);
            emitter.push(Op::Return { value });
        });
        self.place_label(end);
    }
}
