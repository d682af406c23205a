//! The tables that lead from a group's index to the values of its nodes, and are filled on demand.

use rustc_hash::FxHashMap;

use super::MAX_ARRAY_TABLE;
use super::groups::{Groups, MAX_NODES_IN_GROUP};
use crate::flat::code::{DECLINED, RoutineId};

/// All the tables that are arrays may have this many entries together.
const MAX_ARRAY: u64 = 1 << 23;
/// The hash map is emptied when it has this many entries.
const MAX_IN_MAP: usize = 1 << 17;

/// The start of a row that is all zeros, and that no table holds. So in a table it means "not known yet".
pub(super) const BLANK: u32 = 0;

/// Runs a routine on an index, in the given memory.
pub(in crate::flat) type Compute<'c> = &'c mut dyn FnMut(RoutineId, i64, &mut [i64]) -> i64;

/// A *row* holds the values of a group's nodes at some index. Its first word has a bit set for each term or member
/// whose routine declines, and the values follow. Equal rows are stored once, so a group has changed only if its row
/// starts at another place.
pub(super) struct Rows {
    /// The rows, and then `MAX_NODES_IN_GROUP` spare words.
    pub words: Vec<i64>,
    /// The tables of the classes, end to end. Each entry is the start of a row.
    pub array: Vec<u32>,
    /// Where each class's table starts. One that is in `map` starts at the end of `array`.
    pub starts: Vec<i64>,
    map: FxHashMap<(u32, i64), u32>,
    interned: FxHashMap<Vec<i64>, u32>,
}

/// A view of one row. It is as long as a row can be, which spares a check of each column.
pub(super) struct Row<'w> {
    pub failures: i64,
    values: &'w [i64; MAX_NODES_IN_GROUP],
}

impl<'w> Row<'w> {
    #[inline(always)]
    pub fn at(words: &'w [i64], start: u32) -> Self {
        let start = start as usize;
        let row = &words[start..start + 1 + MAX_NODES_IN_GROUP];
        Self { failures: row[0], values: row[1..].try_into().expect("it has that length") }
    }

    #[inline(always)]
    pub fn value(&self, column: u32) -> i64 {
        self.values[column as usize % MAX_NODES_IN_GROUP]
    }
}

impl Rows {
    pub fn new(groups: &Groups) -> Self {
        let mut end = 0;
        let mut starts = Vec::new();
        for class in &groups.classes {
            if class.size <= MAX_ARRAY_TABLE && end + class.size <= MAX_ARRAY {
                starts.push(Some(end));
                end += class.size;
            } else {
                starts.push(None);
            }
        }
        Self {
            words: vec![0; 1 + 2 * MAX_NODES_IN_GROUP],
            array: vec![BLANK; end as usize],
            starts: starts.into_iter().map(|start| start.unwrap_or(end) as i64).collect(),
            map: FxHashMap::default(),
            interned: FxHashMap::default(),
        }
    }

    /// The row at an entry of a class's table, which is computed if it is not known yet.
    #[inline(never)]
    pub fn find(
        &mut self,
        groups: &Groups,
        class: u32,
        entry: i64,
        memory: &mut [i64],
        compute: Compute,
    ) -> u32 {
        let index = entry - self.starts[class as usize];
        let known = self.array.get(entry as usize).or_else(|| self.map.get(&(class, index)));
        if let Some(&row) = known
            && row != BLANK
        {
            return row;
        }
        let row = self.intern(compute_row(&groups.classes[class as usize].columns, index, memory, compute));
        if let Some(stored) = self.array.get_mut(entry as usize) {
            *stored = row;
            return row;
        }
        if self.map.len() == MAX_IN_MAP {
            self.map.clear();
        }
        self.map.insert((class, index), row);
        row
    }

    fn intern(&mut self, row: Vec<i64>) -> u32 {
        *self.interned.entry(row).or_insert_with_key(|row| {
            let start = self.words.len() - MAX_NODES_IN_GROUP;
            self.words.splice(start..start, row.iter().copied());
            start as u32
        })
    }
}

fn compute_row(
    columns: &[(RoutineId, Option<i64>)],
    index: i64,
    memory: &mut [i64],
    compute: Compute,
) -> Vec<i64> {
    let mut row = vec![0];
    for (&(routine, failure), column) in columns.iter().zip(0..) {
        let mut value = compute(routine, index, memory);
        if value == DECLINED {
            value = failure.unwrap_or(0);
            row[0] |= i64::from(failure.is_none()) << column;
        }
        row.push(value);
    }
    row
}
