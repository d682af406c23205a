//! Reads and writes the cells of dense kinds, and the rows of sparse ones.

use super::convert::encode_word;
use super::lowerer::Lowerer;
use super::tables::{Axis, Tabulate};
use super::value::{Table, Value};
use crate::flat::code::{Address, Arg, DeclineReason, Interval, Op};
use crate::flat::layout::{Dense, DenseField, Domain, MAX_MASK_WORDS, Storage};
use crate::flat::service::Service;
use crate::value::{KindId, Word};

impl<'p> Lowerer<'p> {
    pub(super) fn dense(&self, kind: KindId) -> &'p Dense {
        self.layout.relation(kind).dense().expect("it was seen to be dense")
    }

    pub(super) fn encode_column(&mut self, kind: KindId, column: usize, value: &Value) -> (Arg, Arg) {
        let domain = &self.layout.relation(kind).domains[column];
        let ty = &self.model.kind(kind).fields[column].ty;
        self.encode(value, domain, ty)
    }

    pub(super) fn decode_column(&mut self, kind: KindId, column: usize, code: Arg) -> Value {
        let domain = &self.layout.relation(kind).domains[column];
        let ty = &self.model.kind(kind).fields[column].ty;
        self.decode(code, domain, ty)
    }

    /// The cell of the key at each point of the axes, where it has one.
    pub(super) fn cell_entries(&mut self, kind: KindId, key: &[Value], axes: &[Axis]) -> Vec<Option<i64>> {
        let relation = self.layout.relation(kind);
        let strides = &self.dense(kind).strides;
        self.entries(key, axes, |lowerer, words| {
            let mut cell = 0;
            for ((&word, &column), &stride) in words.iter().zip(&relation.key).zip(strides) {
                let ty = &lowerer.model.kind(kind).fields[column].ty;
                let code = encode_word(word, &relation.domains[column], ty, &mut lowerer.machine.heap)?;
                cell += code * stride as i64;
            }
            Some(cell)
        })
    }

    /// Returns a flag that is set if the key has a cell, and that cell.
    pub(super) fn cell_of(&mut self, kind: KindId, key: &[Value]) -> (Arg, Arg) {
        if let Some(axes) = self.axes(key, Tabulate::IfFree) {
            let cells = self.cell_entries(kind, key, &axes);
            return (self.are_some(&axes, &cells), self.look_up(&axes, &cells));
        }
        let mut is_cell = Arg::ONE;
        let mut cell = Arg::ZERO;
        let columns = &self.layout.relation(kind).key;
        for ((value, &column), &stride) in key.iter().zip(columns).zip(&self.dense(kind).strides) {
            let (fits, code) = self.encode_column(kind, column, value);
            let offset = self.code.compute(Op::Multiply, code, stride as i64);
            is_cell = self.code.and(is_cell, fits);
            cell = self.code.add(cell, offset);
        }
        (is_cell, cell)
    }

    /// The address of the word with a cell's bit, in bitset number `plane` of those that start at `base`.
    fn bit_address(&mut self, dense: &Dense, base: u32, plane: Arg, cell: Arg) -> Address {
        let word = if dense.width == 1 { Arg::ZERO } else { self.code.compute(Op::ShiftRight, cell, 6) };
        let skipped = self.code.compute(Op::Multiply, plane, dense.width as i64);
        Address::word(base, self.code.add(skipped, word))
    }

    fn bit_of(&mut self, dense: &Dense, base: u32, plane: Arg, cell: Arg) -> Arg {
        let at = self.bit_address(dense, base, plane, cell);
        let word = self.code.load(at, if dense.cells == 1 { Interval::BOOLEAN } else { Interval::ALL });
        self.code.bit(word, cell)
    }

    pub(super) fn is_present(&mut self, dense: &Dense, cell: Arg) -> Arg {
        dense.present.map_or(Arg::ONE, |present| self.bit_of(dense, present, Arg::ZERO, cell))
    }

    /// One word with a bit for each of `count` cells from `start`, up to 64, which is set if the cell holds a fact.
    pub(super) fn present_from(&mut self, dense: &Dense, start: Arg, count: Arg) -> Arg {
        let count = self.code.compute(Op::Min, count, 64);
        let excess = self.code.compute(Op::Subtract, 64.into(), count);
        let in_range = self.code.compute(Op::ShiftRight, Arg::Constant(-1), excess);
        let Some(present) = dense.present else { return in_range };
        let word = self.code.compute(Op::ShiftRight, start, 6);
        let low = self.code.load(Address::word(present, word), Interval::ALL);
        let high = self.code.load(Address::word(present + 1, word), Interval::ALL);
        let low = self.code.compute(Op::ShiftRight, low, start);
        // In two steps, since a shift by 64 would wrap round to a shift by 0.
        let high = self.code.compute(Op::ShiftLeft, high, 1);
        let rest = self.code.compute(Op::Xor, start, 63);
        let high = self.code.compute(Op::ShiftLeft, high, rest);
        let bits = self.code.or(low, high);
        self.code.and(bits, in_range)
    }

    /// Whether a cell's field has this code. For a field with planes, this also tests that the cell holds a fact.
    pub(super) fn has_code(&mut self, dense: &Dense, field: &DenseField, cell: Arg, code: Arg) -> Arg {
        if let Some(planes) = field.planes {
            return self.bit_of(dense, planes, code, cell);
        }
        let stored = self.array_code(field, cell, Interval::ALL).expect("a field has planes or an array");
        self.code.compute(Op::Equal, stored, code)
    }

    fn array_address(field: &DenseField, cell: Arg) -> Option<Address> {
        Some(Address { base: field.array?, index: cell, is_byte: field.is_bytes })
    }

    fn array_code(&mut self, field: &DenseField, cell: Arg, codes: Interval) -> Option<Arg> {
        Some(self.code.load(Self::array_address(field, cell)?, codes))
    }

    /// The code of a cell's field, which is 0 in an empty cell.
    pub(super) fn field_code(&mut self, kind: KindId, field: &DenseField, cell: Arg) -> Arg {
        let codes = self.layout.relation(kind).domains[field.column].codes();
        if let Some(code) = self.array_code(field, cell, codes.join(Interval::only(0))) {
            return code;
        }
        let mut code = Arg::ZERO;
        for plane in 1..=codes.high {
            let is_set = self.has_code(self.dense(kind), field, cell, plane.into());
            let part = self.code.compute(Op::Multiply, is_set, plane);
            code = self.code.or(code, part);
        }
        code
    }

    /// Decodes a cell's number into the fields of the key. The other fields are left as "no value".
    pub(super) fn key_fields(&mut self, kind: KindId, cell: Arg) -> Vec<Value> {
        let relation = self.layout.relation(kind);
        let dense = self.dense(kind);
        let mut fields = vec![Value::NOTHING; relation.domains.len()];
        for (&column, &stride) in relation.key.iter().zip(&dense.strides) {
            let size = relation.size(column);
            fields[column] = match self.code.known(cell) {
                Arg::Register(index) if dense.width <= MAX_MASK_WORDS => {
                    let heap = &mut self.machine.heap;
                    let word =
                        |cell: usize| relation.domains[column].decode((cell / stride % size) as i64, heap);
                    let words: Vec<Word> = (0..dense.cells).map(word).collect();
                    Value::Table(Table { index, low: 0, words: words.into() })
                }
                cell => {
                    let above = self.code.compute(Op::Divide, cell, stride as i64);
                    let division =
                        self.divide(above, Arg::Constant(size as i64)).expect("a domain has a value");
                    self.decode_column(kind, column, division.remainder)
                }
            };
        }
        fields
    }

    /// All the fields of the fact in a cell, which must hold one.
    pub(super) fn cell_fields(&mut self, kind: KindId, cell: Arg) -> Vec<Value> {
        let mut fields = self.key_fields(kind, cell);
        for field in &self.dense(kind).fields {
            let code = self.field_code(kind, field, cell);
            fields[field.column] = self.decode_column(kind, field.column, code);
        }
        fields
    }

    pub(super) fn row_code(&mut self, kind: KindId, row: Arg, column: usize) -> Arg {
        let relation = self.layout.relation(kind);
        let Storage::Sparse(sparse) = &relation.storage else { unreachable!("only a sparse kind has rows") };
        let start = self.code.compute(Op::Multiply, row, relation.domains.len() as i64);
        self.code.load(Address::word(sparse.rows + column as u32, start), relation.domains[column].codes())
    }

    /// The code with which a column stores a value. Declines if the column cannot hold the value.
    fn stored_code(&mut self, kind: KindId, column: usize, value: &Value) -> Arg {
        let domain = &self.layout.relation(kind).domains[column];
        let declared =
            Domain::of(&self.model.kind(kind).fields[column].ty, self.int_range, &self.machine.heap);
        let reason = if *domain != declared {
            DeclineReason::Outgrown(kind, column as u16)
        } else if *domain == Domain::Int(Interval::ASSUMED) {
            DeclineReason::LargeInt
        } else {
            DeclineReason::Error
        };
        let (fits, code) = self.encode_column(kind, column, value);
        self.code.guard(fits, reason);
        self.code.refine(code, domain.codes())
    }

    /// The integers that identify a fact with these fields: its cell in a dense kind, or its key's codes in a sparse
    /// one.
    pub(super) fn key_of(&mut self, kind: KindId, fields: &[Value]) -> Vec<Arg> {
        let relation = self.layout.relation(kind);
        let codes =
            relation.key.iter().map(|&column| self.stored_code(kind, column, &fields[column])).collect();
        let Some(dense) = relation.dense() else { return codes };
        let key: Vec<Value> =
            relation.key.iter().map(|&column| self.refined(fields[column].clone())).collect();
        let (_, cell) = self.cell_of(kind, &key);
        vec![self.code.refine(cell, Interval::below(dense.cells))]
    }

    /// The fields of the fact with this key, which must exist.
    pub(super) fn fields_at(&mut self, kind: KindId, key: &[Arg]) -> Vec<Value> {
        let relation = self.layout.relation(kind);
        if let Some(dense) = relation.dense() {
            let cell = self.code.refine(key[0], Interval::below(dense.cells));
            return self.cell_fields(kind, cell);
        }
        let row = self.service(Service::Find(kind), key, Interval::new(0, i64::from(i32::MAX)));
        let mut fields = Vec::new();
        for column in 0..relation.domains.len() {
            let code = self.row_code(kind, row, column);
            fields.push(self.decode_column(kind, column, code));
        }
        fields
    }

    /// Adds a fact, in place of any that has its key.
    pub(super) fn put(&mut self, kind: KindId, fields: &[Value]) {
        let Some(dense) = self.layout.relation(kind).dense() else {
            let codes: Vec<Arg> =
                (0..fields.len()).map(|at| self.stored_code(kind, at, &fields[at])).collect();
            self.service(Service::Insert(kind), &codes, Interval::ALL);
            return self.code.forget_memory();
        };
        let cell = self.key_of(kind, fields)[0];
        let mut codes = Vec::new();
        for field in &dense.fields {
            codes.push(self.stored_code(kind, field.column, &fields[field.column]));
        }
        for (field, code) in dense.fields.iter().zip(codes) {
            self.clear_planes(kind, field, cell);
            if let Some(planes) = field.planes {
                self.set_bit(dense, planes, code, cell);
            }
            if let Some(at) = Self::array_address(field, cell) {
                self.code.store(at, code);
            }
        }
        if let Some(present) = dense.present {
            self.set_bit(dense, present, Arg::ZERO, cell);
        }
    }

    /// Removes the fact at a key, if there is one.
    pub(super) fn remove(&mut self, kind: KindId, key: &[Arg]) {
        let Some(dense) = self.layout.relation(kind).dense() else {
            self.service(Service::Remove(kind), key, Interval::ALL);
            return self.code.forget_memory();
        };
        let cell = self.code.refine(key[0], Interval::below(dense.cells));
        for field in &dense.fields {
            self.clear_planes(kind, field, cell);
            if let Some(at) = Self::array_address(field, cell) {
                self.code.store(at, Arg::ZERO);
            }
        }
        match dense.present {
            Some(present) => self.clear_bit(dense, present, Arg::ZERO, cell),
            None => self.code.decline(DeclineReason::Full(kind)),
        }
    }

    pub(super) fn remove_all(&mut self, kind: KindId) {
        let words = &self.layout.relation(kind).words;
        let was_storing = std::mem::replace(&mut self.context.may_store, true);
        let first = Arg::Constant(words.start as i64);
        let last = Arg::Constant(words.end as i64 - 1);
        self.unrolled(first, last, &mut |lowerer, word| {
            lowerer.code.store(Address::word(0, word), Arg::ZERO)
        });
        self.context.may_store = was_storing;
    }

    fn clear_planes(&mut self, kind: KindId, field: &DenseField, cell: Arg) {
        let Some(planes) = field.planes else { return };
        let codes = self.layout.relation(kind).domains[field.column].codes();
        let possible_planes: Vec<Arg> = match self.array_code(field, cell, codes) {
            Some(code) => vec![code],
            None => (0..=codes.high).map(Arg::Constant).collect(),
        };
        for plane in possible_planes {
            self.clear_bit(self.dense(kind), planes, plane, cell);
        }
    }

    fn set_bit(&mut self, dense: &Dense, base: u32, plane: Arg, cell: Arg) {
        let at = self.bit_address(dense, base, plane, cell);
        if dense.cells == 1 {
            return self.code.store(at, Arg::ONE);
        }
        let bit = self.code.compute(Op::ShiftLeft, Arg::ONE, cell);
        let word = self.code.load(at, Interval::ALL);
        let word = self.code.or(word, bit);
        self.code.store(at, word);
    }

    fn clear_bit(&mut self, dense: &Dense, base: u32, plane: Arg, cell: Arg) {
        let at = self.bit_address(dense, base, plane, cell);
        if dense.cells == 1 {
            return self.code.store(at, Arg::ZERO);
        }
        let bit = self.code.compute(Op::ShiftLeft, Arg::ONE, cell);
        let word = self.code.load(at, Interval::ALL);
        let others = self.code.compute(Op::Xor, bit, -1);
        let word = self.code.and(word, others);
        self.code.store(at, word);
    }
}
