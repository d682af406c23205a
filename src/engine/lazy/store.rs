//! The activations that must be remembered, indexed by the changes that could end them.
//!
//! A rule is *volatile* if it reads facts besides those of its own patterns, as `not` does. Its match
//! can be found twice, so refraction needs a record of it. An activation that derived facts needs one
//! too, since it is their support. Other activations are found exactly once, and have no record.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::compile::ir::Slot;
use crate::compile::{Compiled, OrderPart, WatchId, hash_all};
use crate::engine::Activation;
use crate::engine::activation::Identity;
use crate::eval::Machine;
use crate::memory::{FactRef, Memory, Renumbering};
use crate::value::{Heap, Word};

/// An id is never reused, so an old one just finds nothing.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct RecordId(u64);

/// The result of [`ActivationStore::add`].
pub(super) enum Added {
    New(RecordId),
    Known(RecordId),
}

#[derive(Clone)]
pub(super) struct Record {
    identity: Identity,
    pub activation: Activation,
    pub birth: u64,
    pub has_fired: bool,
    pub derived: Vec<FactRef>,
}

/// Something that an activation depends on. A fact is named by its time tag, which compaction does not change.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Dependency {
    /// With the hash of the values of the watch's key.
    Watch(WatchId, u64),
    Matched(u64),
    Derived(u64),
}

#[derive(Clone, Default)]
pub(super) struct ActivationStore {
    records: FxHashMap<RecordId, Record>,
    by_identity: FxHashMap<Identity, RecordId>,
    dependents: FxHashMap<Dependency, SmallVec<[RecordId; 2]>>,
    last_id: RecordId,
    /// Records made since the last sweep, and how many it left.
    added: usize,
    len_after_sweep: usize,
}

impl Dependency {
    pub fn of_fact(program: &Compiled, watch: WatchId, fields: &[Word], heap: &Heap) -> Self {
        Self::Watch(watch, hash_all(program.watch(watch).key.iter().map(|&(column, _)| fields[column]), heap))
    }
}

impl Record {
    /// One activation can be found again with other bindings: at another index of a list, or with `1.0` for `1`.
    pub fn has_same_bindings(&self, program: &Compiled, other: &Activation) -> bool {
        let rule = program.rule(other.rule);
        let is_same = |slot: &Slot| self.activation.registers[slot.index()] == other.registers[slot.index()];
        for part in &rule.match_order {
            if let OrderPart::Value(slot) = part
                && !is_same(slot)
            {
                return false;
            }
        }
        rule.values.iter().all(is_same)
    }
}

impl std::ops::Index<RecordId> for ActivationStore {
    type Output = Record;

    fn index(&self, id: RecordId) -> &Record {
        &self.records[&id]
    }
}

impl ActivationStore {
    pub fn len(&self) -> usize {
        self.records.len()
    }

    #[inline]
    pub fn get(&self, id: RecordId) -> Option<&Record> {
        self.records.get(&id)
    }

    /// Records an activation, unless it has a record already.
    pub fn add(
        &mut self,
        program: &Compiled,
        machine: &mut Machine,
        activation: &Activation,
        birth: u64,
    ) -> Added {
        let identity = activation.identity(program, machine);
        let id = RecordId(self.last_id.0 + 1);
        match self.by_identity.entry(identity.clone()) {
            Entry::Occupied(known) => return Added::Known(*known.get()),
            Entry::Vacant(vacant) => vacant.insert(id),
        };
        self.last_id = id;
        self.added += 1;
        for &watch in &program.rule(activation.rule).watches {
            let values = program.watch(watch).key.iter().map(|&(_, slot)| activation.registers[slot.index()]);
            self.dependents
                .entry(Dependency::Watch(watch, hash_all(values, &machine.heap)))
                .or_default()
                .push(id);
        }
        self.records.insert(
            id,
            Record { identity, activation: activation.clone(), birth, has_fired: false, derived: Vec::new() },
        );
        Added::New(id)
    }

    pub fn remove(&mut self, id: RecordId) {
        if let Some(record) = self.records.remove(&id) {
            self.by_identity.remove(&record.identity);
        }
    }

    pub fn depend_on_facts(&mut self, program: &Compiled, memory: &Memory, id: RecordId) {
        for fact in self.records[&id].activation.facts(program) {
            self.dependents.entry(Dependency::Matched(memory.tag(fact))).or_default().push(id);
        }
    }

    pub fn mark_fired(&mut self, program: &Compiled, memory: &Memory, id: RecordId, derived: Vec<FactRef>) {
        if !derived.is_empty() {
            self.depend_on_facts(program, memory, id);
        }
        for &fact in &derived {
            self.dependents.entry(Dependency::Derived(memory.tag(fact))).or_default().push(id);
        }
        if let Some(record) = self.records.get_mut(&id) {
            record.has_fired = true;
            record.derived = derived;
        }
    }

    /// The records that depend on this, and are still here.
    #[inline]
    pub fn dependents_of(&mut self, dependency: Dependency) -> &[RecordId] {
        let Some(ids) = self.dependents.get_mut(&dependency) else { return &[] };
        ids.retain(|id| self.records.contains_key(id));
        ids
    }

    #[inline]
    pub fn wants_sweep(&self) -> bool {
        self.added > self.len_after_sweep + 1024
    }

    /// Drops the records that have lost a fact of their own.
    pub fn sweep(&mut self, program: &Compiled, memory: &Memory) {
        self.records.retain(|_, record| record.activation.has_its_facts(program, memory));
        self.by_identity.retain(|_, id| self.records.contains_key(id));
        self.dependents.retain(|_, ids| {
            ids.retain(|id| self.records.contains_key(id));
            !ids.is_empty()
        });
        // Iterating over a hash table takes time in proportion to its capacity.
        self.records.shrink_to(2 * self.records.len() + 1024);
        self.by_identity.shrink_to(2 * self.records.len() + 1024);
        self.dependents.shrink_to(2 * self.dependents.len() + 4096);
        self.added = 0;
        self.len_after_sweep = self.records.len();
    }

    pub fn renumber(&mut self, program: &Compiled, renumbering: &Renumbering) {
        for record in self.records.values_mut() {
            for &pattern in &program.rule(record.activation.rule).patterns {
                record.activation.renumber(pattern, renumbering);
            }
            for fact in &mut record.derived {
                fact.row = renumbering.apply(fact.kind, fact.row);
            }
        }
    }

    pub fn words(&self) -> impl Iterator<Item = Word> {
        self.records
            .values()
            .flat_map(|record| record.activation.registers.iter().chain(&record.identity.0).copied())
    }
}
