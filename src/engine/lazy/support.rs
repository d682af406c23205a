//! Truth maintenance by DRed, "delete and rederive". First hide every derived fact that depends on a
//! change, then restore those that still have support, and retract the rest.
//!
//! Counting supports would be simpler, but two derived facts could then keep each other alive.
//!
//! Ranks keep the hiding small. Every derived fact has a support whose own facts all have lower ranks, and so
//! cannot rest on it. A fact that still has such a support stays, and nothing that rests on it is touched.

use smallvec::SmallVec;

use super::LazyMatcher;
use super::store::{ActivationId, Dependency};
use crate::compile::{Compiled, Trigger};
use crate::eval::Machine;
use crate::memory::{Change, FactRef, Mark};
use crate::source::Result;
use crate::value::KindId;

type Suspects = SmallVec<[ActivationId; 8]>;

impl LazyMatcher {
    #[inline(never)]
    pub(super) fn delete_and_rederive(&mut self, program: &Compiled, machine: &mut Machine) -> Result<()> {
        let mut suspects = Suspects::new();
        let mut seen = Mark::COMMITTED;
        for stratum in 0..self.strata.len() {
            for &change in machine.memory.changes_since(seen) {
                self.add_suspects(program, machine, change, &mut suspects);
            }
            seen = machine.memory.mark();
            let listed = self.work.to_retest.len();
            self.follow_aggregates(program, machine);
            suspects.extend_from_slice(&self.work.to_retest[listed..]);
            if !suspects.is_empty() {
                let kinds = SmallVec::<[KindId; 8]>::from_slice(&self.strata[stratum]);
                let hidden = self.hide(program, machine, &kinds, suspects.clone());
                let restored = self.restore(program, machine, &hidden);
                machine.memory.retract_hidden(hidden, &machine.heap);
                restored?;
            }
        }
        Ok(())
    }

    /// Adds the supporting activations that a change could end.
    fn add_suspects(
        &mut self,
        program: &Compiled,
        machine: &Machine,
        Change { fact, added }: Change,
        suspects: &mut Suspects,
    ) {
        if !added {
            suspects
                .extend_from_slice(self.store.dependents_of(Dependency::Matched(machine.memory.tag(fact))));
        }
        let fields = machine.memory.fields(fact);
        program.triggers(program.owner).find(fact.kind, fields, &machine.heap, |trigger| {
            if let Trigger::Watch(id) = trigger
                && program.watch(id).polarity.can_hinder(added)
                && program.rule(program.watch(id).rule).derives
            {
                suspects.extend_from_slice(self.store.dependents_of(Dependency::of_fact(
                    program,
                    id,
                    fields,
                    &machine.heap,
                )));
            }
        });
    }

    /// Hides the facts of these kinds that the suspects derived, and all that depend on those, unless they
    /// have a support of lower rank.
    fn hide(
        &mut self,
        program: &Compiled,
        machine: &mut Machine,
        kinds: &[KindId],
        mut suspects: Suspects,
    ) -> Vec<FactRef> {
        let mut hidden = Vec::new();
        while let Some(id) = suspects.pop() {
            for fact in self.store[id].derived.clone() {
                if kinds.contains(&fact.kind)
                    && machine.memory.is_live(fact)
                    && !self.has_lower_support(program, machine, kinds, fact)
                {
                    machine.memory.set_hidden(fact, true, &machine.heap);
                    self.ranks.forget(fact, &machine.memory);
                    hidden.push(fact);
                    self.add_suspects(program, machine, Change { fact, added: false }, &mut suspects);
                }
            }
        }
        hidden
    }

    /// Drops the supports that it finds gone, and puts the one that it finds first.
    fn has_lower_support(
        &mut self,
        program: &Compiled,
        machine: &mut Machine,
        kinds: &[KindId],
        fact: FactRef,
    ) -> bool {
        let tag = machine.memory.tag(fact);
        let rank = self.ranks.of(fact, &machine.memory);
        let mut supports = self.store.take_supports(tag);
        let mut index = 0;
        while let Some(&id) = supports.get(index) {
            let memory = &machine.memory;
            let is_gone = |own: FactRef| !memory.is_live(own) && !memory.table(own.kind).is_hidden(own.row);
            let support = self.store.get(id).map(|stored| &stored.activation);
            let Some(support) = support.filter(|support| !support.facts(program).any(is_gone)) else {
                supports.swap_remove(index);
                continue;
            };
            let is_lower = |own: FactRef| !kinds.contains(&own.kind) || self.ranks.of(own, memory) < rank;
            if !program.rule(support.rule).has_nested_recursion
                && support.facts(program).all(is_lower)
                && matches!(self.recheck(program, machine, id), Ok(Some(_)))
            {
                supports.swap(0, index);
                break;
            }
            index += 1;
        }
        let is_found = index < supports.len();
        self.store.put_back_supports(tag, supports);
        is_found
    }

    fn restore(&mut self, program: &Compiled, machine: &mut Machine, hidden: &[FactRef]) -> Result<()> {
        let mut candidates = Suspects::new();
        for &fact in hidden {
            candidates
                .extend_from_slice(self.store.dependents_of(Dependency::Derived(machine.memory.tag(fact))));
        }
        while let Some(id) = candidates.pop() {
            let mut derived = self.store[id].derived.clone();
            derived.retain(|fact| machine.memory.table(fact.kind).is_hidden(fact.row));
            if derived.is_empty() || self.recheck(program, machine, id)?.is_none() {
                continue;
            }
            for fact in derived {
                machine.memory.set_hidden(fact, false, &machine.heap);
                self.ranks.raise(fact, &machine.memory);
                // The fact is back, so retest the activations that hiding it had put in doubt.
                self.add_suspects(program, machine, Change { fact, added: false }, &mut candidates);
            }
        }
        Ok(())
    }
}
