//! The activations that must be remembered, filed under whatever could undo them.
//!
//! A plan can find a volatile rule's match twice, and it must fire only once while it holds.
//! An activation that derived facts is their support. Other activations need no record.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::compile::{Compiled, OrderPart, WatchId, hash_all};
use crate::engine::Activation;
use crate::engine::activation::Identity;
use crate::eval::Machine;
use crate::memory::{FactRef, Memory, Renumbering};
use crate::value::{Heap, Word};

/// Never reused, so an old reference just finds nothing.
pub(super) type RecordId = u64;

#[derive(Clone)]
pub(super) struct Record {
    identity: Identity,
    pub activation: Activation,
    pub birth: u64,
    pub has_fired: bool,
    pub derived: Vec<FactRef>,
}

/// Facts are named by their time tags, which compaction leaves alone.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Heading {
    /// With the hash of the values of the watch's key.
    Watch(WatchId, u64),
    Matched(u64),
    Derived(u64),
}

#[derive(Clone, Default)]
pub(super) struct ActivationStore {
    records: FxHashMap<RecordId, Record>,
    by_identity: FxHashMap<Identity, RecordId>,
    files: FxHashMap<Heading, SmallVec<[RecordId; 2]>>,
    last_id: RecordId,
    /// Records made since the last sweep, and how many it left.
    added: usize,
    len_after_sweep: usize,
}

impl Heading {
    pub fn of_fact(program: &Compiled, watch: WatchId, fields: &[Word], heap: &Heap) -> Self {
        Self::Watch(watch, hash_all(program.watch(watch).key.iter().map(|&(column, _)| fields[column]), heap))
    }
}

impl Record {
    /// The same activation can have another place in a list, or `1.0` for `1`.
    pub fn is_written_as(&self, program: &Compiled, other: &Activation) -> bool {
        let rule = program.rule(other.rule);
        let ordered = rule
            .match_order
            .iter()
            .filter_map(|part| if let OrderPart::Value(slot) = part { Some(slot) } else { None });
        ordered
            .chain(&rule.values)
            .all(|&slot| self.activation.registers[slot.index()] == other.registers[slot.index()])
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

    /// Records an activation, or else gives the record that it has already.
    pub fn add(
        &mut self,
        program: &Compiled,
        machine: &mut Machine,
        activation: &Activation,
        birth: u64,
    ) -> Result<RecordId, RecordId> {
        let identity = activation.identity(program, machine);
        let id = self.last_id + 1;
        match self.by_identity.entry(identity.clone()) {
            Entry::Occupied(known) => return Err(*known.get()),
            Entry::Vacant(vacant) => vacant.insert(id),
        };
        (self.last_id, self.added) = (id, self.added + 1);
        for &watch in &program.rule(activation.rule).watches {
            let values = program.watch(watch).key.iter().map(|&(_, slot)| activation.registers[slot.index()]);
            self.files.entry(Heading::Watch(watch, hash_all(values, &machine.heap))).or_default().push(id);
        }
        self.records.insert(
            id,
            Record { identity, activation: activation.clone(), birth, has_fired: false, derived: Vec::new() },
        );
        Ok(id)
    }

    pub fn remove(&mut self, id: RecordId) {
        if let Some(record) = self.records.remove(&id) {
            self.by_identity.remove(&record.identity);
        }
    }

    pub fn file_under_facts(&mut self, program: &Compiled, memory: &Memory, id: RecordId) {
        for fact in self.records[&id].activation.facts(program) {
            self.files.entry(Heading::Matched(memory.tag(fact))).or_default().push(id);
        }
    }

    pub fn note_fired(&mut self, program: &Compiled, memory: &Memory, id: RecordId, derived: Vec<FactRef>) {
        if !derived.is_empty() {
            self.file_under_facts(program, memory, id);
        }
        for &fact in &derived {
            self.files.entry(Heading::Derived(memory.tag(fact))).or_default().push(id);
        }
        if let Some(record) = self.records.get_mut(&id) {
            record.has_fired = true;
            record.derived = derived;
        }
    }

    /// The records under a heading, less those that are gone.
    #[inline]
    pub fn filed_under(&mut self, heading: Heading) -> &[RecordId] {
        let Some(file) = self.files.get_mut(&heading) else { return &[] };
        file.retain(|id| self.records.contains_key(id));
        file
    }

    #[inline]
    pub fn wants_sweep(&self) -> bool {
        self.added > self.len_after_sweep + 1024
    }

    /// Drops the records that have lost a fact of their own.
    pub fn sweep(&mut self, program: &Compiled, memory: &Memory) {
        self.records.retain(|_, record| record.activation.has_its_facts(program, memory));
        self.by_identity.retain(|_, id| self.records.contains_key(id));
        self.files.retain(|_, file| {
            file.retain(|id| self.records.contains_key(id));
            !file.is_empty()
        });
        // Going through a table takes as long as it once was large.
        self.records.shrink_to(2 * self.records.len() + 1024);
        self.by_identity.shrink_to(2 * self.records.len() + 1024);
        self.files.shrink_to(2 * self.files.len() + 4096);
        (self.added, self.len_after_sweep) = (0, self.records.len());
    }

    pub fn renumber(&mut self, program: &Compiled, renumbering: &Renumbering) {
        for record in self.records.values_mut() {
            program
                .rule(record.activation.rule)
                .patterns
                .iter()
                .for_each(|&pattern| record.activation.renumber(pattern, renumbering));
            record.derived.iter_mut().for_each(|fact| fact.row = renumbering.apply(fact.kind, fact.row));
        }
    }

    pub fn words(&self) -> impl Iterator<Item = Word> {
        self.records
            .values()
            .flat_map(|record| record.activation.registers.iter().chain(&record.identity.0).copied())
    }
}
