//! Emits the code that keeps the total of an incremental sum up to date.
//!
//! The code finds the changed cells by comparing the position's bitsets with its own copies, so making and undoing
//! moves need not notify it. For each case it keeps a record in memory: the total, the address of each term's current
//! table entry, and for each kind the copies of its bitsets and the state of each cell.

use rustc_hash::FxHashMap;

use super::lowerer::Lowerer;
use super::terms::{Input, Terms};
use crate::flat::code::{Address, Arg, Interval, Op, Variable};
use crate::value::KindId;

/// If no cell has more readers than this, every cell's readers are padded to the same number, which saves a loop.
const MAX_PADDED_READERS: usize = 8;

/// A term that reads a cell.
#[derive(Clone, Copy)]
struct Reader {
    /// The offset in the record of the address of the term's current entry.
    entry: i64,
    /// How far that address moves when the cell's state rises by one.
    stride: i64,
}

impl Lowerer<'_> {
    /// Updates and returns the total for this case. `None` if the total could be too large.
    pub(super) fn running_total(&mut self, terms: Terms, case: Arg) -> Option<Arg> {
        let range = range_of_total(&terms)?;
        let terms = terms.merged().unwrap_or(terms);
        let table = i64::from(self.constant_table(terms.table.clone()));
        let readers = self.readers_by_kind(&terms);
        let mut watched = 0;
        for (kind, by_cell) in &readers {
            watched += self.bitsets_of(*kind).len() * self.dense(*kind).width + by_cell.len();
        }
        // Each record starts out describing an empty board. An extra entry after the terms' is for the padding to
        // update.
        let mut records: Vec<i64> = Vec::new();
        for case in 0..terms.cases {
            let entries: Vec<usize> =
                terms.terms.iter().map(|term| term.start + case * term.size()).collect();
            records.push(entries.iter().map(|&entry| terms.table[entry]).sum());
            records.extend(entries.iter().map(|&entry| table + entry as i64));
            records.push(table);
            records.extend(std::iter::repeat_n(0, watched));
        }
        let record = self.code.compute(Op::Multiply, case, (records.len() / terms.cases) as i64);
        let start = self.scratch_words(&records);
        let record = self.code.add(record, i64::from(start));
        let padding = Reader { entry: 1 + terms.terms.len() as i64, stride: 0 };
        let mut next = 2 + terms.terms.len() as u32;
        for (kind, by_cell) in &readers {
            self.update_total(*kind, by_cell, padding, record, &mut next);
        }
        Some(self.code.load_scratch(Address::word(0, record), range))
    }

    /// For each kind, the readers of each of its cells.
    fn readers_by_kind(&self, terms: &Terms) -> Vec<(KindId, Vec<Vec<Reader>>)> {
        let mut readers: FxHashMap<KindId, Vec<Vec<Reader>>> = FxHashMap::default();
        for (term, entry) in terms.terms.iter().zip(1..) {
            let mut stride = term.size() as i64;
            for &Input { kind, cell, states } in &term.inputs {
                stride /= states as i64;
                let by_cell = readers.entry(kind).or_insert_with(|| vec![Vec::new(); self.dense(kind).cells]);
                by_cell[cell].push(Reader { entry, stride });
            }
        }
        let mut readers: Vec<(KindId, Vec<Vec<Reader>>)> = readers.into_iter().collect();
        readers.sort_by_key(|(kind, _)| *kind);
        readers
    }

    /// The addresses of the bitsets that determine the states of a kind's cells, from state 1 up.
    fn bitsets_of(&self, kind: KindId) -> Vec<u32> {
        let dense = self.dense(kind);
        let Some(field) = dense.fields.first() else { return dense.present.into_iter().collect() };
        let planes = field.planes.expect("a term reads only fields that have planes");
        let count = self.layout.relation(kind).size(field.column);
        (0..count).map(|plane| planes + (plane * dense.width) as u32).collect()
    }

    /// Updates the total from one kind's changed cells. The kind's part of the record starts at `next`, which is
    /// advanced past it.
    fn update_total(
        &mut self,
        kind: KindId,
        by_cell: &[Vec<Reader>],
        padding: Reader,
        record: Arg,
        next: &mut u32,
    ) {
        let dense = self.dense(kind);
        let mut changed = vec![Arg::ZERO; dense.width];
        let mut copies: Vec<(Address, Arg)> = Vec::new();
        for bitset in self.bitsets_of(kind) {
            for (changed, word) in changed.iter_mut().zip(bitset..) {
                let copy = Address::word(*next, record);
                *next += 1;
                let now = self.code.load(Address::at(word), Interval::ALL);
                let before = self.code.load_scratch(copy, Interval::ALL);
                let differing = self.code.compute(Op::Xor, now, before);
                *changed = self.code.or(*changed, differing);
                copies.push((copy, now));
            }
        }
        let states = *next;
        *next += dense.cells as u32;
        let before = self.code.load_scratch(Address::word(0, record), Interval::ALL);
        let total = self.code.variable_of(before);
        self.each_bit(&changed, dense.cells, &mut |lowerer, cell| {
            let cell = lowerer.code.refine(cell, Interval::below(dense.cells));
            let mut state = lowerer.is_present(dense, cell);
            for field in &dense.fields {
                let code = lowerer.field_code(kind, field, cell);
                state = lowerer.code.add(state, code);
            }
            let at = Address::word(states, lowerer.code.add(record, cell));
            let old_state = lowerer.code.load_scratch(at, Interval::ALL);
            lowerer.code.store_scratch(at, state);
            let rise = lowerer.code.compute(Op::Subtract, state, old_state);
            lowerer.update_readers(by_cell, padding, cell, rise, record, total);
        });
        // The loop can decline only before its first iteration, so the record is never left half changed.
        for (copy, now) in copies {
            self.code.store_scratch(copy, now);
        }
        let after = self.code.read(total, Interval::ALL);
        self.code.store_scratch(Address::word(0, record), after);
    }

    /// Updates every term that reads a cell whose state has risen by `rise`.
    fn update_readers(
        &mut self,
        by_cell: &[Vec<Reader>],
        padding: Reader,
        cell: Arg,
        rise: Arg,
        record: Arg,
        total: Variable,
    ) {
        let max_readers = by_cell.iter().map(Vec::len).max().unwrap_or(0);
        let mut rows: Vec<i64> = Vec::new();
        for readers in by_cell {
            rows.push(readers.len() as i64);
            for index in 0..max_readers {
                let reader = readers.get(index).unwrap_or(&padding);
                rows.extend([reader.entry, reader.stride]);
            }
        }
        let rows = self.constant_table(rows);
        let row = self.code.compute(Op::Multiply, cell, 1 + 2 * max_readers as i64);
        let update = |lowerer: &mut Self, reader: Address| {
            let entry = lowerer.code.load_constant(reader, Interval::ALL);
            let stride =
                lowerer.code.load_constant(Address { base: reader.base + 1, ..reader }, Interval::ALL);
            let entry = Address::word(0, lowerer.code.add(record, entry));
            let old = lowerer.code.load_scratch(entry, Interval::ALL);
            let step = lowerer.code.compute(Op::Multiply, rise, stride);
            let new = lowerer.code.add(old, step);
            lowerer.code.store_scratch(entry, new);
            let lost = lowerer.code.load_constant(Address::word(0, old), Interval::ALL);
            let gained = lowerer.code.load_constant(Address::word(0, new), Interval::ALL);
            let change = lowerer.code.compute(Op::Subtract, gained, lost);
            let before = lowerer.code.read(total, Interval::ALL);
            let after = lowerer.code.add(before, change);
            lowerer.code.assign(total, after);
        };
        if max_readers <= MAX_PADDED_READERS {
            for index in 0..max_readers as u32 {
                update(self, Address::word(rows + 1 + 2 * index, row));
            }
            return;
        }
        let count = self.code.load_constant(Address::word(rows, row), Interval::below(max_readers + 1));
        let last = self.code.add(count, -1);
        self.for_range_without_fuel(Arg::ZERO, last, &mut |lowerer, index| {
            let offset = lowerer.code.compute(Op::Multiply, index, 2);
            let reader = lowerer.code.add(row, offset);
            update(lowerer, Address::word(rows + 1, reader));
        });
    }
}

/// A range that holds the total and every partial sum. `None` if that exceeds the small ints.
fn range_of_total(terms: &Terms) -> Option<Interval> {
    let mut total = Interval::only(0);
    let mut ranges: FxHashMap<usize, Interval> = FxHashMap::default();
    for term in &terms.terms {
        let range = *ranges.entry(term.start).or_insert_with(|| {
            let entries = &terms.table[term.start..][..term.size() * terms.cases];
            entries.iter().fold(Interval::only(0), |range, &entry| range.join(Interval::only(entry)))
        });
        total = Interval::exact(Op::Add, total, range)?;
    }
    if Interval::SMALL.contains(total) { Some(total) } else { None }
}
