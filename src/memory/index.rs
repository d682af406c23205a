//! Finds the rows that have given values in some columns.
//!
//! A bucket is a doubly linked list, newest first. An unlinked row keeps its own links, so a
//! cursor that rests on it can go on, and an undo can put it back in one step.

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use super::table::Rows;
use super::{Kind, NO_ROW, Row};
use crate::value::{Type, Word};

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
    /// Each with its key's hash, so that growing does not read the rows.
    Hashed(HashTable<(u32, Row)>),
}

#[derive(Clone, Copy)]
struct Link {
    older: Row,
    newer: Row,
}

const UNLINKED: Link = Link { older: NO_ROW, newer: NO_ROW };

impl Index {
    pub fn new(kind: &Kind, columns: &[usize], is_unique: bool) -> Self {
        let sized = |&column: &usize| Some((kind.fields[column].ty.clone(), kind.fields[column].ty.size()?));
        let dense = columns.iter().map(sized).collect::<Option<Vec<_>>>().and_then(|axes| {
            let slots = axes.iter().try_fold(1usize, |slots, (_, size)| slots.checked_mul(*size))?;
            (slots <= LARGEST_DENSE).then(|| Heads::Dense(axes, vec![NO_ROW; slots]))
        });
        let heads = match dense {
            _ if columns.is_empty() => Heads::One(NO_ROW),
            Some(dense) => dense,
            None => Heads::Hashed(HashTable::new()),
        };
        Self { columns: columns.to_vec(), heads, links: (!is_unique).then(Vec::new) }
    }

    /// `key` gives each part of the key, from its place in the key and its column.
    #[inline]
    pub fn newest(&self, rows: &Rows, key: impl Fn(usize, usize) -> Word) -> Row {
        let parts = || self.columns.iter().enumerate().map(|(place, &column)| key(place, column));
        match &self.heads {
            Heads::One(head) => *head,
            Heads::Dense(axes, slots) => slot(axes, parts()).map_or(NO_ROW, |slot| slots[slot]),
            Heads::Hashed(table) => {
                let hash = hash(parts());
                let is_it = |&(known, row): &(u32, Row)| {
                    known == hash && has_key(&self.columns, rows.get(row), parts())
                };
                table.find(widen(hash), is_it).map_or(NO_ROW, |&(_, row)| row)
            }
        }
    }

    #[inline]
    pub fn older(&self, row: Row) -> Row {
        self.links.as_ref().map_or(NO_ROW, |links| links[row as usize].older)
    }

    #[inline]
    pub fn push(&mut self, rows: &Rows, row: Row) {
        let older = self.swap_head(rows, row, row);
        if let Some(links) = &mut self.links {
            if older != NO_ROW {
                links[older as usize].newer = row;
            }
            links.push(Link { older, newer: NO_ROW });
        }
    }

    /// Forgets the last row, which is already unlinked.
    #[inline]
    pub fn pop(&mut self) {
        self.links.as_mut().map(Vec::pop);
    }

    #[inline]
    pub fn unlink(&mut self, rows: &Rows, row: Row) {
        let link = self.link(row);
        self.point_neighbours(rows, row, link);
    }

    #[inline]
    pub fn relink(&mut self, rows: &Rows, row: Row) {
        self.point_neighbours(rows, row, Link { older: row, newer: row });
    }

    #[inline]
    fn link(&self, row: Row) -> Link {
        self.links.as_ref().map_or(UNLINKED, |links| links[row as usize])
    }

    /// Makes the links that lead to `row` from each side lead `to` these rows.
    #[inline]
    fn point_neighbours(&mut self, rows: &Rows, row: Row, to: Link) {
        let Link { older, newer } = self.link(row);
        if newer == NO_ROW {
            self.swap_head(rows, row, to.older);
        }
        if let Some(links) = &mut self.links {
            if newer != NO_ROW {
                links[newer as usize].older = to.older;
            }
            if older != NO_ROW {
                links[older as usize].newer = to.newer;
            }
        }
    }

    /// Sets the head of the bucket that `member` belongs in, and returns the old head.
    #[inline]
    fn swap_head(&mut self, rows: &Rows, member: Row, head: Row) -> Row {
        let fields = rows.get(member);
        let parts = || self.columns.iter().map(|&column| fields[column]);
        match &mut self.heads {
            Heads::One(only) => std::mem::replace(only, head),
            Heads::Dense(axes, slots) => std::mem::replace(
                &mut slots[slot(axes, parts()).expect("stored fields fit their types")],
                head,
            ),
            Heads::Hashed(table) => {
                let hash = hash(parts());
                let is_it = |&(known, row): &(u32, Row)| {
                    known == hash && has_key(&self.columns, rows.get(row), parts())
                };
                match table.entry(widen(hash), is_it, |&(known, _)| widen(known)) {
                    Entry::Occupied(entry) if head == NO_ROW => entry.remove().0.1,
                    Entry::Occupied(entry) => std::mem::replace(&mut entry.into_mut().1, head),
                    Entry::Vacant(entry) => {
                        entry.insert((hash, head));
                        NO_ROW
                    }
                }
            }
        }
    }

    pub fn renumber(&mut self, renumbered: &[Row]) {
        let moved = |row: Row| if row == NO_ROW { row } else { renumbered[row as usize] };
        match &mut self.heads {
            Heads::One(head) => *head = moved(*head),
            Heads::Dense(_, slots) => slots.iter_mut().for_each(|head| *head = moved(*head)),
            Heads::Hashed(table) => {
                table.shrink_to(2 * table.len(), |&(known, _)| widen(known));
                table.iter_mut().for_each(|(_, head)| *head = moved(*head));
            }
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

#[inline]
fn slot(axes: &[(Type, usize)], parts: impl Iterator<Item = Word>) -> Option<usize> {
    axes.iter().zip(parts).try_fold(0, |slot, ((ty, size), part)| Some(slot * size + ty.ordinal(part)?))
}

#[inline]
fn has_key(columns: &[usize], fields: &[Word], parts: impl Iterator<Item = Word>) -> bool {
    columns.iter().zip(parts).all(|(&column, part)| fields[column] == part)
}

#[inline]
fn hash(parts: impl Iterator<Item = Word>) -> u32 {
    let folded = parts.fold(0x243F_6A88_85A3_08D3u64, |hash, part| {
        let product = u128::from(hash ^ part.bits()) * 0x9E37_79B9_7F4A_7C15;
        product as u64 ^ (product >> 64) as u64
    });
    (folded >> 32) as u32 ^ folded as u32
}

/// hashbrown takes the bucket from the low bits and a check from the top seven.
#[inline]
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}
