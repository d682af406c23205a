//! The agenda of the `random` strategy. It is sorted, so that a seeded draw of the k-th activation gives
//! the same one as in the naive matcher.

use std::collections::BTreeMap;

use super::store::{ActivationId, ActivationStore};
use crate::compile::Compiled;
use crate::eval::Machine;

/// A chunk is split when it is longer than this, so that an insertion moves little.
const MAX_CHUNK_LENGTH: usize = 1024;

/// For each priority, a sorted list in chunks, none of them empty.
#[derive(Clone, Default)]
pub(super) struct RandomAgenda {
    levels: BTreeMap<u32, Vec<Vec<ActivationId>>>,
    len: usize,
}

impl RandomAgenda {
    pub fn len(&self) -> usize {
        self.len
    }

    /// Draws among the activations of the highest priority.
    pub fn draw(&self, machine: &mut Machine) -> Option<ActivationId> {
        let (_, chunks) = self.levels.last_key_value()?;
        let mut index = machine.draw(chunks.iter().map(Vec::len).sum());
        for chunk in chunks {
            if index < chunk.len() {
                return Some(chunk[index]);
            }
            index -= chunk.len();
        }
        None
    }

    pub fn insert(
        &mut self,
        program: &Compiled,
        machine: &Machine,
        store: &ActivationStore,
        id: ActivationId,
    ) {
        let chunks = self.levels.entry(program.rule(store[id].activation.rule).level).or_default();
        self.len += 1;
        if chunks.is_empty() {
            chunks.push(vec![id]);
            return;
        }
        let (chunk, index) = locate(program, machine, store, chunks, id);
        chunks[chunk].insert(index, id);
        if chunks[chunk].len() > MAX_CHUNK_LENGTH {
            let tail = chunks[chunk].split_off(MAX_CHUNK_LENGTH / 2);
            chunks.insert(chunk + 1, tail);
        }
    }

    pub fn remove(
        &mut self,
        program: &Compiled,
        machine: &Machine,
        store: &ActivationStore,
        id: ActivationId,
    ) {
        let level = program.rule(store[id].activation.rule).level;
        let Some(chunks) = self.levels.get_mut(&level) else { return };
        let (chunk, index) = locate(program, machine, store, chunks, id);
        chunks[chunk].remove(index);
        self.len -= 1;
        if chunks[chunk].is_empty() {
            chunks.remove(chunk);
        }
        if chunks.is_empty() {
            self.levels.remove(&level);
        }
    }
}

/// The chunk, and the index in it, at which a record is or belongs.
fn locate(
    program: &Compiled,
    machine: &Machine,
    store: &ActivationStore,
    chunks: &[Vec<ActivationId>],
    id: ActivationId,
) -> (usize, usize) {
    let sought = &store[id].activation;
    let is_before = |other: &ActivationId| {
        store[*other].activation.in_order(sought, program, machine).then(other.cmp(&id)).is_lt()
    };
    let chunk = chunks.partition_point(|chunk| chunk.last().is_some_and(is_before)).min(chunks.len() - 1);
    (chunk, chunks[chunk].partition_point(is_before))
}
