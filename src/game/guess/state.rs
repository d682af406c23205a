//! A whole position, kept apart from any machine.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::eval::{Fault, Machine};
use crate::value::{Heap, KindId, Word};

/// The facts of one kind.
pub(super) struct KindFacts {
    pub kind: KindId,
    pub digest: u128,
    pub rows: Vec<SmallVec<[Word; 4]>>,
}

/// The facts of each kind of a position. States share the kinds in which they agree.
#[derive(Clone)]
pub(super) struct State {
    pub digest: u128,
    pub kinds: Arc<[Arc<KindFacts>]>,
}

/// Distinct states, each with a weight.
#[derive(Clone, Default)]
pub(super) struct Distribution(IndexMap<u128, (State, f64), FxBuildHasher>);

impl KindFacts {
    pub fn of(machine: &Machine, kind: KindId) -> Self {
        let table = machine.memory.table(kind);
        let rows = table.rows().map(|row| table.fields(row).into()).collect();
        Self { kind, digest: table.digest(), rows }
    }

    /// Replaces a machine's facts of this kind. `heap` holds their values, unless the machine's own does.
    pub fn load(&self, machine: &mut Machine, heap: Option<&Heap>) -> Result<(), Fault> {
        if machine.memory.table(self.kind).digest() == self.digest {
            return Ok(());
        }
        machine.memory.clear(self.kind, &machine.heap);
        for row in &self.rows {
            let mut fields = row.clone();
            if let Some(heap) = heap {
                for field in &mut fields {
                    *field = machine.heap.import(heap, *field)?;
                }
            }
            machine.assert(self.kind, &fields)?;
        }
        Ok(())
    }
}

impl Distribution {
    pub fn only(state: State) -> Self {
        let mut distribution = Self::default();
        distribution.add(state.digest, 1.0, || state);
        distribution
    }

    /// Adds weight to the state that has this digest. `make` is called only if the state is new.
    pub fn add(&mut self, digest: u128, weight: f64, make: impl FnOnce() -> State) {
        self.0.entry(digest).or_insert_with(|| (make(), 0.0)).1 += weight;
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &(State, f64)> {
        self.0.values()
    }

    pub fn total(&self) -> f64 {
        self.iter().map(|(_, weight)| weight).sum()
    }

    /// Scales the weights to a sum of 1.
    pub fn normalised(mut self) -> Self {
        let total = self.total();
        for (_, weight) in self.0.values_mut() {
            *weight /= total;
        }
        self
    }
}
