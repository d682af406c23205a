//! Truth maintenance by DRed, "delete and rederive". First hide every derived fact that depends on a
//! change, then restore those that still have support, and retract the rest.
//!
//! Counting supports would be simpler, but two derived facts could then keep each other alive.

use rustc_hash::FxHashSet;

use super::LazyMatcher;
use super::store::{ActivationId, Dependency};
use crate::compile::{Compiled, Trigger};
use crate::eval::Machine;
use crate::memory::{Change, FactRef, Mark};
use crate::source::Result;
use crate::value::KindId;

impl LazyMatcher {
    #[inline(never)]
    pub(super) fn delete_and_rederive(&mut self, program: &Compiled, machine: &mut Machine) -> Result<()> {
        let mut suspects = Vec::new();
        let mut seen = Mark::COMMITTED;
        for stratum in 0..self.strata.len() {
            for &change in machine.memory.changes_since(seen) {
                self.add_suspects(program, machine, change, &mut suspects);
            }
            seen = machine.memory.mark();
            if !suspects.is_empty() {
                let kinds = self.strata[stratum].clone();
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
        suspects: &mut Vec<ActivationId>,
    ) {
        if !added {
            suspects.extend(self.store.dependents_of(Dependency::Matched(machine.memory.tag(fact))));
        }
        let fields = machine.memory.fields(fact);
        program.triggers(program.owner).find(fact.kind, fields, &machine.heap, |trigger| {
            if let Trigger::Watch(id) = trigger
                && program.watch(id).polarity.can_hinder(added)
                && program.rule(program.watch(id).rule).derives
            {
                suspects.extend(self.store.dependents_of(Dependency::of_fact(
                    program,
                    id,
                    fields,
                    &machine.heap,
                )));
            }
        });
    }

    /// Hides the facts of these kinds that the suspects derived, and all that depend on those.
    fn hide(
        &mut self,
        program: &Compiled,
        machine: &mut Machine,
        kinds: &[KindId],
        mut suspects: Vec<ActivationId>,
    ) -> Vec<FactRef> {
        let mut hidden = Vec::new();
        let mut seen = FxHashSet::default();
        while let Some(id) = suspects.pop() {
            if !seen.insert(id) {
                continue;
            }
            for fact in self.store[id].derived.clone() {
                if kinds.contains(&fact.kind) && machine.memory.set_hidden(fact, true, &machine.heap) {
                    hidden.push(fact);
                    self.add_suspects(program, machine, Change { fact, added: false }, &mut suspects);
                }
            }
        }
        hidden
    }

    fn restore(&mut self, program: &Compiled, machine: &mut Machine, hidden: &[FactRef]) -> Result<()> {
        let mut candidates = Vec::new();
        for &fact in hidden {
            candidates.extend(self.store.dependents_of(Dependency::Derived(machine.memory.tag(fact))));
        }
        while let Some(id) = candidates.pop() {
            let mut derived = self.store[id].derived.clone();
            derived.retain(|fact| machine.memory.table(fact.kind).is_hidden(fact.row));
            if derived.is_empty() || self.recheck(program, machine, id)?.is_none() {
                continue;
            }
            for fact in derived {
                machine.memory.set_hidden(fact, false, &machine.heap);
                // The fact is back, so retest the activations that hiding it had put in doubt.
                self.add_suspects(program, machine, Change { fact, added: false }, &mut candidates);
            }
        }
        Ok(())
    }
}
