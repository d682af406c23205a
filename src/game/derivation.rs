//! A game's derived facts, which are a function of its other facts.

use crate::compile::{Compiled, Owner, RuleId};
use crate::engine::{EventSink, FiringLimit, act, all_matches};
use crate::eval::Machine;
use crate::source::Result;
use crate::value::KindId;

/// One stratum of the derived kinds, as in stratified Datalog, and the rules that derive them.
///
/// No kind in a stratum depends on the absence of a fact in the same stratum. So the strata are derived in
/// order, each by naive bottom-up evaluation: its rules run until they add no fact.
pub(crate) struct Stratum {
    pub kinds: Vec<KindId>,
    pub rules: Vec<RuleId>,
    /// Whether those rules read those kinds.
    pub is_recursive: bool,
}

impl Stratum {
    /// The game's strata, in the order that they are derived.
    pub fn all(program: &Compiled) -> Vec<Self> {
        let mut strata = Vec::new();
        for kinds in program.model.derived_strata(Owner::Base) {
            let rules = program.rules_where(|rule| rule.derives.iter().any(|kind| kinds.contains(kind)));
            let is_recursive = program.model.kinds_read_by(&rules).iter().any(|kind| kinds.contains(kind));
            strata.push(Self { kinds, rules, is_recursive });
        }
        strata
    }

    /// Derives the stratum afresh. Its old facts are only hidden meanwhile, so that the undo trail
    /// records just the facts that appear or disappear.
    pub(super) fn derive(
        &self,
        program: &Compiled,
        machine: &mut Machine,
        sink: &mut EventSink,
        firing_limit: &mut FiringLimit,
    ) -> Result<()> {
        let old_facts = machine.memory.hide_all(&self.kinds, &machine.heap);
        machine.reset_step_budget();
        let mut has_grown = self.derive_once(program, machine, sink, firing_limit);
        while self.is_recursive && matches!(has_grown, Ok(true)) {
            has_grown = self.derive_once(program, machine, sink, firing_limit);
        }
        // No fact may stay hidden, even after an error.
        let mark = machine.memory.mark();
        machine.memory.retract_hidden(old_facts, &machine.heap);
        has_grown?;
        sink.report_withdrawals(program, machine, mark);
        Ok(())
    }

    /// Runs each rule once, and says whether more facts are visible. Only a match that adds a fact
    /// counts as a firing.
    fn derive_once(
        &self,
        program: &Compiled,
        machine: &mut Machine,
        sink: &mut EventSink,
        firing_limit: &mut FiringLimit,
    ) -> Result<bool> {
        let mut has_grown = false;
        for &rule in &self.rules {
            for activation in all_matches(program, machine, rule)? {
                let before = machine.checkpoint();
                act(program, machine, &activation)?;
                for fact in machine.derived.drain(before.derived..) {
                    has_grown |= machine.memory.set_hidden(fact, false, &machine.heap);
                }
                if machine.memory.mark() != before.mark {
                    has_grown = true;
                    firing_limit.check(program, machine.limits.firings, rule)?;
                    firing_limit.count(machine.limits.firings, rule);
                    sink.report_firing(program, machine, &activation, &before, firing_limit.firings);
                }
            }
        }
        Ok(has_grown)
    }
}
