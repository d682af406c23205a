//! Patterns: a look-up if the whole key is given, and otherwise a scan.

use super::conditions::{Body, Demand};
use super::gather::RowOrder;
use super::lowerer::Lowerer;
use super::value::Value;
use crate::compile::ir::{Pattern, Shape};
use crate::flat::code::{Address, Arg, BlockId, Interval, Op};
use crate::flat::layout::{Dense, DenseField, MAX_SCANNED_ROWS, Sparse, Storage};
use crate::flat::service::Service;
use crate::value::KindId;

/// For each column, the value that it must equal, if there is one.
pub(super) type Given = Vec<Option<Value>>;

/// Emits the code for one fact, given its fields.
pub(super) type FactVisitor<'v, 'p> = &'v mut dyn FnMut(&mut Lowerer<'p>, Vec<Value>);

/// A scan of a kind with at most this many cells, such as `player`, is unrolled.
pub(super) const MAX_UNROLLED_CELLS: usize = 3;

/// What is already known of a cell that is to be matched.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum CellStatus {
    Untested,
    /// A mask has shown that it holds a fact, with the given value in every field that has planes.
    PassedMask,
}

impl<'p> Lowerer<'p> {
    fn is_given(&self, shape: &Shape) -> bool {
        match shape {
            Shape::Bind(slot) => self.frame.prebound.contains_key(slot),
            _ => matches!(shape, Shape::Equal(_)),
        }
    }

    pub(super) fn is_lookup(&self, pattern: &Pattern) -> bool {
        let relation = self.layout.find(pattern.kind);
        relation
            .is_some_and(|relation| relation.key.iter().all(|&column| self.is_given(&pattern.fields[column])))
    }

    /// Whether a scan gives the pattern's matches in the order of values.
    pub(super) fn is_stored_in_order(&self, pattern: &Pattern) -> bool {
        let Some(relation) = self.layout.find(pattern.kind).filter(|relation| relation.dense().is_some())
        else {
            return true;
        };
        let open: Vec<usize> =
            (0..pattern.fields.len()).filter(|&at| !self.is_given(&pattern.fields[at])).collect();
        open.is_sorted_by_key(|column| !relation.key.contains(column))
    }

    pub(super) fn given_fields(&mut self, pattern: &Pattern) -> Given {
        let mut given = Vec::new();
        for field in &pattern.fields {
            given.push(match field {
                Shape::Equal(value) => Some(self.value(value)),
                Shape::Bind(slot) => self.frame.prebound.get(slot).cloned(),
                Shape::Any | Shape::List(_) | Shape::Parts(..) => None,
            });
        }
        given
    }

    pub(super) fn bind_fields(&mut self, pattern: &Pattern, fields: Vec<Value>, fail: BlockId) {
        for (shape, value) in pattern.fields.iter().zip(&fields) {
            if let Shape::Bind(slot) = shape {
                self.set_slot(*slot, value.clone());
            }
        }
        let fact = Value::Fact(pattern.kind, fields.into());
        if let Some(slot) = pattern.fact {
            self.bind(slot, &fact, fail);
        }
        self.set_slot(pattern.row, fact);
    }

    pub(super) fn look_up_pattern(&mut self, pattern: &Pattern, given: &Given, fail: BlockId) {
        let fields = self.find_fact(pattern.kind, given, fail);
        self.bind_fields(pattern, fields, fail);
    }

    /// Looks up the fact with the given fields, which must include its key, and returns all its fields.
    pub(super) fn find_fact(&mut self, kind: KindId, given: &Given, fail: BlockId) -> Vec<Value> {
        let relation = self.layout.relation(kind);
        let key: Vec<Value> = relation.key.iter().filter_map(|&column| given[column].clone()).collect();
        let Storage::Dense(dense) = &relation.storage else {
            let codes: Vec<Arg> = self.given_codes(kind, given, fail).into_iter().flatten().collect();
            let key_codes = self.key_codes(kind, given, &codes);
            let row = self.service(Service::Find(kind), &key_codes, Interval::new(-1, i64::from(i32::MAX)));
            let is_found = self.code.compute(Op::AtMost, Arg::ZERO, row);
            self.code.require(is_found, fail);
            let codes = self.given_codes(kind, given, fail);
            return self.match_row(kind, row, &codes, fail);
        };
        let (is_cell, cell) = self.cell_of(kind, &key);
        self.code.require(is_cell, fail);
        let cell = self.code.refine(cell, Interval::below(dense.cells));
        let mut fields = if self.is_in_node() {
            self.node_fields(kind, cell, given, fail)
        } else if self.context.term.is_some() {
            self.term_fields(kind, cell, given, fail)
        } else {
            self.match_cell(kind, cell, given, CellStatus::Untested, fail)
        };
        for (&column, value) in relation.key.iter().zip(key) {
            // An int or a symbol is stored unchanged, and more may be known of the given value than of the decoded one.
            if self.is_int(&value) && self.is_int(&fields[column])
                || self.is_always(&value, |_, word| word.is_symbol())
            {
                fields[column] = value;
            }
        }
        fields
    }

    /// Picks the key's codes out of `codes`, which has one for each given column.
    fn key_codes(&self, kind: KindId, given: &Given, codes: &[Arg]) -> Vec<Arg> {
        let columns = (0..given.len()).filter(|&column| given[column].is_some());
        let key = &self.layout.relation(kind).key;
        columns.zip(codes).filter(|(column, _)| key.contains(column)).map(|(_, &code)| code).collect()
    }

    /// Encodes the given values. Jumps to `fail` if a column cannot hold its value.
    fn given_codes(&mut self, kind: KindId, given: &Given, fail: BlockId) -> Vec<Option<Arg>> {
        let mut codes = vec![None; given.len()];
        for (column, value) in given.iter().enumerate() {
            if let Some(value) = value {
                let (fits, code) = self.encode_column(kind, column, value);
                self.code.require(fits, fail);
                codes[column] = Some(code);
            }
        }
        codes
    }

    /// Tests the fields of a cell that are not in the key, and returns all its fields.
    pub(super) fn match_cell(
        &mut self,
        kind: KindId,
        cell: Arg,
        given: &Given,
        status: CellStatus,
        fail: BlockId,
    ) -> Vec<Value> {
        let dense = self.dense(kind);
        let is_masked = status == CellStatus::PassedMask;
        let is_tested_by_plane = |field: &DenseField| field.planes.is_some() && given[field.column].is_some();
        if !is_masked && !dense.fields.iter().any(is_tested_by_plane) {
            let is_found = self.is_present(dense, cell);
            self.code.require(is_found, fail);
        }
        for field in &dense.fields {
            if is_masked && is_tested_by_plane(field) {
                continue;
            }
            let Some(value) = &given[field.column] else { continue };
            let (fits, code) = self.encode_column(kind, field.column, value);
            self.code.require(fits, fail);
            let is_equal = self.has_code(dense, field, cell, code);
            self.code.require(is_equal, fail);
        }
        self.cell_fields(kind, cell)
    }

    fn match_row(&mut self, kind: KindId, row: Arg, codes: &[Option<Arg>], fail: BlockId) -> Vec<Value> {
        let mut fields = Vec::new();
        for (column, expected) in codes.iter().enumerate() {
            let code = self.row_code(kind, row, column);
            if let Some(expected) = expected {
                let is_equal = self.code.compute(Op::Equal, code, *expected);
                self.code.require(is_equal, fail);
            }
            fields.push(self.decode_column(kind, column, code));
        }
        fields
    }

    /// Loops over the matches of a pattern without using masks.
    pub(super) fn each_fact(&mut self, pattern: &Pattern, demand: Demand, body: Body<'_, 'p>) {
        let given = self.given_fields(pattern);
        let visit = &mut |lowerer: &mut Self, fields: Vec<Value>| {
            let next = lowerer.code.block();
            lowerer.bind_fields(pattern, fields, next);
            if !lowerer.code.is_dead() {
                body(lowerer);
            }
            lowerer.code.place(next);
        };
        if !demand.is_ordered() || self.is_stored_in_order(pattern) {
            return self.scan(pattern.kind, &given, visit);
        }
        let mut rows = self.begin_rows();
        self.scan(pattern.kind, &given, &mut |lowerer, fields| lowerer.add_row(&mut rows, fields));
        self.each_row(rows, RowOrder::Sorted, visit);
    }

    /// Visits the fields of each fact that has the given ones, in the order that they are stored.
    pub(super) fn scan(&mut self, kind: KindId, given: &Given, visit: FactVisitor<'_, 'p>) {
        let Some(relation) = self.layout.find(kind) else { return self.scan_moves(kind, given, visit) };
        let done = self.code.block();
        match &relation.storage {
            Storage::Sparse(sparse) => self.scan_rows(kind, sparse, given, done, visit),
            Storage::Dense(dense) if dense.cells <= MAX_UNROLLED_CELLS => {
                self.unrolled(Arg::ZERO, Arg::Constant(dense.cells as i64 - 1), &mut |lowerer, cell| {
                    lowerer.visit_cell(kind, cell, given, visit)
                })
            }
            Storage::Dense(dense) => self.scan_cells(kind, dense, given, done, visit),
        }
        self.code.place(done);
    }

    fn visit_cell(&mut self, kind: KindId, cell: Arg, given: &Given, visit: FactVisitor<'_, 'p>) {
        let next = self.code.block();
        let fields = self.match_cell(kind, cell, given, CellStatus::Untested, next);
        for &column in &self.layout.relation(kind).key {
            if let Some(value) = &given[column] {
                let is_equal = self.equal(&fields[column], value);
                self.code.require(is_equal, next);
            }
        }
        if !self.code.is_dead() {
            visit(self, fields);
        }
        self.code.place(next);
    }

    /// The given columns at the start of the key select one contiguous range of cells. This loops over those with a
    /// fact.
    fn scan_cells(
        &mut self,
        kind: KindId,
        dense: &Dense,
        given: &Given,
        done: BlockId,
        visit: FactVisitor<'_, 'p>,
    ) {
        let mut first = Arg::ZERO;
        let mut count = dense.cells as i64;
        for (&column, &stride) in self.layout.relation(kind).key.iter().zip(&dense.strides) {
            let Some(value) = &given[column] else { break };
            let (fits, code) = self.encode_column(kind, column, value);
            self.code.require(fits, done);
            let offset = self.code.compute(Op::Multiply, code, stride as i64);
            first = self.code.add(first, offset);
            count = stride as i64;
        }
        let first = self.code.refine(first, Interval::below(dense.cells));
        let last_word = Arg::Constant((count - 1) / 64);
        self.for_range(Arg::ZERO, last_word, &mut |lowerer, word| {
            let skipped = lowerer.code.compute(Op::Multiply, word, 64);
            let start = lowerer.code.add(first, skipped);
            let left = lowerer.code.compute(Op::Subtract, count.into(), skipped);
            let bits = lowerer.present_from(dense, start, left);
            lowerer.each_bit(&[bits], count.min(64) as usize, &mut |lowerer, bit| {
                let cell = lowerer.code.add(start, bit);
                let cell = lowerer.code.refine(cell, Interval::below(dense.cells));
                lowerer.visit_cell(kind, cell, given, visit);
            });
        });
    }

    fn scan_rows(
        &mut self,
        kind: KindId,
        sparse: &Sparse,
        given: &Given,
        done: BlockId,
        visit: FactVisitor<'_, 'p>,
    ) {
        let codes = self.given_codes(kind, given, done);
        let prefix: Vec<Arg> = codes.iter().map_while(|code| *code).collect();
        let counts = Interval::new(0, sparse.capacity as i64);
        let mut first = Arg::ZERO;
        let mut count = self.code.load(Address::at(sparse.count), counts);
        if !prefix.is_empty() && sparse.capacity > MAX_SCANNED_ROWS {
            let rows =
                self.service(Service::RowsWith(kind, prefix.len()), &prefix, Interval::new(0, i64::MAX));
            first = self.code.and(rows, i64::from(u32::MAX));
            count = self.code.compute(Op::ShiftRight, rows, 32);
            count = self.code.refine(count, counts);
        }
        let last = self.code.add(count, -1);
        self.for_range(Arg::ZERO, last, &mut |lowerer, index| {
            let next = lowerer.code.block();
            let row = lowerer.code.add(first, index);
            let fields = lowerer.match_row(kind, row, &codes, next);
            if !lowerer.code.is_dead() {
                visit(lowerer, fields);
            }
            lowerer.code.place(next);
        });
    }
}
