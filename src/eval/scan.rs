//! The loops of a join: over a table's rows, and over gathered tuples.

use smallvec::SmallVec;

use super::{Args, Code, Fault, Machine, MaxTag, Operand, Scan};
use crate::memory::{NO_ROW, Row, Table};
use crate::value::{Heap, TooLarge, Type, Word};

impl Scan {
    #[inline(always)]
    pub(super) fn accepts(
        &self,
        code: &Code,
        table: &Table,
        row: Row,
        stack: &[Word],
        base: usize,
        heap: &Heap,
    ) -> bool {
        let is_old_enough = |max_tag: MaxTag| {
            table.tag(row) + u64::from(max_tag.strict) <= stack[base + max_tag.register.index()].as_counter()
        };
        table.is_live(row)
            && self.max_tag.is_none_or(is_old_enough)
            && self.passes_checks(code, table.fields(row), stack, base, heap)
    }

    #[inline(always)]
    fn passes_checks(&self, code: &Code, fields: &[Word], stack: &[Word], base: usize, heap: &Heap) -> bool {
        for &(column, wanted) in &self.checks {
            if !heap.equal(fields[column], wanted.read(code, stack, base)) {
                return false;
            }
        }
        true
    }

    #[inline(always)]
    pub(super) fn bind(&self, table: &Table, row: Row, registers: &mut [Word]) {
        let fields = table.fields(row);
        registers[self.row.index()] = Word::index(row.index());
        for &(column, register) in &self.binds {
            registers[register.index()] = fields[column];
        }
    }
}

impl Machine {
    #[inline(always)]
    pub(super) fn newest(&mut self, code: &Code, scan: &Scan, base: usize) -> Row {
        const INLINE_KEY_LENGTH: usize = 8;
        let mut probe =
            |(ty, operand): &(Type, Operand)| ty.probe(operand.read(code, &self.stack, base), &mut self.heap);
        let table = self.memory.table(scan.kind);
        if scan.key.len() > INLINE_KEY_LENGTH {
            return table.newest(scan.index, &scan.key.iter().map(probe).collect::<Vec<_>>());
        }
        let mut key = [Word::NOTHING; INLINE_KEY_LENGTH];
        for (word, part) in key.iter_mut().zip(&scan.key) {
            *word = probe(part);
        }
        table.newest(scan.index, &key)
    }

    /// Matches the row that the scan's register holds. The row may be dead, since a removal can start a plan too.
    #[inline]
    pub(super) fn examine(&mut self, code: &Code, scan: &Scan, base: usize) -> bool {
        let table = self.memory.table(scan.kind);
        let row = Row::new(self.stack[base + scan.row.index()].as_index());
        let passes_checks = scan.passes_checks(code, table.fields(row), &self.stack, base, &self.heap);
        if passes_checks {
            scan.bind(table, row, &mut self.stack[base..]);
        }
        passes_checks
    }

    #[inline]
    pub(super) fn look_up(&mut self, code: &Code, scan: &Scan, base: usize) -> bool {
        self.steps += 1;
        let row = self.newest(code, scan, base);
        let table = self.memory.table(scan.kind);
        let found = row != NO_ROW && scan.accepts(code, table, row, &self.stack, base, &self.heap);
        if found {
            scan.bind(table, row, &mut self.stack[base..]);
        }
        found
    }

    #[inline]
    pub(super) fn open(&mut self, code: &Code, scan: &Scan, base: usize) {
        self.stack[base + scan.cursor.index()] = Word::index(self.newest(code, scan, base).index());
    }

    /// Binds the next older row that matches. The cursor is left on the first row not yet tried.
    #[inline]
    pub(super) fn advance(&mut self, code: &Code, scan: &Scan, base: usize) -> Result<bool, Fault> {
        let table = self.memory.table(scan.kind);
        let mut cursor = Row::new(self.stack[base + scan.cursor.index()].as_index());
        let mut tried = 0;
        let mut found = false;
        while !found && cursor != NO_ROW {
            let row = cursor;
            cursor = table.older(scan.index, row);
            tried += 1;
            found = scan.accepts(code, table, row, &self.stack, base, &self.heap);
            if found {
                scan.bind(table, row, &mut self.stack[base..]);
            }
        }
        self.stack[base + scan.cursor.index()] = Word::index(cursor.index());
        self.spend(tried)?;
        Ok(found)
    }

    /// The cursor holds the height of the queue below this loop's rows.
    pub(super) fn open_sorted(&mut self, code: &Code, scan: &Scan, base: usize) -> Result<(), Fault> {
        let mut row = self.newest(code, scan, base);
        let start = self.queued.len();
        let mut tried = 0;
        if scan.ordered.is_some() {
            self.queue_within_bounds(code, scan, base, row)?;
            row = NO_ROW;
        }
        let table = self.memory.table(scan.kind);
        while row != NO_ROW {
            if scan.accepts(code, table, row, &self.stack, base, &self.heap) {
                self.queued.push(Word::index(row.index()));
            }
            row = table.older(scan.index, row);
            tried += 1;
        }
        let fields = |row: &Word| table.fields(Row::new(row.as_index()));
        self.queued[start..].sort_by(|a, b| self.heap.compare_all(fields(b), fields(a)));
        self.stack[base + scan.cursor.index()] = Word::index(start);
        self.spend(tried)
    }

    #[inline]
    pub(super) fn advance_sorted(&mut self, scan: &Scan, base: usize) -> bool {
        if self.queued.len() == self.stack[base + scan.cursor.index()].as_index() {
            return false;
        }
        let row = Row::new(self.queued.pop().expect("the queue is above its mark").as_index());
        scan.bind(self.memory.table(scan.kind), row, &mut self.stack[base..]);
        true
    }

    #[inline]
    pub(super) fn gather(&mut self, code: &Code, args: Args, base: usize) -> Result<(), Fault> {
        /// A gathered match is a few words wide.
        const WORDS_PER_ITEM: usize = 8;
        self.gathered.extend(code.operands(args).iter().map(|operand| operand.read(code, &self.stack, base)));
        if (self.gathered.len() + self.queued.len()) / WORDS_PER_ITEM > self.limits.length {
            return Err(TooLarge::Long(self.limits.length).into());
        }
        Ok(())
    }

    /// Moves the tuples gathered since `start` to the queue, first on top; returns its old height.
    pub(super) fn queue_gathered(&mut self, start: usize, width: usize, distinct: bool) -> usize {
        let height = self.queued.len();
        let mut tuples: SmallVec<[&[Word]; 16]> = self.gathered[start..].chunks(width).collect();
        if distinct {
            tuples.sort_by(|a, b| self.heap.compare_all(a, b));
            tuples.dedup_by(|a, b| self.heap.compare_all(a, b).is_eq());
        }
        for tuple in tuples.into_iter().rev() {
            self.queued.extend_from_slice(tuple);
        }
        self.gathered.truncate(start);
        height
    }
}
