//! The marks as text, CSV and JSON.

use std::path::PathBuf;

use serde_json::{Value, json};
use unicode_width::UnicodeWidthStr;

use super::marks::{Finding, Marks};
use crate::data::{as_text, csv_line};
use crate::source::{Location, plural};

pub(super) const FIRST_COLUMNS: [&str; 3] = ["file", "passed", "failed"];

/// One long name must not push every other row's marks off the screen.
const MAX_NAME_WIDTH: usize = 40;

/// Each test's name and place.
type Tests = [(String, Location)];

pub(super) fn name_width(submissions: &[PathBuf]) -> usize {
    let widest = submissions.iter().map(|path| path.display().to_string().width()).max();
    widest.unwrap_or(0).min(MAX_NAME_WIDTH)
}

pub(super) fn row(marks: &Marks, tests: &Tests, name_width: usize) -> String {
    let padding = " ".repeat(name_width.saturating_sub(marks.file.width()));
    let total = tests.len().to_string();
    let mut row = format!("{}{padding}  {:>2$}/{total}", marks.file, marks.passed(), total.len());
    if let Some(cause) = cause(marks, tests) {
        row += &format!("  {cause}");
    }
    if !marks.uses.is_empty() {
        row += &format!("  (uses {})", marks.uses.join(", "));
    }
    row.replace(char::is_control, "\u{fffd}")
}

/// Every test and every finding, as `gatta test` shows them.
pub(super) fn in_full(marks: &Marks, tests: &Tests) -> String {
    let explained = |findings: &[Finding]| {
        findings.iter().map(|finding| format!("{}\n\n", finding.text)).collect::<String>()
    };
    let mut text = explained(&marks.errors);
    for (findings, (name, _)) in marks.tests.iter().zip(tests) {
        if findings.is_empty() {
            text += &format!("  ok      {name}\n");
        } else {
            text += &format!("  FAILED  {name}\n\n{}", explained(findings));
        }
    }
    text.trim_end().to_owned() + "\n"
}

pub(super) fn summary(all: &[Marks]) -> String {
    let full = all.iter().filter(|marks| marks.is_full()).count();
    let unloaded = all.iter().filter(|marks| !marks.errors.is_empty()).count();
    let failed = all.len() - full - unloaded;
    let mut text = format!("{}: {full} passed every test, {failed} failed some", plural(all.len(), "file"));
    if unloaded > 0 {
        text += &format!(", {unloaded} could not be loaded");
    }
    text
}

pub(super) fn csv(all: &[Marks], tests: &Tests) -> String {
    let mut header = FIRST_COLUMNS.map(str::to_owned).to_vec();
    let last_columns = ["cause", "uses"].map(str::to_owned);
    for (name, _) in tests {
        // A table whose columns share a name loses one of them in most readers.
        let mut column = as_text(name);
        let mut copies = 1;
        while header.contains(&column) || last_columns.contains(&column) {
            copies += 1;
            column = as_text(&format!("{name} ({copies})"));
        }
        header.push(column);
    }
    header.extend(last_columns);
    let mut text = csv_line(&header, ",");
    for marks in all {
        let passed = marks.passed();
        let mut cells = vec![as_text(&marks.file), passed.to_string(), (tests.len() - passed).to_string()];
        for index in 0..tests.len() {
            cells.push(u8::from(marks.tests.get(index).is_some_and(Vec::is_empty)).to_string());
        }
        cells.push(as_text(&cause(marks, tests).unwrap_or_default()));
        cells.push(as_text(&marks.uses.join(", ")));
        text += &csv_line(&cells, ",");
    }
    text
}

/// What `gatta test --json` gives, where a test's `file` is the submission; and a summary of each submission.
pub(super) fn json(all: &[Marks], tests: &Tests) -> Value {
    let mut results = Vec::new();
    let mut errors = Vec::new();
    let mut submissions = Vec::new();
    for marks in all {
        for (findings, (name, location)) in marks.tests.iter().zip(tests) {
            results.push(json!({
                "name": name,
                "file": marks.file,
                "line": location.line(),
                "passed": findings.is_empty(),
                "findings": findings,
            }));
        }
        for error in &marks.errors {
            let file = error.file.as_ref().unwrap_or(&marks.file);
            errors.push(Finding { file: Some(file.clone()), ..error.clone() });
        }
        submissions.push(json!({
            "file": marks.file,
            "passed": marks.passed(),
            "failed": tests.len() - marks.passed(),
            "cause": cause(marks, tests),
            "uses": marks.uses,
        }));
    }
    let passed: usize = all.iter().map(Marks::passed).sum();
    json!({
        "passed": passed,
        "failed": results.len() - passed,
        "tests": results,
        "errors": errors,
        "submissions": submissions,
    })
}

/// The first thing that is wrong, on one line.
fn cause(marks: &Marks, tests: &Tests) -> Option<String> {
    let cause = match marks.errors.first() {
        Some(Finding { message, file: Some(file), line: Some(line), .. }) if *file == marks.file => {
            format!("line {line}: {message}")
        }
        Some(Finding { message, file: Some(file), line: Some(line), .. }) => {
            format!("{file}:{line}: {message}")
        }
        Some(error) => error.message.clone(),
        None => {
            let (findings, (name, _)) =
                marks.tests.iter().zip(tests).find(|(findings, _)| !findings.is_empty())?;
            format!("{name}: {}", findings[0].message)
        }
    };
    Some(cause.lines().map(str::trim).collect::<Vec<_>>().join(" "))
}
