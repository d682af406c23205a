//! Finds the patterns that a fact may match by hashing its fields, so many rules cost no more than few.

use rustc_hash::FxHashMap;

use super::ir::{Pattern, Shape};
use super::{PlanId, WatchId};
use crate::value::{Heap, KindId, Word, mix};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Trigger {
    /// The fact may match a rule's own pattern, and this plan starts there.
    Seed(PlanId),
    Watch(WatchId),
}

/// For each kind, its patterns.
#[derive(Default)]
pub(crate) struct Triggers(Vec<OfKind>);

#[derive(Default)]
struct OfKind {
    always: Vec<Trigger>,
    groups: Vec<Group>,
}

/// The patterns that compare the same columns with constants, by the hash of those.
struct Group {
    columns: Vec<usize>,
    by_hash: FxHashMap<u64, Vec<Trigger>>,
}

impl Triggers {
    /// `pattern` is `None` if it is inside a function, where any fact of the kind may matter.
    pub(super) fn add(&mut self, kind: KindId, pattern: Option<&Pattern>, trigger: Trigger, heap: &Heap) {
        let fields = pattern.iter().flat_map(|pattern| pattern.fields.iter().enumerate());
        let (columns, constants): (Vec<usize>, Vec<Word>) = fields
            .filter_map(|(column, field)| match field {
                Shape::Equal(value) => Some((column, value.constant()?)),
                _ => None,
            })
            .unzip();
        self.0.resize_with(self.0.len().max(kind as usize + 1), OfKind::default);
        let OfKind { always, groups } = &mut self.0[kind as usize];
        if columns.is_empty() {
            return always.push(trigger);
        }
        let place = groups.iter().position(|group| group.columns == columns).unwrap_or_else(|| {
            groups.push(Group { columns, by_hash: FxHashMap::default() });
            groups.len() - 1
        });
        groups[place].by_hash.entry(hash_all(constants.into_iter(), heap)).or_default().push(trigger);
    }

    #[inline]
    pub fn find(&self, kind: KindId, fields: &[Word], heap: &Heap, mut found: impl FnMut(Trigger)) {
        let Some(OfKind { always, groups }) = self.0.get(kind as usize) else { return };
        always.iter().copied().for_each(&mut found);
        for group in groups {
            if let Some(triggers) =
                group.by_hash.get(&hash_all(group.columns.iter().map(|&column| fields[column]), heap))
            {
                triggers.iter().copied().for_each(&mut found);
            }
        }
    }
}

/// A hash that lists of equal values share.
#[inline]
pub(crate) fn hash_all(words: impl Iterator<Item = Word>, heap: &Heap) -> u64 {
    words.fold(0, |hash, word| mix(hash, heap.hash(word)))
}
