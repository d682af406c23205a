//! Source text, and locations in it.

use std::fmt;
use std::ops::Range;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use unicode_normalization::UnicodeNormalization;

use super::{DataFile, DataFormat, ReadObserver};

/// A range of bytes in one of a program's [`Sources`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Span {
    pub file: u32,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn to(self, last: Span) -> Span {
        Span { end: last.end, ..self }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// One file's text, without a byte-order mark or carriage returns. Unless it is a table, it is normalised to
/// Unicode's NFC, so that names which look alike compare equal.
pub(crate) struct Source {
    pub name: String,
    pub text: String,
    /// The format and the name of a CSV, TSV or JSON file. `None` for text in the rule language.
    pub table: Option<(DataFormat, DataFile)>,
    /// Whether a word in capitals that names no constant is a symbol, as in a memory file.
    pub has_bare_symbols: bool,
    observer: Option<&'static dyn ReadObserver>,
    has_omissions: AtomicBool,
    line_starts: OnceLock<Vec<usize>>,
    /// The source that this one is an [excerpt](Self::excerpt) of.
    whole: Option<Arc<Source>>,
}

impl Source {
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Arc<Self> {
        Arc::new(Self::normalised(name.into(), text.into(), None))
    }

    pub fn data(file: DataFile, text: String, observer: Option<&'static dyn ReadObserver>) -> Arc<Self> {
        let name = file.path.display().to_string();
        let table = match file.guess_format(&text) {
            DataFormat::Facts => None,
            format => Some((format, file)),
        };
        Arc::new(Self { observer, ..Self::normalised(name, text, table) })
    }

    #[cfg(feature = "cli")]
    pub fn with_bare_symbols(&self) -> Arc<Self> {
        Arc::new(Self { has_bare_symbols: true, ..Self::verbatim(self.name.clone(), self.text.clone()) })
    }

    fn verbatim(name: String, text: String) -> Self {
        Self {
            name,
            text,
            table: None,
            has_bare_symbols: false,
            observer: None,
            has_omissions: AtomicBool::new(false),
            line_starts: OnceLock::new(),
            whole: None,
        }
    }

    /// Whether omissions are reported to anyone.
    pub fn has_observer(&self) -> bool {
        self.observer.is_some()
    }

    /// Records and reports that part of the file was skipped.
    pub fn note_omission(&self, what: &str) {
        self.mark_as_incomplete();
        if let Some(observer) = self.observer {
            observer.note(&format!("{}: {what}", self.name));
        }
    }

    /// Records that the facts read from this file do not capture all of it.
    pub fn mark_as_incomplete(&self) {
        self.has_omissions.store(true, Ordering::Relaxed);
    }

    #[cfg(feature = "cli")]
    pub fn has_omissions(&self) -> bool {
        self.has_omissions.load(Ordering::Relaxed)
    }

    fn normalised(name: String, mut text: String, table: Option<(DataFormat, DataFile)>) -> Self {
        if !text.is_ascii() {
            let unmarked = text.trim_start_matches('\u{feff}');
            // In a table, NFC could join an escape to the accent after it. Its cells are normalised instead.
            text = if table.is_some() { unmarked.to_owned() } else { unmarked.nfc().collect() };
        }
        // Some old programs end a file with Ctrl-Z.
        text.truncate(text.trim_end_matches('\u{1a}').len());
        if text.contains('\r') {
            text = text.replace("\r\n", "\n").replace('\r', "\n");
        }
        Self { table, ..Self::verbatim(name, text) }
    }

    /// A copy that keeps only `parts`, which are in order, and has spaces between them. The offsets do not change,
    /// so the copy can be parsed by itself while its errors point into this source.
    pub fn excerpt(self: &Arc<Self>, name: &str, parts: impl IntoIterator<Item = Span>) -> Arc<Self> {
        let mut text = String::new();
        for part in parts {
            text.push_str(&" ".repeat(part.start as usize - text.len()));
            text.push_str(&self.text[part.range()]);
        }
        Arc::new(Self { whole: Some(Arc::clone(self)), ..Self::verbatim(name.to_owned(), text) })
    }

    /// The number, from 1, of the line that holds `offset`, and where that line starts.
    pub fn line_at(&self, offset: usize) -> (usize, usize) {
        let starts = self.line_starts.get_or_init(|| {
            let after_breaks = self.text.match_indices('\n').map(|(at, _)| at + 1);
            std::iter::once(0).chain(after_breaks).collect()
        });
        let line = starts.partition_point(|&start| start <= offset);
        (line, starts[line - 1])
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

/// The files of one program, numbered as [`Span::file`] numbers them.
#[derive(Debug, Clone, Default)]
pub(crate) struct Sources(Vec<Arc<Source>>);

impl Sources {
    pub fn add(&mut self, source: Arc<Source>) -> u32 {
        self.0.push(source);
        self.0.len() as u32 - 1
    }

    pub fn len(&self) -> u32 {
        self.0.len() as u32
    }

    pub fn iter(&self) -> impl Iterator<Item = &Arc<Source>> {
        self.0.iter()
    }

    /// Whether the first file has this name.
    pub fn starts_with(&self, name: &str) -> bool {
        self.0.first().is_some_and(|first| Path::new(&first.name) == Path::new(name))
    }

    pub fn locate(&self, span: Span) -> Location {
        Location::new(&self.0[span.file as usize], span.range())
    }
}

/// A position in a file. It displays as `file:line:column`.
///
/// ```
/// let error = gatta::Loader::new().file("slip.rules", "fact tea()\ninit { tae() }").program("slip.rules").err().unwrap();
/// assert_eq!(error.diagnostics()[0].location().unwrap().to_string(), "slip.rules:2:8");
/// ```
#[derive(Clone)]
pub struct Location {
    pub(crate) source: Arc<Source>,
    pub(crate) range: Range<usize>,
}

impl Location {
    pub(crate) fn new(source: &Arc<Source>, range: Range<usize>) -> Self {
        Self { source: Arc::clone(source.whole.as_ref().unwrap_or(source)), range }
    }

    /// The file's name, as it was given.
    pub fn file(&self) -> &str {
        &self.source.name
    }

    /// Whether `part` lies within this location.
    pub(crate) fn holds(&self, part: &Self) -> bool {
        Arc::ptr_eq(&self.source, &part.source)
            && self.range.start <= part.range.start
            && part.range.end <= self.range.end
    }

    /// The text itself, on one line.
    pub(crate) fn text(&self) -> String {
        self.source.text[self.range.clone()].split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// The line, counted from 1.
    pub fn line(&self) -> usize {
        self.source.line_at(self.range.start).0
    }

    /// The column, counted in characters from 1.
    pub fn column(&self) -> usize {
        let (_, line_start) = self.source.line_at(self.range.start);
        self.source.text[line_start..self.range.start].chars().count() + 1
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file(), self.line(), self.column())
    }
}

impl fmt::Debug for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
