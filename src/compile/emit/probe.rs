//! Code that is written after a program has started, to look at its facts.

use super::assembler::Emitter;
use super::scans::Order;
use crate::compile::ir::{Condition, Expr, FunctionId, SlotInfo};
use crate::compile::{Compiled, Model};
use crate::eval::{Code, Machine, Op, Register, Routine};
use crate::source::Result;
use crate::value::{Heap, Word};

/// Finds the matches of some conditions, on any machine of one program.
#[derive(Clone)]
pub(crate) struct Probe {
    code: Code,
    routine: Routine,
    slots: usize,
    outputs: usize,
    /// The code's constants, and the heap that they were made in.
    constants: (Vec<Word>, Heap),
}

impl Probe {
    /// `model` is the program's, or that of a question about it. `outputs` are worked out at each match.
    pub fn new(
        program: &Compiled,
        model: &Model,
        slots: &[SlotInfo],
        conditions: &[Condition],
        outputs: &[Expr],
    ) -> Self {
        let mut emitter = Emitter::new(model, program.matcher);
        emitter.indexes = program.indexes.clone();
        emitter.may_add_indexes = false;
        (0..model.functions.len()).for_each(|function| emitter.function(FunctionId::new(function)));
        let routine = emitter.routine(slots, slots.len() + outputs.len(), |emitter| {
            emitter.each_match(conditions, Order::Match, |emitter| {
                outputs
                    .iter()
                    .zip((slots.len()..).map(Register::new))
                    .for_each(|(output, to)| emitter.compute(output, to));
                emitter.push(Op::Emit);
            })
        });
        let constants = (emitter.code.constants.clone(), model.heap.clone());
        Self { code: emitter.code, routine, slots: slots.len(), outputs: outputs.len(), constants }
    }

    /// Starts with `given` in the first slots, and hands each match's slots and outputs to `found`, in match
    /// order, until that says false.
    pub fn run(
        &mut self,
        machine: &mut Machine,
        given: &[Word],
        mut found: impl FnMut(&[Word], &[Word]) -> bool,
    ) -> Result<()> {
        for (constant, &made) in self.code.constants.iter_mut().zip(&self.constants.0) {
            *constant = machine.heap.import(&self.constants.1, made)?;
        }
        let mut frame = machine.enter(self.routine, given);
        let result = loop {
            match machine.resume(&self.code, &mut frame) {
                Ok(true) => {
                    let (slots, rest) = machine.registers(&frame).split_at(self.slots);
                    if !found(slots, &rest[..self.outputs]) {
                        break Ok(());
                    }
                }
                other => break other.map(drop),
            }
        };
        machine.leave(frame);
        result
    }
}
