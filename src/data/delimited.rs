//! CSV and TSV.

use std::ops::Range;
use std::sync::Arc;

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};

use super::names::{field_named, misspelling, one_kind_of};
use super::number::{Style, is_plain_number};
use super::omissions::{lines_at, note_unused};
use super::{TakeRow, cell};
use crate::compile::{Compiled, Kind};
use crate::source::{
    DataFile, Diagnostic, Error, ErrorKind, Layout, Location, Result, Source, listing, plural,
};
use crate::value::Type;

/// How many rows of titles and notes may lie above the header.
const MOST_TITLES: usize = 50;
/// Of the cells past these, only one is kept, to be refused.
const MOST_COLUMNS: usize = 100_000;

struct RawCell {
    text: String,
    range: Range<usize>,
    /// It opens a quote, and does not end where that closes.
    is_broken: bool,
}

/// The rows that have anything in them.
struct Rows<'s> {
    text: &'s str,
    offset: usize,
    reader: Reader,
    buffer: Vec<u8>,
}

pub(super) fn read(
    program: &Compiled,
    source: &Arc<Source>,
    (layout, file): (Layout, &DataFile),
    take: TakeRow,
) -> Result<()> {
    let id = one_kind_of(program, file)?;
    let kind = program.model.kind(id);
    let text = source.text.as_str();
    let refuse = |diagnostic: Diagnostic, range: Range<usize>| -> Error {
        diagnostic.at(Location::new(source, range)).into_error(ErrorKind::Load)
    };
    let Some((separator, titles, header)) = find_header(text, layout, kind) else {
        return Err(refuse(Diagnostic::error("this file is empty, and has not even a header"), 0..0));
    };
    let columns = columns(kind, &header).map_err(|(diagnostic, range)| refuse(diagnostic, range))?;
    let rows = || Rows::new(text, separator).skip(titles + 1);

    let fields = || kind.fields.iter().zip(&columns);
    let styles = styles(kind, &columns, separator, rows());
    let width = header.iter().rposition(|cell| !cell.text.is_empty()).map_or(0, |last| last + 1);
    let raw = |row: &[RawCell]| &text[extent(row)];
    let mut headers: Vec<usize> = Vec::new();
    for row in rows() {
        // Files that have been joined repeat their header.
        if width > 1 && raw(&row) == raw(&header) {
            headers.push(row[0].range.start);
            continue;
        }
        check_shape(&row, width, separator).map_err(|(diagnostic, range)| refuse(diagnostic, range))?;
        let cells = fields().enumerate().map(|(place, (field, column))| {
            let given = column
                .and_then(|column| row.get(column))
                .filter(|cell| !cell.text.is_empty() || field.default.is_none());
            let Some(RawCell { text, range, .. }) = given else { return Ok(None) };
            let value = cell::read(program, text, &field.ty, styles[place], || kind.describe_field(place));
            Ok(Some((value.map_err(|diagnostic| refuse(diagnostic, range.clone()))?, range.clone())))
        });
        take(id, cells.collect::<Result<_>>()?, extent(&row))?;
    }
    let above: Vec<usize> = Rows::new(text, separator).take(titles).map(|row| row[0].range.start).collect();
    if !above.is_empty() {
        source.note_omission(&format!(
            "what is above the header is passed over ({})",
            lines_at(source, &above)
        ));
    }
    if !headers.is_empty() {
        let lines = lines_at(source, &headers);
        source.note_omission(&format!(
            "a row that repeats the header is passed over ({lines}); if it is data, put its cells in quotes"
        ));
    }
    let mut unused: Vec<String> = Vec::new();
    for (column, cell) in header[..width].iter().enumerate() {
        let has_data = || rows().any(|row| row.get(column).is_some_and(|cell| !cell.text.is_empty()));
        if !columns.contains(&Some(column)) && (!cell.text.is_empty() || unused.is_empty() && has_data()) {
            unused.push(if cell.text.is_empty() { format!("#{}", column + 1) } else { cell.text.clone() });
        }
    }
    note_unused(source, kind, "column", unused);
    Ok(())
}

/// For each field. A column of no type may hold codes that look like numbers, so it speaks only for itself.
fn styles(
    kind: &Kind,
    columns: &[Option<usize>],
    separator: u8,
    rows: impl Iterator<Item = Vec<RawCell>>,
) -> Vec<Style> {
    let mut styles = vec![Style::between(separator); columns.len()];
    let types = || kind.fields.iter().map(|field| &field.ty);
    let has_numbers = types().any(|ty| ty.is_number() || *ty == Type::Any);
    for row in rows.take_while(|_| has_numbers) {
        for ((style, ty), column) in styles.iter_mut().zip(types()).zip(columns) {
            let cell = column.and_then(|column| row.get(column));
            cell.filter(|cell| ty.is_number() || is_plain_number(&cell.text))
                .inspect(|cell| style.learn(cell.text.trim()));
        }
    }
    let witnesses = || styles.iter().zip(types()).filter(|(_, ty)| ty.is_number()).map(|(style, _)| style);
    styles.iter().map(|&style| witnesses().fold(style, Style::beside)).collect()
}

/// The separator, the number of rows above, and the row that names most of the fields. `None` for an empty file.
fn find_header(text: &str, layout: Layout, kind: &Kind) -> Option<(u8, usize, Vec<RawCell>)> {
    let separators = if layout == Layout::Tsv { *b"\t,;|" } else { *b",;\t|" };
    let candidates = separators.into_iter().flat_map(|separator| {
        Rows::new(text, separator)
            .take(MOST_TITLES + 1)
            .enumerate()
            .map(move |(titles, row)| (separator, titles, row))
    });
    candidates.min_by_key(|(_, titles, row)| {
        let named: Vec<usize> = row.iter().filter_map(|cell| field_named(kind, &cell.text)).collect();
        let is_a_label = row.iter().any(|cell| cell.text.ends_with(':'));
        ((0..kind.fields.len()).filter(|field| !named.contains(field)).count(), is_a_label, *titles)
    })
}

type Refusal = (Diagnostic, Range<usize>);

/// For each field, its column.
fn columns(kind: &Kind, header: &[RawCell]) -> Result<Vec<Option<usize>>, Refusal> {
    let mut columns = vec![None; kind.fields.len()];
    for (column, cell) in header.iter().enumerate() {
        if let Some(field) = field_named(kind, &cell.text)
            && columns[field].replace(column).is_some()
        {
            return Err((
                Diagnostic::error(format!("two columns are for {}", kind.describe_field(field))),
                cell.range.clone(),
            ));
        }
    }
    let missing =
        || kind.fields.iter().zip(&columns).filter(|(_, column)| column.is_none()).map(|(field, _)| field);
    for (_, cell) in header.iter().enumerate().filter(|&(column, _)| !columns.contains(&Some(column))) {
        if let Some(slip) = misspelling(&cell.text, missing().map(|field| field.name.as_str())) {
            return Err((slip, cell.range.clone()));
        }
    }
    let required: Vec<&str> =
        missing().filter(|field| field.default.is_none()).map(|field| &*field.name).collect();
    let message = match () {
        _ if columns.iter().all(Option::is_none) => format!("no row names the fields of `{}`", kind.name),
        _ if !required.is_empty() => format!("the header has no column {}", listing(required, "or")),
        _ => return Ok(columns),
    };
    let help = format!(
        "a header for `{}` is `{}`, in any order",
        kind.name,
        kind.field_names().collect::<Vec<_>>().join(",")
    );
    Err((Diagnostic::error(message).with_help(help), extent(header)))
}

fn check_shape(row: &[RawCell], width: usize, separator: u8) -> Result<(), Refusal> {
    if let Some(cell) = row.iter().find(|cell| cell.is_broken) {
        let help = "put the whole cell in quotes, and double each quote inside it";
        let refusal = Diagnostic::error("this quote is not closed at the end of its cell").with_help(help);
        return Err((refusal, cell.range.start..cell.range.start + 1));
    }
    let Some(extra) = row.iter().skip(width).find(|cell| !cell.text.is_empty()) else { return Ok(()) };
    let refusal =
        Diagnostic::error(format!("this row has {}, but the header has {width}", plural(row.len(), "cell")));
    Err((
        refusal.with_help(format!("a cell with {:?} in it goes in quotes", char::from(separator))),
        extra.range.clone(),
    ))
}

fn extent(row: &[RawCell]) -> Range<usize> {
    row[0].range.start..row[row.len() - 1].range.end
}

impl<'s> Rows<'s> {
    fn new(text: &'s str, separator: u8) -> Self {
        Self {
            text,
            offset: 0,
            reader: ReaderBuilder::new().delimiter(separator).build(),
            buffer: vec![0; 256],
        }
    }

    /// Also says whether the cell ends its row.
    fn next_cell(&mut self, is_first: bool) -> Option<(RawCell, bool)> {
        // The reader would not see a quote that has spaces before it.
        let rest = self.text[self.offset..].trim_start_matches(|c| c == ' ' || is_first && c == '\n');
        self.offset = self.text.len() - rest.len();
        let start = self.offset;
        let mut length = 0;
        let (is_last, has_ending) = loop {
            let (result, read, written) =
                self.reader.read_field(&self.text.as_bytes()[self.offset..], &mut self.buffer[length..]);
            self.offset = self.offset + read;
            length = length + written;
            match result {
                ReadFieldResult::Field { record_end } => break (record_end, read > 0),
                ReadFieldResult::End => return None,
                ReadFieldResult::OutputFull => self.buffer.resize(2 * self.buffer.len(), 0),
                ReadFieldResult::InputEmpty => {}
            }
        };
        let whole = &self.text[start..self.offset - usize::from(has_ending)];
        let raw = whole.trim_end();
        let value = String::from_utf8_lossy(&self.buffer[..length]);
        let is_quoted = raw.starts_with('"');
        let text =
            if is_quoted { value.strip_suffix(&whole[raw.len()..]).unwrap_or(&value) } else { value.trim() };
        let is_broken = is_quoted && raw != quoted(text);
        Some((RawCell { text: text.to_owned(), range: start..start + raw.len(), is_broken }, is_last))
    }
}

impl Iterator for Rows<'_> {
    type Item = Vec<RawCell>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut row: Vec<RawCell> = Vec::new();
        loop {
            let (cell, is_last) = self.next_cell(row.is_empty())?;
            if row.len() < MOST_COLUMNS || row.len() == MOST_COLUMNS && !cell.text.is_empty() {
                row.push(cell);
            }
            match is_last {
                true if row.iter().all(|cell| cell.text.is_empty() && !cell.is_broken) => row.clear(),
                true => return Some(row),
                false => {}
            }
        }
    }
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "\"\""))
}

/// One row, with its line break.
pub(super) fn line(cells: impl Iterator<Item = String>, separator: &str, quotes_all: bool) -> String {
    let needs_quotes =
        |text: &str| quotes_all || text.contains([',', ';', '\t', '\n', '"']) || text.trim() != text;
    cells
        .map(|text| if needs_quotes(&text) { quoted(&text) } else { text })
        .collect::<Vec<_>>()
        .join(separator)
        + "\n"
}
