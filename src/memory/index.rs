//! Finds the rows that have given values in some columns.
//!
//! A bucket is a doubly linked list, newest first. An unlinked row keeps its own links, as in Knuth's
//! dancing links. So a cursor that is on that row can go on, and an undo puts it back in one step.

use super::buckets::Buckets;
use super::row::Rows;
use super::{NO_ROW, Row, Schema};
use crate::value::{Type, Word, fast_mix};

/// Keys with more possible values than this are hashed.
const MAX_DENSE_KEYS: usize = 1 << 13;

#[derive(Clone)]
pub(super) struct Index {
    columns: Vec<usize>,
    heads: Heads,
    /// `None` in a unique index, whose buckets hold one row.
    links: Option<Vec<Link>>,
}

/// The newest row of each bucket.
#[derive(Clone)]
enum Heads {
    One(Row),
    /// A slot for every possible key. Each column comes with its number of values.
    Dense(Vec<(Type, usize)>, Vec<Row>),
    Hashed(Buckets),
}

#[derive(Clone, Copy)]
struct Link {
    older: Row,
    newer: Row,
}

const UNLINKED: Link = Link { older: NO_ROW, newer: NO_ROW };

impl Index {
    pub fn new(schema: &Schema, columns: &[usize], is_unique: bool) -> Self {
        let heads = if columns.is_empty() {
            Heads::One(NO_ROW)
        } else {
            dense_heads(schema, columns).unwrap_or_else(|| Heads::Hashed(Buckets::new()))
        };
        let links = if is_unique { None } else { Some(Vec::new()) };
        Self { columns: columns.to_vec(), heads, links }
    }

    pub fn columns(&self) -> &[usize] {
        &self.columns
    }

    /// `key` gives each part of the key, from the part's number and its column.
    #[inline(always)]
    pub fn newest(&self, rows: &Rows, key: impl Fn(usize, usize) -> Word) -> Row {
        let columns = &self.columns[..];
        match &self.heads {
            Heads::One(head) => *head,
            Heads::Dense(axes, slots) => slot(axes, columns, &key).map_or(NO_ROW, |slot| slots[slot]),
            Heads::Hashed(buckets) => {
                buckets.get(hash(columns, &key), |row| has_key(columns, rows.get(row), &key))
            }
        }
    }

    /// An upper bound, which is reached if every row has a key of its own.
    pub fn bytes_per_row(&self) -> usize {
        const BYTES_PER_HASHED_KEY: usize = 24;
        let link_bytes = if self.links.is_some() { size_of::<Link>() } else { 0 };
        link_bytes + if matches!(self.heads, Heads::Hashed(_)) { BYTES_PER_HASHED_KEY } else { 0 }
    }

    /// The hash of the key in these fields, for [`Index::peek`].
    #[inline]
    pub fn hash_of(&self, fields: &[Word]) -> u32 {
        hash(&self.columns, &|_, column| fields[column])
    }

    /// Reads what a lookup would read first. Many such reads can wait for memory together.
    #[inline]
    pub fn peek(&self, hash: u32) -> Row {
        match &self.heads {
            Heads::Hashed(buckets) => buckets.peek(hash),
            _ => NO_ROW,
        }
    }

    #[inline]
    pub fn older(&self, row: Row) -> Row {
        self.links.as_ref().map_or(NO_ROW, |links| links[row.index()].older)
    }

    #[inline(always)]
    pub fn push(&mut self, rows: &Rows, row: Row) {
        let older = self.swap_head(rows, row, row);
        if let Some(links) = &mut self.links {
            if older != NO_ROW {
                links[older.index()].newer = row;
            }
            links.push(Link { older, newer: NO_ROW });
        }
    }

    /// Forgets the last row, which is already unlinked.
    #[inline]
    pub fn pop(&mut self) {
        if let Some(links) = &mut self.links {
            links.pop();
        }
    }

    #[inline(always)]
    pub fn unlink(&mut self, rows: &Rows, row: Row) {
        let link = self.link(row);
        self.point_neighbours(rows, row, link);
    }

    #[inline(always)]
    pub fn relink(&mut self, rows: &Rows, row: Row) {
        self.point_neighbours(rows, row, Link { older: row, newer: row });
    }

    #[inline]
    fn link(&self, row: Row) -> Link {
        self.links.as_ref().map_or(UNLINKED, |links| links[row.index()])
    }

    /// Makes the links that lead to `row` from each side lead `to` these rows.
    #[inline(always)]
    fn point_neighbours(&mut self, rows: &Rows, row: Row, to: Link) {
        let Link { older, newer } = self.link(row);
        if newer == NO_ROW {
            self.swap_head(rows, row, to.older);
        }
        if let Some(links) = &mut self.links {
            if newer != NO_ROW {
                links[newer.index()].older = to.older;
            }
            if older != NO_ROW {
                links[older.index()].newer = to.newer;
            }
        }
    }

    /// Sets the head of the bucket that `member` belongs in, and returns the old head.
    #[inline(always)]
    fn swap_head(&mut self, rows: &Rows, member: Row, head: Row) -> Row {
        if let Heads::One(only) = &mut self.heads {
            return std::mem::replace(only, head);
        }
        self.swap_keyed_head(rows, member, head)
    }

    #[inline]
    fn swap_keyed_head(&mut self, rows: &Rows, member: Row, head: Row) -> Row {
        let columns = &self.columns[..];
        let fields = rows.get(member);
        let key = |_, column: usize| fields[column];
        match &mut self.heads {
            Heads::One(only) => std::mem::replace(only, head),
            Heads::Dense(axes, slots) => std::mem::replace(
                &mut slots[slot(axes, columns, &key).expect("stored fields fit their types")],
                head,
            ),
            Heads::Hashed(buckets) => buckets.swap(
                hash(columns, &key),
                |row| row == member || has_key(columns, rows.get(row), &key),
                head,
            ),
        }
    }

    pub fn renumber(&mut self, renumbered: &[Row]) {
        let moved = |row: Row| if row == NO_ROW { row } else { renumbered[row.index()] };
        match &mut self.heads {
            Heads::One(head) => *head = moved(*head),
            Heads::Dense(_, slots) => {
                for head in slots {
                    *head = moved(*head);
                }
            }
            Heads::Hashed(buckets) => buckets.renumber(moved),
        }
        if let Some(links) = &mut self.links {
            let mut survives = renumbered.iter().map(|&row| row != NO_ROW);
            links.retain(|_| survives.next() == Some(true));
            for link in links {
                *link = Link { older: moved(link.older), newer: moved(link.newer) };
            }
        }
    }
}

/// `None` if the columns have too many possible keys.
fn dense_heads(schema: &Schema, columns: &[usize]) -> Option<Heads> {
    let mut axes = Vec::new();
    let mut keys: usize = 1;
    for &column in columns {
        let ty = &schema.fields[column].ty;
        let size = ty.size()?;
        keys = keys.checked_mul(size)?;
        axes.push((ty.clone(), size));
    }
    (keys <= MAX_DENSE_KEYS).then(|| Heads::Dense(axes, vec![NO_ROW; keys]))
}

// These three are plain loops because rustc does not inline their iterator forms.

#[inline(always)]
fn slot(axes: &[(Type, usize)], columns: &[usize], key: &impl Fn(usize, usize) -> Word) -> Option<usize> {
    let mut slot = 0;
    for (part, ((ty, size), &column)) in axes.iter().zip(columns).enumerate() {
        slot = slot * size + ty.ordinal(key(part, column))?;
    }
    Some(slot)
}

#[inline(always)]
fn has_key(columns: &[usize], fields: &[Word], key: &impl Fn(usize, usize) -> Word) -> bool {
    for (part, &column) in columns.iter().enumerate() {
        if fields[column] != key(part, column) {
            return false;
        }
    }
    true
}

#[inline(always)]
fn hash(columns: &[usize], key: &impl Fn(usize, usize) -> Word) -> u32 {
    let mut hash = 0x243F_6A88_85A3_08D3;
    for (part, &column) in columns.iter().enumerate() {
        hash = fast_mix(hash, key(part, column).bits());
    }
    (fast_mix(hash, 0) >> 32) as u32
}
