//! Reads the facts of a source in any format.

use std::ops::Range;
use std::sync::Arc;

use super::omissions::Repeats;
use super::row::Row;
use super::{delimited, facts_file, json};
use crate::compile::Compiled;
use crate::eval::{Fault, Machine};
use crate::source::{DataFormat, Location, Result, Source, on_a_deep_stack};
use crate::value::{Fact, KindId, Word};

/// Calls `accept` for each fact, with its fields in their stored form. After an error the caller must undo what it
/// accepted.
pub(crate) fn read_facts(
    program: &Compiled,
    machine: &mut Machine,
    source: &Arc<Source>,
    mut accept: impl FnMut(&mut Machine, KindId, &[Word]) -> Result<(), Fault>,
) -> Result<()> {
    read_facts_with_ranges(program, machine, source, |machine, kind, fields, _| accept(machine, kind, fields))
}

/// The facts of a source, as owned values.
pub(crate) fn parse_facts(program: &Compiled, source: &Arc<Source>) -> Result<Vec<Fact>> {
    on_a_deep_stack(|| {
        let mut facts = Vec::new();
        read_facts(program, &mut program.machine(), source, |machine, kind, fields| {
            facts.push(machine.heap.export_fact(program.model.kind(kind).symbol, fields));
            Ok(())
        })?;
        Ok(facts)
    })
}

/// Like [`read_facts`], but `accept` also gets the range of each fact in the source.
pub(crate) fn read_facts_with_ranges(
    program: &Compiled,
    machine: &mut Machine,
    source: &Arc<Source>,
    mut accept: impl FnMut(&mut Machine, KindId, &[Word], Range<usize>) -> Result<(), Fault>,
) -> Result<()> {
    let mut store = |machine: &mut Machine, kind, fields: &[Word], range: Range<usize>| {
        let locate = |fault: Fault| fault.at(Location::new(source, range.clone()));
        machine.check_heap().map_err(locate)?;
        accept(machine, kind, fields, range.clone()).map_err(locate)
    };
    let Some((format, file)) = &source.table else {
        return facts_file::read(program, machine, source, &mut store);
    };

    let mut repeats = Repeats::default();
    let mut store_row = |row: Row| {
        let fields = row.stored_fields(&program.model, &mut machine.heap, source)?;
        // Finding repeats takes memory for every row, so it is skipped when nobody would be told of them.
        if source.has_observer() {
            repeats.add(&program.model, row.kind, &fields, row.range.start);
        }
        store(machine, row.kind, &fields, row.range)
    };
    match format {
        DataFormat::Json | DataFormat::JsonLines => {
            json::read(program, source, *format, file, &mut store_row)?
        }
        _ => delimited::read(program, source, *format, file, &mut store_row)?,
    }
    repeats.note(&program.model, source);
    Ok(())
}
