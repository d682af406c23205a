//! Runs flat code: by the interpreter at first, and as machine code once a routine is hot.

mod fact_services;
mod interpreter;
mod memory;
mod move_services;
#[cfg(feature = "jit")]
mod native;
mod runner;
mod runtime;
#[cfg(feature = "jit")]
mod translate;

pub(super) use interpreter::{Interpreter, NoServices};
pub(super) use memory::memory_with;
pub(super) use runner::{Executable, Runner};
pub(super) use runtime::{PolicySignals, Runtime, Server};
