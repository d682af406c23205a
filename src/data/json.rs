//! JSON and JSON Lines. Each value is kept as a slice of the source, so that an error can point at it.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use serde::Deserializer as _;
use serde::de::{MapAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Deserializer, Value as Json, json};

use super::names::{field_named, kind_named, kinds_of, misspelling, one_kind_of, unknown_kind};
use super::number::Style;
use super::omissions::note_unused;
use super::{Cell, TakeRow, cell};
use crate::compile::{Compiled, Kind};
use crate::source::{DataFile, Diagnostic, Error, ErrorKind, Layout, Location, Result, Source, plural};
use crate::syntax::facts::is_symbol;
use crate::value::{DEEPEST_VALUE, Fact, KindId, Type, Value};

struct Reader<'a> {
    program: &'a Compiled,
    source: &'a Arc<Source>,
    /// The keys of rows that name no field, by the name of the kind.
    unused: RefCell<BTreeMap<String, BTreeSet<String>>>,
}

pub(super) fn read(
    program: &Compiled,
    source: &Arc<Source>,
    (layout, file): (Layout, &DataFile),
    take: TakeRow,
) -> Result<()> {
    let reader = Reader { program, source, unused: RefCell::default() };
    let mut take_rows = |kind, rows: Vec<&RawValue>| {
        rows.into_iter()
            .try_for_each(|row| take(kind, reader.row(program.model.kind(kind), row)?, reader.range(row)))
    };
    if layout == Layout::Json && source.text.trim().is_empty() {
        return Err(Error::load("this file is empty, which is not JSON").or_at(Location::new(source, 0..0)));
    }
    let named = kinds_of(program, file)?;
    for whole in Deserializer::from_str(&source.text).into_iter::<&RawValue>() {
        let whole = whole.map_err(|cause| reader.syntax_error(&cause))?;
        let is_document = layout == Layout::Json;
        match (is_document.then(|| reader.tables(whole, &named)).transpose()?.flatten(), named.first()) {
            (Some(tables), _) => {
                for (key, _) in
                    entries(whole).into_iter().flatten().filter(|(_, value)| !value.get().starts_with('['))
                {
                    source.note_omission(&format!(
                        "the key `{key}` is passed over, since it holds no list of rows"
                    ));
                }
                for (kind, rows) in tables {
                    if file.kinds.is_empty() || named.contains(&kind) {
                        take_rows(kind, rows)?;
                    } else {
                        let name = &program.model.kind(kind).name;
                        source.note_omission(&format!(
                            "the rows of `{name}` are passed over, since that kind was not named"
                        ));
                    }
                }
            }
            (None, known) => {
                let kind = known
                    .filter(|_| named.len() == 1)
                    .map_or_else(|| one_kind_of(program, file), |&kind| Ok(kind))?;
                take_rows(kind, items(whole).filter(|_| is_document).unwrap_or_else(|| vec![whole]))?
            }
        }
    }
    for (name, keys) in reader.unused.take() {
        if let Some(kind) = program.model.kind_named(&name, program.owner) {
            note_unused(source, program.model.kind(kind), "key", keys.into_iter().collect());
        }
    }
    Ok(())
}

type Tables<'s> = Vec<(KindId, Vec<&'s RawValue>)>;

impl<'s> Reader<'s> {
    /// `None` unless it is an object that holds lists of rows: one for each kind, or just one for the kind that is `named`.
    fn tables(&self, whole: &'s RawValue, named: &[KindId]) -> Result<Option<Tables<'s>>> {
        let Some(entries) = entries(whole) else { return Ok(None) };
        let lists: Vec<_> =
            entries.iter().filter_map(|(key, value)| Some((key, *value, items(value)?))).collect();
        let is_field =
            |key: &str| named.iter().any(|&kind| field_named(self.program.model.kind(kind), key).is_some());
        match (named, &lists[..]) {
            _ if entries.iter().any(|(key, value)| {
                is_field(key) && !(kind_named(self.program, key).is_some() && items(value).is_some())
            }) =>
            {
                Ok(None)
            }
            (&[kind], [(key, _, rows)]) if kind_named(self.program, key).is_none() => {
                Ok(Some(vec![(kind, rows.clone())]))
            }
            (_, []) if !entries.is_empty() || !named.is_empty() => Ok(None),
            _ => {
                let is_stray = |(key, value): &&(String, &RawValue)| {
                    items(value).is_none() && kind_named(self.program, key).is_some()
                };
                if let Some((key, value)) = entries.iter().find(is_stray) {
                    return Err(self
                        .refuse(Diagnostic::error(format!("the rows of `{key}` must be in a list")), value));
                }
                let table = |(key, value, rows): (&String, _, _)| {
                    let kind = kind_named(self.program, key)
                        .ok_or_else(|| self.refuse(unknown_kind(self.program, key), value));
                    kind.map(|kind| (kind, rows))
                };
                lists.into_iter().map(table).collect::<Result<_>>().map(Some)
            }
        }
    }

    /// An object by the fields' names, or a list in their order.
    fn row(&self, kind: &Kind, row: &RawValue) -> Result<Vec<Cell>> {
        let mut given: Vec<Option<&RawValue>> = vec![None; kind.fields.len()];
        match (entries(row), items(row)) {
            (Some(entries), _) => self.match_keys(kind, &entries, &mut given)?,
            (_, Some(items)) if items.len() == given.len() => given = items.into_iter().map(Some).collect(),
            (None, None) if given.len() == 1 => given[0] = Some(row),
            _ => {
                let message = format!(
                    "a row of `{}` is an object, or a list of {}",
                    kind.signature(),
                    plural(given.len(), "value")
                );
                return Err(self.refuse(Diagnostic::error(message), row));
            }
        }
        let cell = |(column, raw): (usize, Option<&RawValue>)| {
            let value = |raw| self.value(raw, &kind.fields[column].ty, &|| kind.describe_field(column), 0);
            raw.filter(|raw| raw.get() != "null").map(|raw| Ok((value(raw)?, self.range(raw)))).transpose()
        };
        given.into_iter().enumerate().map(cell).collect()
    }

    fn match_keys<'r>(
        &self,
        kind: &Kind,
        entries: &[(String, &'r RawValue)],
        given: &mut [Option<&'r RawValue>],
    ) -> Result<()> {
        let mut others = Vec::new();
        for (key, value) in entries {
            match field_named(kind, key) {
                Some(field) if given[field].replace(value).is_some() => {
                    return Err(self.refuse(
                        Diagnostic::error(format!("{} is given twice", kind.describe_field(field))),
                        value,
                    ));
                }
                Some(_) => {}
                None => {
                    self.unused.borrow_mut().entry(kind.name.clone()).or_default().insert(key.clone());
                    others.push((key, value));
                }
            }
        }
        let missing =
            || kind.field_names().zip(&*given).filter(|(_, value)| value.is_none()).map(|(name, _)| name);
        let slip = others
            .into_iter()
            .find_map(|(key, value)| Some(self.refuse(misspelling(key, missing())?, value)));
        let stranger = entries.first().filter(|_| given.iter().all(Option::is_none) && !given.is_empty());
        let no_field = |(_, value): &(_, &RawValue)| {
            self.refuse(Diagnostic::error(format!("no key here is a field of `{}`", kind.signature())), value)
        };
        slip.or_else(|| stranger.map(no_field)).map_or(Ok(()), Err)
    }

    fn value(&self, raw: &RawValue, ty: &Type, target: &dyn Fn() -> String, depth: u16) -> Result<Value> {
        let refuse = |message: &str| Err(self.refuse(Diagnostic::error(message), raw));
        let string = |raw: &RawValue| {
            serde_json::from_str::<String>(raw.get())
                .map_err(|_| self.refuse(Diagnostic::error("this is not a string of whole characters"), raw))
        };
        let as_cell = |text: &str| {
            cell::read(self.program, text, ty, Style::default(), target)
                .map_err(|fault| self.refuse(fault, raw))
        };
        let parts = |parts: Vec<&RawValue>| {
            parts
                .into_iter()
                .map(|part| self.value(part, &ty.item(), target, depth + 1))
                .collect::<Result<Vec<_>>>()
        };
        if depth > DEEPEST_VALUE {
            return Err(self.refuse(
                Diagnostic::fixed_limit(format!("this is nested more than {DEEPEST_VALUE} deep")),
                raw,
            ));
        }
        match (raw.get().as_bytes()[0], ty) {
            (b'"', Type::String) => string(raw).map(Value::String),
            (b'"', Type::Any) => {
                string(raw).map(|text| if is_symbol(&text) { Value::Symbol(text) } else { text.into() })
            }
            (b'"', _) => as_cell(&string(raw)?),
            (b'[', _) => parts(items(raw).unwrap_or_default()).map(Value::List),
            (b'{', _) => match entries(raw).as_deref() {
                Some([(key, text)]) if key == "string" => string(text).map(Value::String),
                Some([(key, text)]) if key == "fact" => {
                    cell::literal(&string(text)?).map_or_else(|| refuse("this is not a fact"), Ok)
                }
                _ => refuse("a field cannot hold an object"),
            },
            (b'n', _) => refuse("a list cannot hold `null`"),
            (b'-' | b'0'..=b'9', Type::Any) => Ok(number(raw.get())),
            _ => as_cell(raw.get()),
        }
    }

    fn range(&self, part: &RawValue) -> Range<usize> {
        let start = part.get().as_ptr().addr() - self.source.text.as_ptr().addr();
        start..start + part.get().len()
    }

    fn refuse(&self, diagnostic: Diagnostic, part: &RawValue) -> Error {
        diagnostic.at(Location::new(self.source, self.range(part))).into_error(ErrorKind::Load)
    }

    fn syntax_error(&self, cause: &serde_json::Error) -> Error {
        let text = &self.source.text;
        let line_start: usize =
            text.split_inclusive('\n').take(cause.line().saturating_sub(1)).map(str::len).sum();
        let at = (0..=(line_start + cause.column().saturating_sub(1)).min(text.len()))
            .rfind(|&at| text.is_char_boundary(at))
            .unwrap_or(0);
        let whole = cause.to_string();
        let message = format!("this is not JSON: {}", whole.split(" at line ").next().unwrap_or(&whole));
        let help = text[at..]
            .starts_with(['“', '”', '\''])
            .then(|| "a string goes in straight double quotes".to_owned());
        Diagnostic::error(message)
            .at(Location::new(self.source, at..at))
            .maybe_help(help)
            .into_error(ErrorKind::Load)
    }
}

/// JSON has no locale to guess. A number that no int or float holds exactly enough stays text.
fn number(text: &str) -> Value {
    let float = text.parse::<f64>().ok().filter(|float| float.is_finite() && text.contains(['.', 'e', 'E']));
    text.parse().map(Value::Int).ok().or(float.map(Value::Float)).unwrap_or_else(|| text.into())
}

fn items(raw: &RawValue) -> Option<Vec<&RawValue>> {
    raw.get().starts_with('[').then(|| serde_json::from_str(raw.get()).ok())?
}

/// In order, and with any key that repeats.
fn entries(raw: &RawValue) -> Option<Vec<(String, &RawValue)>> {
    struct Entries;

    impl<'de> Visitor<'de> for Entries {
        type Value = Vec<(String, &'de RawValue)>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
            std::iter::from_fn(|| map.next_entry().transpose()).collect()
        }
    }

    raw.get().starts_with('{').then(|| Deserializer::from_str(raw.get()).deserialize_map(Entries).ok())?
}

pub(super) fn row(kind: &Kind, fact: &Fact) -> Json {
    kind.fields
        .iter()
        .zip(fact.fields())
        .map(|(field, value)| (field.name.clone(), written(value, &field.ty)))
        .collect()
}

fn written(value: &Value, ty: &Type) -> Json {
    match value {
        Value::Int(int) => json!(int),
        Value::Float(float) => json!(float),
        Value::Bool(bool) => json!(bool),
        Value::String(text) if *ty == Type::Any && is_symbol(text) => json!({ "string": text }),
        Value::String(text) | Value::Symbol(text) => json!(text),
        Value::List(items) => items.iter().map(|item| written(item, &ty.item())).collect(),
        Value::Fact(fact) => json!({ "fact": fact.to_string() }),
    }
}
