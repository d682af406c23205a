//! A row of a table, whichever format it was read from.

use std::ops::Range;
use std::sync::Arc;

use super::import::import_value;
use crate::compile::Model;
use crate::eval::Fault;
use crate::source::{Location, Result, Source};
use crate::value::{Heap, KindId, Value, Word};

pub(super) struct Row {
    pub kind: KindId,
    /// In the order of the kind's fields. `None` for a field that the row leaves out.
    pub cells: Vec<Option<Cell>>,
    /// Where the row is in its source.
    pub range: Range<usize>,
}

pub(super) struct Cell {
    pub value: Value,
    pub range: Range<usize>,
}

/// Receives each row of a table as it is read.
pub(super) type RowSink<'a> = &'a mut dyn FnMut(Row) -> Result<()>;

impl Row {
    /// The fields in their stored form, with defaults for those that are left out.
    pub fn stored_fields(&self, model: &Model, heap: &mut Heap, source: &Arc<Source>) -> Result<Vec<Word>> {
        let kind = model.kind(self.kind);
        let mut fields = Vec::with_capacity(self.cells.len());
        for (column, cell) in self.cells.iter().enumerate() {
            let stored = match (cell, kind.fields[column].default) {
                (Some(cell), _) => {
                    import_value(model, heap, &cell.value).and_then(|word| kind.store(column, word, heap))
                }
                (None, Some(default)) => heap.import(&model.heap, default).map_err(Fault::from),
                (None, None) => {
                    Err(Fault::new(format!("this row has nothing for {}", kind.describe_field(column))))
                }
            };
            let range = cell.as_ref().map_or(&self.range, |cell| &cell.range);
            fields.push(stored.map_err(|fault| fault.at(Location::new(source, range.clone())))?);
        }
        Ok(fields)
    }
}
