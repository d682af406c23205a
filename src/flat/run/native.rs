//! Calls machine code. This is the only unsafe code in gatta.
//!
//! It relies on three things that `translate` ensures, whatever flat code it is given: every access is
//! masked to lie within memory, no instruction traps, and calls stop before the stack runs out.

#![allow(unsafe_code)]

use std::sync::{Arc, Mutex, PoisonError};

use super::Server;
use super::interpreter::Services;
use super::translate::Translator;
use crate::flat::code::{Routine, RoutineId, STACK, ServiceId};

/// A routine's machine code. It takes memory, a [`Call`], the stack that is left, and one argument.
type Function = unsafe extern "C" fn(*mut i64, *mut Call, i64, i64) -> i64;

/// The machine code of one program, which its threads share.
pub(super) struct MachineCode {
    memory_length: usize,
    /// `None` until it is first needed.
    translator: Mutex<Option<Translator>>,
}

impl MachineCode {
    pub fn new(memory_length: usize) -> Self {
        Self { memory_length, translator: Mutex::new(None) }
    }
}

impl Drop for MachineCode {
    fn drop(&mut self) {
        if let Some(translator) = self.translator.get_mut().unwrap_or_else(PoisonError::into_inner).take() {
            // SAFETY: only `Entries` has pointers into it, and each of those keeps this alive.
            unsafe { translator.into_module().free_memory() }
        }
    }
}

/// One thread's table of entry points into machine code, by routine.
pub(super) struct Entries {
    code: Arc<MachineCode>,
    memory_length: usize,
    functions: Vec<Option<Function>>,
}

/// What machine code hands back to [`serve`] when it calls a service.
struct Call<'c, 's> {
    server: &'c mut Server<'s>,
    memory: *mut [i64],
}

impl Entries {
    pub fn new(code: Arc<MachineCode>) -> Self {
        Self { memory_length: code.memory_length, code, functions: Vec::new() }
    }

    /// Does nothing if Cranelift cannot make code for this machine.
    pub fn add(&mut self, routine: RoutineId, routines: &[Routine]) {
        assert!(routines[routine.index()].parameters <= 1, "only such a routine is a `Function`");
        let Ok(mut translator) = self.code.translator.lock() else { return };
        if translator.is_none() {
            *translator = Translator::new(self.memory_length, serve as *const u8);
        }
        let Some(translator) = translator.as_mut() else { return };
        let Some(address) = translator.compile(routine, routines) else { return };
        self.functions.resize(routines.len(), None);
        // SAFETY: it is the address of a finished function with this signature, in the platform's C
        // convention.
        let function = unsafe { std::mem::transmute::<*const u8, Function>(address) };
        self.functions[routine.index()] = Some(function);
    }

    /// `None` if the routine has no machine code yet.
    #[inline(always)]
    pub fn call(&self, routine: RoutineId, arg: i64, memory: &mut [i64], server: &mut Server) -> Option<i64> {
        let Some(&Some(function)) = self.functions.get(routine.index()) else { return None };
        assert!(memory.len() == self.memory_length);
        let mut call = Call { server, memory };
        // SAFETY: the code is alive, and memory is as long as it was translated for.
        Some(unsafe { function(call.memory.cast(), &raw mut call, STACK, arg) })
    }

    #[cfg(test)]
    pub fn is_empty(&self) -> bool {
        self.functions.is_empty()
    }
}

unsafe extern "C" fn serve(call: *mut Call, service: i64) -> i64 {
    // SAFETY: machine code passes on the `Call` that it was given, which outlives this call.
    let call = unsafe { &mut *call };
    // SAFETY: machine code waits, and touches no memory, until the service returns.
    let memory = unsafe { &mut *call.memory };
    call.server.serve(ServiceId(service as u32), memory)
}
