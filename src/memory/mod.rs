//! The database: every fact, its indexes, and the trail that can undo any change.
//!
//! Rows are only ever appended, so a table is in order of age and a row's number is good
//! until the next [`Memory::compact`]. A `modify` retires one row and appends its successor.

mod buckets;
mod index;
mod schema;
mod table;

use std::cmp::Ordering;

pub(crate) use schema::{Field, Schema};
pub(crate) use table::{EVERY_ROW, Table, UNIQUE, digest_of};

use crate::value::{Heap, KindId, Word, id_type};

id_type! {
    /// A fact's place in the table of its kind.
    Row
}
pub(crate) const NO_ROW: Row = Row(u32::MAX);

/// One stored fact.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct FactRef {
    pub kind: KindId,
    pub row: Row,
}

/// Packed, since loading a file puts every fact on the trail.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(C, packed)]
pub(crate) struct Change {
    pub fact: FactRef,
    pub added: bool,
}

/// A point that [`Memory::roll_back`] can return to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Mark(usize);

#[derive(Clone)]
pub(crate) struct Memory {
    tables: Vec<Table>,
    trail: Vec<Change>,
    /// The newest time tag.
    clock: u64,
    count: usize,
    /// Rows retired since the last compaction.
    retired: usize,
}

impl Mark {
    /// The last [`Memory::commit`].
    pub const COMMITTED: Self = Self(0);
}

/// Which tables [`Memory::compact`] drops dead rows from.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Compaction {
    /// Those that are mostly dead.
    Cheap,
    /// All, so that no dead row keeps a value alive.
    Full,
}

/// Where [`Memory::compact`] moved the rows of each table that it touched.
pub(crate) struct Renumbering(Vec<Option<Vec<Row>>>);

impl Renumbering {
    /// [`NO_ROW`] for a row that was dead and is now dropped.
    pub fn apply(&self, kind: KindId, row: Row) -> Row {
        match &self.0[kind.index()] {
            Some(rows) if row != NO_ROW => rows[row.index()],
            _ => row,
        }
    }
}

impl Memory {
    pub fn new(tables: Vec<Table>) -> Self {
        Self { tables, trail: Vec::new(), clock: 0, count: 0, retired: 0 }
    }

    #[inline]
    pub fn table(&self, kind: KindId) -> &Table {
        &self.tables[kind.index()]
    }

    #[inline]
    pub fn fields(&self, fact: FactRef) -> &[Word] {
        self.table(fact.kind).fields(fact.row)
    }

    #[inline]
    pub fn is_live(&self, fact: FactRef) -> bool {
        self.table(fact.kind).is_live(fact.row)
    }

    #[inline]
    pub fn tag(&self, fact: FactRef) -> u64 {
        self.table(fact.kind).tag(fact.row)
    }

    /// The live facts of these kinds.
    pub fn facts_of(&self, kinds: &[KindId]) -> Vec<FactRef> {
        kinds.iter().flat_map(|&kind| self.table(kind).rows().map(move |row| FactRef { kind, row })).collect()
    }

    pub fn clock(&self) -> u64 {
        self.clock
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// The fact with exactly these fields, which are in their stored form.
    pub fn find(&self, kind: KindId, fields: &[Word]) -> Option<Row> {
        let table = self.table(kind);
        table.holder_of_key(fields).filter(|&row| table.is_live(row) && table.fields(row) == fields)
    }

    /// Adds a fact unless it is there. One with the same key is modified into it.
    #[inline]
    pub fn assert(&mut self, kind: KindId, fields: &[Word], heap: &Heap) -> Row {
        let table = self.table(kind);
        match table.holder_of_key(fields) {
            None => self.append(kind, fields, heap),
            Some(row) if table.fields(row) == fields => row,
            Some(row) => self.replace(FactRef { kind, row }, fields, heap),
        }
    }

    /// Changes a live fact. Any other fact that has its new key is removed.
    #[inline]
    pub fn modify(&mut self, fact: FactRef, fields: &[Word], heap: &Heap) {
        if self.fields(fact) == fields {
            return;
        }
        if let Some(row) = self.table(fact.kind).holder_of_key(fields).filter(|&row| row != fact.row) {
            self.retract(FactRef { row, ..fact }, heap);
        }
        self.replace(fact, fields, heap);
    }

    #[inline]
    fn replace(&mut self, fact: FactRef, fields: &[Word], heap: &Heap) -> Row {
        self.retract(fact, heap);
        let successor = self.append(fact.kind, fields, heap);
        self.tables[fact.kind.index()].forward(fact.row, successor);
        successor
    }

    /// Removes a live fact.
    #[inline]
    pub fn retract(&mut self, fact: FactRef, heap: &Heap) {
        self.tables[fact.kind.index()].retire(fact.row, heap);
        self.trail.push(Change { fact, added: false });
        self.count -= 1;
        self.retired += 1;
    }

    /// Removes every fact of a kind.
    pub fn clear(&mut self, kind: KindId, heap: &Heap) {
        loop {
            let Some(row) = self.table(kind).rows().next() else { return };
            self.retract(FactRef { kind, row }, heap);
        }
    }

    #[inline]
    fn append(&mut self, kind: KindId, fields: &[Word], heap: &Heap) -> Row {
        self.clock += 1;
        self.count += 1;
        let row = self.tables[kind.index()].push(fields, self.clock, heap);
        self.trail.push(Change { fact: FactRef { kind, row }, added: true });
        row
    }

    /// Keeps a derived fact from matching while its support is checked. This is not on the trail.
    /// Says whether that changed anything.
    pub fn set_hidden(&mut self, fact: FactRef, hidden: bool, heap: &Heap) -> bool {
        let table = &mut self.tables[fact.kind.index()];
        let changes = if hidden { table.is_live(fact.row) } else { table.is_hidden(fact.row) };
        if changes {
            table.set_hidden(fact.row, hidden, heap);
        }
        changes
    }

    /// Hides every fact of these kinds, and returns them.
    pub fn hide_all(&mut self, kinds: &[KindId], heap: &Heap) -> Vec<FactRef> {
        let mut facts = self.facts_of(kinds);
        facts.retain(|&fact| self.set_hidden(fact, true, heap));
        facts
    }

    /// Removes those of these facts that are still hidden, oldest first.
    pub fn retract_hidden(&mut self, mut facts: Vec<FactRef>, heap: &Heap) {
        facts.sort_by_key(|&fact| self.tag(fact));
        for fact in facts {
            if self.set_hidden(fact, false, heap) {
                self.retract(fact, heap);
            }
        }
    }

    #[inline]
    pub fn mark(&self) -> Mark {
        Mark(self.trail.len())
    }

    #[inline]
    pub fn changes_since(&self, mark: Mark) -> &[Change] {
        &self.trail[mark.0..]
    }

    pub fn roll_back(&mut self, mark: Mark, heap: &Heap) {
        for Change { fact, added } in self.trail.drain(mark.0..).rev() {
            let table = &mut self.tables[fact.kind.index()];
            if added {
                table.pop(heap);
                self.clock -= 1;
                self.count -= 1;
            } else {
                table.revive(fact.row, heap);
                self.count += 1;
                self.retired = self.retired.saturating_sub(1);
            }
        }
    }

    /// Makes every change so far final. Earlier marks are void.
    #[inline]
    pub fn commit(&mut self) {
        const WORTH_KEEPING: usize = 1 << 16;
        self.trail.clear();
        if self.trail.capacity() > WORTH_KEEPING {
            self.trail = Vec::new();
        }
    }

    /// Whether enough rows have died to pay for renumbering `holders` references to rows.
    #[inline]
    pub fn wants_compacting(&self, holders: usize) -> bool {
        self.retired > 4096 + holders + self.tables.len()
    }

    /// Roughly.
    pub fn bytes_used(&self) -> usize {
        self.tables.iter().map(Table::bytes_used).sum::<usize>() + size_of_val(&self.trail[..])
    }

    /// Drops dead rows. The trail must be empty.
    pub fn compact(&mut self, compaction: Compaction) -> Renumbering {
        debug_assert!(self.trail.is_empty());
        self.retired = 0;
        Renumbering(self.tables.iter_mut().map(|table| table.compact(compaction)).collect())
    }

    /// Every value in a row. Dead rows count, since a sweep need not follow a compaction.
    pub fn words(&self) -> impl Iterator<Item = Word> {
        self.tables.iter().flat_map(Table::words)
    }

    /// A hash of the contents of these kinds, whose tables must keep digests.
    pub fn digest(&self, kinds: &[KindId]) -> u128 {
        kinds.iter().fold(0, |sum, &kind| sum.wrapping_add(self.table(kind).digest()))
    }

    /// The order of two facts of one kind.
    #[inline]
    pub fn compare(&self, kind: KindId, a: Row, b: Row, heap: &Heap) -> Ordering {
        let table = self.table(kind);
        if a == b { Ordering::Equal } else { heap.compare_all(table.fields(a), table.fields(b)) }
    }

    pub fn sorted_rows(&self, kind: KindId, heap: &Heap) -> Vec<Row> {
        let mut rows: Vec<Row> = self.table(kind).rows().collect();
        rows.sort_by(|&a, &b| self.compare(kind, a, b, heap));
        rows
    }
}
