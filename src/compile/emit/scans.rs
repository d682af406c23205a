//! Code for patterns, and the choice of an index for each.

use super::assembler::{Emitter, Label};
use crate::compile::Matcher;
use crate::compile::ir::{Pattern, Shape};
use crate::eval::{Cap, Op, Operand, Register, Scan};
use crate::memory::{EVERY_ROW, UNIQUE};
use crate::value::KindId;

/// The order in which a loop must visit facts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Order {
    Any,
    Match,
}

/// What a scan does with each column.
#[derive(Default)]
pub(super) struct Columns {
    pub known: Vec<(usize, Operand)>,
    pub binds: Vec<(usize, Register)>,
}

impl<'m> Emitter<'m> {
    pub fn pattern(&mut self, pattern: &'m Pattern, order: Order, fail: Label) -> Label {
        let span = self.span;
        let columns = self.columns(pattern);
        let scan = self.scan(pattern, columns, None);
        self.span = span;
        let again = if self.is_lookup(scan) {
            self.push(Op::Lookup { scan, fail });
            fail
        } else {
            let is_sorted = order == Order::Match || self.matcher == Matcher::Naive;
            self.push(if is_sorted { Op::OpenSorted { scan } } else { Op::Open { scan } });
            let again = self.label_here();
            self.push(if is_sorted { Op::NextSorted { scan, fail } } else { Op::Next { scan, fail } });
            again
        };
        self.bind_fact(pattern, again);
        again
    }

    pub fn may_sort(&self, pattern: &Pattern, order: Order) -> bool {
        let is_given = |column: &usize| matches!(pattern.fields[*column], Shape::Equal(_));
        self.matcher == Matcher::Naive
            || order == Order::Match && !self.model.kind(pattern.kind).unique_columns().iter().all(is_given)
    }

    /// Works out every field that the pattern compares.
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
            columns.known.extend(self.wanted.get(slot).map(|&wanted| (column, wanted)));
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
            cap: None,
        };
        let scan = self.add_scan(scan);
        self.push(Op::Examine { scan, fail });
    }

    pub fn scan(&mut self, pattern: &Pattern, columns: Columns, cap: Option<Cap>) -> u32 {
        let kind = pattern.kind;
        let Columns { known: mut checks, binds } = columns;
        let known: Vec<usize> = checks.iter().map(|&(column, _)| column).collect();
        let (index, key_columns) = self.index_for(kind, known);
        let key = key_columns.into_iter().filter_map(|column| {
            let (_, operand) = checks.remove(checks.iter().position(|&(known, _)| known == column)?);
            Some((self.model.kind(kind).fields[column].ty.clone(), operand))
        });
        let key = key.collect();
        let cursor = if index == UNIQUE { pattern.row.register() } else { self.temporary() };
        self.add_scan(Scan {
            kind,
            index,
            key,
            checks: checks.into(),
            binds: binds.into(),
            row: pattern.row.register(),
            cursor,
            cap,
        })
    }

    pub fn is_lookup(&self, scan: u32) -> bool {
        self.code.scans[scan as usize].index == UNIQUE
    }

    fn add_scan(&mut self, scan: Scan) -> u32 {
        self.code.scans.push(scan);
        self.code.scans.len() as u32 - 1
    }

    /// The naive matcher uses no index, so that it checks them too.
    fn index_for(&mut self, kind: KindId, known: Vec<usize>) -> (usize, Vec<usize>) {
        let unique = self.model.kind(kind).unique_columns();
        if self.matcher == Matcher::Lazy && unique.iter().all(|column| known.contains(column)) {
            return (UNIQUE, unique);
        }
        if self.matcher == Matcher::Naive || known.is_empty() {
            return (EVERY_ROW, Vec::new());
        }
        let indexes = &mut self.indexes[kind.index()];
        if !self.may_add_indexes {
            let usable = indexes
                .iter()
                .zip(EVERY_ROW + 1..)
                .filter(|(columns, _)| columns.iter().all(|column| known.contains(column)));
            let best = usable.max_by_key(|(columns, _)| columns.len());
            return best.map_or((EVERY_ROW, Vec::new()), |(columns, index)| (index, columns.clone()));
        }
        let place = indexes.iter().position(|columns| *columns == known).unwrap_or_else(|| {
            indexes.push(known.clone());
            indexes.len() - 1
        });
        (EVERY_ROW + 1 + place, known)
    }

    /// The `?f` of `?f <- pattern`.
    pub fn bind_fact(&mut self, pattern: &Pattern, fail: Label) {
        if let Some(to) =
            pattern.fact.filter(|slot| self.slots[slot.index()].is_read && !self.unread.contains(slot))
        {
            self.push(Op::FactInRow { kind: pattern.kind, to: to.register(), row: pattern.row.register() });
            self.check_wanted(to, fail);
        }
    }
}
