//! Code for functions.

use super::assembler::Emitter;
use crate::compile::ir::{Expr, FunctionId, SlotInfo};
use crate::eval::{Function, Op, Register, Routine};

impl<'m> Emitter<'m> {
    pub fn functions(&mut self) {
        for index in 0..self.model.functions.len() {
            self.function(FunctionId::new(index));
        }
    }

    /// Writes a function's body, and a routine by which Rust code can call it.
    pub fn function(&mut self, function: FunctionId) {
        let declared = &self.model.functions[function.index()];
        let Some(body) = &declared.body else { return };
        let routine = self.routine(&declared.slots, declared.slots.len(), |emitter| {
            let value = emitter.value(body);
            emitter.push(Op::Return { value });
        });
        let count = declared.parameters.len();
        let caller = self.routine(&[], count.max(1), |emitter| {
            let parameters: Vec<Register> = (0..count).map(Register::new).collect();
            let args = emitter.register_args(&parameters);
            emitter.push_at(body.span, Op::Call { function, to: Register(0), args });
        });
        let reads = self.summaries.function(function);
        let mut kinds = reads.kind_list();
        if reads.whole_position {
            kinds.extend(&self.code.state_kinds);
        }
        self.code.functions[function.index()] = Function {
            name: declared.name.clone(),
            parameters: declared.parameters.iter().map(|(name, _)| name.clone()).collect(),
            routine,
            caller,
            native: declared.native.clone(),
            memo: if declared.is_memo { Some(kinds) } else { None },
            looks_ahead_by_chance: declared.is_memo && reads.looks_ahead && self.model.look_ahead_draws(),
            first_register: 0,
        };
    }

    /// A routine that leaves the value of `expr` in the first register.
    pub fn result_routine(&mut self, expr: &'m Expr, slots: &'m [SlotInfo], reserved: usize) -> Routine {
        self.routine(slots, reserved.max(1), |emitter| {
            let from = emitter.value(expr);
            emitter.push(Op::Copy { to: Register(0), from });
        })
    }
}
