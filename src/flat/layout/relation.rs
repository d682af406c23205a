//! How the facts of one kind are stored.

use std::cmp::Ordering;
use std::ops::Range;

use smallvec::SmallVec;

use super::{Domain, KindSchema};
use crate::compile::Kind;
use crate::value::{Heap, Word};

/// A bitset of up to this many words is worked on whole, as a mask.
pub(in crate::flat) const MAX_MASK_WORDS: usize = 8;
/// Up to this many rows, a linear scan is used in place of a binary search.
pub(in crate::flat) const MAX_SCANNED_ROWS: usize = 24;
/// A kind with more possible keys than this is stored as rows.
const MAX_CELLS: usize = 16_384;
/// A cell with more states than this is no input of the dependency graph.
const MAX_CELL_STATES: usize = 4_096;
/// A field with more values than this has no planes.
const MAX_PLANES: usize = 12;

/// The facts of one kind, in a range of words.
///
/// A kind with few possible keys is [`Dense`]: an array indexed by key, with bitboards of the cells that
/// hold each value. Any other is [`Sparse`]: a sorted array of rows. Both forms are canonical, so equal
/// sets of facts are equal words, and the words can be hashed.
#[derive(Debug, Clone)]
pub(in crate::flat) struct Relation {
    pub domains: Vec<Domain>,
    /// The columns that identify a fact, in ascending order.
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
    /// The address of the bitset of cells that hold a fact. `None` if every cell always holds one.
    pub present: Option<u32>,
    /// The columns outside the key.
    pub fields: Vec<DenseField>,
}

#[derive(Debug, Clone)]
pub(in crate::flat) struct DenseField {
    pub column: usize,
    /// The address of its bit planes: for each value in turn, a bitset of the cells that hold it.
    pub planes: Option<u32>,
    /// The address of an array of each cell's code. A field with up to three planes needs none.
    pub array: Option<u32>,
    /// Whether that array has a byte for each cell, in place of a word.
    pub is_bytes: bool,
}

/// A count, and then rows of codes in the order of values.
#[derive(Debug, Clone)]
pub(in crate::flat) struct Sparse {
    /// The address of the count.
    pub count: u32,
    /// The address of the first row.
    pub rows: u32,
    pub capacity: usize,
}

pub(in crate::flat) type Codes = SmallVec<[i64; 8]>;

impl Relation {
    /// Allocates its words from the address `next`, which it advances.
    pub(super) fn new(kind: &Kind, schema: KindSchema, next: &mut u32) -> Self {
        let start = *next as usize;
        let mut key = kind.unique_columns();
        key.sort_unstable();
        let storage = match Self::count_cells(&schema.domains, &key) {
            Some(cells) => Storage::Dense(Dense::new(&schema, &key, cells, next)),
            None => Storage::Sparse(Sparse {
                count: allocate(next, 1),
                rows: allocate(next, schema.capacity * schema.domains.len()),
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
        if cells <= MAX_CELLS { Some(cells) } else { None }
    }

    pub fn dense(&self) -> Option<&Dense> {
        match &self.storage {
            Storage::Dense(dense) => Some(dense),
            Storage::Sparse(_) => None,
        }
    }

    /// The size of a column's domain. The column must be in a dense key, or have planes.
    pub fn size(&self, column: usize) -> usize {
        self.domains[column].size().expect("its values are numbered")
    }

    #[inline]
    pub fn decode(&self, codes: &[i64], heap: &mut Heap) -> SmallVec<[Word; 8]> {
        self.domains.iter().zip(codes).map(|(domain, &code)| domain.decode(code, heap)).collect()
    }

    /// Adds a fact, or returns `false` if there is no room. In a dense kind, its cell must be empty. In a
    /// sparse kind, it replaces any fact with the same key.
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

    /// The row of the fact that has this key.
    pub fn find(&self, sparse: &Sparse, key: &[i64], memory: &[i64], heap: &Heap) -> Option<usize> {
        // Rows are sorted by all their columns, so only key columns at the front can narrow the search.
        let leading = self.key.iter().enumerate().take_while(|&(index, &column)| index == column).count();
        let count = memory[sparse.count as usize] as usize;
        let mut rows = if count > MAX_SCANNED_ROWS {
            self.rows_with(sparse, &key[..leading], memory, heap)
        } else {
            0..count
        };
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
                if a == b {
                    continue;
                }
                return match domain {
                    Domain::Word => heap.compare(Word::from_bits(a as u64), Word::from_bits(b as u64)),
                    _ => a.cmp(&b),
                };
            }
            Ordering::Equal
        };
        let first_row_from = |least: Ordering| {
            let mut rows = 0..memory[sparse.count as usize] as usize;
            while !rows.is_empty() {
                let middle = rows.start.midpoint(rows.end);
                rows = if order(middle) < least { middle + 1..rows.end } else { rows.start..middle };
            }
            rows.start
        };
        first_row_from(Ordering::Equal)..first_row_from(Ordering::Greater)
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
            let mut bits = dense.occupied_cells(word, memory);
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
                let other_count = other[sparse.count as usize] as usize;
                self.each_fact(memory, |codes| {
                    if (0..other_count).all(|row| self.row(sparse, row, other) != codes) {
                        visit(codes);
                    }
                });
                return;
            }
        };
        let mut codes = Codes::from_elem(0, self.domains.len());
        for word in 0..dense.width {
            let mut bits = !dense.occupied_cells(word, other);
            for field in &dense.fields {
                bits |= self.changed_cells(dense, field, word, memory, other);
            }
            bits &= dense.occupied_cells(word, memory);
            while bits != 0 {
                self.read_cell(dense, word * 64 + bits.trailing_zeros() as usize, memory, &mut codes);
                bits &= bits.wrapping_sub(1);
                visit(&codes);
            }
        }
    }

    /// How many states a cell can be in, if the kind is dense and they are few.
    pub fn cell_states(&self) -> Option<usize> {
        let dense = self.dense()?;
        let mut states: usize = 1;
        for field in &dense.fields {
            states = states.saturating_mul(self.domains[field.column].size()?);
        }
        if states > MAX_CELL_STATES { None } else { Some(states + usize::from(dense.present.is_some())) }
    }

    /// Visits each cell that differs between two memories, with its state in the second. The digits of a state are
    /// the codes of the fields, the first lowest. If a cell can be empty, that is state 0 and the rest follow.
    #[inline]
    pub fn each_changed_cell(&self, before: &[i64], memory: &[i64], mut visit: impl FnMut(usize, i64)) {
        let Some(dense) = self.dense() else { return };
        for word in 0..dense.width {
            let occupied = dense.occupied_cells(word, memory);
            let mut bits = occupied ^ dense.occupied_cells(word, before);
            for field in &dense.fields {
                bits |= self.changed_cells(dense, field, word, before, memory);
            }
            while bits != 0 {
                let bit = bits.trailing_zeros() as usize;
                bits &= bits.wrapping_sub(1);
                let cell = word * 64 + bit;
                let mut state = 0;
                if occupied >> bit & 1 != 0 {
                    for field in dense.fields.iter().rev() {
                        state = state * self.size(field.column) as i64 + dense.code(field, cell, memory);
                    }
                    state += i64::from(dense.present.is_some());
                }
                visit(cell, state);
            }
        }
    }

    /// One word of the bitset of cells where a field differs.
    #[inline]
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

/// Returns the address of `words` new words.
fn allocate(next: &mut u32, words: usize) -> u32 {
    let start = *next;
    *next += words as u32;
    start
}

impl Dense {
    fn new(schema: &KindSchema, key: &[usize], cells: usize, next: &mut u32) -> Self {
        let width = cells.div_ceil(64);
        let mut strides = Vec::new();
        let mut stride = cells;
        for &column in key {
            stride /= schema.domains[column].size().expect("the cells were counted");
            strides.push(stride);
        }
        let present = if schema.is_full { None } else { Some(allocate(next, width)) };
        let mut fields = Vec::new();
        for column in (0..schema.domains.len()).filter(|column| !key.contains(column)) {
            let size = schema.domains[column].size().unwrap_or(usize::MAX);
            let has_planes = cells > 1 && size <= MAX_PLANES && width <= MAX_MASK_WORDS;
            let is_bytes = cells > 1 && size <= 256;
            let has_array = !has_planes || size > 3;
            let array_words = if is_bytes { cells.div_ceil(8) } else { cells };
            let planes = if has_planes { Some(allocate(next, size * width)) } else { None };
            let array = if has_array { Some(allocate(next, array_words)) } else { None };
            fields.push(DenseField { column, planes, array, is_bytes });
        }
        Self { cells, width, strides, present, fields }
    }

    /// One word of the bitset of cells that hold a fact.
    #[inline]
    fn occupied_cells(&self, word: usize, memory: &[i64]) -> i64 {
        if let Some(present) = self.present {
            return memory[present as usize + word];
        }
        let cells_in_word = (self.cells - word * 64).min(64);
        (u64::MAX >> (64 - cells_in_word)) as i64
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

    /// The code of a field in a cell, which must hold a fact.
    #[inline]
    pub fn code(&self, field: &DenseField, cell: usize, memory: &[i64]) -> i64 {
        match (field.array, field.planes) {
            (Some(array), _) if field.is_bytes => memory[array as usize + cell / 8] >> (cell % 8 * 8) & 0xFF,
            (Some(array), _) => memory[array as usize + cell],
            // The code is the index of the plane that has the cell's bit.
            (None, planes) => {
                let words = memory[planes.unwrap_or(0) as usize + cell / 64..].iter().step_by(self.width);
                words.take_while(|&word| word >> (cell % 64) & 1 == 0).count() as i64
            }
        }
    }
}
