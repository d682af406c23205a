//! The focus stack, which says whose rules may fire.

use crate::compile::{Compiled, ModuleId};
use crate::eval::{Fault, Machine, Verb};
use crate::source::Result;

/// The modules that have been focused and have not yet run out of activations. The last is the top.
#[derive(Clone, Default)]
pub(crate) struct FocusStack(Vec<Focused>);

#[derive(Clone, Copy)]
pub(crate) struct Focused {
    pub module: ModuleId,
    /// The number of the firing that pushed it, or 0 for `init`.
    pub firing: u64,
}

impl FocusStack {
    #[inline]
    pub fn top(&self) -> Option<ModuleId> {
        self.0.last().map(|top| top.module)
    }

    /// From the top down.
    pub fn entries(&self) -> impl Iterator<Item = Focused> {
        self.0.iter().rev().copied()
    }

    /// From the top down.
    pub fn names(&self, program: &Compiled) -> Vec<String> {
        self.entries().map(|entry| program.model.module_name(entry.module).to_owned()).collect()
    }

    /// A module on top of itself would leave the stack in the same cycle, so once is enough.
    pub fn push(&mut self, module: ModuleId, firing: u64) {
        self.0.pop_if(|top| top.module == module);
        self.0.push(Focused { module, firing });
    }

    pub fn pop(&mut self) {
        self.0.pop();
    }

    /// Carries out each `focus` of the firing or the `init` blocks that have just ended.
    #[inline]
    pub fn apply_signals(&mut self, program: &Compiled, machine: &Machine, firing: u64) {
        for signal in &machine.signals {
            if signal.verb != Verb::Focus {
                continue;
            }
            let alone = [signal.subject];
            let names =
                if signal.subject.is_symbol() { &alone[..] } else { machine.heap.parts(signal.subject) };
            for &name in names.iter().rev() {
                self.push(
                    program.model.module_of_symbol(name).expect("`focus` has checked its operand"),
                    firing,
                );
            }
        }
    }

    /// Refuses a stack that is longer than a list may be.
    pub fn check_length(&self, program: &Compiled, machine: &Machine) -> Result<()> {
        let limit = machine.limits.length;
        let Some(top) = self.top() else { return Ok(()) };
        if self.0.len() <= limit {
            return Ok(());
        }
        let fault = Fault::limit(format!("the focus stack holds more than {limit} modules"), "length");
        let note = "a module leaves the stack only when it is on top and has nothing to fire, so modules that focus each other pile up";
        Err(fault.at(program.code.sources.locate(program.model.modules[top.index()].span)).with_note(note))
    }
}
