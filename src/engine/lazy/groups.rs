//! The matches of a view in groups by key, each with what its aggregate needs.

use std::cmp::Ordering;

use rustc_hash::FxHashMap;
use slotmap::SecondaryMap;

use super::store::{ActivationId, ActivationStore};
use crate::compile::{Compiled, Summary, View};
use crate::engine::Activation;
use crate::eval::{Aggregate, Key, Machine, arithmetic, stored_key};
use crate::memory::{NO_NODE, Nodes, Treaps};
use crate::syntax::ast::Arithmetic;
use crate::value::Word;

#[derive(Clone, Default)]
pub(super) struct Groups {
    by_key: FxHashMap<Key, Group>,
    /// For `min`, `max` and `first`, a tree for each group, whose least node gives the result.
    trees: Treaps,
    members: Vec<Member>,
    free_nodes: Vec<u32>,
    node_of: SecondaryMap<ActivationId, u32>,
}

#[derive(Clone, Default)]
struct Group {
    count: usize,
    /// How many items have no value.
    missing: usize,
    sum: i128,
    /// The sum of the items' sizes. While that fits in an int, no order of adding them overflows.
    magnitude: i128,
    root: Option<u32>,
}

#[derive(Clone, Copy)]
struct Member {
    id: ActivationId,
    item: Word,
}

/// A sum that only adding afresh gets right: it has a float, which rounds, or it may overflow.
pub(super) struct InexactSum;

/// Sorts by item, best first, and then in match order.
struct MemberOrder<'a> {
    summary: Summary,
    members: &'a [Member],
    store: &'a ActivationStore,
    program: &'a Compiled,
    machine: &'a Machine,
}

impl Nodes for MemberOrder<'_> {
    fn compare(&self, a: u32, b: u32) -> Ordering {
        let first = self.members[a as usize];
        let second = self.members[b as usize];
        let by_item = match self.summary {
            Summary::Aggregate(Aggregate::Min) => self.machine.heap.compare(first.item, second.item),
            Summary::Aggregate(Aggregate::Max) => self.machine.heap.compare(second.item, first.item),
            _ => Ordering::Equal,
        };
        let by_match = || {
            self.store[first.id].activation.in_order(
                &self.store[second.id].activation,
                self.program,
                self.machine,
            )
        };
        by_item.then_with(by_match).then(a.cmp(&b))
    }
}

impl Groups {
    /// Adds a match that is in the store, and returns its key.
    pub fn add(
        &mut self,
        program: &Compiled,
        machine: &mut Machine,
        view: &View,
        store: &ActivationStore,
        id: ActivationId,
    ) -> Result<Key, InexactSum> {
        let (key, item) = key_and_item(view, &store[id].activation, machine);
        let group = self.by_key.entry(key.clone()).or_default();
        group.count += 1;
        group.missing += usize::from(item == Word::NOTHING);
        if is_sum(view) && item != Word::NOTHING {
            let term = i128::from(machine.heap.as_int(item).ok_or(InexactSum)?);
            group.sum += term;
            group.magnitude += term.abs();
            if group.magnitude > i128::from(i64::MAX) {
                return Err(InexactSum);
            }
        }
        if is_ordered(view) {
            let member = Member { id, item };
            let node = self.free_nodes.pop().unwrap_or_else(|| {
                self.members.push(member);
                self.members.len() as u32 - 1
            });
            self.members[node as usize] = member;
            self.node_of.insert(id, node);
            let mut order =
                MemberOrder { summary: view.summary, members: &self.members, store, program, machine };
            group.root = Some(self.trees.insert(group.root.unwrap_or(NO_NODE), node, &mut order));
        }
        Ok(key)
    }

    /// Removes a match that is still in the store, and returns its key.
    pub fn remove(
        &mut self,
        program: &Compiled,
        machine: &mut Machine,
        view: &View,
        store: &ActivationStore,
        id: ActivationId,
    ) -> Key {
        let (key, item) = key_and_item(view, &store[id].activation, machine);
        let group = self.by_key.get_mut(&key).expect("every match is in a group");
        group.count -= 1;
        group.missing -= usize::from(item == Word::NOTHING);
        if is_sum(view)
            && let Some(term) = machine.heap.as_int(item)
        {
            group.sum -= i128::from(term);
            group.magnitude -= i128::from(term).abs();
        }
        if let Some(node) = self.node_of.remove(id)
            && let Some(root) = group.root
        {
            let mut order =
                MemberOrder { summary: view.summary, members: &self.members, store, program, machine };
            group.root = Some(self.trees.remove(root, node, &mut order));
            self.free_nodes.push(node);
        }
        if group.count == 0 {
            self.by_key.remove(&key);
        }
        key
    }

    /// The subquery's result for a key. `None` if nothing matches.
    pub fn result(&self, view: &View, key: &Key, machine: &mut Machine) -> Option<Word> {
        let group = self.by_key.get(key)?;
        let best = group.root.map(|root| self.members[self.trees.first(root) as usize].item);
        let Summary::Aggregate(aggregate) = view.summary else { return Some(Word::TRUE) };
        let count = Word::index(group.count);
        match aggregate {
            Aggregate::Count => Some(count),
            Aggregate::First => best,
            _ if group.missing > 0 => Some(Word::NOTHING),
            Aggregate::Sum => Some(machine.heap.int(group.sum as i64)),
            Aggregate::Mean => {
                let sum = machine.heap.int(group.sum as i64);
                arithmetic(Arithmetic::Divide, sum, count, &mut machine.heap).ok()
            }
            _ => best,
        }
    }

    pub fn key_words(&self) -> impl Iterator<Item = Word> {
        self.by_key.keys().flatten().copied()
    }
}

fn key_and_item(view: &View, found: &Activation, machine: &mut Machine) -> (Key, Word) {
    let registers = &found.registers;
    let key = stored_key(view.key.iter().map(|slot| registers[slot.index()]), &mut machine.heap);
    if view.has_item.is_some_and(|slot| registers[slot.index()] == Word::FALSE) {
        return (key, Word::NOTHING);
    }
    (key, view.item.map_or(Word::TRUE, |slot| registers[slot.index()]))
}

fn is_sum(view: &View) -> bool {
    matches!(view.summary, Summary::Aggregate(Aggregate::Sum | Aggregate::Mean))
}

fn is_ordered(view: &View) -> bool {
    matches!(view.summary, Summary::Aggregate(Aggregate::Min | Aggregate::Max | Aggregate::First))
}
