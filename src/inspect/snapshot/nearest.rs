//! The facts that come closest to one that is missing.

use crate::compile::Kind;
use crate::eval::Machine;
use crate::memory::FactRef;
use crate::value::{Heap, KindId, Word};

/// How many fields differ, how many of those are in the key, and roughly by how much.
pub(super) type Distance = (usize, usize, u64);

/// The live facts of a kind, nearest first, at most three of them. A field that is `None` matches anything.
pub(super) fn nearest(
    machine: &Machine,
    kind: KindId,
    declared: &Kind,
    wanted: &[Option<Word>],
) -> Vec<(Distance, FactRef)> {
    const SHOWN: usize = 3;
    let table = machine.memory.table(kind);
    let heap = &machine.heap;
    let mut best: Vec<(Distance, FactRef)> = Vec::new();
    for row in table.rows() {
        let distance = differing(table.fields(row), wanted, heap).fold(
            (0, 0, 0),
            |(fields, keyed, gap): Distance, (column, a, b)| {
                let is_keyed = declared.key.as_ref().is_some_and(|key| key.contains(&column));
                (fields + 1, keyed + usize::from(is_keyed), gap.saturating_add(gap_between(a, b, heap)))
            },
        );
        let is_before = |&(known, fact): &(Distance, FactRef)| {
            known.cmp(&distance).then_with(|| machine.memory.compare(kind, fact.row, row, heap)).is_lt()
        };
        best.insert(best.partition_point(is_before), (distance, FactRef { kind, row }));
        best.truncate(SHOWN);
    }
    let least = best.first().map(|&((fields, keyed, _), _)| (fields, keyed));
    best.retain(|&((fields, keyed, _), _)| Some((fields, keyed)) == least);
    best
}

/// Each column that differs, with what is there and what is wanted.
pub(super) fn differing(
    fields: &[Word],
    wanted: &[Option<Word>],
    heap: &Heap,
) -> impl Iterator<Item = (usize, Word, Word)> {
    let pairs = fields.iter().zip(wanted).enumerate();
    pairs.filter_map(|(column, (&field, &wanted))| {
        wanted.filter(|&wanted| !heap.equal(field, wanted)).map(|wanted| (column, field, wanted))
    })
}

pub(super) fn gap_between(a: Word, b: Word, heap: &Heap) -> u64 {
    const FAR: u64 = 1 << 20;
    const LONGEST_TEXT: usize = 64;
    match (heap.as_number(a).zip(heap.as_number(b)), heap.text(a), heap.text(b)) {
        (Some((a, b)), ..) => (a - b).abs().ceil().min(FAR as f64) as u64,
        (_, a, b) if [a, b].iter().all(|text| (1..=LONGEST_TEXT).contains(&text.len())) => {
            strsim::osa_distance(a, b) as u64
        }
        _ => FAR,
    }
}
