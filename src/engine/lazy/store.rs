//! The activations that must be remembered, indexed by the changes that could end them.
//!
//! A rule is *volatile* if it reads facts besides those of its own patterns, as `not` does. Its match
//! can be found twice, so refraction needs a record of it. An activation that derived facts needs one
//! too, since it is their support. Other activations are found exactly once, and have no record.

use rustc_hash::FxHashMap;
use slotmap::{DenseSlotMap, new_key_type};
use smallvec::SmallVec;

use crate::compile::ir::Slot;
use crate::compile::{Compiled, OrderPart, WatchId, hash_all};
use crate::engine::Activation;
use crate::engine::activation::Identity;
use crate::eval::Machine;
use crate::memory::{FactRef, Memory, Renumbering};
use crate::value::{Heap, Word};

new_key_type! {
    /// An id is never reused, so an old one just finds nothing.
    pub(super) struct ActivationId;
}

pub(super) type Dependents = SmallVec<[ActivationId; 2]>;

/// The result of [`ActivationStore::add`].
pub(super) enum Added {
    New(ActivationId),
    Known(ActivationId),
}

#[derive(Clone)]
pub(super) struct StoredActivation {
    pub activation: Activation,
    pub birth: u64,
    pub has_fired: bool,
    pub derived: SmallVec<[FactRef; 2]>,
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
    activations: DenseSlotMap<ActivationId, StoredActivation>,
    /// This and `dependents` keep the ids of records that are gone, until the next sweep.
    by_identity: FxHashMap<Identity, ActivationId>,
    dependents: FxHashMap<Dependency, Dependents>,
    /// Records made since the last sweep, and how many it left.
    added: usize,
    len_after_sweep: usize,
}

impl Dependency {
    pub fn of_fact(program: &Compiled, watch: WatchId, fields: &[Word], heap: &Heap) -> Self {
        Self::Watch(watch, hash_all(program.watch(watch).key.iter().map(|&(column, _)| fields[column]), heap))
    }
}

impl StoredActivation {
    fn new(activation: &Activation, birth: u64) -> Self {
        Self { activation: activation.clone(), birth, has_fired: false, derived: SmallVec::new() }
    }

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

impl std::ops::Index<ActivationId> for ActivationStore {
    type Output = StoredActivation;

    fn index(&self, id: ActivationId) -> &StoredActivation {
        &self.activations[id]
    }
}

impl ActivationStore {
    pub fn len(&self) -> usize {
        self.activations.len()
    }

    #[inline]
    pub fn get(&self, id: ActivationId) -> Option<&StoredActivation> {
        self.activations.get(id)
    }

    pub fn records(&self) -> impl Iterator<Item = &StoredActivation> {
        self.activations.values()
    }

    /// Records an activation, unless it has a record already.
    pub fn add(
        &mut self,
        program: &Compiled,
        machine: &mut Machine,
        activation: &Activation,
        birth: u64,
    ) -> Added {
        let known = self.by_identity.entry(activation.identity(program, machine)).or_default();
        if self.activations.contains_key(*known) {
            return Added::Known(*known);
        }
        let id = self.activations.insert(StoredActivation::new(activation, birth));
        *known = id;
        self.added += 1;
        for &watch in &program.rule(activation.rule).watches {
            let values = program.watch(watch).key.iter().map(|&(_, slot)| activation.registers[slot.index()]);
            self.dependents
                .entry(Dependency::Watch(watch, hash_all(values, &machine.heap)))
                .or_default()
                .push(id);
        }
        Added::New(id)
    }

    /// Records an activation that is found only once, and so is never looked up by its identity.
    pub fn add_unique(&mut self, activation: &Activation, birth: u64) -> ActivationId {
        self.added += 1;
        self.activations.insert(StoredActivation::new(activation, birth))
    }

    pub fn remove(&mut self, id: ActivationId) {
        self.activations.remove(id);
    }

    pub fn depend_on_facts(&mut self, program: &Compiled, memory: &Memory, id: ActivationId) {
        for fact in self.activations[id].activation.facts(program) {
            self.dependents.entry(Dependency::Matched(memory.tag(fact))).or_default().push(id);
        }
    }

    pub fn mark_fired(&mut self, program: &Compiled, memory: &Memory, id: ActivationId, derived: &[FactRef]) {
        if !derived.is_empty() {
            self.depend_on_facts(program, memory, id);
        }
        for &fact in derived {
            self.dependents.entry(Dependency::Derived(memory.tag(fact))).or_default().push(id);
        }
        if let Some(stored) = self.activations.get_mut(id) {
            stored.has_fired = true;
            stored.derived = derived.into();
        }
    }

    /// The records that depend on this, and are still here.
    #[inline]
    pub fn dependents_of(&mut self, dependency: Dependency) -> &[ActivationId] {
        let Some(ids) = self.dependents.get_mut(&dependency) else { return &[] };
        ids.retain(|id| self.activations.contains_key(*id));
        ids
    }

    /// The records that matched a fact, which is now gone for good.
    pub fn take_dependents_of_fact(&mut self, tag: u64) -> Dependents {
        let mut ids = self.dependents.remove(&Dependency::Matched(tag)).unwrap_or_default();
        ids.retain(|id| self.activations.contains_key(*id));
        ids
    }

    /// The supports of a derived fact, some perhaps gone. The caller may drop those, and reorder the rest.
    pub fn take_supports(&mut self, tag: u64) -> Dependents {
        self.dependents.remove(&Dependency::Derived(tag)).unwrap_or_default()
    }

    pub fn put_back_supports(&mut self, tag: u64, supports: Dependents) {
        self.dependents.insert(Dependency::Derived(tag), supports);
    }

    #[inline]
    pub fn wants_sweep(&self) -> bool {
        self.added > self.len_after_sweep + 1024
    }

    /// Drops the records that have lost a fact of their own.
    pub fn sweep(&mut self, program: &Compiled, memory: &Memory) {
        self.activations.retain(|_, stored| stored.activation.has_its_facts(program, memory));
        self.by_identity.retain(|_, id| self.activations.contains_key(*id));
        self.dependents.retain(|_, ids| {
            ids.retain(|id| self.activations.contains_key(*id));
            !ids.is_empty()
        });
        // Iterating over a hash table takes time in proportion to its capacity.
        self.by_identity.shrink_to(2 * self.activations.len() + 1024);
        self.dependents.shrink_to(2 * self.dependents.len() + 4096);
        self.added = 0;
        self.len_after_sweep = self.activations.len();
    }

    pub fn renumber(&mut self, program: &Compiled, renumbering: &Renumbering) {
        for stored in self.activations.values_mut() {
            for &pattern in &program.rule(stored.activation.rule).patterns {
                stored.activation.renumber(pattern, renumbering);
            }
            for fact in &mut stored.derived {
                fact.row = renumbering.apply(fact.kind, fact.row);
            }
        }
    }

    pub fn words(&self) -> impl Iterator<Item = Word> {
        let registers = self.activations.values().flat_map(|stored| &stored.activation.registers);
        registers.chain(self.by_identity.keys().flat_map(|identity| &identity.0)).copied()
    }
}
