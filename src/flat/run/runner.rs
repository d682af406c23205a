//! Chooses, for each call, between the interpreter and machine code.

use std::sync::Arc;

#[cfg(feature = "jit")]
use super::memory::memory_length;
#[cfg(feature = "jit")]
use super::native::{Entries, MachineCode};
use super::{Interpreter, Server};
use crate::flat::code::RoutineId;
use crate::flat::program::Program;

/// A program, and the machine code that has been made of it so far. Threads share both.
#[derive(Clone)]
pub(in crate::flat) struct Executable {
    pub program: Arc<Program>,
    #[cfg(feature = "jit")]
    machine_code: Arc<MachineCode>,
}

impl Executable {
    pub fn new(program: Program) -> Self {
        Self {
            #[cfg(feature = "jit")]
            machine_code: Arc::new(MachineCode::new(memory_length(&program.layout, &program.tables))),
            program: Arc::new(program),
        }
    }
}

/// Calls a program's routines for one thread, by tiered compilation.
///
/// A routine is interpreted at first, and the instructions that it runs are counted. Once they have taken
/// about as long as translating it would, it is translated to machine code, with all that it calls.
pub(in crate::flat) struct Runner {
    interpreter: Interpreter,
    #[cfg(feature = "jit")]
    entries: Entries,
    /// For each routine, the instructions that calls of it have interpreted.
    work: Vec<u64>,
}

impl Runner {
    pub fn new(executable: &Executable) -> Self {
        Self {
            interpreter: Interpreter::default(),
            #[cfg(feature = "jit")]
            entries: Entries::new(Arc::clone(&executable.machine_code)),
            work: vec![0; executable.program.routines.len()],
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
        // If no machine code can be made, the next attempt waits for as much work again.
        self.work[routine.index()] = 0;
        if program.work_before_machine_code(routine) < u64::MAX {
            #[cfg(feature = "jit")]
            self.entries.add(routine, &program.routines);
        }
    }

    /// Whether any routine has run as machine code.
    #[cfg(all(test, feature = "cli"))]
    pub fn has_machine_code(&self) -> bool {
        #[cfg(feature = "jit")]
        return !self.entries.is_empty();
        #[cfg(not(feature = "jit"))]
        false
    }
}
