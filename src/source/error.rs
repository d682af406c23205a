//! Errors as data: what went wrong, and where.

use std::fmt;

use super::{Diagnostic, Location};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// One or more errors that stopped a load or a run.
///
/// It displays as a compiler's report does, with the source line and the span.
///
/// ```
/// let error = gatta::Loader::new().file("slip.rules", "fact tea()\ninit { tae() }").program("slip.rules").err().unwrap();
/// assert_eq!(error.kind(), gatta::ErrorKind::Load);
/// assert!(error.to_string().contains("2 | init { tae() }"));
/// ```
#[derive(Clone)]
pub struct Error {
    kind: ErrorKind,
    diagnostics: Box<[Diagnostic]>,
}

/// The broad cause of an [`Error`]. See that type for an example.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The rules or the data could not be read, or are wrong.
    Load,
    /// A condition or an action failed while the rules ran.
    Run,
    /// One of the [`Limits`](crate::Limits) was reached.
    Limit,
    /// The caller asked for something that is not there, such as an unknown parameter.
    Usage,
    /// Another thread used a [`Cancel`](crate::Cancel).
    Cancelled,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, diagnostics: Vec<Diagnostic>) -> Self {
        let kind =
            if diagnostics.first().is_some_and(Diagnostic::is_limit) { ErrorKind::Limit } else { kind };
        Self { kind, diagnostics: diagnostics.into() }
    }

    pub(crate) fn load(message: impl Into<String>) -> Self {
        Diagnostic::error(message).into_error(ErrorKind::Load)
    }

    pub(crate) fn usage(message: impl Into<String>) -> Self {
        Diagnostic::error(message).into_error(ErrorKind::Usage)
    }

    pub(crate) fn with_note(mut self, note: impl Into<String>) -> Self {
        if let Some(first) = self.diagnostics.first_mut() {
            *first = first.clone().note(note);
        }
        self
    }

    /// Starts each message with the name of what failed.
    pub(crate) fn about(self, subject: &str) -> Self {
        let prefixed = |diagnostic: Diagnostic| {
            let message = format!("{subject}: {}", diagnostic.message());
            diagnostic.reworded_as_error(message)
        };
        Self { diagnostics: self.diagnostics.into_iter().map(prefixed).collect(), ..self }
    }

    /// Gives this location to the diagnostics that have none.
    pub(crate) fn or_at(self, location: Location) -> Self {
        let located = |diagnostic: Diagnostic| {
            if diagnostic.location().is_some() { diagnostic } else { diagnostic.at(location.clone()) }
        };
        Self { diagnostics: self.diagnostics.into_iter().map(located).collect(), ..self }
    }

    /// The broad cause.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Each diagnostic, in the order of the source.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

impl Diagnostic {
    pub(crate) fn into_error(self, kind: ErrorKind) -> Error {
        Error::new(kind, vec![self])
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reports: Vec<String> = self.diagnostics.iter().map(Diagnostic::to_string).collect();
        f.write_str(&reports.join("\n\n"))
    }
}

// `fn main() -> Result` and `unwrap` show `Debug`, and the report is what helps there.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {
    /// The error that a host function, a host action or an [`Agent`](crate::Agent) returned, if that is the cause.
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.diagnostics.iter().find_map(Diagnostic::cause)
    }
}

/// The operating system's message, without its error number.
pub(crate) fn reason(cause: &std::io::Error) -> String {
    let text = cause.to_string();
    text.split(" (os error").next().unwrap_or(&text).to_lowercase()
}
