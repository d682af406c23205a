//! Loops over a table that use its ordered indexes: to skip rows that are out of bounds, to go in match order, or to
//! go from the least or the greatest.

use super::{Code, Fault, Machine, OrderedScan, Register, Scan};
use crate::memory::{Bound, Bounds, Memory, NO_ROW, NODES_TO_FIND_A_RANGE, Row, Walk};
use crate::value::{Heap, Word};

/// So few rows are quicker to try than to look for.
const SHORT_RUN: usize = 8;

impl Scan {
    /// The ordered index that the scan follows, if it is going in match order.
    #[inline]
    pub fn followed_index(&self, registers: &[Word]) -> Option<usize> {
        let (index, is_in_order) = self.ordered.as_ref()?.in_order?;
        (registers[is_in_order.index()] == Word::TRUE).then_some(index)
    }

    /// The row that the scan tries after `row`.
    pub fn row_after(&self, row: Row, registers: &[Word], memory: &mut Memory, heap: &Heap) -> Row {
        match self.followed_index(registers) {
            Some(index) => memory.table_mut(self.kind).next_in_order(index, row, Some(row), heap),
            None => memory.table(self.kind).older(self.index, row),
        }
    }

    fn ordered(&self) -> &OrderedScan {
        self.ordered.as_ref().expect("only such a scan is given these instructions")
    }
}

impl Machine {
    /// Goes in match order only if that is wanted and there are many rows. Otherwise it goes newest first.
    #[inline]
    pub(super) fn open_ordered(&mut self, code: &Code, scan: &Scan, base: usize) -> Result<(), Fault> {
        let mut cursor = self.newest(code, scan, base);
        if let Some((index, is_in_order)) = scan.ordered().in_order {
            self.stack[base + is_in_order.index()] = Word::FALSE;
            if self.prefers_match_order && self.has_many_rows(code, scan, base, cursor)? {
                self.stack[base + is_in_order.index()] = Word::TRUE;
                cursor = self.memory.table_mut(scan.kind).next_in_order(index, cursor, None, &self.heap);
            }
        }
        self.stack[base + scan.cursor.index()] = Word::index(cursor.index());
        Ok(())
    }

    fn has_many_rows(&mut self, code: &Code, scan: &Scan, base: usize, newest: Row) -> Result<bool, Fault> {
        if self.is_short(scan, newest) {
            return Ok(false);
        }
        let Some(index) = scan.ordered().range_index else { return Ok(true) };
        let table = self.memory.table(scan.kind);
        // A range of under the square root of the rows is quicker to list than to meet in match order.
        let budget = table.len().min(NODES_TO_FIND_A_RANGE + table.len().isqrt());
        let bounds = self.bounds(code, scan, base);
        Ok(self.newest_within(scan, index, newest, &bounds, budget)?.is_none())
    }

    fn is_short(&self, scan: &Scan, newest: Row) -> bool {
        let mut row = newest;
        for _ in 0..SHORT_RUN {
            if row != NO_ROW {
                row = self.memory.table(scan.kind).older(scan.index, row);
            }
        }
        row == NO_ROW
    }

    /// Starts a walk from the least row or the greatest. False if trying every row is quicker.
    pub(super) fn open_walk(&mut self, code: &Code, scan: &Scan, base: usize) -> bool {
        let newest = self.newest(code, scan, base);
        self.stack[base + scan.cursor.index()] = Word::index(newest.index());
        let Some(index) = scan.ordered().range_index else { return false };
        !self.is_short(scan, newest) && self.memory.table_mut(scan.kind).is_worth_walking(index)
    }

    /// Binds the walk's next row that matches. The cursor is left on it.
    pub(super) fn advance_walk(
        &mut self,
        code: &Code,
        scan: &Scan,
        base: usize,
        has_started: Register,
        is_downward: bool,
    ) -> Result<bool, Fault> {
        let Some(index) = scan.ordered().range_index else { return Ok(false) };
        let bounds = self.bounds(code, scan, base);
        loop {
            let from = Row::new(self.stack[base + scan.cursor.index()].as_index());
            let has_started =
                std::mem::replace(&mut self.stack[base + has_started.index()], Word::TRUE) == Word::TRUE;
            let walk = Walk { from, has_started, is_downward };
            let mut visited = 0;
            let row =
                self.memory.table_mut(scan.kind).first_within(index, walk, &bounds, &mut visited, &self.heap);
            self.spend(visited)?;
            if row == NO_ROW {
                return Ok(false);
            }
            self.stack[base + scan.cursor.index()] = Word::index(row.index());
            let table = self.memory.table(scan.kind);
            if scan.accepts(code, table, row, &self.stack, base, &self.heap) {
                scan.bind(table, row, &mut self.stack[base..]);
                return Ok(true);
            }
        }
    }

    /// Like [`Machine::advance`].
    #[inline]
    pub(super) fn advance_ordered(&mut self, code: &Code, scan: &Scan, base: usize) -> Result<bool, Fault> {
        let is_in_order = scan.followed_index(&self.stack[base..]).is_some();
        if !is_in_order && scan.ordered().range_index.is_none() {
            return self.advance(code, scan, base);
        }
        let cursor = Row::new(self.stack[base + scan.cursor.index()].as_index());
        let found = if is_in_order {
            self.first_in_order(code, scan, base, cursor)?
        } else {
            self.newest_match(code, scan, base, cursor)?
        };
        let mut next = NO_ROW;
        if found != NO_ROW {
            next = scan.row_after(found, &self.stack[base..], &mut self.memory, &self.heap);
            scan.bind(self.memory.table(scan.kind), found, &mut self.stack[base..]);
        }
        self.stack[base + scan.cursor.index()] = Word::index(next.index());
        Ok(found != NO_ROW)
    }

    /// Queues every row that matches, from `row` on.
    pub(super) fn queue_within_bounds(
        &mut self,
        code: &Code,
        scan: &Scan,
        base: usize,
        mut row: Row,
    ) -> Result<(), Fault> {
        loop {
            row = self.newest_match(code, scan, base, row)?;
            if row == NO_ROW {
                return Ok(());
            }
            self.queued.push(Word::index(row.index()));
            row = self.memory.table(scan.kind).older(scan.index, row);
        }
    }

    fn first_in_order(&mut self, code: &Code, scan: &Scan, base: usize, mut row: Row) -> Result<Row, Fault> {
        while row != NO_ROW {
            self.spend(1)?;
            if scan.accepts(code, self.memory.table(scan.kind), row, &self.stack, base, &self.heap) {
                break;
            }
            row = scan.row_after(row, &self.stack[base..], &mut self.memory, &self.heap);
        }
        Ok(row)
    }

    /// The newest row that matches, from `row` on. A wide range is soonest met by trying rows, and a narrow one
    /// by searching the index. It does each in turn.
    fn newest_match(&mut self, code: &Code, scan: &Scan, base: usize, mut row: Row) -> Result<Row, Fault> {
        if row == NO_ROW {
            return Ok(row);
        }
        let bounds = self.bounds(code, scan, base);
        loop {
            let table = self.memory.table(scan.kind);
            for tried in 1..=SHORT_RUN {
                let fields = table.fields(row);
                let matches = Bound::all_admit(&bounds, fields, &self.heap)
                    && scan.accepts(code, table, row, &self.stack, base, &self.heap);
                if !matches {
                    row = table.older(scan.index, row);
                }
                if matches || row == NO_ROW {
                    self.spend(tried)?;
                    return Ok(row);
                }
            }
            self.spend(SHORT_RUN)?;
            if let Some(index) = scan.ordered().range_index
                && let Some(budget) =
                    self.memory.table_mut(scan.kind).search_budget(index, SHORT_RUN, &bounds)
                && let Some(within) = self.newest_within(scan, index, row, &bounds, budget)?
            {
                if within == NO_ROW {
                    return Ok(NO_ROW);
                }
                row = within;
            }
        }
    }

    fn newest_within(
        &mut self,
        scan: &Scan,
        index: usize,
        cursor: Row,
        bounds: &[Bound],
        budget: usize,
    ) -> Result<Option<Row>, Fault> {
        let mut left = budget;
        let row =
            self.memory.table_mut(scan.kind).newest_within(index, cursor, bounds, &mut left, &self.heap);
        self.spend(budget - left)?;
        Ok(row)
    }

    #[inline]
    fn bounds(&self, code: &Code, scan: &Scan, base: usize) -> Bounds {
        let mut bounds = Bounds::new();
        for &(column, op, value) in &scan.ordered().bounds {
            let value = value.read(code, &self.stack, base);
            if value != Word::NOTHING {
                bounds.push(Bound { column, op, value });
            }
        }
        bounds
    }
}
