//! Finds the patterns that a fact may match by hashing its fields, so many rules cost no more than few.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::ir::{Condition, Pattern, RuleDef, Shape};
use super::{Model, PlanId, WatchId};
use crate::memory::{Change, Memory};
use crate::value::{Heap, KindId, Word, stir};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Trigger {
    /// The fact may match a rule's own pattern, and this plan starts there.
    Seed(PlanId),
    Watch(WatchId),
}

/// A pattern of a rule's own that has only constants, such as `phase(split)`. While that fact is absent, the rule has no match.
type Phase = (KindId, Box<[Word]>);

/// For each kind, its patterns.
#[derive(Default)]
pub(crate) struct Triggers(Vec<OfKind>);

#[derive(Default)]
struct OfKind {
    always: Batches,
    groups: Vec<Group>,
    has_watches: bool,
}

/// The patterns that compare the same columns with constants, by the hash of those.
struct Group {
    columns: Vec<usize>,
    by_hash: FxHashMap<u64, Batches>,
}

type Batches = SmallVec<[Batch; 1]>;

/// The patterns of the rules that have one phase, which is looked up once for all of them.
struct Batch {
    phase: Option<Box<Phase>>,
    triggers: SmallVec<[Trigger; 1]>,
}

impl Triggers {
    /// `pattern` is `None` if it is inside a function, where any fact of the kind may matter.
    pub(super) fn add(
        &mut self,
        kind: KindId,
        pattern: Option<&Pattern>,
        rule: &RuleDef,
        trigger: Trigger,
        model: &Model,
    ) {
        /// Rules of one phase are mostly written together.
        const RECENT: usize = 32;
        let fields = pattern.iter().flat_map(|pattern| pattern.fields.iter().enumerate());
        let (columns, constants): (Vec<usize>, Vec<Word>) =
            fields.filter_map(|(column, field)| Some((column, constant(field)?))).unzip();
        self.0.resize_with(self.0.len().max(kind.index() + 1), OfKind::default);
        let OfKind { always, groups, has_watches } = &mut self.0[kind.index()];
        *has_watches |= matches!(trigger, Trigger::Watch(_));
        let batches = if columns.is_empty() {
            always
        } else {
            let place = groups.iter().position(|group| group.columns == columns).unwrap_or_else(|| {
                groups.push(Group { columns, by_hash: FxHashMap::default() });
                groups.len() - 1
            });
            groups[place].by_hash.entry(hash_all(constants.into_iter(), &model.heap)).or_default()
        };
        let phase = phase_of(rule, model).map(Box::new);
        match batches.iter_mut().rev().take(RECENT).find(|batch| batch.phase == phase) {
            Some(batch) => batch.triggers.push(trigger),
            None => batches.push(Batch { phase, triggers: smallvec![trigger] }),
        }
    }

    /// Gives the patterns that a fact may match.
    #[inline]
    pub fn find(&self, kind: KindId, fields: &[Word], heap: &Heap, mut found: impl FnMut(Trigger)) {
        if let Some(of_kind) = self.0.get(kind.index()) {
            of_kind.each_batch(fields, heap, |batch| batch.triggers.iter().copied().for_each(&mut found));
        }
    }

    /// The same for a change, less what cannot matter: rules that are out of their phase, and seeds for a fact that is gone.
    #[inline(always)]
    pub fn find_due(
        &self,
        Change { fact, added }: Change,
        memory: &Memory,
        heap: &Heap,
        mut found: impl FnMut(Trigger),
    ) {
        let is_new = added && memory.is_live(fact);
        let Some(of_kind) = self.0.get(fact.kind.index()).filter(|of_kind| is_new || of_kind.has_watches)
        else {
            return;
        };
        of_kind.each_batch(memory.fields(fact), heap, |batch| {
            if batch.phase.as_deref().is_none_or(|(kind, fields)| memory.find(*kind, fields).is_some()) {
                for &trigger in &batch.triggers {
                    if is_new || matches!(trigger, Trigger::Watch(_)) {
                        found(trigger);
                    }
                }
            }
        });
    }
}

impl OfKind {
    #[inline(always)]
    fn each_batch(&self, fields: &[Word], heap: &Heap, mut take: impl FnMut(&Batch)) {
        let mut batches = &self.always[..];
        let mut groups = self.groups.iter();
        loop {
            for batch in batches {
                take(batch);
            }
            let Some(Group { columns, by_hash }) = groups.next() else { return };
            let hash = hash_all(columns.iter().map(|&column| fields[column]), heap);
            batches = by_hash.get(&hash).map_or(&[], |batches| batches);
        }
    }
}

fn constant(field: &Shape) -> Option<Word> {
    match field {
        Shape::Equal(value) => value.constant(),
        _ => None,
    }
}

fn phase_of(rule: &RuleDef, model: &Model) -> Option<Phase> {
    rule.conditions.iter().filter_map(Condition::pattern).find_map(|pattern| {
        let fields = pattern.fields.iter().zip(&model.kind(pattern.kind).fields);
        let stored =
            fields.map(|(shape, field)| constant(shape).filter(|&word| field.ty.is_probed_as_it_is(word)));
        Some((pattern.kind, stored.collect::<Option<_>>()?))
    })
}

/// A hash that lists of equal values share.
#[inline(always)]
pub(crate) fn hash_all(words: impl Iterator<Item = Word>, heap: &Heap) -> u64 {
    let mut hash = 0x243F_6A88_85A3_08D3;
    for word in words {
        hash = stir(hash, heap.hash(word));
    }
    hash
}
