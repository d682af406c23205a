//! Runs flat code without machine code. The interpreter is the definition of what flat code does.

use crate::flat::code::{
    Address, Arg, DECLINED, DeclineReason, Exit, Instruction, REASON, Routine, RoutineId, STACK, ServiceId,
};

/// What flat code calls for the work that it cannot do itself.
pub(in crate::flat) trait Services {
    fn serve(&mut self, service: ServiceId, memory: &mut [i64]) -> i64;
}

/// For code that is known to call none.
pub(in crate::flat) struct NoServices;

impl Services for NoServices {
    fn serve(&mut self, _: ServiceId, _: &mut [i64]) -> i64 {
        DECLINED
    }
}

#[derive(Clone, Default)]
pub(in crate::flat) struct Interpreter {
    /// The registers of every call under way, the innermost last.
    registers: Vec<i64>,
    /// How many instructions it has run.
    pub work: u64,
}

impl Interpreter {
    pub fn run(
        &mut self,
        routines: &[Routine],
        routine: RoutineId,
        args: &[i64],
        memory: &mut [i64],
        services: &mut dyn Services,
    ) -> i64 {
        self.registers.clear();
        // The arguments follow `Register::LANE`.
        self.registers.push(0);
        self.registers.extend_from_slice(args);
        Run { interpreter: self, routines, memory, services }.call(routine, 0, STACK)
    }
}

struct Run<'a> {
    interpreter: &'a mut Interpreter,
    routines: &'a [Routine],
    memory: &'a mut [i64],
    services: &'a mut dyn Services,
}

impl Run<'_> {
    /// The routine's registers start at `base`, and its arguments are in place.
    fn call(&mut self, routine: RoutineId, base: usize, stack: i64) -> i64 {
        let routine = &self.routines[routine.index()];
        let stack = stack - routine.frame();
        if stack < 0 {
            return self.decline(DeclineReason::Limit);
        }
        let top = base + routine.is_variable.len();
        self.interpreter.registers.resize(top, 0);
        let mut block = &routine.blocks[0];
        loop {
            self.interpreter.work += block.instructions.len() as u64 + 1;
            for instruction in &block.instructions {
                let read = |arg: Arg| self.read(base, arg);
                let (to, result) = match *instruction {
                    Instruction::Copy { to, from } => (to, read(from)),
                    Instruction::Compute { op, to, a, b } => (to, op.apply(read(a), read(b))),
                    Instruction::Select { to, test, a, b } => (to, read(if read(test) != 0 { a } else { b })),
                    Instruction::Load { to, at } => (to, self.load(at, read(at.index))),
                    Instruction::Store { at, value } => {
                        self.store(at, read(at.index), read(value));
                        continue;
                    }
                    Instruction::Guard { test, reason } if read(test) == 0 => return self.decline(reason),
                    Instruction::Guard { .. } => continue,
                    Instruction::Call { to, routine, ref args } => {
                        self.interpreter.registers.push(0);
                        for &arg in args {
                            let value = self.read(base, arg);
                            self.interpreter.registers.push(value);
                        }
                        let result = self.call(routine, top, stack);
                        self.interpreter.registers.truncate(top);
                        if result == DECLINED {
                            return DECLINED;
                        }
                        (to, result)
                    }
                    Instruction::Service { to, service } => match self.services.serve(service, self.memory) {
                        DECLINED => return DECLINED,
                        result => (to, result),
                    },
                };
                self.interpreter.registers[base + to.index()] = result;
            }
            let next = match block.exit {
                Exit::Jump(next) => next,
                Exit::Branch(test, yes, _) if self.read(base, test) != 0 => yes,
                Exit::Branch(_, _, no) => no,
                Exit::Return(result) => return self.read(base, result),
                Exit::Decline(reason) => return self.decline(reason),
            };
            block = &routine.blocks[next.index()];
        }
    }

    #[inline(always)]
    fn read(&self, base: usize, arg: Arg) -> i64 {
        match arg {
            Arg::Register(register) => self.interpreter.registers[base + register.index()],
            Arg::Constant(value) => value,
        }
    }

    /// The word, and the bit of it where the value starts. The index is masked as machine code masks it.
    #[inline(always)]
    fn locate(&self, at: Address, index: i64) -> (usize, u32) {
        let index = index as usize & (self.memory.len() / 2 - 1);
        if at.is_byte {
            (at.base as usize + index / 8, index as u32 % 8 * 8)
        } else {
            (at.base as usize + index, 0)
        }
    }

    #[inline(always)]
    fn load(&self, at: Address, index: i64) -> i64 {
        let (word, shift) = self.locate(at, index);
        if at.is_byte { self.memory[word] >> shift & 0xFF } else { self.memory[word] }
    }

    #[inline(always)]
    fn store(&mut self, at: Address, index: i64, value: i64) {
        let (word, shift) = self.locate(at, index);
        let word = &mut self.memory[word];
        *word = if at.is_byte { *word & !(0xFF << shift) | (value & 0xFF) << shift } else { value };
    }

    #[cold]
    fn decline(&mut self, reason: DeclineReason) -> i64 {
        self.memory[REASON as usize] = reason.encode();
        DECLINED
    }
}
