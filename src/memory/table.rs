//! The rows of one kind.

use smallvec::SmallVec;

use super::index::Index;
use super::{Compaction, NO_ROW, Row, Schema};
use crate::value::{Heap, Word, mix};

/// The index on a kind's key, or else on all its fields.
pub(crate) const UNIQUE: usize = 0;
/// The index on no fields, whose one bucket holds every row.
pub(crate) const EVERY_ROW: usize = 1;

// A row's fate is one of these, or else the row that a `modify` made of it.
const LIVE: Row = NO_ROW;
const GONE: Row = Row(NO_ROW.0 - 1);
const HIDDEN: Row = Row(NO_ROW.0 - 2);

#[derive(Clone)]
pub(crate) struct Table {
    rows: Rows,
    tags: Vec<u64>,
    fates: Vec<Row>,
    indexes: Vec<Index>,
    live: usize,
    /// The sum of the live rows' hashes, and the seed of those, if anything needs it.
    digest: Option<(u128, u64)>,
}

/// The fields of every row, end to end.
#[derive(Clone)]
pub(super) struct Rows {
    width: usize,
    words: Vec<Word>,
}

impl Rows {
    #[inline]
    pub fn get(&self, row: Row) -> &[Word] {
        let start = row.index() * self.width;
        &self.words[start..start + self.width]
    }
}

impl Table {
    /// `lookups` are the columns of the indexes that follow [`UNIQUE`] and [`EVERY_ROW`].
    pub fn new(kind: &Schema, lookups: &[Vec<usize>], keeps_digest: bool, heap: &Heap) -> Self {
        let mut indexes = vec![Index::new(kind, &kind.unique_columns(), true), Index::new(kind, &[], false)];
        indexes.extend(lookups.iter().map(|columns| Index::new(kind, columns, false)));
        Self {
            rows: Rows { width: kind.fields.len(), words: Vec::new() },
            tags: Vec::new(),
            fates: Vec::new(),
            indexes,
            live: 0,
            digest: keeps_digest.then(|| (0, heap.hash(kind.symbol))),
        }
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
        self.fates[row.index()] == LIVE
    }

    pub fn is_hidden(&self, row: Row) -> bool {
        self.fates[row.index()] == HIDDEN
    }

    /// How many rows there are, dead ones included.
    pub fn height(&self) -> usize {
        self.tags.len()
    }

    pub fn is_empty(&self) -> bool {
        self.live == 0
    }

    /// The row that a `modify` made of this one.
    pub fn successor(&self, row: Row) -> Option<Row> {
        Some(self.fates[row.index()]).filter(|&fate| fate < HIDDEN)
    }

    /// Where the fact that was in `row` is now, unless it is gone. This is a fact's identity.
    pub fn current(&self, mut row: Row) -> Option<Row> {
        while let Some(successor) = self.successor(row) {
            row = successor;
        }
        self.is_live(row).then_some(row)
    }

    /// The newest row with this key in an index, or [`NO_ROW`].
    #[inline(always)]
    pub fn newest(&self, index: usize, key: &[Word]) -> Row {
        self.indexes[index].newest(&self.rows, |place, _| key[place])
    }

    /// The next older row in the same bucket. This still leads on from a row that has died.
    #[inline]
    pub fn older(&self, index: usize, row: Row) -> Row {
        self.indexes[index].older(row)
    }

    /// The live rows, newest first.
    pub fn rows(&self) -> impl Iterator<Item = Row> {
        let some = |row| (row != NO_ROW).then_some(row);
        std::iter::successors(some(self.newest(EVERY_ROW, &[])), move |&row| some(self.older(EVERY_ROW, row)))
            .filter(|&row| self.is_live(row))
    }

    #[inline]
    pub fn holder_of_key(&self, fields: &[Word]) -> Option<Row> {
        Some(self.indexes[UNIQUE].newest(&self.rows, |_, column| fields[column])).filter(|&row| row != NO_ROW)
    }

    /// Readies the cache for adding these facts. The hashes come first, so that nothing lies between the misses.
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
        self.fates.push(LIVE);
        for index in &mut self.indexes {
            index.push(&self.rows, row);
        }
        self.tally(row, true, heap);
        row
    }

    /// Undoes [`Table::push`].
    #[inline]
    pub(super) fn pop(&mut self, heap: &Heap) {
        let row = Row::new(self.tags.len() - 1);
        self.retire(row, heap);
        self.indexes.iter_mut().for_each(Index::pop);
        self.tags.pop();
        self.fates.pop();
        self.rows.words.truncate(row.index() * self.rows.width);
    }

    #[inline]
    pub(super) fn retire(&mut self, row: Row, heap: &Heap) {
        for index in &mut self.indexes {
            index.unlink(&self.rows, row);
        }
        self.fates[row.index()] = GONE;
        self.tally(row, false, heap);
    }

    /// Undoes [`Table::retire`]. Later changes must have been undone first.
    #[inline]
    pub(super) fn revive(&mut self, row: Row, heap: &Heap) {
        for index in &mut self.indexes {
            index.relink(&self.rows, row);
        }
        self.fates[row.index()] = LIVE;
        self.tally(row, true, heap);
    }

    pub(super) fn forward(&mut self, row: Row, successor: Row) {
        self.fates[row.index()] = successor;
    }

    pub(super) fn set_hidden(&mut self, row: Row, hidden: bool, heap: &Heap) {
        self.fates[row.index()] = if hidden { HIDDEN } else { LIVE };
        self.tally(row, !hidden, heap);
    }

    #[inline(always)]
    fn tally(&mut self, row: Row, arrives: bool, heap: &Heap) {
        self.live = if arrives { self.live + 1 } else { self.live - 1 };
        if self.digest.is_some() {
            self.update_digest(row, arrives, heap);
        }
    }

    #[inline(never)]
    fn update_digest(&mut self, row: Row, arrives: bool, heap: &Heap) {
        if let Some((sum, seed)) = &mut self.digest {
            let hash = hash_fields(*seed, self.rows.get(row), heap);
            *sum = if arrives { sum.wrapping_add(hash) } else { sum.wrapping_sub(hash) };
        }
    }

    pub(super) fn bytes_used(&self) -> usize {
        let of_indexes: usize = self.indexes.iter().map(Index::bytes_of_a_row).sum();
        self.height()
            * (self.rows.width * size_of::<Word>() + size_of::<u64>() + size_of::<Row>() + of_indexes)
    }

    /// Drops the dead rows if there are enough, and returns each old row's new number.
    pub(super) fn compact(&mut self, compaction: Compaction) -> Option<Vec<Row>> {
        let tolerated = if compaction == Compaction::Full { 0 } else { self.live + 16 };
        if self.height() - self.live <= tolerated {
            return None;
        }
        let width = self.rows.width;
        let mut renumbered = vec![NO_ROW; self.tags.len()];
        for (new, old) in (0..self.fates.len()).filter(|&old| self.fates[old] == LIVE).enumerate() {
            renumbered[old] = Row::new(new);
            self.tags[new] = self.tags[old];
            self.rows.words.copy_within(old * width..(old + 1) * width, new * width);
        }
        self.tags.truncate(self.live);
        self.rows.words.truncate(self.live * width);
        self.fates.clear();
        self.fates.resize(self.live, LIVE);
        self.indexes.iter_mut().for_each(|index| index.renumber(&renumbered));
        Some(renumbered)
    }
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
