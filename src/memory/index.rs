//! Finds the rows that have given values in some columns.
//!
//! A bucket is a doubly linked list, newest first. An unlinked row keeps its own links, so a
//! cursor that rests on it can go on, and an undo can put it back in one step.

use super::buckets::Buckets;
use super::table::Rows;
use super::{NO_ROW, Row, Schema};
use crate::value::{Type, Word, stir};

/// Keys with more possible values than this are hashed.
const LARGEST_DENSE: usize = 1 << 13;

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
    pub fn new(kind: &Schema, columns: &[usize], is_unique: bool) -> Self {
        let sized = |&column: &usize| Some((kind.fields[column].ty.clone(), kind.fields[column].ty.size()?));
        let dense = columns.iter().map(sized).collect::<Option<Vec<_>>>().and_then(|axes| {
            let slots = axes.iter().try_fold(1usize, |slots, (_, size)| slots.checked_mul(*size))?;
            (slots <= LARGEST_DENSE).then(|| Heads::Dense(axes, vec![NO_ROW; slots]))
        });
        let heads = match dense {
            _ if columns.is_empty() => Heads::One(NO_ROW),
            Some(dense) => dense,
            None => Heads::Hashed(Buckets::new()),
        };
        Self { columns: columns.to_vec(), heads, links: (!is_unique).then(Vec::new) }
    }

    /// `key` gives each part of the key, from its place in the key and its column.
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

    /// At most, where every row has a key of its own.
    pub fn bytes_of_a_row(&self) -> usize {
        const OF_A_HASHED_KEY: usize = 24;
        let of_links = if self.links.is_some() { size_of::<Link>() } else { 0 };
        of_links + if matches!(self.heads, Heads::Hashed(_)) { OF_A_HASHED_KEY } else { 0 }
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
        self.links.as_mut().map(Vec::pop);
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
            Heads::Dense(_, slots) => slots.iter_mut().for_each(|head| *head = moved(*head)),
            Heads::Hashed(buckets) => buckets.renumber(moved),
        }
        if let Some(links) = &mut self.links {
            let mut survives = renumbered.iter().map(|&row| row != NO_ROW);
            links.retain(|_| survives.next() == Some(true));
            links
                .iter_mut()
                .for_each(|link| *link = Link { older: moved(link.older), newer: moved(link.newer) });
        }
    }
}

// These three are plain loops because the compiler leaves their iterator forms as calls.

#[inline(always)]
fn slot(axes: &[(Type, usize)], columns: &[usize], key: &impl Fn(usize, usize) -> Word) -> Option<usize> {
    let mut slot = 0;
    for (place, ((ty, size), &column)) in axes.iter().zip(columns).enumerate() {
        slot = slot * size + ty.ordinal(key(place, column))?;
    }
    Some(slot)
}

#[inline(always)]
fn has_key(columns: &[usize], fields: &[Word], key: &impl Fn(usize, usize) -> Word) -> bool {
    for (place, &column) in columns.iter().enumerate() {
        if fields[column] != key(place, column) {
            return false;
        }
    }
    true
}

#[inline(always)]
fn hash(columns: &[usize], key: &impl Fn(usize, usize) -> Word) -> u32 {
    let mut hash = 0x243F_6A88_85A3_08D3;
    for (place, &column) in columns.iter().enumerate() {
        hash = stir(hash, key(place, column).bits());
    }
    (stir(hash, 0) >> 32) as u32
}
