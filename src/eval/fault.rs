//! A failed operation, before it is given a location in the source.

use crate::source::{Diagnostic, Error, ErrorKind, Location};
use crate::value::TooLarge;

#[derive(Debug)]
pub(crate) struct Fault(Box<Cause>);

#[derive(Debug)]
enum Cause {
    Unplaced(Diagnostic),
    /// From rules that ran inside an `after`.
    Placed(Error),
    Cancelled,
}

impl Fault {
    #[cold]
    pub fn new(message: impl Into<String>) -> Self {
        Diagnostic::error(message).into()
    }

    /// `flag` is the name of the field of [`Limits`](super::Limits).
    #[cold]
    pub fn limit(message: impl Into<String>, flag: &str) -> Self {
        Diagnostic::limit(message, flag).into()
    }

    #[cold]
    pub fn cancelled() -> Self {
        Self(Box::new(Cause::Cancelled))
    }

    pub fn into_diagnostic(self) -> Diagnostic {
        Error::from(self).diagnostics()[0].clone()
    }

    pub fn at(self, location: Location) -> Error {
        match *self.0 {
            Cause::Unplaced(diagnostic) => diagnostic.at(location).into_error(ErrorKind::Run),
            Cause::Placed(error) => error.with_note(format!("while looking ahead from {location}")),
            Cause::Cancelled => self.into(),
        }
    }
}

impl From<Diagnostic> for Fault {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(Box::new(Cause::Unplaced(diagnostic)))
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self(Box::new(Cause::Placed(error)))
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        match *fault.0 {
            Cause::Unplaced(diagnostic) => diagnostic.into_error(ErrorKind::Run),
            Cause::Placed(error) => error,
            Cause::Cancelled => Diagnostic::error("the run was cancelled").into_error(ErrorKind::Cancelled),
        }
    }
}

impl From<TooLarge> for Fault {
    fn from(refusal: TooLarge) -> Self {
        match refusal {
            TooLarge::Long(longest) => {
                Self::limit(format!("a list or string would be longer than {longest}"), "length")
            }
            TooLarge::Deep(deepest) => {
                Diagnostic::fixed_limit(format!("a value would be nested more than {deepest} deep")).into()
            }
        }
    }
}

impl From<TooLarge> for Error {
    fn from(refusal: TooLarge) -> Self {
        Fault::from(refusal).into()
    }
}
