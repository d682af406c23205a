//! gatta's errors as Python's exceptions, and the other way.

use std::error::Error as _;
use std::fmt;

use gatta::ErrorKind;
use pyo3::prelude::*;

use crate::records;

pub type AnyError = Box<dyn std::error::Error + Send + Sync>;

/// An exception of the user's, on its way through the engine.
#[derive(Debug)]
pub struct Raised {
    exception: PyErr,
    /// Made beforehand, since the engine's threads do not hold the interpreter's lock.
    text: String,
}

impl Raised {
    pub fn boxed(_py: Python, exception: PyErr) -> AnyError {
        Box::new(Self { text: exception.to_string(), exception })
    }
}

impl fmt::Display for Raised {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl std::error::Error for Raised {}

pub trait OrRaise<T> {
    fn or_raise(self, py: Python) -> PyResult<T>;
}

impl<T> OrRaise<T> for Result<T, gatta::Error> {
    fn or_raise(self, py: Python) -> PyResult<T> {
        self.map_err(|error| exception_of(py, &error).unwrap_or_else(|failure| failure))
    }
}

fn exception_of(py: Python, error: &gatta::Error) -> PyResult<PyErr> {
    let module = py.import("gatta._errors")?;
    if let Some(raised) = error.source().and_then(|cause| cause.downcast_ref::<Raised>()) {
        module.call_method1("note_place", (raised.exception.value(py), error.to_string()))?;
        return Ok(raised.exception.clone_ref(py));
    }
    let class = match error.kind() {
        ErrorKind::Load => "LoadError",
        ErrorKind::Limit => "LimitError",
        ErrorKind::Usage => "UsageError",
        _ => "RunError",
    };
    Ok(PyErr::from_value(module.call_method1(class, (records::diagnostics(py, error.diagnostics())?,))?))
}

/// Tells how to go on from a run that this exception has ended.
pub fn note_recovery(py: Python, exception: &PyErr) -> PyResult<()> {
    py.import("gatta._errors")?.call_method1("note_recovery", (exception.value(py),)).map(drop)
}

/// What a run raises after the error that ended it has been raised once.
pub fn ended(py: Python, failure: &gatta::Error) -> PyResult<PyErr> {
    let exception = PyErr::from_value(py.import("gatta._errors")?.call_method0("ended")?);
    exception.set_cause(py, Some(exception_of(py, failure)?));
    Ok(exception)
}

/// A `UsageError` that has no place.
pub fn usage(py: Python, message: &str, help: Option<&str>) -> PyErr {
    match py.import("gatta._errors").and_then(|module| module.call_method1("usage", (message, help))) {
        Ok(exception) => PyErr::from_value(exception),
        Err(failure) => failure,
    }
}
