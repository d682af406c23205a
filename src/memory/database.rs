//! All the tables, and the undo trail.

use std::cmp::Ordering;

use super::{Compaction, FactRef, NO_ROW, Row, Table};
use crate::value::{Heap, KindId, Word};

/// One entry of the trail. It is packed, since loading a file puts every fact on the trail.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(C, packed)]
pub(crate) struct Change {
    pub fact: FactRef,
    pub added: bool,
}

/// A point that [`Memory::roll_back`] can return to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Mark(usize);

/// A table for each kind of fact. Every change is also pushed on a trail, as in a Prolog machine or a
/// constraint solver, so undoing is popping the trail back to a [`Mark`]. The matcher reads the same
/// trail to learn what has changed. Each new row gets the next time tag, by which OPS5's strategies
/// judge recency.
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

    /// For searching an ordered index, which is brought up to date as it is searched.
    #[inline]
    pub fn table_mut(&mut self, kind: KindId) -> &mut Table {
        &mut self.tables[kind.index()]
    }

    /// A number that goes up with every change to the facts of these kinds.
    #[inline]
    pub fn version(&self, kinds: &[KindId]) -> u64 {
        kinds.iter().map(|&kind| self.table(kind).version()).sum()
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
        let mut facts = Vec::new();
        for &kind in kinds {
            for row in self.table(kind).rows() {
                facts.push(FactRef { kind, row });
            }
        }
        facts
    }

    pub fn clock(&self) -> u64 {
        self.clock
    }

    /// Passes over the time tags up to `clock`, so that a resumed run's facts get the tags that they had.
    pub fn advance_clock(&mut self, clock: u64) {
        debug_assert!(clock >= self.clock);
        self.clock = clock;
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// The fact with exactly these fields, which are in their stored form.
    pub fn find(&self, kind: KindId, fields: &[Word]) -> Option<Row> {
        let table = self.table(kind);
        table.row_with_key(fields).filter(|&row| table.is_live(row) && table.fields(row) == fields)
    }

    /// Adds a fact unless it is there. If another has the same key, this counts as modifying that one.
    #[inline]
    pub fn assert(&mut self, kind: KindId, fields: &[Word], heap: &Heap) -> Row {
        let table = self.table(kind);
        match table.row_with_key(fields) {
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
        if let Some(row) = self.table(fact.kind).row_with_key(fields).filter(|&row| row != fact.row) {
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
    #[inline(always)]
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

    /// Makes every change so far final. Earlier marks are no longer valid.
    #[inline]
    pub fn commit(&mut self) {
        const MAX_SPARE_CAPACITY: usize = 1 << 16;
        self.trail.clear();
        if self.trail.capacity() > MAX_SPARE_CAPACITY {
            self.trail = Vec::new();
        }
    }

    /// Whether enough rows have died to repay the cost of renumbering. `holders` is how many matches refer to rows.
    #[inline]
    pub fn wants_compacting(&self, holders: usize) -> bool {
        self.retired > 4096 + holders + self.tables.len()
    }

    /// An estimate.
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
