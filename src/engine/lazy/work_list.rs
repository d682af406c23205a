//! What some changes to the facts leave to be done.

use super::store::{ActivationId, ActivationStore, Dependency};
use crate::compile::{Compiled, PlanId, RuleId, Trigger, Triggers, WatchId};
use crate::eval::{Key, Machine};
use crate::memory::{Change, Row};

#[derive(Clone, Default)]
pub(super) struct WorkList {
    pub seeds: Vec<Seed>,
    /// Plans to start from the values of some variables.
    pub given: Vec<(PlanId, Key)>,
    pub to_retest: Vec<ActivationId>,
    pub to_rematch: Vec<RuleId>,
}

/// A plan to start from a changed fact.
#[derive(Clone, Copy)]
pub(super) struct Seed {
    pub plan: PlanId,
    pub row: Row,
    /// The newest time tag that the plan may join with.
    pub max_tag: u64,
}

impl WorkList {
    #[inline(always)]
    pub fn add_change(
        &mut self,
        program: &Compiled,
        machine: &Machine,
        triggers: &Triggers,
        store: &mut ActivationStore,
        change: Change,
    ) {
        let fact = change.fact;
        triggers.find_due(change, &machine.memory, &machine.heap, |trigger| match trigger {
            Trigger::Seed(plan) => {
                self.seeds.push(Seed { plan, row: fact.row, max_tag: machine.memory.tag(fact) })
            }
            Trigger::Watch(id) => self.add_watched_change(program, machine, store, id, change),
        });
    }

    /// A fact has changed that a rule reads inside a `not`, an aggregate or a function.
    #[inline(never)]
    pub fn add_watched_change(
        &mut self,
        program: &Compiled,
        machine: &Machine,
        store: &mut ActivationStore,
        id: WatchId,
        Change { fact, added }: Change,
    ) {
        let watch = program.watch(id);
        let memory = &machine.memory;
        if watch.polarity.can_hinder(added) {
            let dependency = Dependency::of_fact(program, id, memory.fields(fact), &machine.heap);
            self.to_retest.extend(store.dependents_of(dependency));
        }
        if !watch.polarity.can_help(added) {
            return;
        }
        if let Some(plan) = watch.reseed {
            self.seeds.push(Seed { plan, row: fact.row, max_tag: memory.clock() });
        } else if self.to_rematch.last() != Some(&watch.rule) {
            self.to_rematch.push(watch.rule);
        }
    }
}

/// Empties a list, and returns its items in order, each once.
pub(super) fn take_sorted<T: Ord>(list: &mut Vec<T>) -> Vec<T> {
    list.sort_unstable();
    list.dedup();
    std::mem::take(list)
}
