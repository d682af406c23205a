//! The naive matcher: the definition of the cycle, and the oracle for the lazy one.

use std::cmp::Ordering;

use rustc_hash::FxHashMap;

use super::activation::Identity;
use super::sort_key::SortKey;
use super::{Activation, all_matches};
use crate::compile::ir::Role;
use crate::compile::{Compiled, RuleId, Strategy};
use crate::eval::Machine;
use crate::source::Result;

#[derive(Clone)]
pub(super) struct Naive {
    strategy: Strategy,
    rules: Vec<RuleId>,
    /// Every activation that holds.
    holding: FxHashMap<Identity, History>,
    /// Those that have not fired, in `order`.
    conflict_set: Vec<(Identity, Activation)>,
    chosen: usize,
}

#[derive(Clone, Default)]
struct History {
    /// The cycle in which it began to hold.
    birth: u64,
    has_fired: bool,
    /// The time tags of the facts that it derived.
    derived: Vec<u64>,
}

impl Naive {
    pub fn new(program: &Compiled, strategy: Strategy) -> Self {
        let rules =
            program.rules_where(|rule| rule.owner == program.owner && matches!(rule.role, Role::Ordinary));
        Self { strategy, rules, holding: FxHashMap::default(), conflict_set: Vec::new(), chosen: 0 }
    }

    pub fn weight(&self) -> usize {
        self.holding.len()
    }

    pub fn start(&mut self, program: &Compiled, machine: &mut Machine) -> Result<()> {
        self.update(program, machine, 0)
    }

    /// Matches every rule afresh. What no longer holds is forgotten, and so may fire again.
    pub fn update(&mut self, program: &Compiled, machine: &mut Machine, cycle: u64) -> Result<()> {
        machine.tidy(self.holding.keys().flat_map(|identity| identity.0.iter().copied()));
        let mut held = std::mem::take(&mut self.holding);
        self.conflict_set.clear();
        for &rule in &self.rules {
            for activation in all_matches(program, machine, rule)? {
                let identity = activation.identity(program, machine);
                if self.holding.contains_key(&identity) {
                    continue;
                }
                let history =
                    held.remove(&identity).unwrap_or(History { birth: cycle, ..History::default() });
                if !history.has_fired {
                    self.conflict_set.push((identity.clone(), activation));
                }
                self.holding.insert(identity, history);
            }
            machine.usage.matches = self.holding.len();
        }
        Ok(())
    }

    pub fn best(&mut self, program: &Compiled, machine: &mut Machine) -> Result<Option<&Activation>> {
        let priority = |place: &usize| program.definition(self.conflict_set[*place].1.rule).priority;
        let mut places: Vec<usize> = (0..self.conflict_set.len()).collect();
        let highest = places.iter().map(priority).max();
        places.retain(|place| Some(priority(place)) == highest);
        let chosen = match self.strategy {
            Strategy::Random => places.get(machine.draw(places.len())).copied(),
            // Of those that tie, `min_by` takes the first, which is the first in `order`.
            _ => places.into_iter().min_by(|&a, &b| self.compare(program, machine, b, a)),
        };
        self.chosen = chosen.unwrap_or(0);
        Ok(chosen.map(|place| &self.conflict_set[place].1))
    }

    /// The greater goes first.
    fn compare(&self, program: &Compiled, machine: &Machine, a: usize, b: usize) -> Ordering {
        let [a, b] = [a, b].map(|place| {
            let (identity, activation) = &self.conflict_set[place];
            SortKey::new(program, &machine.memory, activation, self.holding[identity].birth)
        });
        a.compare(&b, self.strategy).map_or(Ordering::Equal, |(order, _)| order)
    }

    /// Drops the activation that `best` gave, and says when it began to hold.
    pub fn pass_over(&mut self, _: &Compiled, _: &mut Machine) -> u64 {
        let (identity, _) = self.conflict_set.remove(self.chosen);
        let history = self.holding.get_mut(&identity).expect("what waits to fire holds");
        history.has_fired = true;
        history.birth
    }

    pub fn note_fired(&mut self, _: &Compiled, machine: &mut Machine) {
        let derived =
            std::mem::take(&mut machine.derived).into_iter().map(|fact| machine.memory.tag(fact)).collect();
        if let Some(history) = self.holding.get_mut(&self.conflict_set[self.chosen].0) {
            history.has_fired = true;
            history.derived = derived;
        }
    }

    /// Hides every derived fact, and shows again those that a holding activation derived.
    pub fn withdraw(&mut self, program: &Compiled, machine: &mut Machine) -> Result<()> {
        for stratum in program.model.derived_strata(program.owner) {
            let facts = machine.memory.hide_all(&stratum, &machine.heap);
            let by_tag: FxHashMap<u64, _> =
                facts.iter().map(|&fact| (machine.memory.tag(fact), fact)).collect();
            let mut has_grown = true;
            while std::mem::take(&mut has_grown) {
                for &rule in self.rules.iter().filter(|&&rule| {
                    program.definition(rule).derives.iter().any(|kind| stratum.contains(kind))
                }) {
                    for activation in all_matches(program, machine, rule)? {
                        let history = self.holding.get(&activation.identity(program, machine));
                        for &fact in history
                            .iter()
                            .flat_map(|history| &history.derived)
                            .filter_map(|tag| by_tag.get(tag))
                        {
                            has_grown |= machine.memory.set_hidden(fact, false, &machine.heap);
                        }
                    }
                }
            }
            machine.memory.retract_hidden(facts, &machine.heap);
        }
        Ok(())
    }
}
