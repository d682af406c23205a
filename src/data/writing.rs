//! Writes facts so that they load again unchanged.

use std::sync::Arc;

use super::names::{kinds_of, one_kind_of};
use super::{cell, delimited, json, read_facts};
use crate::compile::{Compiled, Kind, Owner};
use crate::eval::Machine;
use crate::memory::Field;
use crate::source::{DataFile, Diagnostic, Error, ErrorKind, Layout, Result, Source};
use crate::value::{Fact, KindId};

/// Some kinds of a program's, and the format that they are to be written in.
pub(crate) struct Export<'p> {
    program: &'p Compiled,
    kinds: Vec<KindId>,
    layout: Layout,
    /// Whether a JSON file is just the rows of one kind, and not an object of kinds.
    is_one_table: bool,
}

impl<'p> Export<'p> {
    /// A file that can hold many kinds, and names none, gets all those that can be loaded.
    pub fn new(program: &'p Compiled, file: &DataFile) -> Result<Self> {
        let layout = file.layout().ok_or_else(|| {
            Diagnostic::error(format!(
                "the name of `{}` does not say which format to write",
                file.path.display()
            ))
            .with_help("end it in `.facts`, `.csv`, `.tsv`, `.json` or `.jsonl`")
            .into_error(ErrorKind::Usage)
        })?;
        let mut kinds = match layout {
            Layout::Facts | Layout::Json => kinds_of(program, file)?,
            _ => vec![one_kind_of(program, file)?],
        };
        let is_one_table = kinds.len() == 1;
        if kinds.is_empty() {
            let is_turn = |kind: &Kind| {
                program.model.game.iter().any(|game| program.model.kind(game.turn).name == kind.name)
            };
            kinds = program.model.kinds_where(|kind| kind.protection(Owner::Base).is_none() || is_turn(kind));
        } else if matches!(layout, Layout::Csv | Layout::Tsv)
            && program.model.kind(kinds[0]).fields.is_empty()
        {
            return Err(Error::usage(format!(
                "`{}` has no fields, so it makes no table",
                program.model.kind(kinds[0]).name
            )));
        }
        Ok(Self { program, kinds, layout, is_one_table })
    }

    /// Whether writing it over a file that was read would keep all that the file holds.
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
        const BYTES_OF_A_FIELD: usize = 100;
        machine.check_room_to_write(&self.kinds, BYTES_OF_A_FIELD)?;
        let tables = self.kinds.iter().map(|&id| {
            let kind = self.program.model.kind(id);
            (kind, self.program.export_all(machine, |other| other.name == kind.name))
        });
        let texts: Vec<String> = tables.map(|(kind, facts)| self.table(kind, &facts)).collect();
        Ok(match self.layout {
            Layout::Json if self.is_one_table => texts.concat() + "\n",
            Layout::Json => format!("{{\n{}\n}}\n", texts.join(",\n")),
            _ => texts.concat(),
        })
    }

    fn table(&self, kind: &Kind, facts: &[Fact]) -> String {
        let objects = || facts.iter().map(|fact| json::row(kind, fact));
        match self.layout {
            Layout::Facts => facts.iter().map(|fact| self.program.literal(fact) + "\n").collect(),
            Layout::JsonLines => objects().map(|row| format!("{row}\n")).collect(),
            Layout::Json => {
                let key = if self.is_one_table { String::new() } else { format!("\"{}\": ", kind.name) };
                format!(
                    "{key}[{}\n]",
                    objects().map(|row| format!("\n  {row}")).collect::<Vec<_>>().join(",")
                )
            }
            Layout::Csv | Layout::Tsv => {
                let separator = if self.layout == Layout::Csv { "," } else { "\t" };
                let row = |fact: &Fact| {
                    let is_blank = fact.fields().iter().all(|value| *value == "".into());
                    let written = |(field, value): (&Field, _)| {
                        cell::written(self.program, value, &field.ty, field.default.is_none() && !is_blank)
                    };
                    let cells: Vec<String> = kind.fields.iter().zip(fact.fields()).map(written).collect();
                    // A row that is written just as the header is would be skipped.
                    let is_like_the_header = cells.iter().eq(kind.field_names());
                    delimited::line(cells.into_iter(), separator, is_like_the_header)
                };
                let header = delimited::line(kind.field_names().map(str::to_owned), separator, false);
                std::iter::once(header).chain(facts.iter().map(row)).collect()
            }
        }
    }
}

/// A table as a `.facts` file that asserts the same, in the same order.
pub(crate) fn as_facts(program: &Compiled, source: &Arc<Source>) -> Result<Arc<Source>> {
    if source.table.is_none() {
        return Ok(Arc::clone(source));
    }
    let mut text = String::new();
    read_facts(program, &mut program.machine(), source, |machine, kind, fields| {
        text += &(program.literal(&machine.heap.export_fact(program.model.kind(kind).symbol, fields)) + "\n");
        Ok(())
    })?;
    Ok(Source::new(source.name.clone(), text))
}

fn has_comment(text: &str) -> bool {
    let mut is_in_string = false;
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '"' => is_in_string = !is_in_string,
            '\\' if is_in_string => drop(characters.next()),
            '/' if !is_in_string && matches!(characters.peek(), Some('/' | '*')) => return true,
            _ => {}
        }
    }
    false
}
