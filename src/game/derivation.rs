//! A game's derived facts, which are a function of its other facts.

use super::settle::Settling;
use crate::compile::{Compiled, RuleId};
use crate::engine::{Audience, act, all_matches};
use crate::error::Result;
use crate::eval::Machine;
use crate::memory::Owner;
use crate::value::KindId;

/// Derived kinds that lean on the absence of none of their number, and the rules that derive them.
pub(crate) struct Stratum {
    pub kinds: Vec<KindId>,
    pub rules: Vec<RuleId>,
    /// Whether those rules read those kinds.
    pub is_recursive: bool,
}

impl Stratum {
    pub fn all(program: &Compiled) -> Vec<Self> {
        let stratum = |kinds: Vec<KindId>| {
            let rules = program.rules_where(|rule| rule.derives.iter().any(|kind| kinds.contains(kind)));
            let is_recursive = program.model.kinds_read_by(&rules).iter().any(|kind| kinds.contains(kind));
            Self { kinds, rules, is_recursive }
        };
        program.model.derived_strata(Owner::Base).into_iter().map(stratum).collect()
    }
}

impl Settling<'_> {
    /// Hides a stratum's facts and derives it afresh, so that only the difference reaches the trail.
    pub fn derive(
        &mut self,
        machine: &mut Machine,
        audience: &mut Audience,
        stratum: &Stratum,
    ) -> Result<()> {
        let facts = machine.memory.hide_all(&stratum.kinds, &machine.heap);
        machine.refuel();
        let result = loop {
            match self.derive_once(machine, audience, stratum) {
                Ok(true) if stratum.is_recursive => {}
                other => break other.map(drop),
            }
        };
        let mark = machine.memory.mark();
        machine.memory.retract_hidden(facts, &machine.heap);
        result.inspect(|()| audience.announce_withdrawals(&self.referee.program, machine, mark))
    }

    /// Says whether more facts are there than before. Only a match that adds a fact counts as a firing.
    fn derive_once(
        &mut self,
        machine: &mut Machine,
        audience: &mut Audience,
        stratum: &Stratum,
    ) -> Result<bool> {
        let (program, mut has_grown) = (&*self.referee.program, false);
        for &rule in &stratum.rules {
            for activation in all_matches(program, machine, rule)? {
                let before = machine.checkpoint();
                act(program, machine, &activation)?;
                for fact in machine.derived.drain(before.derived..) {
                    has_grown |= machine.memory.set_hidden(fact, false, &machine.heap);
                }
                if machine.memory.mark() != before.mark {
                    has_grown = true;
                    self.runaway.check(program, machine.limits.firings, rule)?;
                    self.runaway.count(machine.limits.firings, rule);
                    audience.announce(program, machine, &activation, &before, self.runaway.firings);
                }
            }
        }
        Ok(has_grown)
    }
}
