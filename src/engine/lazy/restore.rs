//! Writes the lazy matcher's state as a [`MatchHistory`], and rebuilds it from one.
//!
//! Suspended joins are not saved. They are started again, and pass over the matches that have fired.

use rustc_hash::{FxHashMap, FxHashSet};

use super::LazyMatcher;
use super::fired_set::FiredSet;
use super::store::{ActivationId, Added};
use crate::compile::ir::Role;
use crate::compile::{Compiled, RuleId, Strategy, Trigger};
use crate::engine::{Activation, Births, Fired, Identity, MatchHistory, Registers, first_match};
use crate::eval::Machine;
use crate::memory::{Change, FactRef, NO_ROW};
use crate::source::Result;
use crate::value::Word;

impl LazyMatcher {
    pub(super) fn write_history(
        &self,
        program: &Compiled,
        machine: &mut Machine,
        is_up_to_date: bool,
    ) -> MatchHistory {
        let fired_set = self.fired_set.as_ref().expect("the caller has checked that history is kept");
        let mut history = MatchHistory::default();
        let mut fired_through = fired_set.fired_through.clone();
        for rule in ordinary_rules(program) {
            if program.rule(rule).is_volatile() && self.strategy.uses_births() {
                history.dated_rules.push(rule);
            }
            let is_exhausted = is_up_to_date && self.agenda.is_empty_in(program.definition(rule).module);
            if is_exhausted && self.finds_once(program, rule) {
                fired_through.insert(rule, machine.memory.clock());
            }
        }

        let mut supports = FxHashSet::default();
        for stored in self.store.records() {
            let activation = &stored.activation;
            if !activation.has_its_facts(program, &machine.memory) {
                continue;
            }
            let identity = activation.identity(program, machine);
            if stored.has_fired {
                let live =
                    stored.derived.iter().filter(|fact| fact.row != NO_ROW && machine.memory.is_live(**fact));
                let derived = live.map(|&fact| machine.memory.tag(fact)).collect();
                if self.finds_once(program, activation.rule) {
                    supports.insert(identity.clone());
                }
                history.fired.push(Fired { identity, derived });
            } else if program.rule(activation.rule).is_volatile() && self.strategy.uses_births() {
                history.births.push((identity, stored.birth));
            }
        }
        for identity in &fired_set.identities {
            let is_covered =
                fired_through.get(&identity.rule()).is_some_and(|&last| identity.newest_tag(program) <= last);
            if !is_covered && !supports.contains(identity) {
                history.fired.push(Fired { identity: identity.clone(), derived: Vec::new() });
            }
        }
        history.fired_through = fired_through.into_iter().collect();
        history
    }

    pub(super) fn read_history(
        &mut self,
        program: &Compiled,
        machine: &mut Machine,
        history: MatchHistory,
        births: &Births,
        cycle: u64,
    ) -> Result<()> {
        let mut facts = machine.memory.facts_of(&program.model.kinds_where(|_| true));
        facts.sort_unstable_by_key(|&fact| machine.memory.tag(fact));
        let by_tag: FxHashMap<u64, FactRef> =
            facts.iter().map(|&fact| (machine.memory.tag(fact), fact)).collect();

        let mut fired_set = FiredSet::default();
        fired_set.fired_through.extend(history.fired_through);
        for Fired { identity, derived } in history.fired {
            let finds_once = self.finds_once(program, identity.rule());
            if (!finds_once || !derived.is_empty())
                && let Some(id) = self.add_record(program, machine, &identity, 0, &by_tag)?
            {
                let derived: Vec<FactRef> = derived.iter().map(|tag| by_tag[tag]).collect();
                self.store.mark_fired(program, &machine.memory, id, &derived);
            }
            if finds_once {
                fired_set.resumed_rules.insert(identity.rule());
                fired_set.identities.insert(identity);
            }
        }
        for (identity, birth) in history.births {
            if program.rule(identity.rule()).is_volatile()
                && let Some(id) = self.add_record(program, machine, &identity, birth, &by_tag)?
            {
                self.schedule(program, machine, id);
            }
        }
        let fired_through = fired_set.fired_through.clone();
        self.fired_set = Some(Box::new(fired_set));

        // For each rule that is seeded fact by fact, the newest tag that needs no seed.
        let mut seeded_after = vec![u64::MAX; program.rules.len()];
        for id in ordinary_rules(program) {
            let rule = program.rule(id);
            if let Some(&last) = fired_through.get(&id) {
                seeded_after[id.index()] = last;
            } else if self.strategy.uses_births() && !rule.is_volatile() && !rule.patterns.is_empty() {
                seeded_after[id.index()] = 0;
            } else {
                self.cycle = if rule.is_volatile() { cycle } else { 0 };
                machine.reset_step_budget();
                self.rematch(program, machine, id)?;
            }
        }
        for fact in facts {
            self.seed_again(program, machine, fact, &seeded_after, births)?;
        }
        self.cycle = cycle;
        self.ranks.resumed_at = machine.memory.clock();
        Ok(())
    }

    /// Whether the rule's fired activations are kept in the [`FiredSet`], and not in the store.
    fn finds_once(&self, program: &Compiled, id: RuleId) -> bool {
        let rule = program.rule(id);
        !(rule.is_volatile() || rule.may_repeat || self.strategy == Strategy::Random)
    }

    /// Adds a record for an activation, unless it no longer holds.
    fn add_record(
        &mut self,
        program: &Compiled,
        machine: &mut Machine,
        identity: &Identity,
        birth: u64,
        by_tag: &FxHashMap<u64, FactRef>,
    ) -> Result<Option<ActivationId>> {
        let rule = program.rule(identity.rule());
        let mut registers = Registers::from_elem(Word::NOTHING, rule.match_size);
        for (&(_, slot), tag) in rule.patterns.iter().zip(identity.tags(program)) {
            registers[slot.index()] = Word::index(by_tag[&tag].row.index());
        }
        for (slot, &value) in rule.values.iter().zip(identity.values(program)) {
            registers[slot.index()] = value;
        }
        let mut activation = Activation { rule: identity.rule(), registers };
        // This binds the other variables, by which the record is filed under the rule's watches.
        if rule.is_volatile() {
            machine.reset_step_budget();
            match first_match(program, machine, activation.rule, rule.recheck, &activation.registers)? {
                Some(holding) => activation = holding,
                None => return Ok(None),
            }
        }
        match self.store.add(program, machine, &activation, birth) {
            Added::New(id) => Ok(Some(id)),
            Added::Known(_) => Ok(None),
        }
    }

    /// Starts the plans that a fact started when it was added.
    fn seed_again(
        &mut self,
        program: &Compiled,
        machine: &mut Machine,
        fact: FactRef,
        seeded_after: &[u64],
        births: &Births,
    ) -> Result<()> {
        let tag = machine.memory.tag(fact);
        let mut plans = Vec::new();
        let addition = Change { fact, added: true };
        program.triggers(program.owner).find_due(addition, &machine.memory, &machine.heap, |trigger| {
            if let Trigger::Seed(plan) = trigger
                && tag > seeded_after[program.plan(plan).rule.index()]
            {
                plans.push(plan);
            }
        });
        self.cycle = births.of(tag);
        for plan in plans {
            machine.reset_step_budget();
            self.seed(program, machine, plan, fact.row, tag)?;
        }
        Ok(())
    }
}

fn ordinary_rules(program: &Compiled) -> Vec<RuleId> {
    program.rules_where(|rule| matches!(rule.role, Role::Ordinary))
}
