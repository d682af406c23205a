//! A game's derived facts, which are a function of its other facts.

use super::settle::Settling;
use crate::compile::{Compiled, Owner, RuleId};
use crate::engine::{EventSink, act, all_matches};
use crate::eval::Machine;
use crate::source::Result;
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
    pub fn derive(&mut self, machine: &mut Machine, sink: &mut EventSink, stratum: &Stratum) -> Result<()> {
        let facts = machine.memory.hide_all(&stratum.kinds, &machine.heap);
        machine.reset_step_budget();
        let result = loop {
            match self.derive_once(machine, sink, stratum) {
                Ok(true) if stratum.is_recursive => {}
                other => break other.map(drop),
            }
        };
        let mark = machine.memory.mark();
        machine.memory.retract_hidden(facts, &machine.heap);
        result.inspect(|()| sink.report_withdrawals(&self.referee.program, machine, mark))
    }

    /// Says whether more facts are there than before. Only a match that adds a fact counts as a firing.
    fn derive_once(
        &mut self,
        machine: &mut Machine,
        sink: &mut EventSink,
        stratum: &Stratum,
    ) -> Result<bool> {
        let program = &*self.referee.program;
        let mut has_grown = false;
        for &rule in &stratum.rules {
            for activation in all_matches(program, machine, rule)? {
                let before = machine.checkpoint();
                act(program, machine, &activation)?;
                for fact in machine.derived.drain(before.derived..) {
                    has_grown |= machine.memory.set_hidden(fact, false, &machine.heap);
                }
                if machine.memory.mark() != before.mark {
                    has_grown = true;
                    self.firing_limit.check(program, machine.limits.firings, rule)?;
                    self.firing_limit.count(machine.limits.firings, rule);
                    sink.report_firing(program, machine, &activation, &before, self.firing_limit.firings);
                }
            }
        }
        Ok(has_grown)
    }
}
