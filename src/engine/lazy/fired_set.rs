//! The fired activations that the store has no record of.
//!
//! Such an activation is found only once, so refraction needs no record of it. But a resumed run matches afresh,
//! and would find it again. So a run that can be saved keeps this set.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::compile::{Compiled, RuleId};
use crate::engine::{Activation, Identity};
use crate::eval::{Frame, Machine};
use crate::value::Word;

#[derive(Clone, Default)]
pub(super) struct FiredSet {
    /// Some may have lost a fact since the last sweep.
    pub identities: FxHashSet<Identity>,
    /// See [`MatchHistory::fired_through`](crate::engine::MatchHistory::fired_through).
    pub fired_through: FxHashMap<RuleId, u64>,
    /// The rules that had activations in the set when the run was resumed.
    pub resumed_rules: FxHashSet<RuleId>,
    len_after_sweep: usize,
}

impl FiredSet {
    #[inline(never)]
    pub fn add(&mut self, program: &Compiled, machine: &mut Machine, fired: &Activation) {
        if !fired.has_its_facts(program, &machine.memory) {
            return;
        }
        self.identities.insert(fired.identity(program, machine));
        if self.identities.len() > 2 * self.len_after_sweep + machine.memory.count() + 1024 {
            let memory = &machine.memory;
            let facts = memory.facts_of(&program.model.kinds_where(|_| true));
            let live: FxHashSet<u64> = facts.into_iter().map(|fact| memory.tag(fact)).collect();
            self.identities.retain(|identity| identity.tags(program).all(|tag| live.contains(&tag)));
            self.len_after_sweep = self.identities.len();
        }
    }

    /// `frame` holds a match of the rule.
    #[inline(never)]
    pub fn fired_before_resuming(
        &self,
        program: &Compiled,
        machine: &mut Machine,
        rule: RuleId,
        frame: &Frame,
    ) -> bool {
        if !self.resumed_rules.contains(&rule) {
            return false;
        }
        let found = Activation::new(program, rule, machine.registers(frame));
        self.identities.contains(&found.identity(program, machine))
    }

    pub fn words(&self) -> impl Iterator<Item = Word> {
        self.identities.iter().flat_map(|identity| identity.0.iter().copied())
    }
}
