//! Keeps a sum of tabulated terms up to date.
//!
//! It compares the position's bitsets with its own copy of them, so it needs no word of moves or of undoing them.

use crate::flat::code::Interval;
use crate::flat::layout::Layout;
use crate::value::KindId;

/// One term, whose value is in a table of `size` entries for each case.
pub(in crate::flat) struct Term {
    pub start: usize,
    pub size: usize,
    /// The kind, the cell and its number of states. The last varies fastest in the table.
    pub cells: Vec<(KindId, usize, usize)>,
}

pub(in crate::flat) struct IncrementalSum {
    pub range: Interval,
    table: Vec<i64>,
    /// For each case, each term's entry when all cells are empty.
    first_entries: Vec<Vec<u32>>,
    words: Vec<Watched>,
    /// For each cell in turn, the terms that read it and how far its state moves their entries.
    uses: Vec<(u32, u32)>,
}

/// Sixty-four cells. A cell's state is the number, from 1, of the plane that has its bit, or else 0.
struct Watched {
    planes: Vec<usize>,
    /// Where each cell's uses start, and where the last one's end.
    uses: [u32; 65],
    /// The cells that have any.
    used: i64,
}

/// The sum for one case, as it was when last asked for.
#[derive(Clone)]
pub(super) struct Total {
    value: i64,
    entries: Vec<u32>,
    planes: Vec<i64>,
    states: Vec<[u8; 64]>,
}

impl IncrementalSum {
    /// `None` if it could be too large, or reads a kind that has no bitset.
    pub fn new(layout: &Layout, terms: &[Term], table: Vec<i64>, cases: usize) -> Option<Self> {
        let mut range = Interval::only(0);
        let mut reads: Vec<(KindId, usize, u32, u32)> = Vec::new();
        let mut ranges = rustc_hash::FxHashMap::default();
        for (term, number) in terms.iter().zip(0..) {
            let entries = &table[term.start..term.start + term.size * cases];
            let own = *ranges
                .entry(term.start)
                .or_insert_with(|| entries.iter().map(|&entry| Interval::only(entry)).reduce(Interval::join));
            range = Interval::exact(crate::flat::code::Op::Add, range, own?)
                .filter(|&range| Interval::SMALL.contains(range))?;
            let mut stride = term.size;
            for &(kind, cell, states) in &term.cells {
                stride /= states;
                reads.push((kind, cell, number, stride as u32));
            }
        }
        reads.sort_unstable();
        let mut words = Vec::new();
        let mut start = 0;
        for chunk in reads.chunk_by(|a, b| (a.0, a.1 / 64) == (b.0, b.1 / 64)) {
            let (kind, cell, ..) = chunk[0];
            let uses = std::array::from_fn(|place| {
                (start + chunk.partition_point(|read| read.1 % 64 < place)) as u32
            });
            let used = chunk.iter().fold(0, |used, read| used | 1 << (read.1 % 64));
            words.push(Watched { planes: planes_of(layout, kind, cell / 64)?, uses, used });
            start += chunk.len();
        }
        let first_entries = (0..cases)
            .map(|case| terms.iter().map(|term| (term.start + case * term.size) as u32).collect())
            .collect();
        let uses = reads.into_iter().map(|(_, _, term, stride)| (term, stride)).collect();
        Some(Self { range, table, first_entries, words, uses })
    }

    /// One for each case, of an empty board.
    pub(super) fn totals(&self) -> Vec<Total> {
        let total = |entries: &Vec<u32>| Total {
            value: entries.iter().map(|&entry| self.table[entry as usize]).sum(),
            entries: entries.clone(),
            planes: vec![0; self.words.iter().map(|word| word.planes.len()).sum()],
            states: vec![[0; 64]; self.words.len()],
        };
        self.first_entries.iter().map(total).collect()
    }

    #[inline]
    pub(super) fn update(&self, total: &mut Total, memory: &[i64]) -> i64 {
        let mut value = total.value;
        let mut rest = &mut total.planes[..];
        for (word, states) in self.words.iter().zip(&mut total.states) {
            let planes = rest.split_off_mut(..word.planes.len()).unwrap_or_default();
            let mut changed = 0;
            for (known, &address) in planes.iter_mut().zip(&word.planes) {
                changed |= *known ^ memory[address];
                *known = memory[address];
            }
            changed &= word.used;
            while changed != 0 {
                let cell = changed.trailing_zeros() as usize % 64;
                changed &= changed.wrapping_sub(1);
                let state: i64 =
                    planes.iter().zip(1..).map(|(plane, state)| (plane >> cell & 1) * state).sum();
                let step =
                    (state as u32).wrapping_sub(std::mem::replace(&mut states[cell], state as u8).into());
                for &(term, stride) in &self.uses[word.uses[cell] as usize..word.uses[cell + 1] as usize] {
                    let entry = &mut total.entries[term as usize];
                    value -= self.table[*entry as usize];
                    *entry = entry.wrapping_add(step.wrapping_mul(stride));
                    value += self.table[*entry as usize];
                }
            }
        }
        total.value = value;
        value
    }
}

fn planes_of(layout: &Layout, kind: KindId, word: usize) -> Option<Vec<usize>> {
    let relation = layout.relation(kind);
    let dense = relation.dense()?;
    let Some(field) = dense.fields.first() else { return Some(vec![dense.present? as usize + word]) };
    let first = field.planes? as usize + word;
    Some((0..relation.size(field.column)).map(|plane| first + plane * dense.width).collect())
}
