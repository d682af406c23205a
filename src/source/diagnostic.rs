//! One error or warning, with its location and advice, and how it is rendered.

use std::fmt;
use std::sync::Arc;

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};

use super::Location;
use super::suggest::closest;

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
    /// The error of a closure of the caller's.
    cause: Option<Arc<dyn std::error::Error + Send + Sync>>,
    fixes: Vec<Correction>,
}

/// Some text that starts inside a location, and what should replace it.
#[derive(Debug, Clone)]
#[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the language server reads it"))]
pub(crate) struct Correction {
    /// `None` for the diagnostic's own.
    pub location: Option<Location>,
    pub old: String,
    pub new: String,
}

#[derive(Debug, Clone, Copy, Default)]
enum Severity {
    #[default]
    Error,
    /// An error that reports a limit. An `Error` that starts with one has the kind `Limit`.
    Limit,
    Warning,
    /// An answer to a question such as `whynot`. Nothing is wrong.
    Finding,
}

impl Diagnostic {
    pub(crate) fn error(message: impl Into<String>) -> Self {
        Self(Box::new(Parts { message: message.into(), ..Parts::default() }))
    }

    /// A limit that the user can raise. `flag` is what follows `--max-`.
    pub(crate) fn limit(message: impl Into<String>, flag: &str) -> Self {
        Self::fixed_limit(message).with_help(format!("if that is meant, raise the limit with `--max-{flag}`"))
    }

    /// A limit that no flag raises.
    pub(crate) fn fixed_limit(message: impl Into<String>) -> Self {
        Self(Box::new(Parts { severity: Severity::Limit, message: message.into(), ..Parts::default() }))
    }

    pub(crate) fn is_limit(&self) -> bool {
        matches!(self.0.severity, Severity::Limit)
    }

    pub(crate) fn warning(message: impl Into<String>) -> Self {
        Self(Box::new(Parts { severity: Severity::Warning, message: message.into(), ..Parts::default() }))
    }

    pub(crate) fn finding(message: impl Into<String>) -> Self {
        Self(Box::new(Parts { severity: Severity::Finding, message: message.into(), ..Parts::default() }))
    }

    /// Makes this an error with a new message. The locations and notes stay.
    pub(crate) fn reworded_as_error(mut self, message: impl Into<String>) -> Self {
        self.0.severity = Severity::Error;
        self.0.message = message.into();
        self
    }

    /// Sets the text that is written under the primary location.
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

    pub(crate) fn caused_by(mut self, cause: Box<dyn std::error::Error + Send + Sync>) -> Self {
        self.0.cause = Some(cause.into());
        self
    }

    pub(super) fn cause(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.0.cause.as_deref()?)
    }

    /// Offers an editor a correction. `old` is text that starts inside the diagnostic's location.
    pub(crate) fn with_fix(mut self, old: impl Into<String>, new: impl Into<String>) -> Self {
        self.0.fixes.push(Correction { location: None, old: old.into(), new: new.into() });
        self
    }

    pub(crate) fn with_fix_at(mut self, location: Location, old: &str, new: &str) -> Self {
        self.0.fixes.push(Correction { location: Some(location), old: old.to_owned(), new: new.to_owned() });
        self
    }

    /// Replaces the help by a question whether `meant` was meant, and offers that correction.
    pub(crate) fn correcting(self, word: &str, meant: &str) -> Self {
        self.with_help(format!("did you mean `{meant}`?")).with_fix(word, meant)
    }

    /// As [`correcting`](Self::correcting), if `word` looks like a misspelling of one of the candidates.
    pub(crate) fn suggesting<'a>(self, word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        match closest(word, candidates) {
            Some(meant) => self.correcting(word, meant),
            None => self,
        }
    }

    #[cfg(feature = "cli")]
    pub(crate) fn fixes(&self) -> &[Correction] {
        &self.0.fixes
    }

    /// What is wrong, in one line.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Where the problem is, if it has a location.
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

    /// Each location with its label, the primary one first.
    pub(crate) fn marks(&self) -> impl Iterator<Item = (&Location, Option<&str>)> {
        let primary = self.0.location.iter().map(|location| (location, self.0.label.as_deref()));
        let related = self.0.related.iter().map(|(location, label)| {
            let label = if label.is_empty() { None } else { Some(label.as_str()) };
            (location, label)
        });
        primary.chain(related)
    }

    pub(crate) fn render(&self, renderer: &Renderer) -> String {
        let parts = &*self.0;
        let level = match parts.severity {
            Severity::Error | Severity::Limit => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Finding => Level::INFO.no_name(),
        };
        let mut group = Group::with_title(level.primary_title(&parts.message));
        for same_file in self.marks_by_file().chunk_by(|a, b| a.location.file() == b.location.file()) {
            group = group.element(snippet(same_file));
        }
        for note in &parts.notes {
            group = group.element(Level::NOTE.message(printable(note)));
        }
        if let Some(help) = &parts.help {
            group = group.element(Level::HELP.message(printable(help)));
        }
        renderer.render(&[group])
    }

    /// The marks grouped by file, with the files in order of first mention.
    fn marks_by_file(&self) -> Vec<Mark<'_>> {
        let mut marks = Vec::new();
        for (location, label) in self.marks() {
            let is_primary = marks.is_empty() && self.0.location.is_some();
            let kind = if is_primary { AnnotationKind::Primary } else { AnnotationKind::Context };
            marks.push(Mark { location, kind, label });
        }
        let files: Vec<&str> = marks.iter().map(|mark| mark.location.file()).collect();
        marks.sort_by_key(|mark| files.iter().position(|&file| file == mark.location.file()));
        marks
    }
}

/// A range of source text to underline.
struct Mark<'a> {
    location: &'a Location,
    kind: AnnotationKind,
    label: Option<&'a str>,
}

/// The renderer gets only the lines from the first mark to the last, so that a huge file does not slow it down.
fn snippet<'a>(marks: &[Mark<'a>]) -> Snippet<'a, Annotation<'a>> {
    let source = &marks[0].location.source;
    let first = marks.iter().map(|mark| mark.location.range.start).min().unwrap_or(0);
    let last = marks.iter().map(|mark| mark.location.range.end).max().unwrap_or(0);
    let (line, start) = source.line_at(first);
    let end = source.text[last..].find('\n').map_or(source.text.len(), |length| last + length);
    let mut snippet = Snippet::source(&source.text[start..end]).line_start(line).path(&source.name);
    for mark in marks {
        let range = &mark.location.range;
        let annotation = mark.kind.span(range.start - start..range.end - start);
        snippet = snippet.annotation(annotation.label(mark.label.map(printable)));
    }
    snippet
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
