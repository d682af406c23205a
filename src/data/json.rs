//! JSON and JSON Lines. Each value is kept as a slice of the source, so that an error can point at it.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use serde::Deserializer as _;
use serde::de::{MapAccess, Visitor};
use serde_json::Deserializer;
use serde_json::value::RawValue;

use super::cell;
use super::names::{field_named, kind_named, kinds_of, misspelling, one_kind_of, unknown_kind};
use super::number::NumberStyle;
use super::omissions::note_unused;
use super::row::{Cell, Row, RowSink};
use crate::compile::{Compiled, Kind};
use crate::source::{DataFile, DataFormat, Diagnostic, Error, ErrorKind, Location, Result, Source, plural};
use crate::value::{KindId, MAX_VALUE_DEPTH, Type, Value};

struct Reader<'s> {
    program: &'s Compiled,
    source: &'s Arc<Source>,
    /// The keys of rows that name no field, by the name of the kind.
    unused_keys: BTreeMap<String, BTreeSet<String>>,
}

/// The rows of one kind.
struct Table<'s> {
    kind: KindId,
    rows: Vec<&'s RawValue>,
}

pub(super) fn read(
    program: &Compiled,
    source: &Arc<Source>,
    format: DataFormat,
    file: &DataFile,
    sink: RowSink,
) -> Result<()> {
    if format == DataFormat::Json && source.text.trim().is_empty() {
        return Err(Error::load("this file is empty, which is not JSON").or_at(Location::new(source, 0..0)));
    }
    let mut reader = Reader { program, source, unused_keys: BTreeMap::new() };
    let named = kinds_of(program, file)?;
    for top_level in Deserializer::from_str(&source.text).into_iter::<&RawValue>() {
        let top_level = top_level.map_err(|cause| reader.syntax_error(&cause))?;
        if format == DataFormat::Json
            && let Some(tables) = reader.tables(top_level, &named)?
        {
            reader.note_keys_without_rows(top_level);
            for table in tables {
                if file.kinds.is_empty() || named.contains(&table.kind) {
                    reader.read_table(table, sink)?;
                } else {
                    let name = &program.model.kind(table.kind).name;
                    source.note_omission(&format!(
                        "the rows of `{name}` are passed over, since that kind was not named"
                    ));
                }
            }
            continue;
        }
        let kind = match named[..] {
            [only] => only,
            _ => one_kind_of(program, file)?,
        };
        // In JSON Lines, a list at the top level is one row.
        let rows = match items(top_level) {
            Some(rows) if format == DataFormat::Json => rows,
            _ => vec![top_level],
        };
        reader.read_table(Table { kind, rows }, sink)?;
    }
    for (name, keys) in reader.unused_keys {
        if let Some(kind) = program.model.kind_named(&name, program.owner) {
            note_unused(source, program.model.kind(kind), "key", keys.into_iter().collect());
        }
    }
    Ok(())
}

impl<'s> Reader<'s> {
    /// The tables of an object that holds lists of rows: a list for each kind, or a single list, under any key, for the
    /// one kind that is `named`. `None` for any other value.
    fn tables(&self, top_level: &'s RawValue, named: &[KindId]) -> Result<Option<Vec<Table<'s>>>> {
        let Some(entries) = entries(top_level) else { return Ok(None) };
        let is_kind = |key: &str| kind_named(self.program, key).is_some();
        let is_field =
            |key: &str| named.iter().any(|&kind| field_named(self.program.model.kind(kind), key).is_some());
        let mut lists = Vec::new();
        let mut kind_without_list = None;
        for (key, value) in &entries {
            let rows = items(value);
            if is_field(key) && !(is_kind(key) && rows.is_some()) {
                // The object is itself a row.
                return Ok(None);
            }
            if let Some(rows) = rows {
                lists.push((key, *value, rows));
            } else if kind_without_list.is_none() && is_kind(key) {
                kind_without_list = Some((key, *value));
            }
        }
        if let (&[kind], [(key, _, rows)]) = (named, &lists[..])
            && !is_kind(key)
        {
            return Ok(Some(vec![Table { kind, rows: rows.clone() }]));
        }
        // `{}` is an empty set of tables, unless it could be a row of a named kind.
        let is_empty_document = entries.is_empty() && named.is_empty();
        if lists.is_empty() && !is_empty_document {
            return Ok(None);
        }
        if let Some((key, value)) = kind_without_list {
            return Err(self.error(value, format!("the rows of `{key}` must be in a list")));
        }
        let mut tables = Vec::new();
        for (key, value, rows) in lists {
            let Some(kind) = kind_named(self.program, key) else {
                return Err(self.locate(value, unknown_kind(self.program, key)));
            };
            tables.push(Table { kind, rows });
        }
        Ok(Some(tables))
    }

    fn note_keys_without_rows(&self, object: &RawValue) {
        for (key, value) in entries(object).unwrap_or_default() {
            if !value.get().starts_with('[') {
                self.source.note_omission(&format!(
                    "the key `{key}` is passed over, since it holds no list of rows"
                ));
            }
        }
    }

    fn read_table(&mut self, table: Table, sink: RowSink) -> Result<()> {
        let kind = self.program.model.kind(table.kind);
        for row in table.rows {
            sink(Row { kind: table.kind, cells: self.cells(kind, row)?, range: self.range(row) })?;
        }
        Ok(())
    }

    /// A `null` leaves its field to the default.
    fn cells(&mut self, kind: &Kind, row: &RawValue) -> Result<Vec<Option<Cell>>> {
        let mut cells = Vec::with_capacity(kind.fields.len());
        for (column, raw) in self.raw_fields(kind, row)?.into_iter().enumerate() {
            match raw {
                Some(raw) if raw.get() != "null" => {
                    let value =
                        self.value(raw, &kind.fields[column].ty, &|| kind.describe_field(column), 0)?;
                    cells.push(Some(Cell { value, range: self.range(raw) }));
                }
                _ => cells.push(None),
            }
        }
        Ok(cells)
    }

    /// A row is an object keyed by the fields' names, a list in their order, or the value of the only field.
    fn raw_fields<'r>(&mut self, kind: &Kind, row: &'r RawValue) -> Result<Vec<Option<&'r RawValue>>> {
        if let Some(entries) = entries(row) {
            return self.match_keys(kind, &entries);
        }
        let count = kind.fields.len();
        match items(row) {
            Some(items) if items.len() == count => Ok(items.into_iter().map(Some).collect()),
            None if count == 1 => Ok(vec![Some(row)]),
            _ => {
                let values = plural(count, "value");
                Err(self.error(
                    row,
                    format!("a row of `{}` is an object, or a list of {values}", kind.signature()),
                ))
            }
        }
    }

    fn match_keys<'r>(
        &mut self,
        kind: &Kind,
        entries: &[(String, &'r RawValue)],
    ) -> Result<Vec<Option<&'r RawValue>>> {
        let mut given = vec![None; kind.fields.len()];
        let mut unmatched = Vec::new();
        for (key, value) in entries {
            match field_named(kind, key) {
                Some(field) if given[field].is_some() => {
                    return Err(self.error(value, format!("{} is given twice", kind.describe_field(field))));
                }
                Some(field) => given[field] = Some(*value),
                None => {
                    self.unused_keys.entry(kind.name.clone()).or_default().insert(key.clone());
                    unmatched.push((key, *value));
                }
            }
        }
        let Some(&(_, first_unmatched)) = unmatched.first() else { return Ok(given) };
        let mut missing = Vec::new();
        for (name, value) in kind.field_names().zip(&given) {
            if value.is_none() {
                missing.push(name);
            }
        }
        for (key, value) in unmatched {
            if let Some(error) = misspelling(key, &missing) {
                return Err(self.locate(value, error));
            }
        }
        if !given.is_empty() && missing.len() == given.len() {
            return Err(
                self.error(first_unmatched, format!("no key here is a field of `{}`", kind.signature()))
            );
        }
        Ok(given)
    }

    fn value(
        &self,
        raw: &RawValue,
        ty: &Type,
        describe_field: &dyn Fn() -> String,
        depth: u16,
    ) -> Result<Value> {
        if depth > MAX_VALUE_DEPTH {
            let error = Diagnostic::fixed_limit(format!("this is nested more than {MAX_VALUE_DEPTH} deep"));
            return Err(self.locate(raw, error));
        }
        let as_cell = |text: &str| {
            cell::read(self.program, text, ty, NumberStyle::default(), describe_field)
                .map_err(|error| self.locate(raw, error))
        };
        // The first byte of a JSON value gives its type.
        match (raw.get().as_bytes()[0], ty) {
            (b'"', Type::String) => Ok(Value::String(self.string(raw)?)),
            (b'"', Type::Any) => Ok(Value::from_text(self.string(raw)?)),
            (b'"', _) => as_cell(&self.string(raw)?),
            (b'[', _) => {
                let mut list = Vec::new();
                for item in items(raw).unwrap_or_default() {
                    list.push(self.value(item, &ty.item(), describe_field, depth + 1)?);
                }
                Ok(Value::List(list))
            }
            (b'{', _) => match entries(raw).as_deref() {
                Some([(key, text)]) if key == "string" => Ok(Value::String(self.string(text)?)),
                Some([(key, text)]) if key == "fact" => {
                    cell::literal(&self.string(text)?).ok_or_else(|| self.error(raw, "this is not a fact"))
                }
                _ => Err(self.error(raw, "a field cannot hold an object")),
            },
            (b'n', _) => Err(self.error(raw, "a list cannot hold `null`")),
            (b'-' | b'0'..=b'9', Type::Any) => Ok(number(raw.get())),
            _ => as_cell(raw.get()),
        }
    }

    fn string(&self, raw: &RawValue) -> Result<String> {
        serde_json::from_str(raw.get())
            .map_err(|_| self.error(raw, "this is not a string of whole characters"))
    }

    /// A `RawValue` borrows from the source's text, so its address gives its offset.
    fn range(&self, part: &RawValue) -> Range<usize> {
        let start = part.get().as_ptr().addr() - self.source.text.as_ptr().addr();
        start..start + part.get().len()
    }

    fn error(&self, part: &RawValue, message: impl Into<String>) -> Error {
        self.locate(part, Diagnostic::error(message))
    }

    fn locate(&self, part: &RawValue, diagnostic: Diagnostic) -> Error {
        diagnostic.at(Location::new(self.source, self.range(part))).into_error(ErrorKind::Load)
    }

    fn syntax_error(&self, cause: &serde_json::Error) -> Error {
        let text = &self.source.text;
        let line_start: usize =
            text.split_inclusive('\n').take(cause.line().saturating_sub(1)).map(str::len).sum();
        let offset = text.floor_char_boundary(line_start + cause.column().saturating_sub(1));
        let report = cause.to_string();
        let reason = report.split(" at line ").next().unwrap_or(&report);
        let mut error = Diagnostic::error(format!("this is not JSON: {reason}"));
        if text[offset..].starts_with(['“', '”', '\'']) {
            error = error.with_help("a string goes in straight double quotes");
        }
        error.at(Location::new(self.source, offset..offset)).into_error(ErrorKind::Load)
    }
}

/// A whole number too large for an int stays text, as does a number too large for a float.
fn number(text: &str) -> Value {
    if let Ok(int) = text.parse() {
        return Value::Int(int);
    }
    match text.parse::<f64>() {
        Ok(float) if float.is_finite() && text.contains(['.', 'e', 'E']) => Value::Float(float),
        _ => text.into(),
    }
}

/// `None` unless the value is a list.
fn items(raw: &RawValue) -> Option<Vec<&RawValue>> {
    if !raw.get().starts_with('[') {
        return None;
    }
    serde_json::from_str(raw.get()).ok()
}

/// `None` unless the value is an object. Unlike a map, the list keeps a key that is repeated.
fn entries(raw: &RawValue) -> Option<Vec<(String, &RawValue)>> {
    struct Entries;

    impl<'de> Visitor<'de> for Entries {
        type Value = Vec<(String, &'de RawValue)>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
            let mut entries = Vec::new();
            while let Some(entry) = map.next_entry()? {
                entries.push(entry);
            }
            Ok(entries)
        }
    }

    if !raw.get().starts_with('{') {
        return None;
    }
    Deserializer::from_str(raw.get()).deserialize_map(Entries).ok()
}
