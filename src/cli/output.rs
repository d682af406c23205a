//! Results to standard output, and everything else to standard error.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::sync::{Mutex, PoisonError};

use annotate_snippets::Renderer;
use comfy_table::{CellAlignment, Table, presets};
use serde::Serialize;

use super::files::has_outputs;
use super::waiting::lock_terminal;
use crate::source::{Diagnostic, Error, ErrorKind, plural, reason};
pub(super) use crate::source::{counted, grouped};

pub(super) type Outcome<T = ()> = Result<T, Failure>;

/// The exit status that a shell gives a command that Ctrl-C stopped.
pub(super) const INTERRUPTED: u8 = 130;

pub(super) enum Failure {
    Rules(Error),
    Io(io::Error),
    /// The command has said what was wrong, and ends with this status.
    Reported(u8),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Rules(error)
    }
}

impl From<io::Error> for Failure {
    fn from(cause: io::Error) -> Self {
        Self::Io(cause)
    }
}

impl From<serde_json::Error> for Failure {
    fn from(cause: serde_json::Error) -> Self {
        Self::Io(cause.into())
    }
}

/// Reports a failure, and gives the exit status.
pub(super) fn finish(outcome: Outcome) -> u8 {
    match outcome {
        Ok(()) => 0,
        // The reader has closed the pipe, as `head` does.
        Err(Failure::Io(cause)) if cause.kind() == io::ErrorKind::BrokenPipe && !has_outputs() => 0,
        Err(Failure::Io(cause)) => {
            finish(Err(Error::load(format!("cannot write: {}", reason(&cause))).into()))
        }
        Err(Failure::Reported(status)) => status,
        Err(Failure::Rules(error)) => {
            report(error.diagnostics());
            status(&error)
        }
    }
}

pub(super) fn status(error: &Error) -> u8 {
    match error.kind() {
        ErrorKind::Load | ErrorKind::Run => 1,
        ErrorKind::Usage => 2,
        ErrorKind::Limit => 3,
        ErrorKind::Cancelled => INTERRUPTED,
    }
}

pub(super) fn report(diagnostics: &[Diagnostic]) {
    let reports: Vec<String> =
        diagnostics.iter().map(|diagnostic| diagnostic.render(&Renderer::styled())).collect();
    let count =
        if reports.len() > 1 { format!("\n\n{}", plural(reports.len(), "error")) } else { String::new() };
    let _terminal = lock_terminal();
    // With standard error closed, there is nowhere left to complain.
    let _ = writeln!(anstream::stderr(), "{}{count}", reports.join("\n\n"));
}

/// Each warning is shown once, however often its file is loaded.
pub(super) fn warn(warnings: &[Diagnostic]) {
    static SHOWN: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let mut shown = SHOWN.lock().unwrap_or_else(PoisonError::into_inner);
    for warning in warnings {
        let is_new = shown.insert(warning.to_string());
        if is_new && !divert(&format!("warning: {}", warning.message())) {
            let _terminal = lock_terminal();
            let _ = writeln!(anstream::stderr(), "{}\n", warning.render(&Renderer::styled()));
        }
    }
}

pub(super) fn note(line: &str) {
    if !divert(line) {
        let _terminal = lock_terminal();
        let _ = writeln!(io::stderr(), "{}", for_terminal(line, io::stderr().is_terminal()));
    }
}

/// Shows a note only the first time that it is given.
pub(super) fn note_once(line: &str) {
    show_once(&format!("note: {line}"));
}

/// Like [`note_once`], for a line that has its `note:` or `warning:` already.
pub(super) fn show_once(line: &str) {
    static SHOWN: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    if SHOWN.lock().unwrap_or_else(PoisonError::into_inner).insert(line.to_owned()) {
        note(line);
    }
}

/// The notes and warnings that have been held back. `None` while they go to standard error.
static DIVERTED: Mutex<Option<Vec<String>>> = Mutex::new(None);

/// From here on, notes and warnings are held back for [`take_diverted_notes`], and none goes to standard error.
pub(super) fn start_diverting_notes() {
    *DIVERTED.lock().unwrap_or_else(PoisonError::into_inner) = Some(Vec::new());
}

pub(super) fn take_diverted_notes() -> Vec<String> {
    let mut diverted = DIVERTED.lock().unwrap_or_else(PoisonError::into_inner);
    diverted.as_mut().map(std::mem::take).unwrap_or_default()
}

/// Holds a line back if notes are being diverted, and says whether it did.
fn divert(line: &str) -> bool {
    let mut diverted = DIVERTED.lock().unwrap_or_else(PoisonError::into_inner);
    let Some(lines) = diverted.as_mut() else { return false };
    lines.push(line.to_owned());
    true
}

/// Ignores a broken pipe if the run has files to write, so that it goes on to write them.
pub(super) fn despite_closed_pipe(written: io::Result<()>) -> io::Result<()> {
    match written {
        Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe && has_outputs() => Ok(()),
        other => other,
    }
}

/// Users' text must not reach a terminal as control codes.
pub(super) fn for_terminal(text: &str, is_terminal: bool) -> Cow<'_, str> {
    let is_code = |c: char| c.is_control() && c != '\n' && c != '\t';
    if is_terminal && text.contains(is_code) { text.replace(is_code, "\u{fffd}").into() } else { text.into() }
}

/// Quotes a word, if a shell would need that.
pub(super) fn for_shell(word: &str) -> String {
    let is_plain = word.chars().all(|c| c.is_alphanumeric() || "_-./".contains(c));
    if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

/// Standard output, buffered unless it is a terminal.
pub(super) struct Out {
    writer: BufWriter<io::Stdout>,
    is_terminal: bool,
}

impl Out {
    pub fn new() -> Self {
        Self { writer: BufWriter::new(io::stdout()), is_terminal: io::stdout().is_terminal() }
    }

    pub fn line(&mut self, line: &str) -> io::Result<()> {
        let _terminal = if self.is_terminal { Some(lock_terminal()) } else { None };
        despite_closed_pipe(writeln!(self.writer, "{}", for_terminal(line, self.is_terminal)))?;
        if self.is_terminal { self.flush() } else { Ok(()) }
    }

    pub fn flush(&mut self) -> io::Result<()> {
        despite_closed_pipe(self.writer.flush())
    }
}

pub(super) fn print(text: &str) -> Outcome {
    let mut out = Out::new();
    out.line(text)?;
    Ok(out.flush()?)
}

pub(super) fn print_json(value: &(impl Serialize + ?Sized)) -> Outcome {
    print(&serde_json::to_string(value)?)
}

/// Columns with no lines between them. All but the first `text_columns` are aligned to the right.
pub(super) fn table(rows: impl IntoIterator<Item = Vec<String>>, text_columns: usize) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).add_rows(rows);
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        column.set_cell_alignment(if index < text_columns {
            CellAlignment::Left
        } else {
            CellAlignment::Right
        });
    }
    table.trim_fmt()
}
