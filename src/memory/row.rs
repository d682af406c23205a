//! Row numbers, and the storage of a table's fields.

use crate::value::{KindId, Word, id_type};

id_type! {
    /// A fact's index in the table of its kind.
    Row
}
pub(crate) const NO_ROW: Row = Row(u32::MAX);

/// One stored fact.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct FactRef {
    pub kind: KindId,
    pub row: Row,
}

/// Which tables compaction drops dead rows from.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Compaction {
    /// Those that are mostly dead.
    Cheap,
    /// All, so that no dead row keeps a value alive.
    Full,
}

/// The fields of every row, end to end.
#[derive(Clone)]
pub(super) struct Rows {
    pub width: usize,
    pub words: Vec<Word>,
}

impl Rows {
    #[inline]
    pub fn get(&self, row: Row) -> &[Word] {
        let start = row.index() * self.width;
        &self.words[start..start + self.width]
    }
}
