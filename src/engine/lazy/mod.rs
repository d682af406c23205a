//! The lazy matcher: one best-first search over partial matches.
//!
//! A new fact seeds the plans that start from it. A plan runs only as far as its first loop,
//! and then waits on the agenda, ranked by the best activation that it could still become.
//! Most partial matches die with one of their facts before they reach the top.

mod agenda;
mod random_agenda;
mod rank;
mod search;
mod store;
mod support;

use super::Activation;
use crate::compile::ir::Role;
use crate::compile::{Compiled, PlanId, RuleId, Strategy, Trigger, WatchId};
use crate::eval::Machine;
use crate::memory::{Change, Compaction, Mark, Row};
use crate::source::Result;
use crate::value::KindId;
use agenda::{Agenda, State};
use random_agenda::RandomAgenda;
use store::{ActivationStore, Heading, RecordId};

#[derive(Clone)]
pub(super) struct Lazy {
    strategy: Strategy,
    agenda: Agenda,
    store: ActivationStore,
    /// Takes the agenda's place under `random`.
    random_agenda: RandomAgenda,
    /// What `best` drew from the lottery.
    drawn: RecordId,
    /// For each rule, how often it has been matched from nothing. Its older partial matches are void.
    epochs: Vec<u32>,
    /// The derived kinds, lowest stratum first.
    strata: Vec<Vec<KindId>>,
    cycle: u64,
    /// What an update has yet to do: plans to start, activations to retest, and rules to match afresh.
    seeds: Vec<(PlanId, Row, u64)>,
    doubtful: Vec<RecordId>,
    from_nothing: Vec<RuleId>,
}

impl Lazy {
    pub fn new(program: &Compiled, strategy: Strategy) -> Self {
        Self {
            strategy,
            agenda: Agenda::default(),
            store: ActivationStore::default(),
            random_agenda: RandomAgenda::default(),
            drawn: 0,
            epochs: vec![0; program.rules.len()],
            strata: program.model.derived_strata(program.owner),
            cycle: 0,
            seeds: Vec::new(),
            doubtful: Vec::new(),
            from_nothing: Vec::new(),
        }
    }

    pub fn weight(&self) -> usize {
        self.agenda.len() + self.store.len()
    }

    pub fn start(&mut self, program: &Compiled, machine: &mut Machine) -> Result<()> {
        let rules =
            program.rules_where(|rule| rule.owner == program.owner && matches!(rule.role, Role::Ordinary));
        rules.into_iter().try_for_each(|rule| self.match_from_nothing(program, machine, rule))
    }

    fn match_from_nothing(&mut self, program: &Compiled, machine: &mut Machine, rule: RuleId) -> Result<()> {
        self.epochs[rule.index()] = self.epochs[rule.index()].wrapping_add(1);
        self.seed(program, machine, program.rule(rule).whole, Row(0), machine.memory.clock())
    }

    /// Works on the best partial match until a whole one is on top.
    #[inline]
    pub fn best(&mut self, program: &Compiled, machine: &mut Machine) -> Result<Option<&Activation>> {
        if self.strategy == Strategy::Random {
            let drawn = self.random_agenda.draw(machine);
            self.drawn = drawn.unwrap_or(0);
            return Ok(drawn.map(|id| &self.store[id].activation));
        }
        while let Some(top) = self.agenda.top() {
            let is_current = top.is_current(program, &machine.memory, &self.store, &self.epochs);
            if is_current && matches!(top.state, State::Whole(_)) {
                break;
            }
            let entry = self.agenda.pop(program, machine);
            if is_current {
                self.take_up(program, machine, &entry)?;
            }
            self.agenda.recycle(entry);
        }
        Ok(self.agenda.top().map(|top| &top.activation))
    }

    /// The activation that `best` gave has fired.
    #[inline]
    pub fn note_fired(&mut self, program: &Compiled, machine: &mut Machine) {
        let record = if self.strategy == Strategy::Random {
            self.random_agenda.remove(program, machine, &self.store, self.drawn);
            Some(self.drawn)
        } else {
            let entry = self.agenda.pop(program, machine);
            let record = match entry.state {
                State::Whole(None) if !machine.derived.is_empty() => {
                    self.store.add(program, machine, &entry.activation, entry.birth).ok()
                }
                State::Whole(record) => record,
                State::Partial { .. } => None,
            };
            self.agenda.recycle(entry);
            record
        };
        if let Some(id) = record {
            let derived = std::mem::take(&mut machine.derived);
            self.store.note_fired(program, &machine.memory, id, derived);
        }
    }

    /// Drops the activation that `best` gave, and says when it began to hold.
    pub fn pass_over(&mut self, program: &Compiled, machine: &mut Machine) -> u64 {
        let birth = self.agenda.top().map_or(0, |top| top.birth);
        self.note_fired(program, machine);
        birth
    }

    /// Retests the activations that the changes could undo, and seeds the plans that they could complete.
    #[inline]
    pub fn update(&mut self, program: &Compiled, machine: &mut Machine, cycle: u64) -> Result<()> {
        self.cycle = cycle;
        let memory = &machine.memory;
        let heap = &machine.heap;
        for &change in memory.changes_since(Mark::COMMITTED) {
            let fact = change.fact;
            if !change.added && self.strategy == Strategy::Random {
                self.doubtful.extend(self.store.filed_under(Heading::Matched(memory.tag(fact))));
            }
            program.triggers(program.owner).find_due(change, memory, heap, |trigger| match trigger {
                Trigger::Seed(plan) => self.seeds.push((plan, fact.row, memory.tag(fact))),
                Trigger::Watch(id) => self.note_watched(program, machine, id, change),
            });
        }
        if !self.doubtful.is_empty() {
            in_order(&mut self.doubtful).try_for_each(|id| self.retest(program, machine, id))?;
        }
        for place in 0..self.seeds.len() {
            let (plan, row, cap) = self.seeds[place];
            self.seed(program, machine, plan, row, cap)?;
        }
        self.seeds.clear();
        if !self.from_nothing.is_empty() {
            in_order(&mut self.from_nothing)
                .try_for_each(|rule| self.match_from_nothing(program, machine, rule))?;
        }
        machine.memory.commit();
        self.tidy(program, machine)
    }

    #[inline(never)]
    fn note_watched(
        &mut self,
        program: &Compiled,
        machine: &Machine,
        id: WatchId,
        Change { fact, added }: Change,
    ) {
        let watch = program.watch(id);
        let memory = &machine.memory;
        if watch.polarity.can_hinder(added) {
            let heading = Heading::of_fact(program, id, memory.fields(fact), &machine.heap);
            self.doubtful.extend(self.store.filed_under(heading));
        }
        match watch.reseed {
            _ if !watch.polarity.can_help(added) => {}
            Some(plan) => self.seeds.push((plan, fact.row, memory.clock())),
            None if self.from_nothing.last() == Some(&watch.rule) => {}
            None => self.from_nothing.push(watch.rule),
        }
    }

    /// Reclaims what is dead, whenever enough has been made to pay for looking.
    #[inline]
    fn tidy(&mut self, program: &Compiled, machine: &mut Machine) -> Result<()> {
        let holders = self.weight();
        let sweeps_heap = machine.wants_sweep(holders);
        let compacts = sweeps_heap || machine.memory.wants_compacting(holders);
        if !(compacts || sweeps_heap || self.agenda.wants_sweep() || self.store.wants_sweep()) {
            return Ok(());
        }
        self.reclaim(program, machine, compacts, sweeps_heap)
    }

    #[cold]
    fn reclaim(
        &mut self,
        program: &Compiled,
        machine: &mut Machine,
        compacts: bool,
        sweeps_heap: bool,
    ) -> Result<()> {
        self.store.sweep(program, &machine.memory);
        self.agenda.sweep(program, machine, &self.store, &self.epochs);
        if compacts {
            self.agenda.skip_dead_rows(program, &machine.memory);
            let renumbering =
                machine.memory.compact(if sweeps_heap { Compaction::Full } else { Compaction::Cheap });
            self.agenda.renumber(program, &renumbering);
            self.store.renumber(program, &renumbering);
        }
        if sweeps_heap {
            machine.sweep_heap(self.agenda.words().chain(self.store.words()));
        }
        machine.usage.matches = self.weight();
        // A rule that never reaches the top would gather reseeds without end.
        let crowded = self.agenda.crowded_rules(program, 1024 + 4 * machine.memory.count());
        crowded.into_iter().try_for_each(|rule| self.match_from_nothing(program, machine, rule))
    }
}

/// Empties a list, and gives each of its items once.
fn in_order<T: Ord>(list: &mut Vec<T>) -> std::vec::IntoIter<T> {
    list.sort_unstable();
    list.dedup();
    std::mem::take(list).into_iter()
}
