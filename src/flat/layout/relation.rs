//! How the facts of one kind are stored.

use std::cmp::Ordering;
use std::ops::Range;

use smallvec::SmallVec;

use super::{Domain, KindSchema};
use crate::compile::Kind;
use crate::value::{Heap, Word};

/// A bitset of up to this many words is worked on whole, as a mask.
pub(in crate::flat) const MOST_MASK_WORDS: usize = 8;
/// A table of no more rows than this is scanned, and not searched.
pub(in crate::flat) const FEW_ROWS: usize = 24;
const MOST_CELLS: usize = 16_384;
const MOST_PLANES: usize = 12;

/// Equal sets of facts are stored as equal words, so the words can be hashed.
#[derive(Debug, Clone)]
pub(in crate::flat) struct Relation {
    pub domains: Vec<Domain>,
    /// The columns that no two facts share all of, in ascending order.
    pub key: Vec<usize>,
    pub storage: Storage,
    pub words: Range<usize>,
}

#[derive(Debug, Clone)]
pub(in crate::flat) enum Storage {
    Dense(Dense),
    Sparse(Sparse),
}

/// A cell for every possible key, in the order of keys. An empty cell is all zeros.
#[derive(Debug, Clone)]
pub(in crate::flat) struct Dense {
    pub cells: usize,
    /// The words in a bitset of cells.
    pub width: usize,
    /// For each column of the key, how far apart its values' cells are.
    pub strides: Vec<usize>,
    /// The bitset of cells that hold a fact. `None` if all always do.
    pub present: Option<u32>,
    /// The other columns.
    pub fields: Vec<DenseField>,
}

#[derive(Debug, Clone)]
pub(in crate::flat) struct DenseField {
    pub column: usize,
    /// A bitset of cells for each value, one after another.
    pub planes: Option<u32>,
    /// The code in each cell. A field of two or three values has only planes.
    pub array: Option<u32>,
    pub is_bytes: bool,
}

/// A count, and then rows of codes in the order of values.
#[derive(Debug, Clone)]
pub(in crate::flat) struct Sparse {
    pub count: u32,
    pub rows: u32,
    pub capacity: usize,
}

pub(in crate::flat) type Codes = SmallVec<[i64; 8]>;

impl Relation {
    /// Takes its words from `next` on.
    pub(super) fn new(kind: &Kind, schema: KindSchema, next: &mut u32) -> Self {
        let start = *next as usize;
        let mut take = |words: usize| std::mem::replace(next, *next + words as u32);
        let mut key = kind.unique_columns();
        key.sort_unstable();
        let storage = match Self::count_cells(&schema.domains, &key) {
            Some(cells) => Storage::Dense(Dense::new(&schema, &key, cells, &mut take)),
            None => Storage::Sparse(Sparse {
                count: take(1),
                rows: take(schema.capacity * schema.domains.len()),
                capacity: schema.capacity,
            }),
        };
        Self { domains: schema.domains, key, storage, words: start..*next as usize }
    }

    /// How many keys there can be, if few enough for a cell each.
    pub(super) fn count_cells(domains: &[Domain], key: &[usize]) -> Option<usize> {
        let mut cells: usize = 1;
        for &column in key {
            cells = cells.checked_mul(domains[column].size()?)?;
        }
        (cells <= MOST_CELLS).then_some(cells)
    }

    pub fn dense(&self) -> Option<&Dense> {
        match &self.storage {
            Storage::Dense(dense) => Some(dense),
            Storage::Sparse(_) => None,
        }
    }

    /// How many values a column of a dense key, or one with planes, has.
    pub fn size(&self, column: usize) -> usize {
        self.domains[column].size().expect("its values are numbered")
    }

    #[inline]
    pub fn decode(&self, codes: &[i64], heap: &mut Heap) -> SmallVec<[Word; 8]> {
        self.domains.iter().zip(codes).map(|(domain, &code)| domain.decode(code, heap)).collect()
    }

    /// Adds a fact whose key is not there, or for a sparse kind replaces it. `false` if there is no room.
    pub fn insert(&self, codes: &[i64], memory: &mut [i64], heap: &Heap) -> bool {
        match &self.storage {
            Storage::Dense(dense) => {
                let steps = self.key.iter().zip(&dense.strides);
                let cell: usize = steps.map(|(&column, stride)| codes[column] as usize * stride).sum();
                dense.insert(cell, codes, memory);
                true
            }
            Storage::Sparse(sparse) => {
                let key: Codes = self.key.iter().map(|&column| codes[column]).collect();
                self.remove(sparse, &key, memory, heap);
                let width = codes.len();
                let count = memory[sparse.count as usize] as usize;
                if count == sparse.capacity {
                    return false;
                }
                let start = sparse.rows as usize + self.rows_with(sparse, codes, memory, heap).start * width;
                memory.copy_within(start..sparse.rows as usize + count * width, start + width);
                memory[start..start + width].copy_from_slice(codes);
                memory[sparse.count as usize] += 1;
                true
            }
        }
    }

    fn row<'m>(&self, sparse: &Sparse, row: usize, memory: &'m [i64]) -> &'m [i64] {
        &memory[sparse.rows as usize + row * self.domains.len()..][..self.domains.len()]
    }

    pub fn find(&self, sparse: &Sparse, key: &[i64], memory: &[i64], heap: &Heap) -> Option<usize> {
        let leading = self.key.iter().enumerate().take_while(|&(place, &column)| place == column).count();
        let count = memory[sparse.count as usize] as usize;
        let mut rows =
            if count > FEW_ROWS { self.rows_with(sparse, &key[..leading], memory, heap) } else { 0..count };
        rows.find(|&row| {
            let codes = self.row(sparse, row, memory);
            self.key.iter().zip(key).all(|(&column, &code)| codes[column] == code)
        })
    }

    pub fn remove(&self, sparse: &Sparse, key: &[i64], memory: &mut [i64], heap: &Heap) {
        let Some(row) = self.find(sparse, key, memory, heap) else { return };
        let width = self.domains.len();
        let start = sparse.rows as usize + row * width;
        let end = sparse.rows as usize + memory[sparse.count as usize] as usize * width;
        memory.copy_within(start + width..end, start);
        memory[end - width..end].fill(0);
        memory[sparse.count as usize] -= 1;
    }

    /// The rows that begin with these codes, by binary search.
    pub fn rows_with(&self, sparse: &Sparse, prefix: &[i64], memory: &[i64], heap: &Heap) -> Range<usize> {
        let order = |row: usize| {
            for ((domain, &a), &b) in self.domains.iter().zip(self.row(sparse, row, memory)).zip(prefix) {
                match domain {
                    _ if a == b => {}
                    Domain::Word => {
                        return heap.compare(Word::from_bits(a as u64), Word::from_bits(b as u64));
                    }
                    _ => return a.cmp(&b),
                }
            }
            Ordering::Equal
        };
        let first_from = |least: Ordering| {
            let mut rows = 0..memory[sparse.count as usize] as usize;
            while !rows.is_empty() {
                let middle = rows.start.midpoint(rows.end);
                rows = if order(middle) < least { middle + 1..rows.end } else { rows.start..middle };
            }
            rows.start
        };
        first_from(Ordering::Equal)..first_from(Ordering::Greater)
    }

    /// Visits the codes of every fact.
    pub fn each_fact(&self, memory: &[i64], mut visit: impl FnMut(&[i64])) {
        let dense = match &self.storage {
            Storage::Dense(dense) => dense,
            Storage::Sparse(sparse) => {
                for row in 0..memory[sparse.count as usize] as usize {
                    visit(self.row(sparse, row, memory));
                }
                return;
            }
        };
        let mut codes = Codes::from_elem(0, self.domains.len());
        for word in 0..dense.width {
            let mut bits = dense.present.map_or(dense.all_cells(word), |base| memory[base as usize + word]);
            while bits != 0 {
                self.read_cell(dense, word * 64 + bits.trailing_zeros() as usize, memory, &mut codes);
                bits &= bits.wrapping_sub(1);
                visit(&codes);
            }
        }
    }

    /// Visits the codes of every fact that is in `memory` and not in `other`.
    pub fn each_fact_not_in(&self, memory: &[i64], other: &[i64], mut visit: impl FnMut(&[i64])) {
        let dense = match &self.storage {
            Storage::Dense(dense) => dense,
            Storage::Sparse(sparse) => {
                return self.each_fact(memory, |codes| {
                    if (0..other[sparse.count as usize] as usize)
                        .all(|row| self.row(sparse, row, other) != codes)
                    {
                        visit(codes);
                    }
                });
            }
        };
        let mut codes = Codes::from_elem(0, self.domains.len());
        for word in 0..dense.width {
            let present = |memory: &[i64]| {
                dense.present.map_or(dense.all_cells(word), |base| memory[base as usize + word])
            };
            let mut bits = !present(other);
            for field in &dense.fields {
                bits |= self.changed_cells(dense, field, word, memory, other);
            }
            bits &= present(memory);
            while bits != 0 {
                self.read_cell(dense, word * 64 + bits.trailing_zeros() as usize, memory, &mut codes);
                bits &= bits.wrapping_sub(1);
                visit(&codes);
            }
        }
    }

    /// One word of the bitset of cells where a field differs.
    fn changed_cells(&self, dense: &Dense, field: &DenseField, word: usize, a: &[i64], b: &[i64]) -> i64 {
        let mut bits = 0;
        if let Some(planes) = field.planes {
            for plane in 0..self.size(field.column) {
                let at = planes as usize + plane * dense.width + word;
                bits |= a[at] ^ b[at];
            }
            return bits;
        }
        for cell in word * 64..dense.cells.min(word * 64 + 64) {
            bits |= i64::from(dense.code(field, cell, a) != dense.code(field, cell, b)) << (cell % 64);
        }
        bits
    }

    #[inline]
    fn read_cell(&self, dense: &Dense, cell: usize, memory: &[i64], codes: &mut [i64]) {
        let mut rest = cell as u32;
        for (&column, &stride) in self.key.iter().zip(&dense.strides) {
            codes[column] = i64::from(rest / stride as u32);
            rest %= stride as u32;
        }
        for field in &dense.fields {
            codes[field.column] = dense.code(field, cell, memory);
        }
    }
}

impl Dense {
    fn new(schema: &KindSchema, key: &[usize], cells: usize, take: &mut impl FnMut(usize) -> u32) -> Self {
        let width = cells.div_ceil(64);
        let mut strides = Vec::new();
        let mut stride = cells;
        for &column in key {
            stride /= schema.domains[column].size().expect("the cells were counted");
            strides.push(stride);
        }
        let present = (!schema.is_full).then(|| take(width));
        let mut fields = Vec::new();
        for column in (0..schema.domains.len()).filter(|column| !key.contains(column)) {
            let size = schema.domains[column].size().unwrap_or(usize::MAX);
            let has_planes = cells > 1 && size <= MOST_PLANES && width <= MOST_MASK_WORDS;
            let is_bytes = cells > 1 && size <= 256;
            let planes = has_planes.then(|| take(size * width));
            let array =
                (!has_planes || size > 3).then(|| take(if is_bytes { cells.div_ceil(8) } else { cells }));
            fields.push(DenseField { column, planes, array, is_bytes });
        }
        Self { cells, width, strides, present, fields }
    }

    /// One word of the bitset that has every cell.
    pub fn all_cells(&self, word: usize) -> i64 {
        (u64::MAX >> (64 - (self.cells - word * 64).min(64))) as i64
    }

    fn insert(&self, cell: usize, codes: &[i64], memory: &mut [i64]) {
        let bit = 1 << (cell % 64);
        if let Some(present) = self.present {
            memory[present as usize + cell / 64] |= bit;
        }
        for field in &self.fields {
            let code = codes[field.column];
            if let Some(planes) = field.planes {
                memory[planes as usize + code as usize * self.width + cell / 64] |= bit;
            }
            match field.array {
                Some(array) if field.is_bytes => memory[array as usize + cell / 8] |= code << (cell % 8 * 8),
                Some(array) => memory[array as usize + cell] = code,
                None => {}
            }
        }
    }

    /// The cell must hold a fact.
    #[inline]
    pub fn code(&self, field: &DenseField, cell: usize, memory: &[i64]) -> i64 {
        match (field.array, field.planes) {
            (Some(array), _) if field.is_bytes => memory[array as usize + cell / 8] >> (cell % 8 * 8) & 0xFF,
            (Some(array), _) => memory[array as usize + cell],
            (None, planes) => {
                let words = memory[planes.unwrap_or(0) as usize + cell / 64..].iter().step_by(self.width);
                words.take_while(|&word| word >> (cell % 64) & 1 == 0).count() as i64
            }
        }
    }
}
