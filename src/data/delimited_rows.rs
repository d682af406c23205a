//! Splits the text of a CSV or TSV file into rows of cells, and joins cells into a row.

use std::ops::Range;

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};

/// Past this many cells, a row keeps only its next non-empty cell, which is enough to report the row as too long.
const MAX_COLUMNS: usize = 100_000;

pub(super) struct RawCell {
    /// Without its quotes.
    pub text: String,
    pub range: Range<usize>,
    /// The cell opens a quote, but does not end where the quote closes.
    pub has_bad_quote: bool,
}

/// An iterator over the rows that have anything in them.
pub(super) struct Rows<'s> {
    text: &'s str,
    offset: usize,
    reader: Reader,
    buffer: Vec<u8>,
}

impl<'s> Rows<'s> {
    pub fn new(text: &'s str, separator: u8) -> Self {
        Self {
            text,
            offset: 0,
            reader: ReaderBuilder::new().delimiter(separator).build(),
            buffer: vec![0; 256],
        }
    }

    /// Also returns whether the cell ends its row.
    fn next_cell(&mut self, is_first: bool) -> Option<(RawCell, bool)> {
        // The reader would not see a quote that has spaces before it.
        let rest = self.text[self.offset..].trim_start_matches(|c| c == ' ' || is_first && c == '\n');
        self.offset = self.text.len() - rest.len();
        let start = self.offset;
        let mut length = 0;
        let (is_last, has_terminator) = loop {
            let (result, read, written) =
                self.reader.read_field(&self.text.as_bytes()[self.offset..], &mut self.buffer[length..]);
            self.offset += read;
            length += written;
            match result {
                ReadFieldResult::Field { record_end } => break (record_end, read > 0),
                ReadFieldResult::End => return None,
                ReadFieldResult::OutputFull => self.buffer.resize(2 * self.buffer.len(), 0),
                ReadFieldResult::InputEmpty => {}
            }
        };
        let padded = &self.text[start..self.offset - usize::from(has_terminator)];
        let raw = padded.trim_end();
        let value = String::from_utf8_lossy(&self.buffer[..length]);
        let is_quoted = raw.starts_with('"');
        let text =
            if is_quoted { value.strip_suffix(&padded[raw.len()..]).unwrap_or(&value) } else { value.trim() };
        let has_bad_quote = is_quoted && raw != quoted(text);
        Some((RawCell { text: text.to_owned(), range: start..start + raw.len(), has_bad_quote }, is_last))
    }
}

impl Iterator for Rows<'_> {
    type Item = Vec<RawCell>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut row: Vec<RawCell> = Vec::new();
        loop {
            let (cell, is_last) = self.next_cell(row.is_empty())?;
            if row.len() < MAX_COLUMNS || row.len() == MAX_COLUMNS && !cell.text.is_empty() {
                row.push(cell);
            }
            if is_last {
                let is_blank = row.iter().all(|cell| cell.text.is_empty() && !cell.has_bad_quote);
                if !is_blank {
                    return Some(row);
                }
                row.clear();
            }
        }
    }
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "\"\""))
}

/// One row, with its line break. A cell is quoted only if it has to be.
#[cfg(feature = "cli")]
pub(crate) fn line(cells: &[String], separator: &str) -> String {
    let mut written = Vec::new();
    for text in cells {
        let needs_quotes = text.contains([',', ';', '\t', '\n', '"']) || text.trim() != text;
        written.push(if needs_quotes { quoted(text) } else { text.clone() });
    }
    written.join(separator) + "\n"
}

/// Like [`line()`], but every cell is quoted.
#[cfg(feature = "cli")]
pub(super) fn quoted_line(cells: &[String], separator: &str) -> String {
    let written: Vec<String> = cells.iter().map(|text| quoted(text)).collect();
    written.join(separator) + "\n"
}
