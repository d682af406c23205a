//! The alpha network, which finds the patterns that a fact may match.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::ids::{PlanId, WatchId};
use super::ir::{Condition, Pattern, RuleDef};
use super::model::Model;
use crate::memory::{Change, Memory};
use crate::value::{Heap, KindId, Word, fast_mix};

/// What the matcher must do when a fact may match a pattern.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Trigger {
    /// The pattern is one of a rule's own. Run this plan with the fact as its seed.
    Seed(PlanId),
    /// The pattern is nested. Update the matches that the fact affects.
    Watch(WatchId),
}

/// One of a rule's own patterns that has only constants, such as `phase(split)`.
/// While that fact is absent, the rule has no match.
pub(crate) type Phase = (KindId, Box<[Word]>);

/// A hashed alpha network, as in Rete, but with no alpha memories.
///
/// The patterns of each kind are grouped by the columns that they compare with constants, and each group is
/// a hash table on those constants. A fact therefore costs one look-up for each group, however many rules
/// there are. Hashes can collide, so a pattern that is found is only a candidate.
#[derive(Default)]
pub(crate) struct Triggers(Vec<KindTriggers>);

#[derive(Default)]
struct KindTriggers {
    /// The patterns that have no constants, which any fact of the kind may match.
    always: Batches,
    groups: Vec<Group>,
    has_watches: bool,
}

/// The patterns that compare the same columns with constants, by the hash of their constants.
struct Group {
    columns: Vec<usize>,
    by_hash: FxHashMap<u64, Batches>,
}

type Batches = SmallVec<[Batch; 1]>;

/// The triggers of rules that share a phase, so that the phase is looked up once for all of them.
struct Batch {
    phase: Option<Box<Phase>>,
    triggers: SmallVec<[Trigger; 1]>,
}

impl Triggers {
    /// `pattern` is `None` for a pattern inside a function, where any fact of the kind may matter.
    pub(super) fn add(
        &mut self,
        kind: KindId,
        pattern: Option<&Pattern>,
        rule: &RuleDef,
        trigger: Trigger,
        model: &Model,
    ) {
        /// Rules of one phase are mostly written together, so only the last few batches are searched.
        const RECENT: usize = 32;
        let fields = pattern.map_or(&[][..], |pattern| &pattern.fields);
        let mut columns = Vec::new();
        let mut constants = Vec::new();
        for (column, field) in fields.iter().enumerate() {
            if let Some(word) = field.constant() {
                columns.push(column);
                constants.push(word);
            }
        }
        if self.0.len() <= kind.index() {
            self.0.resize_with(kind.index() + 1, KindTriggers::default);
        }
        let of_kind = &mut self.0[kind.index()];
        of_kind.has_watches |= matches!(trigger, Trigger::Watch(_));
        let batches = if columns.is_empty() {
            &mut of_kind.always
        } else {
            let hash = hash_all(constants.into_iter(), &model.heap);
            of_kind.group(columns).by_hash.entry(hash).or_default()
        };
        let phase = phase_of(rule, model).map(Box::new);
        match batches.iter_mut().rev().take(RECENT).find(|batch| batch.phase == phase) {
            Some(batch) => batch.triggers.push(trigger),
            None => batches.push(Batch { phase, triggers: smallvec![trigger] }),
        }
    }

    /// Calls `found` with the trigger of each pattern that a fact may match.
    #[inline]
    pub fn find(&self, kind: KindId, fields: &[Word], heap: &Heap, mut found: impl FnMut(Trigger)) {
        if let Some(of_kind) = self.0.get(kind.index()) {
            of_kind.each_batch(fields, heap, |batch| {
                for &trigger in &batch.triggers {
                    found(trigger);
                }
            });
        }
    }

    /// Like [`Triggers::find`], but skips rules whose phase is absent, and seeds for a fact that is gone.
    #[inline(always)]
    pub fn find_due(
        &self,
        Change { fact, added }: Change,
        memory: &Memory,
        heap: &Heap,
        mut found: impl FnMut(Trigger),
    ) {
        let is_new = added && memory.is_live(fact);
        let Some(of_kind) = self.0.get(fact.kind.index()) else { return };
        if !is_new && !of_kind.has_watches {
            return;
        }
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

impl KindTriggers {
    /// The group for these columns, which is added if there is none.
    fn group(&mut self, columns: Vec<usize>) -> &mut Group {
        if let Some(index) = self.groups.iter().position(|group| group.columns == columns) {
            return &mut self.groups[index];
        }
        let index = self.groups.len();
        self.groups.push(Group { columns, by_hash: FxHashMap::default() });
        &mut self.groups[index]
    }

    /// `visit` is called in one place only, so that inlining makes one copy of it.
    #[inline(always)]
    fn each_batch(&self, fields: &[Word], heap: &Heap, mut visit: impl FnMut(&Batch)) {
        let mut batches = &self.always[..];
        let mut groups = self.groups.iter();
        loop {
            for batch in batches {
                visit(batch);
            }
            let Some(Group { columns, by_hash }) = groups.next() else { return };
            let hash = hash_all(columns.iter().map(|&column| fields[column]), heap);
            batches = by_hash.get(&hash).map_or(&[], |batches| batches);
        }
    }
}

pub(super) fn phase_of(rule: &RuleDef, model: &Model) -> Option<Phase> {
    rule.conditions.iter().filter_map(Condition::pattern).find_map(|pattern| as_phase(pattern, model))
}

/// `None` unless every field is a constant that can be looked up without conversion.
fn as_phase(pattern: &Pattern, model: &Model) -> Option<Phase> {
    let mut words = Vec::new();
    for (shape, field) in pattern.fields.iter().zip(&model.kind(pattern.kind).fields) {
        let word = shape.constant()?;
        if !field.ty.is_probed_as_it_is(word) {
            return None;
        }
        words.push(word);
    }
    Some((pattern.kind, words.into()))
}

/// Hashes a sequence of values. Sequences of equal values have the same hash.
#[inline(always)]
pub(crate) fn hash_all(words: impl Iterator<Item = Word>, heap: &Heap) -> u64 {
    let mut hash = 0x243F_6A88_85A3_08D3;
    for word in words {
        hash = fast_mix(hash, heap.hash(word));
    }
    hash
}
