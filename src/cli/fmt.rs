//! `gatta fmt`.

use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::arguments::Shared;
use super::check::DiagnosticJson;
use super::output::{Failure, Out, Outcome, for_shell, for_terminal, note, print_json, report, status};
use crate::Limits;
use crate::source::{
    Diagnostic, EditableText, Error, ErrorKind, MAX_FILE_MEGABYTES, Result, plural, read_bytes, reason,
    replace, resolve,
};
use crate::syntax::format_to_depth;
use crate::testing::FolderContents;

/// The exit status when `--check` finds a file to change.
const UNFORMATTED: u8 = 1;

/// What messages call standard input.
const STDIN: &str = "<stdin>";

#[derive(Args)]
pub(super) struct Fmt {
    /// Rule files, or folders to search for them; `-` formats standard input to standard output
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Change nothing: name each file that is not formatted, and fail if there is one
    #[arg(long)]
    check: bool,
}

#[derive(Default)]
struct Results {
    changed: Vec<String>,
    unchanged: Vec<String>,
    /// Each with the name of its file.
    errors: Vec<(String, Error)>,
    /// Standard input, formatted.
    text: Option<String>,
}

#[derive(Serialize)]
struct ResultsJson<'a> {
    changed: &'a [String],
    unchanged: &'a [String],
    errors: Vec<DiagnosticJson<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<&'a str>,
}

impl Fmt {
    pub fn execute(self, shared: &Shared) -> Outcome {
        let mut results = Results::default();
        if self.files.iter().any(|file| file.as_os_str() == "-") {
            if self.files.len() > 1 {
                return Err(Error::usage("`-` formats standard input, so it must be the only file").into());
            }
            match format_stdin(shared) {
                Ok((input, text)) if !self.check && !shared.json => return write_stdout(&input, &text),
                Ok((input, text)) => {
                    results.add(STDIN.to_owned(), Ok(text != input.text));
                    results.text = if self.check { None } else { Some(text) };
                }
                Err(error) => results.add(STDIN.to_owned(), Err(error)),
            }
        } else {
            self.format_files(shared, &mut results);
        }

        let printed = if shared.json { print_json(&results.json()) } else { results.print(self.check) };
        let mut exit_status = if self.check && !results.changed.is_empty() { UNFORMATTED } else { 0 };
        for (_, error) in &results.errors {
            exit_status = exit_status.max(status(error));
        }
        // A closed pipe must not hide a failure.
        if exit_status == 0 { printed } else { Err(Failure::Reported(exit_status)) }
    }

    fn format_files(&self, shared: &Shared, results: &mut Results) {
        let mut seen = FxHashSet::default();
        for given in &self.files {
            match rule_files(given) {
                Ok(files) => {
                    for file in files {
                        if seen.insert(resolve(&file).unwrap_or_else(|_| file.clone())) {
                            results.add(file.display().to_string(), self.format_file(&file, shared));
                        }
                    }
                }
                Err(error) => results.add(given.display().to_string(), Err(error)),
            }
        }
    }

    /// Whether the file needed a change.
    fn format_file(&self, path: &Path, shared: &Shared) -> Result<bool> {
        let bytes = read_bytes(path, shared.limits().file_size)?;
        let (input, text) = format_bytes(path, bytes, shared)?;
        let is_changed = text != input.text;
        if is_changed && !self.check {
            replace(path, &input.encode(&text))?;
        }
        Ok(is_changed)
    }
}

/// The file itself, or the rule files in the folder. A file that is not there is reported when it is read.
fn rule_files(given: &Path) -> Result<Vec<PathBuf>> {
    let name = given.display().to_string();
    if given.is_dir() {
        let mut files = FolderContents::of(given)?.files;
        files.retain(|file| has_rules_name(file) && file.is_file());
        if files.is_empty() {
            return Err(Error::load(format!("`{name}` has no `.rules` file to format")));
        }
        return Ok(files);
    }
    if given.exists() && !has_rules_name(given) {
        let message = format!("`{name}` has been left as it is, since only `.rules` files are formatted");
        let help =
            format!("if it does hold rules, `gatta fmt - < {}` prints them formatted", for_shell(&name));
        return Err(Diagnostic::error(message).with_help(help).into_error(ErrorKind::Load));
    }
    Ok(vec![given.to_owned()])
}

fn has_rules_name(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("rules"))
}

/// The text as it was, and formatted.
fn format_bytes(path: &Path, bytes: Vec<u8>, shared: &Shared) -> Result<(EditableText, String)> {
    let input = EditableText::decode(path, bytes, shared.reading())?;
    let max_depth = shared.limits().nesting.min(Limits::MAX_LOAD_DEPTH);
    let text = format_to_depth(&path.display().to_string(), &input.text, max_depth)?;
    Ok((input, text))
}

fn format_stdin(shared: &Shared) -> Result<(EditableText, String)> {
    let max_megabytes = shared.limits().file_size.min(MAX_FILE_MEGABYTES);
    let max_bytes = max_megabytes << 20;
    let mut bytes = Vec::new();
    if let Err(cause) = io::stdin().take(max_bytes as u64 + 1).read_to_end(&mut bytes) {
        return Err(Error::load(format!("cannot read standard input: {}", reason(&cause))));
    }
    if bytes.len() > max_bytes {
        let message = format!("standard input is larger than {max_megabytes} MB");
        return Err(Diagnostic::limit(message, "file-size").into_error(ErrorKind::Limit));
    }
    format_bytes(Path::new(STDIN), bytes, shared)
}

fn write_stdout(input: &EditableText, text: &str) -> Outcome {
    let mut stdout = io::stdout().lock();
    if stdout.is_terminal() {
        stdout.write_all(for_terminal(&text.replace("\r\n", "\n"), true).as_bytes())?;
    } else {
        stdout.write_all(&input.encode(text))?;
    }
    Ok(stdout.flush()?)
}

impl Results {
    fn add(&mut self, name: String, is_changed: Result<bool>) {
        match is_changed {
            Ok(true) => self.changed.push(name),
            Ok(false) => self.unchanged.push(name),
            Err(error) => self.errors.push((name, error)),
        }
    }

    fn json(&self) -> ResultsJson<'_> {
        let mut errors = Vec::new();
        for (name, error) in &self.errors {
            errors.extend(error.diagnostics().iter().map(|fault| DiagnosticJson::new(name, fault)));
        }
        ResultsJson { changed: &self.changed, unchanged: &self.unchanged, errors, text: self.text.as_deref() }
    }

    fn print(&self, is_check: bool) -> Outcome {
        let errors: Vec<Diagnostic> =
            self.errors.iter().flat_map(|(_, error)| error.diagnostics()).cloned().collect();
        if !errors.is_empty() {
            report(&errors);
        }
        let mut out = Out::new();
        for name in &self.changed {
            out.line(name)?;
        }
        out.flush()?;
        let read = self.changed.len() + self.unchanged.len();
        if read > 0 {
            let verb = if is_check { "would change" } else { "changed" };
            note(&format!("{verb} {} of {}", self.changed.len(), plural(read, "file")));
        }
        Ok(())
    }
}
