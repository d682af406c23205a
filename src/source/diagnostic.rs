//! One fault, with its place and advice.

use std::fmt;

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};

use super::{Error, ErrorKind, Location};

/// One error or warning.
///
/// ```
/// let error = gatta::Loader::new().file("slip.rules", "fact tea()\ninit { tae() }").program("slip.rules").err().unwrap();
/// assert_eq!(error.diagnostics()[0].help(), Some("did you mean `tea`?"));
/// ```
#[derive(Debug, Clone)]
pub struct Diagnostic(Box<Parts>);

#[derive(Debug, Clone, Default)]
struct Parts {
    severity: Severity,
    message: String,
    location: Option<Location>,
    label: Option<String>,
    related: Vec<(Location, String)>,
    notes: Vec<String>,
    help: Option<String>,
}

#[derive(Debug, Clone, Copy, Default)]
enum Severity {
    #[default]
    Error,
    /// An error that makes its [`Error`] of the kind [`ErrorKind::Limit`].
    Limit,
    Warning,
    /// An answer to a question, which is no fault.
    Finding,
}

impl Diagnostic {
    pub(crate) fn error(message: impl Into<String>) -> Self {
        Self(Box::new(Parts { message: message.into(), ..Parts::default() }))
    }

    /// `flag` is what follows `--max-`.
    pub(crate) fn limit(message: impl Into<String>, flag: &str) -> Self {
        Self::fixed_limit(message).with_help(format!("if that is meant, raise the limit with `--max-{flag}`"))
    }

    pub(crate) fn fixed_limit(message: impl Into<String>) -> Self {
        Self(Box::new(Parts { severity: Severity::Limit, message: message.into(), ..Parts::default() }))
    }

    pub(super) fn is_limit(&self) -> bool {
        matches!(self.0.severity, Severity::Limit)
    }

    pub(crate) fn warning(message: impl Into<String>) -> Self {
        Self(Box::new(Parts { severity: Severity::Warning, message: message.into(), ..Parts::default() }))
    }

    pub(crate) fn finding(message: impl Into<String>) -> Self {
        Self(Box::new(Parts { severity: Severity::Finding, message: message.into(), ..Parts::default() }))
    }

    /// The same places and notes, as an error that says something else.
    pub(crate) fn recast(mut self, message: impl Into<String>) -> Self {
        self.0.severity = Severity::Error;
        self.0.message = message.into();
        self
    }

    /// What to write under its own place.
    pub(crate) fn label(mut self, label: impl Into<String>) -> Self {
        self.0.label = Some(label.into());
        self
    }

    pub(crate) fn at(mut self, location: Location) -> Self {
        self.0.location = Some(location);
        self
    }

    pub(crate) fn related(mut self, location: Location, label: impl Into<String>) -> Self {
        self.0.related.push((location, label.into()));
        self
    }

    pub(crate) fn note(mut self, note: impl Into<String>) -> Self {
        self.0.notes.push(note.into());
        self
    }

    pub(crate) fn with_help(self, help: impl Into<String>) -> Self {
        self.maybe_help(Some(help.into()))
    }

    pub(crate) fn maybe_help(mut self, help: Option<String>) -> Self {
        self.0.help = help.or(self.0.help);
        self
    }

    pub(crate) fn into_error(self, kind: ErrorKind) -> Error {
        Error::new(kind, vec![self])
    }

    /// What is wrong, in one line.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Where it is wrong, if the fault has a place.
    pub fn location(&self) -> Option<&Location> {
        self.0.location.as_ref()
    }

    /// What to try instead, if there is advice.
    pub fn help(&self) -> Option<&str> {
        self.0.help.as_deref()
    }

    pub(crate) fn notes(&self) -> &[String] {
        &self.0.notes
    }

    /// Its places with their labels, its own first.
    pub(crate) fn marks(&self) -> impl Iterator<Item = (&Location, Option<&str>)> {
        let related =
            self.0.related.iter().map(|(at, label)| (at, Some(label.as_str()).filter(|it| !it.is_empty())));
        self.0.location.iter().map(|at| (at, self.0.label.as_deref())).chain(related)
    }

    pub(crate) fn render(&self, renderer: &Renderer) -> String {
        let parts = &*self.0;
        let level = match parts.severity {
            Severity::Error | Severity::Limit => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Finding => Level::INFO.no_name(),
        };
        let mut group = Group::with_title(level.primary_title(&parts.message));
        let kind = |place| {
            if place == 0 && parts.location.is_some() {
                AnnotationKind::Primary
            } else {
                AnnotationKind::Context
            }
        };
        let mut marks: Vec<Mark> =
            self.marks().enumerate().map(|(place, (at, label))| (at, kind(place), label)).collect();
        let files: Vec<&str> = marks.iter().map(|mark| mark.0.file()).collect();
        marks.sort_by_key(|mark| files.iter().position(|&file| file == mark.0.file()));
        for same_file in marks.chunk_by(|a, b| a.0.file() == b.0.file()) {
            group = group.element(snippet(same_file));
        }
        let group = group
            .elements(parts.notes.iter().map(|note| Level::NOTE.message(printable(note))))
            .elements(parts.help.iter().map(|help| Level::HELP.message(printable(help))));
        renderer.render(&[group])
    }
}

type Mark<'a> = (&'a Location, AnnotationKind, Option<&'a str>);

/// Only the marked lines go to the renderer, so that a huge file costs nothing.
fn snippet<'a>(marks: &[Mark<'a>]) -> Snippet<'a, Annotation<'a>> {
    let source = &marks[0].0.source;
    let first = marks.iter().map(|mark| mark.0.range.start).min().unwrap_or(0);
    let last = marks.iter().map(|mark| mark.0.range.end).max().unwrap_or(0);
    let (line, start) = source.line_at(first);
    let end = source.text[last..].find('\n').map_or(source.text.len(), |length| last + length);
    let annotations = marks.iter().map(|(at, kind, label)| {
        kind.span(at.range.start - start..at.range.end - start).label(label.map(printable))
    });
    Snippet::source(&source.text[start..end]).line_start(line).path(&source.name).annotations(annotations)
}

/// Notes quote users' text, which must not reach a terminal as control codes.
fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}")
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(&Renderer::plain()))
    }
}
