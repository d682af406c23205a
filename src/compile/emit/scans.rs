//! Code for patterns, and index selection.

use super::assembler::{Emitter, Label};
use super::bounds::Bound;
use crate::compile::MatcherKind;
use crate::compile::ir::{Condition, Pattern, Shape, Slot};
use crate::eval::{MaxTag, Op, Operand, OrderedScan, Register, Scan, ScanId};
use crate::memory::{EVERY_ROW, OrderedColumns, UNIQUE};
use crate::value::KindId;

/// The order in which a loop must visit facts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Order {
    Any,
    /// Match order, which does not depend on how the facts are stored.
    Match,
}

/// What a scan does with each column.
#[derive(Default)]
pub(super) struct Columns {
    /// The columns that must equal a value.
    pub known: Vec<(usize, Operand)>,
    /// The columns that are copied to a register.
    pub binds: Vec<(usize, Register)>,
    /// Tests that later code makes, by which rows can be skipped.
    pub bounds: Vec<Bound>,
    /// Whether the scan should be able to go in match order, one row at a time.
    pub may_go_in_order: bool,
    /// The column that a walk goes by.
    pub walked: Option<usize>,
}

impl<'m> Emitter<'m> {
    /// `below` are the conditions that its rows must go on to pass.
    pub fn pattern(
        &mut self,
        pattern: &'m Pattern,
        below: &'m [Condition],
        order: Order,
        fail: Label,
    ) -> Label {
        let span = self.span;
        let columns = self.bounded_columns(pattern, below);
        let scan = self.scan(pattern, columns, None);
        self.span = span;
        let again = self.loop_over(scan, order, fail);
        self.bind_fact(pattern, again);
        again
    }

    /// Like [`Emitter::columns`], with the bounds that the conditions `below` give.
    pub fn bounded_columns(&mut self, pattern: &'m Pattern, below: &'m [Condition]) -> Columns {
        let mut columns = self.columns(pattern);
        // A row that is skipped must not change how often `random` or `ask` is evaluated.
        if self.is_for_a_program && !self.summaries.of_conditions(below).calls_random {
            let unbound: Vec<Slot> = below.iter().flat_map(Condition::bound).chain(pattern.fact).collect();
            columns.bounds = self.bounds(pattern, below.iter(), &|slot| !unbound.contains(&slot));
        }
        columns
    }

    /// Falls through at each row of a scan, and returns the label that looks for the next.
    pub fn loop_over(&mut self, scan: ScanId, order: Order, fail: Label) -> Label {
        if self.is_lookup(scan) {
            self.push(Op::Lookup { scan, fail: fail.unpatched() });
            return fail;
        }
        if order == Order::Any && self.matcher == MatcherKind::Lazy {
            self.open(scan);
            return self.next(scan, fail);
        }
        self.push(Op::OpenSorted { scan });
        let again = self.label_here();
        self.push(Op::NextSorted { scan, fail: fail.unpatched() });
        again
    }

    pub fn open(&mut self, scan: ScanId) {
        let is_ordered = self.code.scans[scan.index()].ordered.is_some();
        self.push(if is_ordered { Op::OpenOrdered { scan } } else { Op::Open { scan } });
    }

    /// The head of an open scan's loop. Returns its label.
    pub fn next(&mut self, scan: ScanId, fail: Label) -> Label {
        let again = self.label_here();
        let fail = fail.unpatched();
        let is_ordered = self.code.scans[scan.index()].ordered.is_some();
        self.push(if is_ordered { Op::NextOrdered { scan, fail } } else { Op::Next { scan, fail } });
        again
    }

    /// Whether a pattern's code might queue its rows to sort them.
    pub fn may_sort(&self, pattern: &Pattern, order: Order) -> bool {
        let is_given = |column: &usize| matches!(pattern.fields[*column], Shape::Equal(_));
        self.matcher == MatcherKind::Naive
            || (order == Order::Match && !self.model.kind(pattern.kind).unique_columns().iter().all(is_given))
    }

    /// Sorts the columns into known and bound, and writes the code that computes the known values.
    pub fn columns(&mut self, pattern: &'m Pattern) -> Columns {
        let mut columns = Columns::default();
        for (column, field) in pattern.fields.iter().enumerate() {
            match field {
                Shape::Equal(value) => columns.known.push((column, self.value(value))),
                _ => self.bind_column(column, field, &mut columns),
            }
        }
        columns
    }

    pub fn bind_column(&self, column: usize, field: &Shape, columns: &mut Columns) {
        if let Shape::Bind(slot) = field {
            if let Some(&value) = self.required.get(slot) {
                columns.known.push((column, value));
            }
            columns.binds.push((column, slot.register()));
        }
    }

    /// Matches the row that is in `row` already.
    pub fn examine(&mut self, kind: KindId, row: Register, columns: Columns, fail: Label) {
        let scan = Scan {
            kind,
            index: EVERY_ROW,
            key: [].into(),
            checks: columns.known.into(),
            binds: columns.binds.into(),
            row,
            cursor: row,
            max_tag: None,
            ordered: None,
        };
        let scan = self.add_scan(scan);
        self.push(Op::Examine { scan, fail: fail.unpatched() });
    }

    /// Adds a scan for a pattern, and returns its number. The known columns that the chosen index covers
    /// are the key, and the others are checked row by row.
    pub fn scan(&mut self, pattern: &Pattern, columns: Columns, max_tag: Option<MaxTag>) -> ScanId {
        let kind = pattern.kind;
        let Columns { known: mut checks, binds, bounds, may_go_in_order, walked } = columns;
        let known: Vec<usize> = checks.iter().map(|&(column, _)| column).collect();
        let (index, key_columns) = self.index_for(kind, known);
        let mut ordered = None;
        if index != UNIQUE && (may_go_in_order || walked.is_some() || !bounds.is_empty()) {
            ordered = Some(Box::new(self.ordered_scan(kind, &key_columns, bounds, may_go_in_order, walked)));
        }
        let mut key = Vec::new();
        for column in key_columns {
            if let Some(position) = checks.iter().position(|&(known, _)| known == column) {
                let (_, operand) = checks.remove(position);
                key.push((self.model.kind(kind).fields[column].ty.clone(), operand));
            }
        }
        let cursor = if index == UNIQUE { pattern.row.register() } else { self.temporary() };
        self.add_scan(Scan {
            kind,
            index,
            key: key.into(),
            checks: checks.into(),
            binds: binds.into(),
            row: pattern.row.register(),
            cursor,
            max_tag,
            ordered,
        })
    }

    fn ordered_scan(
        &mut self,
        kind: KindId,
        key: &[usize],
        bounds: Vec<Bound>,
        in_order: bool,
        walked: Option<usize>,
    ) -> OrderedScan {
        let mut scan = OrderedScan::default();
        let mut bounded: Vec<usize> = bounds.iter().map(|&(column, ..)| column).collect();
        // A column with two bounds narrows a search most.
        bounded.sort_by_key(|&column| {
            (std::cmp::Reverse(bounds.iter().filter(|bound| bound.0 == column).count()), column)
        });
        bounded.dedup();
        if let Some(walked) = walked {
            bounded.retain(|&column| column != walked);
            bounded.insert(0, walked);
        }
        if let Some(&first) = bounded.first() {
            let columns =
                OrderedColumns { key: key.to_vec(), order: vec![first], second: bounded.get(1).copied() };
            scan.range_index = Some(self.ordered_index(kind, columns));
        }
        if in_order {
            let order =
                (0..self.model.kind(kind).fields.len()).filter(|column| !key.contains(column)).collect();
            let index = self.ordered_index(kind, OrderedColumns { key: key.to_vec(), order, second: None });
            scan.in_order = Some((index, self.temporary()));
        }
        OrderedScan { bounds, ..scan }
    }

    fn ordered_index(&mut self, kind: KindId, columns: OrderedColumns) -> usize {
        let indexes = &mut self.ordered_indexes[kind.index()];
        if let Some(index) = indexes.iter().position(|known| *known == columns) {
            return index;
        }
        indexes.push(columns);
        indexes.len() - 1
    }

    /// Whether a scan finds at most one row, and so needs no loop.
    pub fn is_lookup(&self, scan: ScanId) -> bool {
        self.code.scans[scan.index()].index == UNIQUE
    }

    fn add_scan(&mut self, scan: Scan) -> ScanId {
        self.code.scans.push(scan);
        ScanId::new(self.code.scans.len() - 1)
    }

    /// The number and the columns of the index to use when these columns are known.
    ///
    /// That is the unique index if they cover it, and otherwise an index on exactly those columns.
    /// The naive matcher uses no index, so that comparing the two matchers also tests the indexes.
    fn index_for(&mut self, kind: KindId, known: Vec<usize>) -> (usize, Vec<usize>) {
        let unique = self.model.kind(kind).unique_columns();
        if self.matcher == MatcherKind::Lazy && unique.iter().all(|column| known.contains(column)) {
            return (UNIQUE, unique);
        }
        if self.matcher == MatcherKind::Naive || known.is_empty() {
            return (EVERY_ROW, Vec::new());
        }
        // The other indexes are numbered from here.
        let first_index = EVERY_ROW + 1;
        let indexes = &mut self.indexes[kind.index()];
        if !self.may_add_indexes {
            let is_usable = |columns: &[usize]| columns.iter().all(|column| known.contains(column));
            let usable = indexes.iter().enumerate().filter(|(_, columns)| is_usable(columns));
            return match usable.max_by_key(|(_, columns)| columns.len()) {
                Some((position, columns)) => (first_index + position, columns.clone()),
                None => (EVERY_ROW, Vec::new()),
            };
        }
        if let Some(position) = indexes.iter().position(|columns| *columns == known) {
            return (first_index + position, known);
        }
        indexes.push(known.clone());
        (first_index + indexes.len() - 1, known)
    }

    /// Builds the value of the `?f` in `?f <- pattern`, unless nothing reads it or only the actions do.
    pub fn bind_fact(&mut self, pattern: &Pattern, fail: Label) {
        if let Some(to) = pattern.fact
            && self.slots[to.index()].is_read
            && !self.action_only_facts.contains(&to)
        {
            self.push(Op::FactInRow { kind: pattern.kind, to: to.register(), row: pattern.row.register() });
            self.check_required(to, fail);
        }
    }
}
