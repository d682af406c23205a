//! The waiting activations in `order`, so that `random` can take the k-th.

use std::collections::BTreeMap;

use super::store::{ActivationStore, RecordId};
use crate::compile::Compiled;
use crate::eval::Machine;

/// A run is split when it is longer than this, so that an insertion moves little.
const LONGEST_RUN: usize = 1024;

/// For each priority, a sorted list in runs, none of them empty.
#[derive(Clone, Default)]
pub(super) struct RandomAgenda {
    levels: BTreeMap<u32, Vec<Vec<RecordId>>>,
    len: usize,
}

impl RandomAgenda {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn draw(&self, machine: &mut Machine) -> Option<RecordId> {
        let (_, runs) = self.levels.last_key_value()?;
        let mut place = machine.draw(runs.iter().map(Vec::len).sum());
        runs.iter().find_map(|run| {
            let drawn = run.get(place).copied();
            place = place.saturating_sub(run.len());
            drawn
        })
    }

    pub fn insert(&mut self, program: &Compiled, machine: &Machine, store: &ActivationStore, id: RecordId) {
        let runs = self.levels.entry(program.rule(store[id].activation.rule).level).or_default();
        self.len += 1;
        if runs.is_empty() {
            return runs.push(vec![id]);
        }
        let (run, place) = locate(program, machine, store, runs, id);
        runs[run].insert(place, id);
        if runs[run].len() > LONGEST_RUN {
            let tail = runs[run].split_off(LONGEST_RUN / 2);
            runs.insert(run + 1, tail);
        }
    }

    pub fn remove(&mut self, program: &Compiled, machine: &Machine, store: &ActivationStore, id: RecordId) {
        let level = program.rule(store[id].activation.rule).level;
        let Some(runs) = self.levels.get_mut(&level) else { return };
        let (run, place) = locate(program, machine, store, runs, id);
        runs[run].remove(place);
        self.len -= 1;
        if runs[run].is_empty() {
            runs.remove(run);
        }
        if runs.is_empty() {
            self.levels.remove(&level);
        }
    }
}

/// Where a record is, or belongs.
fn locate(
    program: &Compiled,
    machine: &Machine,
    store: &ActivationStore,
    runs: &[Vec<RecordId>],
    id: RecordId,
) -> (usize, usize) {
    let sought = &store[id].activation;
    let is_before = |other: &RecordId| {
        store[*other].activation.in_order(sought, program, machine).then(other.cmp(&id)).is_lt()
    };
    let run = runs.partition_point(|run| run.last().is_some_and(is_before)).min(runs.len() - 1);
    (run, runs[run].partition_point(is_before))
}
