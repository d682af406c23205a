//! `gatta._native`: the library, for the Python classes in `python/gatta/`, which are the interface.
//!
//! `helper.rs` has how a long call releases the interpreter, heeds Ctrl-C and calls back into Python.

mod engine;
mod errors;
mod exclusive;
mod game;
mod helper;
mod matches;
mod player;
mod records;
mod schema;
mod source;
mod values;

#[pyo3::pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        engine::{Engine, Program},
        game::{Game, Position},
        matches::{Games, play_match},
        player::{Player, Policy},
        source::Source,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pyfunction]
    fn run_command(py: Python, arguments: Vec<OsString>, launcher: Vec<OsString>) -> u8 {
        py.detach(|| gatta::run_hosted_command_line(arguments, launcher))
    }

    #[pyfunction]
    fn write_value(value: &Bound<PyAny>) -> PyResult<String> {
        Ok(crate::values::untyped(value)?.to_string())
    }

    #[pyfunction]
    fn write_literal(value: &Bound<PyAny>) -> PyResult<String> {
        Ok(crate::values::literal(&crate::values::untyped(value)?))
    }
}
