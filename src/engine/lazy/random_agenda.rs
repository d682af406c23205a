//! The agenda of the `random` strategy. It is sorted, so that a seeded draw of the k-th activation gives
//! the same one as in the naive matcher.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use super::store::{ActivationId, ActivationStore};
use crate::compile::{Compiled, ModuleId, RuleId};
use crate::eval::Machine;

/// A chunk is split when it is longer than this, so that an insertion moves little.
const MAX_CHUNK_LENGTH: usize = 1024;

/// The activations that share a module, a priority and a section. Sorting by this keeps a module's lists together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct ListKey {
    module: Option<ModuleId>,
    level: u32,
    /// A section is a stretch of the rules, as written, that are all in one module or all outside any.
    section: u32,
}

/// Sorted lists in chunks, none of them empty.
#[derive(Clone)]
pub(super) struct RandomAgenda {
    lists: BTreeMap<ListKey, Vec<Vec<ActivationId>>>,
    /// The section of each rule. Empty if there are no modules.
    sections: Vec<u32>,
    len: usize,
}

impl RandomAgenda {
    pub fn new(program: &Compiled) -> Self {
        let mut sections = Vec::new();
        if !program.model.modules.is_empty() {
            for (section, rules) in (0..).zip(program.model.rules.chunk_by(|a, b| a.module == b.module)) {
                sections.extend(std::iter::repeat_n(section, rules.len()));
            }
        }
        Self { lists: BTreeMap::new(), sections, len: 0 }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn has_any(&self, module: ModuleId) -> bool {
        self.highest_level(Some(module)).is_some()
    }

    /// Draws among the activations of the highest priority that are in `focus` or outside any module.
    pub fn draw(&self, machine: &mut Machine, focus: Option<ModuleId>) -> Option<ActivationId> {
        let level = self.highest_level(None).max(self.highest_level(focus))?;
        let lists_of = |module| {
            self.lists
                .range(ListKey { module, level, section: 0 }..=ListKey { module, level, section: u32::MAX })
        };
        let mut lists: SmallVec<[_; 4]> = lists_of(None).collect();
        if focus.is_some() {
            lists.extend(lists_of(focus));
            lists.sort_by_key(|(key, _)| key.section);
        }
        let chunks = || lists.iter().flat_map(|(_, chunks)| chunks.iter());
        let mut index = machine.draw(chunks().map(Vec::len).sum());
        for chunk in chunks() {
            if index < chunk.len() {
                return Some(chunk[index]);
            }
            index -= chunk.len();
        }
        None
    }

    fn highest_level(&self, module: Option<ModuleId>) -> Option<u32> {
        let (last, _) =
            self.lists.range(..=ListKey { module, level: u32::MAX, section: u32::MAX }).next_back()?;
        if last.module == module { Some(last.level) } else { None }
    }

    fn key(&self, program: &Compiled, rule: RuleId) -> ListKey {
        let section = self.sections.get(rule.index()).copied().unwrap_or(0);
        ListKey { module: program.definition(rule).module, level: program.rule(rule).level, section }
    }

    pub fn insert(
        &mut self,
        program: &Compiled,
        machine: &Machine,
        store: &ActivationStore,
        id: ActivationId,
    ) {
        let chunks = self.lists.entry(self.key(program, store[id].activation.rule)).or_default();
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
        let key = self.key(program, store[id].activation.rule);
        let Some(chunks) = self.lists.get_mut(&key) else { return };
        let (chunk, index) = locate(program, machine, store, chunks, id);
        chunks[chunk].remove(index);
        self.len -= 1;
        if chunks[chunk].is_empty() {
            chunks.remove(chunk);
        }
        if chunks.is_empty() {
            self.lists.remove(&key);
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
