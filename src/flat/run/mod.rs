//! Runs flat code: by the interpreter at first, and as machine code once that has paid for itself.

mod interpreter;
mod move_services;
#[cfg(feature = "jit")]
mod native;
mod runtime;
#[cfg(feature = "jit")]
mod translate;

use std::sync::Arc;

pub(super) use interpreter::{Interpreter, NoServices};
#[cfg(feature = "jit")]
pub(super) use native::MachineCode;
pub(super) use runtime::{Runtime, Server, Verdicts};

use super::code::RoutineId;
use super::layout::Layout;
use super::program::Program;

/// When machine code is made.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Backend {
    /// For a routine that has run for about as long as that takes.
    #[default]
    Tiered,
    /// Never.
    #[cfg(test)]
    Interpreter,
    /// For every routine, at its first call.
    MachineCode,
}

/// Memory for a program. Its length is twice a power of two, so an index can be masked to stay within it.
pub(super) fn memory_with(layout: &Layout, tables: &[i64]) -> Box<[i64]> {
    let mut memory = vec![0; memory_length(layout, tables)].into_boxed_slice();
    memory[layout.tables as usize..][..tables.len()].copy_from_slice(tables);
    memory
}

pub(super) fn memory_length(layout: &Layout, tables: &[i64]) -> usize {
    2 * (layout.tables as usize + tables.len() + 1).next_power_of_two()
}

/// One thread's way into a program's routines.
pub(super) struct Runner {
    interpreter: Interpreter,
    #[cfg(feature = "jit")]
    entries: native::Entries,
    /// For each routine, the instructions that calls of it have interpreted.
    work: Vec<u64>,
}

impl Runner {
    pub fn new(program: &Program) -> Self {
        Self {
            interpreter: Interpreter::default(),
            #[cfg(feature = "jit")]
            entries: native::Entries::new(Arc::clone(&program.machine_code)),
            work: vec![0; program.routines.len()],
        }
    }

    /// The routine takes one argument, or none.
    #[inline(always)]
    pub fn call(&mut self, routine: RoutineId, arg: i64, memory: &mut [i64], server: &mut Server) -> i64 {
        #[cfg(feature = "jit")]
        if let Some(result) = self.entries.call(routine, arg, memory, server) {
            return result;
        }
        self.interpret(routine, arg, memory, server)
    }

    #[inline(never)]
    fn interpret(&mut self, routine: RoutineId, arg: i64, memory: &mut [i64], server: &mut Server) -> i64 {
        let program = server.program;
        if self.work[routine.index()] >= program.work_before_machine_code(routine) {
            self.make_machine_code(routine, program);
            #[cfg(feature = "jit")]
            if let Some(result) = self.entries.call(routine, arg, memory, server) {
                return result;
            }
        }
        let before = self.interpreter.work;
        let args = &[arg][..program.routines[routine.index()].parameters];
        let result = self.interpreter.run(&program.routines, routine, args, memory, server);
        self.work[routine.index()] += self.interpreter.work - before;
        result
    }

    pub fn make_machine_code(&mut self, routine: RoutineId, program: &Program) {
        // Where there is no back end, the count starts again.
        self.work[routine.index()] = 0;
        if program.work_before_machine_code(routine) < u64::MAX {
            #[cfg(feature = "jit")]
            self.entries.add(routine, &program.routines);
        }
    }

    /// Whether any routine has run as machine code.
    #[cfg(test)]
    pub fn has_machine_code(&self) -> bool {
        #[cfg(feature = "jit")]
        return self.entries.is_any();
        #[cfg(not(feature = "jit"))]
        false
    }
}
