//! Writes facts so that they load again unchanged.

use std::sync::Arc;

use serde_json::{Value as Json, json};

use super::names::{kinds_of, one_kind_of};
use super::reading::read_facts;
use super::{cell, delimited_rows};
use crate::compile::{Compiled, Kind, Owner};
use crate::eval::Machine;
use crate::source::{DataFile, DataFormat, Diagnostic, Error, ErrorKind, Result, Source};
use crate::syntax::facts::is_symbol;
use crate::syntax::has_comment;
use crate::value::{Fact, KindId, Type, Value};

/// Which of a program's kinds to write to a file, and in which format.
pub(crate) struct Export<'p> {
    program: &'p Compiled,
    kinds: Vec<KindId>,
    format: DataFormat,
    /// Whether a JSON file is just the rows of one kind, and not an object of kinds.
    is_one_table: bool,
}

impl<'p> Export<'p> {
    /// A file that can hold many kinds, and names none, gets all those that can be loaded.
    pub fn new(program: &'p Compiled, file: &DataFile) -> Result<Self> {
        let Some(format) = file.format() else {
            let message = format!("the name of `{}` does not say which format to write", file.path.display());
            let help = "end it in `.facts`, `.csv`, `.tsv`, `.json` or `.jsonl`";
            return Err(Diagnostic::error(message).with_help(help).into_error(ErrorKind::Usage));
        };
        let mut kinds = match format {
            DataFormat::Facts | DataFormat::Json => kinds_of(program, file)?,
            _ => vec![one_kind_of(program, file)?],
        };
        let is_one_table = kinds.len() == 1;
        if kinds.is_empty() {
            let is_turn = |kind: &Kind| {
                program
                    .model
                    .game
                    .as_ref()
                    .is_some_and(|game| program.model.kind(game.turn).name == kind.name)
            };
            kinds = program.model.kinds_where(|kind| kind.protection(Owner::Base).is_none() || is_turn(kind));
        } else if matches!(format, DataFormat::Csv | DataFormat::Tsv) {
            let kind = program.model.kind(kinds[0]);
            if kind.fields.is_empty() {
                return Err(Error::usage(format!("`{}` has no fields, so it makes no table", kind.name)));
            }
        }
        Ok(Self { program, kinds, format, is_one_table })
    }

    /// Whether overwriting the file that `source` was read from would lose nothing: no other kinds, no comments, and
    /// nothing that reading it skipped.
    pub fn keeps_all_of(&self, source: &Arc<Source>) -> Result<bool> {
        let mut has_other_kinds = false;
        read_facts(self.program, &mut self.program.machine(), source, |_, kind, _| {
            has_other_kinds |= !self.kinds.contains(&kind);
            Ok(())
        })?;
        let has_comments = source.table.is_none() && has_comment(&source.text);
        Ok(!has_other_kinds && !has_comments && !source.has_omissions())
    }

    pub fn text(&self, machine: &Machine) -> Result<String> {
        const BYTES_PER_FIELD: usize = 100;
        machine.check_room_to_write(&self.kinds, BYTES_PER_FIELD)?;
        let mut texts = Vec::new();
        for &id in &self.kinds {
            let kind = self.program.model.kind(id);
            let facts = self.program.export_all(machine, |other| other.name == kind.name);
            texts.push(self.table(kind, &facts));
        }
        Ok(match self.format {
            DataFormat::Json if self.is_one_table => texts.concat() + "\n",
            DataFormat::Json => format!("{{\n{}\n}}\n", texts.join(",\n")),
            _ => texts.concat(),
        })
    }

    fn table(&self, kind: &Kind, facts: &[Fact]) -> String {
        let objects = || facts.iter().map(|fact| to_object(kind, fact));
        match self.format {
            DataFormat::Facts => facts.iter().map(|fact| self.program.literal(fact) + "\n").collect(),
            DataFormat::JsonLines => objects().map(|row| format!("{row}\n")).collect(),
            DataFormat::Json => {
                let key = if self.is_one_table { String::new() } else { format!("\"{}\": ", kind.name) };
                let rows: Vec<String> = objects().map(|row| format!("\n  {row}")).collect();
                format!("{key}[{}\n]", rows.join(","))
            }
            DataFormat::Csv => self.delimited_table(kind, facts, ","),
            DataFormat::Tsv => self.delimited_table(kind, facts, "\t"),
        }
    }

    fn delimited_table(&self, kind: &Kind, facts: &[Fact], separator: &str) -> String {
        let header: Vec<String> = kind.field_names().map(str::to_owned).collect();
        let mut text = delimited_rows::line(&header, separator);
        for fact in facts {
            // Reading skips a blank row, and takes an empty cell for the field's default.
            let is_blank = fact.fields().iter().all(|value| *value == "".into());
            let mut cells = Vec::new();
            for (field, value) in kind.fields.iter().zip(fact.fields()) {
                let may_be_empty = field.default.is_none() && !is_blank;
                cells.push(cell::to_text(self.program, value, &field.ty, may_be_empty));
            }
            // Reading also skips a row that is written exactly as the header is.
            if cells == header {
                text += &delimited_rows::quoted_line(&cells, separator);
            } else {
                text += &delimited_rows::line(&cells, separator);
            }
        }
        text
    }
}

/// Converts a table to a `.facts` source with the same facts in the same order.
pub(crate) fn as_facts(program: &Compiled, source: &Arc<Source>) -> Result<Arc<Source>> {
    if source.table.is_none() {
        return Ok(Arc::clone(source));
    }
    let mut text = String::new();
    read_facts(program, &mut program.machine(), source, |machine, kind, fields| {
        let fact = machine.heap.export_fact(program.model.kind(kind).symbol, fields);
        text += &program.literal(&fact);
        text.push('\n');
        Ok(())
    })?;
    Ok(Source::new(source.name.clone(), text))
}

fn to_object(kind: &Kind, fact: &Fact) -> Json {
    let fields = kind.fields.iter().zip(fact.fields());
    fields.map(|(field, value)| (field.name.clone(), to_json(value, &field.ty))).collect()
}

fn to_json(value: &Value, ty: &Type) -> Json {
    match value {
        Value::Int(int) => json!(int),
        Value::Float(float) => json!(float),
        Value::Bool(bool) => json!(bool),
        Value::String(text) if *ty == Type::Any && is_symbol(text) => json!({ "string": text }),
        Value::String(text) | Value::Symbol(text) => json!(text),
        Value::List(items) => items.iter().map(|item| to_json(item, &ty.item())).collect(),
        Value::Fact(fact) => json!({ "fact": fact.to_string() }),
    }
}
