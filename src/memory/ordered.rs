//! Finds rows by the order of their fields: the next in match order, or those within a range.

use std::cmp::Ordering;

use smallvec::SmallVec;

use super::row::Rows;
use super::treap::{NO_NODE, Nodes, Treaps};
use super::{NO_ROW, Row};
use crate::syntax::ast::Comparison;
use crate::value::{Heap, Word};

/// Enough to go from the root to both ends of a range.
pub(crate) const NODES_TO_FIND_A_RANGE: usize = 96;
const MISSES_BEFORE_A_SEARCH: usize = 16;
/// Roughly how many rows can be tried in the time that it takes to add one.
const MISSES_PER_NEW_ROW: usize = 4;

pub(crate) type Bounds = SmallVec<[Bound; 4]>;

/// The columns of an ordered index.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct OrderedColumns {
    /// The key of the bucket. A search stays among the rows that agree in these.
    pub key: Vec<usize>,
    /// What the rows of a bucket are sorted by.
    pub order: Vec<usize>,
    /// A column whose least and greatest values are kept for each subtree, as in an interval tree.
    pub second: Option<usize>,
}

/// The test `field op value`, where `op` is `<`, `<=`, `>` or `>=`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Bound {
    pub column: usize,
    pub op: Comparison,
    pub value: Word,
}

/// A place in a walk through one bucket, in order or against it.
#[derive(Clone, Copy)]
pub(crate) struct Walk {
    /// The row that was met last, or any row of the bucket if the walk has not started.
    pub from: Row,
    pub has_started: bool,
    pub is_downward: bool,
}

impl Bound {
    #[inline]
    pub fn all_admit(bounds: &[Self], fields: &[Word], heap: &Heap) -> bool {
        bounds.iter().all(|bound| bound.admits(fields[bound.column], heap))
    }

    #[inline]
    pub fn admits(&self, field: Word, heap: &Heap) -> bool {
        let order = heap.compare(field, self.value);
        match self.op {
            Comparison::Less => order.is_lt(),
            Comparison::AtMost => order.is_le(),
            Comparison::Greater => order.is_gt(),
            _ => order.is_ge(),
        }
    }
}

/// A search tree over a table's rows.
///
/// It costs nothing until it is searched. A search first adds the rows that are new since the last, and
/// removes the dead rows that it meets.
#[derive(Clone)]
pub(super) struct OrderedIndex {
    columns: OrderedColumns,
    tree: Treaps,
    root: u32,
    /// For each row that has been added, whether it is still in the tree.
    is_present: Vec<bool>,
    /// For each node, the least and the greatest value of the second column in its subtree.
    extents: Vec<[Word; 2]>,
    /// The rows that scans have tried in vain, for want of this index, since it was last brought up to date.
    misses: usize,
    /// Kept because a scan asks for the same range once for each of its matches.
    last_range: Option<Range>,
    attempt: Attempt,
}

/// The range that is being scanned for, and the count of misses at which it is next searched for.
#[derive(Clone, Default)]
struct Attempt {
    bounds: Bounds,
    misses: usize,
    due: usize,
}

#[derive(Clone)]
struct Range {
    bucket: Row,
    bounds: Vec<Bound>,
    /// Oldest first.
    rows: Vec<Row>,
}

/// What a search needs of the table.
#[derive(Clone, Copy)]
pub(super) struct Source<'a, F> {
    pub rows: &'a Rows,
    pub height: usize,
    pub is_gone: F,
    pub heap: &'a Heap,
}

struct RowNodes<'a> {
    columns: &'a OrderedColumns,
    extents: &'a mut Vec<[Word; 2]>,
    rows: &'a Rows,
    heap: &'a Heap,
}

impl Nodes for RowNodes<'_> {
    #[inline]
    fn compare(&self, a: u32, b: u32) -> Ordering {
        self.columns.compare(Row(a), Row(b), self.rows, self.heap)
    }

    #[inline]
    fn summarise(&mut self, node: u32, children: [u32; 2]) {
        let Some(column) = self.columns.second else { return };
        let mut least = self.rows.get(Row(node))[column];
        let mut greatest = least;
        for child in children.into_iter().filter(|&child| child != NO_NODE) {
            let [low, high] = self.extents[child as usize];
            if self.heap.compare(low, least).is_lt() {
                least = low;
            }
            if self.heap.compare(high, greatest).is_gt() {
                greatest = high;
            }
        }
        if self.extents.len() <= node as usize {
            self.extents.resize(node as usize + 1, [Word::NOTHING; 2]);
        }
        self.extents[node as usize] = [least, greatest];
    }
}

impl OrderedColumns {
    #[inline]
    fn compare(&self, a: Row, b: Row, rows: &Rows, heap: &Heap) -> Ordering {
        compare_columns(&self.key, a, b, rows, heap)
            .then_with(|| compare_columns(&self.order, a, b, rows, heap))
            .then(a.cmp(&b))
    }
}

#[inline]
fn compare_columns(columns: &[usize], a: Row, b: Row, rows: &Rows, heap: &Heap) -> Ordering {
    for &column in columns {
        let order = heap.compare(rows.get(a)[column], rows.get(b)[column]);
        if order.is_ne() {
            return order;
        }
    }
    Ordering::Equal
}

impl OrderedIndex {
    pub fn new(columns: OrderedColumns) -> Self {
        Self {
            columns,
            tree: Treaps::default(),
            root: NO_NODE,
            is_present: Vec::new(),
            extents: Vec::new(),
            misses: 0,
            last_range: None,
            attempt: Attempt::default(),
        }
    }

    /// Empties it, since the rows are about to be renumbered.
    pub fn clear(&mut self) {
        *self = Self::new(self.columns.clone());
    }

    pub fn forget_last_range(&mut self) {
        self.last_range = None;
    }

    pub fn bytes_used(&self) -> usize {
        self.is_present.len() * (1 + size_of::<[u32; 2]>()) + size_of_val(&self.extents[..])
    }

    /// The table's last row is about to be forgotten.
    pub fn pop(&mut self, row: Row, rows: &Rows, heap: &Heap) {
        if row.index() < self.is_present.len() {
            self.set_present(row, false, rows, heap);
            self.is_present.pop();
            self.last_range = None;
        }
    }

    /// A dead row is live again.
    pub fn revive(&mut self, row: Row, rows: &Rows, heap: &Heap) {
        if row.index() < self.is_present.len() {
            self.set_present(row, true, rows, heap);
            self.last_range = None;
        }
    }

    fn set_present(&mut self, row: Row, is_present: bool, rows: &Rows, heap: &Heap) {
        if std::mem::replace(&mut self.is_present[row.index()], is_present) == is_present {
            return;
        }
        let mut nodes = RowNodes { columns: &self.columns, extents: &mut self.extents, rows, heap };
        self.root = if is_present {
            self.tree.insert(self.root, row.0, &mut nodes)
        } else {
            self.tree.remove(self.root, row.0, &mut nodes)
        };
    }

    fn add_new_rows(&mut self, source: &Source<impl Fn(Row) -> bool>) {
        self.misses = 0;
        for row in (self.is_present.len()..source.height).map(Row::new) {
            self.is_present.push(false);
            self.set_present(row, !(source.is_gone)(row), source.rows, source.heap);
        }
    }

    /// The row that follows `after` in the bucket of the row `bucket`. With no `after`, the bucket's first.
    pub fn next(&mut self, bucket: Row, after: Option<Row>, source: &Source<impl Fn(Row) -> bool>) -> Row {
        let Source { rows, heap, .. } = *source;
        self.add_new_rows(source);
        loop {
            let mut found = NO_ROW;
            let mut node = self.root;
            while node != NO_NODE {
                let follows = match after {
                    Some(after) => self.columns.compare(Row(node), after, rows, heap).is_gt(),
                    None => compare_columns(&self.columns.key, Row(node), bucket, rows, heap).is_ge(),
                };
                if follows {
                    found = Row(node);
                }
                node = self.tree.children(node)[usize::from(!follows)];
            }
            if found == NO_ROW || compare_columns(&self.columns.key, found, bucket, rows, heap).is_ne() {
                return NO_ROW;
            }
            if !(source.is_gone)(found) {
                return found;
            }
            self.set_present(found, false, rows, heap);
        }
    }

    /// Notes that a scan would try every row, and says whether enough have to repay an update.
    pub fn is_worth_updating(&mut self, height: usize) -> bool {
        self.misses += height;
        self.misses >= MISSES_PER_NEW_ROW * (height - self.is_present.len())
    }

    /// The first row within the bounds that a walk meets. It adds the nodes that it visits to `visited`.
    pub fn first_within(
        &mut self,
        walk: Walk,
        bounds: &[Bound],
        visited: &mut usize,
        source: &Source<impl Fn(Row) -> bool>,
    ) -> Row {
        self.add_new_rows(source);
        loop {
            let found = self.search(self.root, walk, bounds, visited, source);
            if found == NO_ROW || !(source.is_gone)(found) {
                return found;
            }
            self.set_present(found, false, source.rows, source.heap);
        }
    }

    fn search<F>(
        &self,
        node: u32,
        walk: Walk,
        bounds: &[Bound],
        visited: &mut usize,
        source: &Source<F>,
    ) -> Row {
        let Source { rows, heap, .. } = *source;
        if node == NO_NODE || self.is_out_of_bounds(node, bounds, heap) {
            return NO_ROW;
        }
        *visited += 1;
        let row = Row(node);
        let (mut is_too_low, mut is_too_high) = self.place(row, walk.from, bounds, rows, heap);
        if walk.has_started {
            let order = self.columns.compare(row, walk.from, rows, heap);
            is_too_low |= !walk.is_downward && order.is_le();
            is_too_high |= walk.is_downward && order.is_ge();
        }
        let [lesser, greater] = self.tree.children(node);
        let mut sides =
            [if is_too_low { NO_NODE } else { lesser }, if is_too_high { NO_NODE } else { greater }];
        if walk.is_downward {
            sides.reverse();
        }
        let earlier = self.search(sides[0], walk, bounds, visited, source);
        if earlier != NO_ROW {
            return earlier;
        }
        if !is_too_low && !is_too_high && Bound::all_admit(bounds, rows.get(row), heap) {
            return row;
        }
        self.search(sides[1], walk, bounds, visited, source)
    }

    /// Notes that a scan has tried rows in vain. If it is time to search, returns how many nodes may be visited.
    /// So neither updates nor searches that are given up cost much more than the scans have.
    pub fn budget_after(&mut self, misses: usize, bounds: &[Bound], height: usize) -> Option<usize> {
        if self.last_range.as_ref().is_some_and(|range| range.bounds == bounds) {
            return Some(NODES_TO_FIND_A_RANGE);
        }
        if self.attempt.bounds[..] != *bounds {
            self.attempt = Attempt { bounds: bounds.into(), misses: 0, due: MISSES_BEFORE_A_SEARCH };
        }
        self.misses += misses;
        self.attempt.misses += misses;
        let new_rows = height - self.is_present.len();
        if self.misses < MISSES_PER_NEW_ROW * new_rows || self.attempt.misses < self.attempt.due {
            return None;
        }
        self.attempt.due = NODES_TO_FIND_A_RANGE + 2 * self.attempt.misses;
        Some(self.attempt.due)
    }

    /// The newest row, no newer than `cursor`, that is in its bucket and within the bounds.
    /// `None` if finding out would visit more nodes than `budget`, from which they are taken.
    pub fn newest_within(
        &mut self,
        cursor: Row,
        bounds: &[Bound],
        budget: &mut usize,
        source: &Source<impl Fn(Row) -> bool>,
    ) -> Option<Row> {
        let is_known = self.last_range.as_ref().is_some_and(|range| {
            cursor <= range.bucket
                && range.bounds == bounds
                && compare_columns(&self.columns.key, cursor, range.bucket, source.rows, source.heap).is_eq()
        });
        if !is_known {
            let rows = self.rows_within(cursor, bounds, budget, source)?;
            self.last_range = Some(Range { bucket: cursor, bounds: bounds.to_vec(), rows });
        }
        let rows = &self.last_range.as_ref()?.rows;
        let older = &rows[..rows.partition_point(|&row| row <= cursor)];
        Some(older.last().copied().unwrap_or(NO_ROW))
    }

    fn rows_within(
        &mut self,
        bucket: Row,
        bounds: &[Bound],
        budget: &mut usize,
        source: &Source<impl Fn(Row) -> bool>,
    ) -> Option<Vec<Row>> {
        let Source { rows, heap, .. } = *source;
        self.add_new_rows(source);
        let mut found = Vec::new();
        let mut dead = Vec::new();
        let mut to_visit = vec![self.root];
        while *budget > 0
            && let Some(node) = to_visit.pop()
        {
            if node == NO_NODE || self.is_out_of_bounds(node, bounds, heap) {
                continue;
            }
            *budget -= 1;
            let row = Row(node);
            let (is_too_low, is_too_high) = self.place(row, bucket, bounds, rows, heap);
            let [lesser, greater] = self.tree.children(node);
            if !is_too_low {
                to_visit.push(lesser);
            }
            if !is_too_high {
                to_visit.push(greater);
            }
            if (source.is_gone)(row) {
                dead.push(row);
            } else if !is_too_low && !is_too_high && Bound::all_admit(bounds, rows.get(row), heap) {
                found.push(row);
            }
        }
        for row in dead {
            self.set_present(row, false, rows, heap);
        }
        found.sort_unstable();
        to_visit.is_empty().then_some(found)
    }

    /// Whether a row sorts before the range, and whether after it.
    fn place(&self, row: Row, bucket: Row, bounds: &[Bound], rows: &Rows, heap: &Heap) -> (bool, bool) {
        let by_key = compare_columns(&self.columns.key, row, bucket, rows, heap);
        if by_key.is_ne() {
            return (by_key.is_lt(), by_key.is_gt());
        }
        let mut is_too_low = false;
        let mut is_too_high = false;
        for bound in bounds {
            if bound.column == self.columns.order[0] && !bound.admits(rows.get(row)[bound.column], heap) {
                is_too_high |= bound.op.is_upper_bound();
                is_too_low |= !bound.op.is_upper_bound();
            }
        }
        (is_too_low, is_too_high)
    }

    /// Whether the second column rules out a node's whole subtree.
    fn is_out_of_bounds(&self, node: u32, bounds: &[Bound], heap: &Heap) -> bool {
        bounds.iter().filter(|bound| Some(bound.column) == self.columns.second).any(|bound| {
            let [least, greatest] = self.extents[node as usize];
            !bound.admits(if bound.op.is_upper_bound() { least } else { greatest }, heap)
        })
    }
}
