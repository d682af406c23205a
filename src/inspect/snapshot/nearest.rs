//! The facts that come closest to one that is missing.

use crate::compile::Kind;
use crate::eval::Machine;
use crate::memory::FactRef;
use crate::value::{Heap, KindId, Word};

const MAX_NEAREST: usize = 3;

/// How far a fact is from the wanted one. Distances are compared field by field, in this order.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Distance {
    /// How many fields differ.
    fields: usize,
    /// How many of those are in the key.
    key_fields: usize,
    /// The sum of their [gaps](gap_between).
    gap: u64,
}

/// A field that is not as it was wanted.
pub(super) struct Difference {
    pub column: usize,
    pub found: Word,
    pub wanted: Word,
}

/// Up to three facts of a kind, nearest first, which all differ in equally many fields. A field that is `None`
/// matches anything.
pub(super) fn nearest(
    machine: &Machine,
    kind: KindId,
    declared: &Kind,
    wanted: &[Option<Word>],
) -> Vec<(Distance, FactRef)> {
    let table = machine.memory.table(kind);
    let heap = &machine.heap;
    let mut best: Vec<(Distance, FactRef)> = Vec::new();
    for row in table.rows() {
        let mut distance = Distance::default();
        for difference in differences(table.fields(row), wanted, heap) {
            distance.fields += 1;
            if declared.key.as_ref().is_some_and(|key| key.contains(&difference.column)) {
                distance.key_fields += 1;
            }
            distance.gap =
                distance.gap.saturating_add(gap_between(difference.found, difference.wanted, heap));
        }
        let is_before = |&(known, fact): &(Distance, FactRef)| {
            known.cmp(&distance).then_with(|| machine.memory.compare(kind, fact.row, row, heap)).is_lt()
        };
        best.insert(best.partition_point(is_before), (distance, FactRef { kind, row }));
        best.truncate(MAX_NEAREST);
    }
    if let Some(&(least, _)) = best.first() {
        best.retain(|(distance, _)| {
            distance.fields == least.fields && distance.key_fields == least.key_fields
        });
    }
    best
}

pub(super) fn differences(
    fields: &[Word],
    wanted: &[Option<Word>],
    heap: &Heap,
) -> impl Iterator<Item = Difference> {
    fields.iter().zip(wanted).enumerate().filter_map(|(column, (&found, &wanted))| match wanted {
        Some(wanted) if !heap.equal(found, wanted) => Some(Difference { column, found, wanted }),
        _ => None,
    })
}

/// The difference of two numbers, or the edit distance of two short texts. Any other values are far apart.
pub(super) fn gap_between(a: Word, b: Word, heap: &Heap) -> u64 {
    const FAR: u64 = 1 << 20;
    const MAX_TEXT_LENGTH: usize = 64;
    if let (Some(a), Some(b)) = (heap.as_number(a), heap.as_number(b)) {
        return (a - b).abs().ceil().min(FAR as f64) as u64;
    }
    let is_short_text = |word| (1..=MAX_TEXT_LENGTH).contains(&heap.text(word).len());
    if is_short_text(a) && is_short_text(b) {
        return strsim::osa_distance(heap.text(a), heap.text(b)) as u64;
    }
    FAR
}
