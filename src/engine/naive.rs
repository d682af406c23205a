//! The naive matcher: the definition of matching, and the oracle that tests hold the lazy matcher to.

use std::cmp::Ordering;

use rustc_hash::FxHashMap;

use super::activation::Identity;
use super::matcher::Matcher;
use super::sort_key::SortKey;
use super::{Activation, Births, Fired, MatchHistory, all_matches};
use crate::compile::ir::Role;
use crate::compile::{Compiled, ModuleId, RuleId, Strategy};
use crate::eval::Machine;
use crate::memory::FactRef;
use crate::source::Result;
use crate::value::KindId;

/// Matches every rule against every fact in every cycle, as production systems did before Rete. It
/// remembers only which activations have fired, for refraction, and which facts they derived.
#[derive(Clone)]
pub(super) struct NaiveMatcher {
    strategy: Strategy,
    rules: Vec<RuleId>,
    /// Every activation that holds.
    holding: FxHashMap<Identity, History>,
    /// Those that have not fired, in the order of the `order` strategy.
    conflict_set: Vec<(Identity, Activation)>,
    /// The index in `conflict_set` of what `select` last gave.
    selected: usize,
}

#[derive(Clone, Default)]
struct History {
    /// The cycle in which the activation began to hold.
    birth: u64,
    has_fired: bool,
    /// The time tags of the facts that it derived.
    derived: Vec<u64>,
}

impl Matcher for NaiveMatcher {
    fn start(&mut self, program: &Compiled, machine: &mut Machine) -> Result<()> {
        self.update(program, machine, 0)
    }

    /// An activation that no longer holds is forgotten, and so may fire again if it comes back.
    fn update(&mut self, program: &Compiled, machine: &mut Machine, cycle: u64) -> Result<()> {
        machine.commit_and_reclaim(self.holding.keys().flat_map(|identity| identity.0.iter().copied()));
        let mut held_before = std::mem::take(&mut self.holding);
        self.conflict_set.clear();
        for &rule in &self.rules {
            // After an error the run can still be saved.
            let matches = all_matches(program, machine, rule)
                .inspect_err(|_| self.holding.extend(held_before.drain()))?;
            for activation in matches {
                let identity = activation.identity(program, machine);
                if self.holding.contains_key(&identity) {
                    continue;
                }
                let new = History { birth: cycle, ..History::default() };
                let history = held_before.remove(&identity).unwrap_or(new);
                if !history.has_fired {
                    self.conflict_set.push((identity.clone(), activation));
                }
                self.holding.insert(identity, history);
            }
            machine.usage.matches = self.holding.len();
        }
        Ok(())
    }

    fn select(
        &mut self,
        program: &Compiled,
        machine: &mut Machine,
        focus: Option<ModuleId>,
    ) -> Result<Option<&Activation>> {
        let rule = |index: &usize| program.definition(self.conflict_set[*index].1.rule);
        let priority = |index: &usize| rule(index).priority;
        let mut candidates: Vec<usize> = (0..self.conflict_set.len()).collect();
        candidates.retain(|index| rule(index).module.is_none() || rule(index).module == focus);
        let highest = candidates.iter().map(priority).max();
        candidates.retain(|index| Some(priority(index)) == highest);
        let selected = match self.strategy {
            Strategy::Random => candidates.get(machine.draw(candidates.len())).copied(),
            // Among equals `min_by` takes the first, which is how a tie is broken. `max_by` would take the last.
            _ => candidates.into_iter().min_by(|&a, &b| self.compare(program, machine, b, a)),
        };
        let Some(selected) = selected else { return Ok(None) };
        self.selected = selected;
        Ok(Some(&self.conflict_set[selected].1))
    }

    fn has_waiting(&mut self, program: &Compiled, _: &mut Machine, module: ModuleId) -> Result<bool> {
        Ok(self
            .conflict_set
            .iter()
            .any(|(_, waiting)| program.definition(waiting.rule).module == Some(module)))
    }

    fn mark_fired(&mut self, _: &Compiled, machine: &mut Machine) {
        let derived = std::mem::take(&mut machine.derived);
        let (identity, _) = &self.conflict_set[self.selected];
        if let Some(history) = self.holding.get_mut(identity) {
            history.has_fired = true;
            history.derived = derived.into_iter().map(|fact| machine.memory.tag(fact)).collect();
        }
    }

    fn skip(&mut self, _: &Compiled, _: &mut Machine) -> u64 {
        let (identity, _) = self.conflict_set.remove(self.selected);
        let history = self.holding.get_mut(&identity).expect("the conflict set is part of what holds");
        history.has_fired = true;
        history.birth
    }

    /// Computes the least fixed point of each stratum. It hides every derived fact, and shows again
    /// those whose activation holds, until no more come back.
    fn withdraw(&mut self, program: &Compiled, machine: &mut Machine) -> Result<()> {
        for stratum in program.model.derived_strata(program.owner) {
            let hidden = machine.memory.hide_all(&stratum, &machine.heap);
            let by_tag = hidden.iter().map(|&fact| (machine.memory.tag(fact), fact)).collect();
            while self.show_supported(program, machine, &stratum, &by_tag)? {}
            machine.memory.retract_hidden(hidden, &machine.heap);
        }
        Ok(())
    }

    fn match_count(&self) -> usize {
        self.holding.len()
    }

    fn keep_history(&mut self) {}

    fn history(&self, _: &Compiled, _: &mut Machine, _: bool) -> MatchHistory {
        let mut saved = MatchHistory::default();
        for (identity, history) in &self.holding {
            if history.has_fired {
                saved.fired.push(Fired { identity: identity.clone(), derived: history.derived.clone() });
            } else if self.strategy.uses_births() {
                saved.births.push((identity.clone(), history.birth));
            }
        }
        if self.strategy.uses_births() {
            saved.dated_rules.clone_from(&self.rules);
        }
        saved
    }

    fn restore(
        &mut self,
        program: &Compiled,
        machine: &mut Machine,
        history: MatchHistory,
        births: &Births,
        cycle: u64,
    ) -> Result<()> {
        for Fired { identity, derived } in history.fired {
            self.holding.insert(identity, History { birth: 0, has_fired: true, derived });
        }
        for (identity, birth) in history.births {
            self.holding.insert(identity, History { birth, ..History::default() });
        }
        self.update(program, machine, cycle)?;
        let fired_through: FxHashMap<RuleId, u64> = history.fired_through.into_iter().collect();
        for (identity, activation) in &self.conflict_set {
            let Some(waiting) = self.holding.get_mut(identity) else { continue };
            let newest = identity.newest_tag(program);
            waiting.has_fired = fired_through.get(&activation.rule).is_some_and(|&last| newest <= last);
            if !history.dated_rules.contains(&activation.rule) {
                waiting.birth = births.of(newest);
            }
        }
        self.conflict_set.retain(|(identity, _)| !self.holding[identity].has_fired);
        Ok(())
    }
}

impl NaiveMatcher {
    pub fn new(program: &Compiled, strategy: Strategy) -> Self {
        let rules =
            program.rules_where(|rule| rule.owner == program.owner && matches!(rule.role, Role::Ordinary));
        Self { strategy, rules, holding: FxHashMap::default(), conflict_set: Vec::new(), selected: 0 }
    }

    /// Compares two entries of the conflict set. The greater fires first.
    fn compare(&self, program: &Compiled, machine: &Machine, a: usize, b: usize) -> Ordering {
        let sort_key = |index: usize| {
            let (identity, activation) = &self.conflict_set[index];
            SortKey::new(program, &machine.memory, activation, self.holding[identity].birth)
        };
        match sort_key(a).compare(&sort_key(b), self.strategy) {
            Some((order, _)) => order,
            None => Ordering::Equal,
        }
    }

    /// Shows each hidden fact that an activation which now holds has derived. Returns whether there was any.
    fn show_supported(
        &self,
        program: &Compiled,
        machine: &mut Machine,
        stratum: &[KindId],
        hidden_by_tag: &FxHashMap<u64, FactRef>,
    ) -> Result<bool> {
        let mut has_shown = false;
        for &rule in &self.rules {
            if !program.definition(rule).derives.iter().any(|kind| stratum.contains(kind)) {
                continue;
            }
            for activation in all_matches(program, machine, rule)? {
                let Some(history) = self.holding.get(&activation.identity(program, machine)) else {
                    continue;
                };
                for tag in &history.derived {
                    if let Some(&fact) = hidden_by_tag.get(tag) {
                        has_shown |= machine.memory.set_hidden(fact, false, &machine.heap);
                    }
                }
            }
        }
        Ok(has_shown)
    }
}
