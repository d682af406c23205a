//! Reads a CSV or TSV file: finds its header, matches its columns to fields, and converts its cells.

use std::ops::Range;
use std::sync::Arc;

use super::cell;
use super::delimited_rows::{RawCell, Rows};
use super::names::{field_named, misspelling, one_kind_of};
use super::number::{NumberStyle, is_plain_number};
use super::omissions::{lines_at, note_unused};
use super::row::{Cell, Row, RowSink};
use crate::compile::{Compiled, Kind};
use crate::source::{
    DataFile, DataFormat, Diagnostic, Error, ErrorKind, Location, Result, Source, listing, plural,
};
use crate::value::Type;

/// How many rows of titles and notes may lie above the header.
const MAX_ROWS_ABOVE: usize = 50;

struct Header {
    separator: u8,
    rows_above: usize,
    cells: Vec<RawCell>,
}

struct Table<'a> {
    source: &'a Arc<Source>,
    kind: &'a Kind,
    header: Header,
    /// The number of columns, without any unnamed ones at the right.
    width: usize,
    /// For each field, its column.
    columns: Vec<Option<usize>>,
}

pub(super) fn read(
    program: &Compiled,
    source: &Arc<Source>,
    format: DataFormat,
    file: &DataFile,
    sink: RowSink,
) -> Result<()> {
    let kind = one_kind_of(program, file)?;
    let table = Table::new(source, program.model.kind(kind), format)?;
    let styles = table.number_styles();
    let header_text = &source.text[extent(&table.header.cells)];
    let mut repeated_headers = Vec::new();
    for row in table.rows() {
        let range = extent(&row);
        // Files that have been concatenated repeat their header.
        if table.width > 1 && source.text[range.clone()] == *header_text {
            repeated_headers.push(range.start);
            continue;
        }
        table.check_shape(&row)?;
        sink(Row { kind, cells: table.cells(program, &row, &styles)?, range })?;
    }
    table.note_skipped_rows(&repeated_headers);
    note_unused(source, table.kind, "column", table.unused_columns());
    Ok(())
}

impl<'a> Table<'a> {
    fn new(source: &'a Arc<Source>, kind: &'a Kind, format: DataFormat) -> Result<Self> {
        let Some(header) = find_header(&source.text, format, kind) else {
            return Err(error_at(
                source,
                0..0,
                Diagnostic::error("this file is empty, and has not even a header"),
            ));
        };
        let columns = match_columns(source, kind, &header.cells)?;
        let width = header.cells.iter().rposition(|cell| !cell.text.is_empty()).map_or(0, |last| last + 1);
        Ok(Self { source, kind, header, width, columns })
    }

    /// The rows below the header.
    fn rows(&self) -> impl Iterator<Item = Vec<RawCell>> {
        Rows::new(&self.source.text, self.header.separator).skip(self.header.rows_above + 1)
    }

    fn cell_for<'r>(&self, field: usize, row: &'r [RawCell]) -> Option<&'r RawCell> {
        row.get(self.columns[field]?)
    }

    /// How each field's column writes its numbers. This takes a pass over the whole file.
    fn number_styles(&self) -> Vec<NumberStyle> {
        let fields = &self.kind.fields;
        let mut styles = vec![NumberStyle::new(self.header.separator); fields.len()];
        if !fields.iter().any(|field| field.ty.is_number() || field.ty == Type::Any) {
            return styles;
        }
        for row in self.rows() {
            for (index, field) in fields.iter().enumerate() {
                if let Some(cell) = self.cell_for(index, &row)
                    && (field.ty.is_number() || is_plain_number(&cell.text))
                {
                    styles[index].observe(cell.text.trim());
                }
            }
        }
        // An untyped column may hold codes that only look like numbers, so it is no evidence about other columns.
        for (index, field) in fields.iter().enumerate() {
            if field.ty.is_number() {
                let numeric = styles[index];
                for style in &mut styles {
                    style.observe_column(&numeric);
                }
            }
        }
        styles
    }

    fn check_shape(&self, row: &[RawCell]) -> Result<()> {
        if let Some(cell) = row.iter().find(|cell| cell.has_bad_quote) {
            let error = Diagnostic::error("this quote is not closed at the end of its cell")
                .with_help("put the whole cell in quotes, and double each quote inside it");
            return Err(error_at(self.source, cell.range.start..cell.range.start + 1, error));
        }
        if let Some(extra) = row.iter().skip(self.width).find(|cell| !cell.text.is_empty()) {
            let message =
                format!("this row has {}, but the header has {}", plural(row.len(), "cell"), self.width);
            let help = format!("a cell with {:?} in it goes in quotes", char::from(self.header.separator));
            return Err(error_at(
                self.source,
                extra.range.clone(),
                Diagnostic::error(message).with_help(help),
            ));
        }
        Ok(())
    }

    /// The values of a row, in the order of the fields. An empty cell leaves a field to its default, if it has one.
    fn cells(
        &self,
        program: &Compiled,
        row: &[RawCell],
        styles: &[NumberStyle],
    ) -> Result<Vec<Option<Cell>>> {
        let mut cells = Vec::with_capacity(self.columns.len());
        for (index, field) in self.kind.fields.iter().enumerate() {
            match self.cell_for(index, row) {
                Some(raw) if !raw.text.is_empty() || field.default.is_none() => {
                    let describe_field = || self.kind.describe_field(index);
                    let value = cell::read(program, &raw.text, &field.ty, styles[index], describe_field)
                        .map_err(|error| error_at(self.source, raw.range.clone(), error))?;
                    cells.push(Some(Cell { value, range: raw.range.clone() }));
                }
                _ => cells.push(None),
            }
        }
        Ok(cells)
    }

    /// `repeated_headers` are offsets in the source.
    fn note_skipped_rows(&self, repeated_headers: &[usize]) {
        let source = self.source;
        if self.header.rows_above > 0 {
            let above = Rows::new(&source.text, self.header.separator).take(self.header.rows_above);
            let offsets: Vec<usize> = above.map(|row| row[0].range.start).collect();
            let lines = lines_at(source, &offsets);
            source.note_omission(&format!("what is above the header is passed over ({lines})"));
        }
        if !repeated_headers.is_empty() {
            let lines = lines_at(source, repeated_headers);
            source.note_omission(&format!(
                "a row that repeats the header is passed over ({lines}); if it is data, put its cells in quotes"
            ));
        }
    }

    /// The names of the columns that match no field.
    fn unused_columns(&self) -> Vec<String> {
        let has_data =
            |column: usize| self.rows().any(|row| row.get(column).is_some_and(|cell| !cell.text.is_empty()));
        let mut unused = Vec::new();
        for (column, cell) in self.header.cells[..self.width].iter().enumerate() {
            if self.columns.contains(&Some(column)) {
                continue;
            }
            if !cell.text.is_empty() {
                unused.push(cell.text.clone());
            } else if unused.is_empty() && has_data(column) {
                // Checking an unnamed column takes a pass over the file, so it stops once there is something to report.
                unused.push(format!("#{}", column + 1));
            }
        }
        unused
    }
}

/// Tries each separator on the first rows, and takes the row that names the most fields. `None` for an empty file.
fn find_header(text: &str, format: DataFormat, kind: &Kind) -> Option<Header> {
    let separators = if format == DataFormat::Tsv { *b"\t,;|" } else { *b",;\t|" };
    let candidates = separators.into_iter().flat_map(|separator| {
        let first_rows = Rows::new(text, separator).take(MAX_ROWS_ABOVE + 1);
        first_rows.enumerate().map(move |(rows_above, cells)| Header { separator, rows_above, cells })
    });
    candidates.min_by_key(|header| {
        let named: Vec<usize> =
            header.cells.iter().filter_map(|cell| field_named(kind, &cell.text)).collect();
        let missing_count = (0..kind.fields.len()).filter(|field| !named.contains(field)).count();
        // A row such as `Name:, Ada` is more likely a note than the header.
        let has_label = header.cells.iter().any(|cell| cell.text.ends_with(':'));
        (missing_count, has_label, header.rows_above)
    })
}

/// For each field, its column.
fn match_columns(source: &Arc<Source>, kind: &Kind, header: &[RawCell]) -> Result<Vec<Option<usize>>> {
    let mut columns = vec![None; kind.fields.len()];
    let mut unmatched = Vec::new();
    for (column, cell) in header.iter().enumerate() {
        match field_named(kind, &cell.text) {
            Some(field) if columns[field].is_some() => {
                let error = Diagnostic::error(format!("two columns are for {}", kind.describe_field(field)));
                return Err(error_at(source, cell.range.clone(), error));
            }
            Some(field) => columns[field] = Some(column),
            None => unmatched.push(cell),
        }
    }

    let mut missing = Vec::new();
    let mut missing_without_default = Vec::new();
    for (field, column) in kind.fields.iter().zip(&columns) {
        if column.is_none() {
            missing.push(field.name.as_str());
            if field.default.is_none() {
                missing_without_default.push(&field.name);
            }
        }
    }
    for cell in unmatched {
        if let Some(error) = misspelling(&cell.text, &missing) {
            return Err(error_at(source, cell.range.clone(), error));
        }
    }
    let message = if missing.len() == kind.fields.len() {
        format!("no row names the fields of `{}`", kind.name)
    } else if !missing_without_default.is_empty() {
        format!("the header has no column {}", listing(missing_without_default, "or"))
    } else {
        return Ok(columns);
    };
    let names: Vec<&str> = kind.field_names().collect();
    let help = format!("a header for `{}` is `{}`, in any order", kind.name, names.join(","));
    Err(error_at(source, extent(header), Diagnostic::error(message).with_help(help)))
}

fn extent(row: &[RawCell]) -> Range<usize> {
    row[0].range.start..row[row.len() - 1].range.end
}

fn error_at(source: &Arc<Source>, range: Range<usize>, diagnostic: Diagnostic) -> Error {
    diagnostic.at(Location::new(source, range)).into_error(ErrorKind::Load)
}
