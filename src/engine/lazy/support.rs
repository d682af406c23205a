//! Truth maintenance: doubt all that leaned on a change, then trust again what is still supported.
//!
//! Counting supports would let two derived facts keep each other alive.

use rustc_hash::FxHashSet;

use super::Lazy;
use super::store::{Heading, RecordId};
use crate::compile::{Compiled, Trigger};
use crate::eval::Machine;
use crate::memory::{Change, FactRef, Mark};
use crate::source::Result;
use crate::value::KindId;

impl Lazy {
    #[inline]
    pub fn withdraw(&mut self, program: &Compiled, machine: &mut Machine) -> Result<()> {
        if self.strata.is_empty() { Ok(()) } else { self.withdraw_by_stratum(program, machine) }
    }

    #[inline(never)]
    fn withdraw_by_stratum(&mut self, program: &Compiled, machine: &mut Machine) -> Result<()> {
        let mut shaken = Vec::new();
        let mut seen = Mark::COMMITTED;
        for stratum in 0..self.strata.len() {
            for &change in machine.memory.changes_since(seen) {
                self.add_shaken(program, machine, change, &mut shaken);
            }
            seen = machine.memory.mark();
            if !shaken.is_empty() {
                let kinds = self.strata[stratum].clone();
                let hidden = self.hide(program, machine, &kinds, shaken.clone());
                let restored = self.restore(program, machine, &hidden);
                machine.memory.retract_hidden(hidden, &machine.heap);
                restored?;
            }
        }
        Ok(())
    }

    /// Adds the supports that a change could undo.
    fn add_shaken(
        &mut self,
        program: &Compiled,
        machine: &Machine,
        Change { fact, added }: Change,
        shaken: &mut Vec<RecordId>,
    ) {
        if !added {
            shaken.extend(self.store.filed_under(Heading::Matched(machine.memory.tag(fact))));
        }
        let fields = machine.memory.fields(fact);
        program.triggers(program.owner).find(fact.kind, fields, &machine.heap, |trigger| {
            if let Trigger::Watch(id) = trigger
                && program.watch(id).polarity.can_hinder(added)
                && program.rule(program.watch(id).rule).derives
            {
                shaken.extend(self.store.filed_under(Heading::of_fact(program, id, fields, &machine.heap)));
            }
        });
    }

    /// Hides the facts of these kinds that shaken supports derived, and all that lean on those.
    fn hide(
        &mut self,
        program: &Compiled,
        machine: &mut Machine,
        kinds: &[KindId],
        mut shaken: Vec<RecordId>,
    ) -> Vec<FactRef> {
        let mut hidden = Vec::new();
        let mut seen = FxHashSet::default();
        while let Some(id) = shaken.pop() {
            let derived = if seen.insert(id) { self.store[id].derived.clone() } else { Vec::new() };
            for fact in derived.into_iter().filter(|fact| kinds.contains(&fact.kind)) {
                if machine.memory.set_hidden(fact, true, &machine.heap) {
                    hidden.push(fact);
                    self.add_shaken(program, machine, Change { fact, added: false }, &mut shaken);
                }
            }
        }
        hidden
    }

    fn restore(&mut self, program: &Compiled, machine: &mut Machine, hidden: &[FactRef]) -> Result<()> {
        let mut candidates = Vec::new();
        for &fact in hidden {
            candidates.extend(self.store.filed_under(Heading::Derived(machine.memory.tag(fact))));
        }
        while let Some(id) = candidates.pop() {
            let mut derived = self.store[id].derived.clone();
            derived.retain(|fact| machine.memory.table(fact.kind).is_hidden(fact.row));
            if derived.is_empty() || self.recheck(program, machine, id)?.is_none() {
                continue;
            }
            for fact in derived {
                machine.memory.set_hidden(fact, false, &machine.heap);
                // What its absence could undo, its return can mend.
                self.add_shaken(program, machine, Change { fact, added: false }, &mut candidates);
            }
        }
        Ok(())
    }
}
