//! Locations and diagnostics, as the page takes them.

use serde::Serialize;

use crate::source::{Diagnostic, Location, Source};

const MAX_QUOTE_LENGTH: usize = 200;
const MAX_FINDINGS: usize = 100;

/// A line from 1, and a column from 0 in UTF-16 code units, which is how JavaScript indexes a string.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Point(usize, usize);

/// A range of text in a file.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Place {
    file: String,
    from: Point,
    to: Point,
}

/// An error, a warning, or the answer to a question.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Finding {
    message: String,
    marks: Vec<FindingMark>,
    notes: Vec<String>,
    help: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct FindingMark {
    place: Place,
    label: Option<String>,
    quote: String,
}

impl Point {
    fn new(source: &Source, offset: usize) -> Self {
        let (line, line_start) = source.line_at(offset);
        Self(line, source.text[line_start..offset].encode_utf16().count())
    }
}

impl Place {
    pub fn new(location: &Location) -> Self {
        Self {
            file: location.file().to_owned(),
            from: Point::new(&location.source, location.range.start),
            to: Point::new(&location.source, location.range.end),
        }
    }
}

impl Finding {
    pub fn new(diagnostic: &Diagnostic) -> Self {
        let mut marks = Vec::new();
        for (location, label) in diagnostic.marks() {
            marks.push(FindingMark {
                place: Place::new(location),
                label: label.map(str::to_owned),
                quote: location.text().chars().take(MAX_QUOTE_LENGTH).collect(),
            });
        }
        Self {
            message: diagnostic.message().to_owned(),
            marks,
            notes: diagnostic.notes().to_vec(),
            help: diagnostic.help().map(str::to_owned),
        }
    }
}

pub(super) fn findings(diagnostics: &[Diagnostic]) -> Vec<Finding> {
    let mut findings: Vec<Finding> = diagnostics.iter().take(MAX_FINDINGS).map(Finding::new).collect();
    if diagnostics.len() > MAX_FINDINGS {
        let message = format!("and {} more, which were cut", diagnostics.len() - MAX_FINDINGS);
        findings.push(Finding::new(&Diagnostic::finding(message)));
    }
    findings
}
