//! The rows of one kind.

use smallvec::SmallVec;

use super::index::Index;
use super::ordered::{Bound, OrderedColumns, OrderedIndex, Source, Walk};
use super::row::Rows;
use super::{Compaction, NO_ROW, Row, Schema};
use crate::value::{Heap, Word, mix};

/// The index on a kind's key, or else on all its fields.
pub(crate) const UNIQUE: usize = 0;
/// The index on no fields, whose one bucket holds every row.
pub(crate) const EVERY_ROW: usize = 1;

// A row's state is one of these, or else the number of the row that a `modify` made of it.
const LIVE: Row = NO_ROW;
const GONE: Row = Row(NO_ROW.0 - 1);
const HIDDEN: Row = Row(NO_ROW.0 - 2);

#[derive(Clone)]
pub(crate) struct Table {
    rows: Rows,
    tags: Vec<u64>,
    states: Vec<Row>,
    indexes: Vec<Index>,
    ordered: Vec<OrderedIndex>,
    live: usize,
    /// Goes up with every change, an undo included.
    version: u64,
    /// The sum of the live rows' hashes, and the seed of each hash. Like a Zobrist hash, it is updated with
    /// each change. It is kept only for kinds that a `memo` or `position()` reads.
    digest: Option<(u128, u64)>,
}

impl Table {
    /// `lookups` are the columns of the indexes that follow [`UNIQUE`] and [`EVERY_ROW`].
    pub fn new(schema: &Schema, lookups: &[Vec<usize>], keeps_digest: bool, heap: &Heap) -> Self {
        let mut indexes =
            vec![Index::new(schema, &schema.unique_columns(), true), Index::new(schema, &[], false)];
        indexes.extend(lookups.iter().map(|columns| Index::new(schema, columns, false)));
        Self {
            rows: Rows { width: schema.fields.len(), words: Vec::new() },
            tags: Vec::new(),
            states: Vec::new(),
            indexes,
            ordered: Vec::new(),
            live: 0,
            version: 0,
            digest: keeps_digest.then(|| (0, heap.hash(schema.symbol))),
        }
    }

    pub fn with_ordered_indexes(self, columns: &[OrderedColumns]) -> Self {
        Self { ordered: columns.iter().cloned().map(OrderedIndex::new).collect(), ..self }
    }

    #[inline]
    pub fn fields(&self, row: Row) -> &[Word] {
        self.rows.get(row)
    }

    #[inline]
    pub fn tag(&self, row: Row) -> u64 {
        self.tags[row.index()]
    }

    /// No live row has a newer tag than this.
    #[inline]
    pub fn newest_tag(&self) -> u64 {
        self.tags.last().copied().unwrap_or(0)
    }

    #[inline]
    pub fn is_live(&self, row: Row) -> bool {
        self.states[row.index()] == LIVE
    }

    pub fn is_hidden(&self, row: Row) -> bool {
        self.states[row.index()] == HIDDEN
    }

    /// How many rows there are, dead ones included.
    pub fn height(&self) -> usize {
        self.tags.len()
    }

    pub fn is_empty(&self) -> bool {
        self.live == 0
    }

    /// How many rows are live.
    pub fn len(&self) -> usize {
        self.live
    }

    #[inline]
    pub fn version(&self) -> u64 {
        self.version
    }

    /// The row that a `modify` made of this one.
    pub fn successor(&self, row: Row) -> Option<Row> {
        Some(self.states[row.index()]).filter(|&state| state < HIDDEN)
    }

    /// Where the fact that was in `row` is now, unless it is gone. A fact keeps its identity through `modify`.
    pub fn current(&self, mut row: Row) -> Option<Row> {
        while let Some(successor) = self.successor(row) {
            row = successor;
        }
        self.is_live(row).then_some(row)
    }

    /// The newest row with this key in an index, or [`NO_ROW`].
    #[inline(always)]
    pub fn newest(&self, index: usize, key: &[Word]) -> Row {
        self.indexes[index].newest(&self.rows, |part, _| key[part])
    }

    /// The next older row in the same bucket. It works from a dead row too.
    #[inline]
    pub fn older(&self, index: usize, row: Row) -> Row {
        self.indexes[index].older(row)
    }

    /// See [`OrderedIndex::next`]. It works from a dead row too, and may give a hidden one.
    pub fn next_in_order(&mut self, index: usize, bucket: Row, after: Option<Row>, heap: &Heap) -> Row {
        self.ordered[index].next(bucket, after, &source(&self.rows, &self.states, heap))
    }

    /// See [`OrderedIndex::is_worth_updating`].
    pub fn is_worth_walking(&mut self, index: usize) -> bool {
        self.ordered[index].is_worth_updating(self.tags.len())
    }

    /// See [`OrderedIndex::first_within`]. It may give a hidden row.
    pub fn first_within(
        &mut self,
        index: usize,
        walk: Walk,
        bounds: &[Bound],
        visited: &mut usize,
        heap: &Heap,
    ) -> Row {
        self.ordered[index].first_within(walk, bounds, visited, &source(&self.rows, &self.states, heap))
    }

    /// See [`OrderedIndex::budget_after`].
    pub fn search_budget(&mut self, index: usize, misses: usize, bounds: &[Bound]) -> Option<usize> {
        self.ordered[index].budget_after(misses, bounds, self.tags.len())
    }

    /// See [`OrderedIndex::newest_within`]. It may give a dead row.
    pub fn newest_within(
        &mut self,
        index: usize,
        cursor: Row,
        bounds: &[Bound],
        budget: &mut usize,
        heap: &Heap,
    ) -> Option<Row> {
        self.ordered[index].newest_within(cursor, bounds, budget, &source(&self.rows, &self.states, heap))
    }

    /// The live rows, newest first.
    pub fn rows(&self) -> impl Iterator<Item = Row> {
        let some = |row| (row != NO_ROW).then_some(row);
        std::iter::successors(some(self.newest(EVERY_ROW, &[])), move |&row| some(self.older(EVERY_ROW, row)))
            .filter(|&row| self.is_live(row))
    }

    /// The live rows whose fields are `wanted`, where `None` stands for any value. It uses the
    /// most selective index that it has the key for.
    pub fn rows_matching(&self, wanted: &[Option<Word>]) -> Vec<Row> {
        let has_key =
            |index: usize| self.indexes[index].columns().iter().all(|&column| wanted[column].is_some());
        let selectivity = |index: usize| (index == UNIQUE, self.indexes[index].columns().len());
        let usable = (0..self.indexes.len()).filter(|&index| has_key(index));
        let index = usable.max_by_key(|&index| selectivity(index)).unwrap_or(EVERY_ROW);
        let key: Vec<Word> =
            self.indexes[index].columns().iter().filter_map(|&column| wanted[column]).collect();
        let mut rows = Vec::new();
        let mut row = self.newest(index, &key);
        while row != NO_ROW {
            let mut pairs = self.fields(row).iter().zip(wanted);
            if self.is_live(row) && pairs.all(|(&field, wanted)| wanted.is_none_or(|word| word == field)) {
                rows.push(row);
            }
            row = self.older(index, row);
        }
        rows
    }

    #[inline]
    pub fn row_with_key(&self, fields: &[Word]) -> Option<Row> {
        Some(self.indexes[UNIQUE].newest(&self.rows, |_, column| fields[column])).filter(|&row| row != NO_ROW)
    }

    /// Prefetches the buckets of facts that are about to be added. All the hashes are computed first, so that the cache misses overlap.
    pub fn expect<'f>(&self, facts: impl Iterator<Item = &'f [Word]>) {
        let index = &self.indexes[UNIQUE];
        let hashes: SmallVec<[u32; 64]> = facts.map(|fields| index.hash_of(fields)).collect();
        std::hint::black_box(hashes.iter().fold(0, |any, &hash| any | index.peek(hash).0));
    }

    pub fn digest(&self) -> u128 {
        self.digest.map_or(0, |(sum, _)| sum)
    }

    pub(super) fn words(&self) -> impl Iterator<Item = Word> {
        self.rows.words.iter().copied()
    }

    #[inline]
    pub(super) fn push(&mut self, fields: &[Word], tag: u64, heap: &Heap) -> Row {
        let row = Row::new(self.tags.len());
        self.rows.words.extend(fields.iter().copied());
        self.tags.push(tag);
        self.states.push(LIVE);
        for index in &mut self.indexes {
            index.push(&self.rows, row);
        }
        self.count_row(row, true, heap);
        row
    }

    /// Undoes [`Table::push`].
    #[inline]
    pub(super) fn pop(&mut self, heap: &Heap) {
        let row = Row::new(self.tags.len() - 1);
        self.retire(row, heap);
        for index in &mut self.indexes {
            index.pop();
        }
        for index in &mut self.ordered {
            index.pop(row, &self.rows, heap);
        }
        self.tags.pop();
        self.states.pop();
        self.rows.words.truncate(row.index() * self.rows.width);
    }

    #[inline]
    pub(super) fn retire(&mut self, row: Row, heap: &Heap) {
        for index in &mut self.indexes {
            index.unlink(&self.rows, row);
        }
        self.states[row.index()] = GONE;
        self.count_row(row, false, heap);
    }

    /// Undoes [`Table::retire`]. Later changes must have been undone first.
    #[inline]
    pub(super) fn revive(&mut self, row: Row, heap: &Heap) {
        for index in &mut self.indexes {
            index.relink(&self.rows, row);
        }
        for index in &mut self.ordered {
            index.revive(row, &self.rows, heap);
        }
        self.states[row.index()] = LIVE;
        self.count_row(row, true, heap);
    }

    pub(super) fn forward(&mut self, row: Row, successor: Row) {
        self.states[row.index()] = successor;
    }

    pub(super) fn set_hidden(&mut self, row: Row, hidden: bool, heap: &Heap) {
        self.states[row.index()] = if hidden { HIDDEN } else { LIVE };
        self.count_row(row, !hidden, heap);
    }

    #[inline(always)]
    fn count_row(&mut self, row: Row, is_added: bool, heap: &Heap) {
        self.live = if is_added { self.live + 1 } else { self.live - 1 };
        self.version += 1;
        if self.digest.is_some() {
            self.update_digest(row, is_added, heap);
        }
    }

    #[inline(never)]
    fn update_digest(&mut self, row: Row, is_added: bool, heap: &Heap) {
        if let Some((sum, seed)) = &mut self.digest {
            let hash = hash_fields(*seed, self.rows.get(row), heap);
            *sum = if is_added { sum.wrapping_add(hash) } else { sum.wrapping_sub(hash) };
        }
    }

    pub(super) fn bytes_used(&self) -> usize {
        let index_bytes: usize = self.indexes.iter().map(Index::bytes_per_row).sum();
        let row_bytes = self.rows.width * size_of::<Word>() + size_of::<u64>() + size_of::<Row>();
        let ordered_bytes: usize = self.ordered.iter().map(OrderedIndex::bytes_used).sum();
        self.height() * (row_bytes + index_bytes) + ordered_bytes
    }

    /// Drops the dead rows if there are enough, and returns each old row's new number.
    pub(super) fn compact(&mut self, compaction: Compaction) -> Option<Vec<Row>> {
        let tolerated = if compaction == Compaction::Full { 0 } else { self.live + 16 };
        // The values of its bounds may be about to be freed.
        for index in &mut self.ordered {
            index.forget_last_range();
        }
        if self.height() - self.live <= tolerated {
            return None;
        }
        for index in &mut self.ordered {
            index.clear();
        }
        let width = self.rows.width;
        let mut renumbered = vec![NO_ROW; self.tags.len()];
        for (new, old) in (0..self.states.len()).filter(|&old| self.states[old] == LIVE).enumerate() {
            renumbered[old] = Row::new(new);
            self.tags[new] = self.tags[old];
            self.rows.words.copy_within(old * width..(old + 1) * width, new * width);
        }
        self.tags.truncate(self.live);
        self.rows.words.truncate(self.live * width);
        self.states.clear();
        self.states.resize(self.live, LIVE);
        for index in &mut self.indexes {
            index.renumber(&renumbered);
        }
        Some(renumbered)
    }
}

fn source<'a>(rows: &'a Rows, states: &'a [Row], heap: &'a Heap) -> Source<'a, impl Fn(Row) -> bool> {
    let is_gone = |row: Row| !matches!(states[row.index()], LIVE | HIDDEN);
    Source { rows, height: states.len(), is_gone, heap }
}

/// What a fact adds to its table's digest. `name` is its kind's.
pub(crate) fn digest_of(name: Word, fields: &[Word], heap: &Heap) -> u128 {
    hash_fields(heap.hash(name), fields, heap)
}

#[inline]
fn hash_fields(seed: u64, fields: &[Word], heap: &Heap) -> u128 {
    let mut low = mix(seed, 0);
    let mut high = mix(seed, 1);
    for &field in fields {
        let hash = heap.hash(field);
        low = mix(low, hash);
        high = mix(high, hash);
    }
    u128::from(high) << 64 | u128::from(low)
}
