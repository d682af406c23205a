//! Code that is compiled after a program has started, to inspect its facts.

use super::assembler::Emitter;
use super::scans::Order;
use super::subqueries::Subqueries;
use crate::compile::ir::{Condition, Expr, SlotInfo};
use crate::compile::{Compiled, Model};
use crate::eval::{Code, Machine, Op, Register, Routine};
use crate::source::Result;
use crate::value::{Heap, Word};

/// Finds the matches of some conditions, on any machine of one program.
#[derive(Clone)]
pub(crate) struct Probe {
    code: Code,
    routine: Routine,
    slot_count: usize,
    output_count: usize,
    /// The code's constants as they are in `heap`. Each run imports them into its machine's heap.
    constants: Vec<Word>,
    heap: Heap,
}

impl Probe {
    /// `model` is the program's or a question's. `outputs` are evaluated at each match.
    pub fn new(
        program: &Compiled,
        model: &Model,
        slots: &[SlotInfo],
        conditions: &[Condition],
        outputs: &[Expr],
    ) -> Self {
        let subqueries = Subqueries::default();
        let mut emitter = Emitter::new(model, program.matcher, &subqueries);
        emitter.indexes = program.indexes.clone();
        emitter.may_add_indexes = false;
        emitter.functions();
        let routine = emitter.routine(slots, slots.len() + outputs.len(), |emitter| {
            emitter.each_match(conditions, Order::Match, |emitter| {
                for (offset, output) in outputs.iter().enumerate() {
                    emitter.compute(output, Register::new(slots.len() + offset));
                }
                emitter.push(Op::Emit);
            })
        });
        Self {
            constants: emitter.code.constants.clone(),
            heap: model.heap.clone(),
            code: emitter.code,
            routine,
            slot_count: slots.len(),
            output_count: outputs.len(),
        }
    }

    /// Calls `found` with the slots and outputs of each match, in match order, until it returns false.
    /// The first slots start with the `given` values.
    pub fn run(
        &mut self,
        machine: &mut Machine,
        given: &[Word],
        mut found: impl FnMut(&[Word], &[Word]) -> bool,
    ) -> Result<()> {
        for (constant, &original) in self.code.constants.iter_mut().zip(&self.constants) {
            *constant = machine.heap.import(&self.heap, original)?;
        }
        let mut frame = machine.enter(self.routine, given);
        let result = loop {
            match machine.resume(&self.code, &mut frame) {
                Ok(true) => {
                    let (slots, rest) = machine.registers(&frame).split_at(self.slot_count);
                    if !found(slots, &rest[..self.output_count]) {
                        break Ok(());
                    }
                }
                Ok(false) => break Ok(()),
                Err(error) => break Err(error),
            }
        };
        machine.leave(frame);
        result
    }
}
