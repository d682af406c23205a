//! Matching as a best-first search over partial matches.

use super::agendas::Agendas;
use super::entry::State;
use super::fired_set::FiredSet;
use super::known_values::{Due, KnownValues};
use super::random_agenda::RandomAgenda;
use super::store::{ActivationId, ActivationStore, Dependency};
use super::support_ranks::SupportRanks;
use super::views::Views;
use super::work_list::{Seed, WorkList, take_sorted};
use crate::compile::ir::Role;
use crate::compile::{Compiled, ModuleId, RuleId, Strategy};
use crate::engine::matcher::Matcher;
use crate::engine::{Activation, Births, MatchHistory};
use crate::eval::Machine;
use crate::memory::{Compaction, Mark, Row};
use crate::source::Result;
use crate::value::KindId;

/// Lazy matching, in the manner of LEAPS.
///
/// Like TREAT, and unlike Rete, it stores no intermediate results of joins. A new fact is the *seed* of
/// a join plan, which combines it with older facts through the tables' indexes. Like LEAPS, it does not
/// compute the whole conflict set. A plan runs only as far as its first loop, and is then suspended on
/// the agenda, ranked by the best activation that it could still become. [`select`](Matcher::select)
/// resumes the top entry until a complete activation is on top. Most suspended plans lose one of their
/// facts before they reach the top, and their joins are never made.
#[derive(Clone)]
pub(in crate::engine) struct LazyMatcher {
    pub(super) strategy: Strategy,
    pub(super) agenda: Agendas,
    pub(super) store: ActivationStore,
    /// Used in place of `agenda` under the `random` strategy.
    pub(super) random_agenda: RandomAgenda,
    /// Present only if the run can be saved.
    pub(super) fired_set: Option<Box<FiredSet>>,
    /// What `select` last drew from `random_agenda`.
    drawn: ActivationId,
    /// For each rule, how often it has been rematched. Its partial matches from before then are out of date.
    pub(super) epochs: Vec<u32>,
    /// The derived kinds, lowest stratum first.
    pub(super) strata: Vec<Vec<KindId>>,
    pub(super) cycle: u64,
    pub(super) ranks: SupportRanks,
    pub(super) views: Views,
    /// One for each hoisted expression.
    pub(super) known_values: Vec<KnownValues>,
    /// For each rule, the steps that its matching has taken, less those spent on its hoisted expressions.
    pub(super) credits: Vec<i64>,
    /// How much of the trail the views and the hoisted expressions have seen.
    pub(super) followed: Mark,
    // These two are empty between cycles. They are fields so that their allocations are reused.
    pub(super) work: WorkList,
    pub(super) due: Due,
}

impl Matcher for LazyMatcher {
    fn start(&mut self, program: &Compiled, machine: &mut Machine) -> Result<()> {
        for rule in
            program.rules_where(|rule| rule.owner == program.owner && matches!(rule.role, Role::Ordinary))
        {
            self.rematch(program, machine, rule)?;
        }
        Ok(())
    }

    #[inline]
    fn select(
        &mut self,
        program: &Compiled,
        machine: &mut Machine,
        focus: Option<ModuleId>,
    ) -> Result<Option<&Activation>> {
        if self.strategy == Strategy::Random {
            let Some(drawn) = self.random_agenda.draw(machine, focus) else { return Ok(None) };
            self.drawn = drawn;
            return Ok(Some(&self.store[drawn].activation));
        }
        self.agenda.open_best(program, machine, focus);
        while self.refine_top(program, machine)? {
            self.agenda.open_best(program, machine, focus);
        }
        Ok(self.agenda.top().map(|top| &top.activation))
    }

    fn has_waiting(&mut self, program: &Compiled, machine: &mut Machine, module: ModuleId) -> Result<bool> {
        if self.strategy == Strategy::Random {
            return Ok(self.random_agenda.has_any(module));
        }
        self.agenda.open(Some(module));
        while self.refine_top(program, machine)? {}
        Ok(self.agenda.top().is_some())
    }

    #[inline]
    fn mark_fired(&mut self, program: &Compiled, machine: &mut Machine) {
        if let Some(stored) = self.pop_selected(program, machine) {
            self.store.mark_fired(program, &machine.memory, stored, &machine.derived);
            machine.derived.clear();
        }
    }

    fn skip(&mut self, program: &Compiled, machine: &mut Machine) -> u64 {
        let birth = self.agenda.top().map_or(0, |top| top.birth);
        self.mark_fired(program, machine);
        birth
    }

    #[inline]
    fn withdraw(&mut self, program: &Compiled, machine: &mut Machine) -> Result<()> {
        if self.strata.is_empty() { Ok(()) } else { self.delete_and_rederive(program, machine) }
    }

    /// Retests the activations that the changes could end, and starts the plans that they could complete.
    #[inline]
    fn update(&mut self, program: &Compiled, machine: &mut Machine, cycle: u64) -> Result<()> {
        self.cycle = cycle;
        self.follow_aggregates(program, machine);
        self.fill_work_list(program, machine);
        if !self.work.to_retest.is_empty() {
            for stored in take_sorted(&mut self.work.to_retest) {
                self.retest(program, machine, stored)?;
            }
        }
        for index in 0..self.work.seeds.len() {
            let Seed { plan, row, max_tag } = self.work.seeds[index];
            self.seed(program, machine, plan, row, max_tag)?;
        }
        self.work.seeds.clear();
        while let Some((plan, values)) = self.work.given.pop() {
            self.seed_with_values(program, machine, plan, &values)?;
        }
        if !self.work.to_rematch.is_empty() {
            for rule in take_sorted(&mut self.work.to_rematch) {
                self.rematch(program, machine, rule)?;
            }
        }
        machine.memory.commit();
        self.followed = Mark::COMMITTED;
        if !machine.missed_caches.is_empty() {
            self.views.build_due(program, machine);
        }
        self.reclaim_if_due(program, machine)
    }

    fn match_count(&self) -> usize {
        self.agenda.len() + self.store.len() + self.views.len()
    }

    fn keep_history(&mut self) {
        self.fired_set = Some(Box::default());
    }

    fn history(&self, program: &Compiled, machine: &mut Machine, is_up_to_date: bool) -> MatchHistory {
        self.write_history(program, machine, is_up_to_date)
    }

    fn restore(
        &mut self,
        program: &Compiled,
        machine: &mut Machine,
        history: MatchHistory,
        births: &Births,
        cycle: u64,
    ) -> Result<()> {
        self.read_history(program, machine, history, births, cycle)
    }
}

impl LazyMatcher {
    pub fn new(program: &Compiled, strategy: Strategy) -> Self {
        Self {
            strategy,
            agenda: Agendas::new(program),
            store: ActivationStore::default(),
            random_agenda: RandomAgenda::new(program),
            fired_set: None,
            drawn: ActivationId::default(),
            epochs: vec![0; program.rules.len()],
            strata: program.model.derived_strata(program.owner),
            cycle: 0,
            ranks: SupportRanks::default(),
            views: Views::default(),
            known_values: vec![KnownValues::default(); program.hoisted.len()],
            credits: vec![0; program.rules.len()],
            followed: Mark::COMMITTED,
            work: WorkList::default(),
            due: Due::default(),
        }
    }

    /// Drops the top entry if it is out of date, or resumes it if it is partial. False if neither is needed.
    #[inline(always)]
    fn refine_top(&mut self, program: &Compiled, machine: &mut Machine) -> Result<bool> {
        let Some(top) = self.agenda.top() else { return Ok(false) };
        let is_current = top.is_current(program, &machine.memory, &self.store, &self.epochs);
        if is_current && matches!(top.state, State::Complete(_)) {
            return Ok(false);
        }
        let entry = self.agenda.pop(program, machine);
        if is_current {
            self.expand(program, machine, &entry)?;
        }
        self.agenda.recycle(entry);
        Ok(true)
    }

    /// Takes the selected activation off the agenda. Returns its record, if it needs one.
    #[inline]
    fn pop_selected(&mut self, program: &Compiled, machine: &mut Machine) -> Option<ActivationId> {
        if self.strategy == Strategy::Random {
            self.random_agenda.remove(program, machine, &self.store, self.drawn);
            return Some(self.drawn);
        }
        let entry = self.agenda.pop(program, machine);
        if let Some(fired_set) = &mut self.fired_set
            && matches!(entry.state, State::Complete(None))
        {
            fired_set.add(program, machine, &entry.activation);
        }
        let mut stored = None;
        if let State::Complete(Some(known)) = entry.state {
            stored = Some(known);
        } else if !machine.derived.is_empty() {
            stored = Some(self.store.add_unique(&entry.activation, entry.birth));
        }
        self.agenda.recycle(entry);
        stored
    }

    #[inline]
    fn fill_work_list(&mut self, program: &Compiled, machine: &Machine) {
        let memory = &machine.memory;
        for &change in memory.changes_since(Mark::COMMITTED) {
            let fact = change.fact;
            // The heap drops a dead activation when it reaches the top, but a random draw needs an exact count.
            if !change.added && self.strategy == Strategy::Random {
                self.work.to_retest.extend(self.store.dependents_of(Dependency::Matched(memory.tag(fact))));
            }
            self.work.add_change(program, machine, program.triggers(program.owner), &mut self.store, change);
        }
    }

    /// Matches a rule again from its first condition, and discards its suspended plans.
    pub(super) fn rematch(&mut self, program: &Compiled, machine: &mut Machine, rule: RuleId) -> Result<()> {
        self.epochs[rule.index()] = self.epochs[rule.index()].wrapping_add(1);
        self.seed(program, machine, program.rule(rule).unseeded_plan, Row(0), machine.memory.clock())
    }

    /// Frees dead rows, values and entries, once there are enough to repay the cost of finding them.
    #[inline]
    fn reclaim_if_due(&mut self, program: &Compiled, machine: &mut Machine) -> Result<()> {
        let holders = self.match_count();
        let sweeps_heap = machine.wants_sweep(holders);
        let compacts = sweeps_heap || machine.memory.wants_compacting(holders);
        if !(compacts || self.agenda.wants_sweep() || self.store.wants_sweep()) {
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
            self.agenda.skip_dead_rows(program, machine);
            let renumbering =
                machine.memory.compact(if sweeps_heap { Compaction::Full } else { Compaction::Cheap });
            self.agenda.renumber(program, &renumbering);
            self.store.renumber(program, &renumbering);
            self.views.renumber(program, &renumbering);
        }
        if sweeps_heap {
            let matches = self.agenda.words().chain(self.store.words()).chain(self.views.words());
            let known = self.known_values.iter().flat_map(KnownValues::words);
            let fired = self.fired_set.iter().flat_map(|fired_set| fired_set.words());
            machine.sweep_heap(matches.chain(known).chain(fired));
        }
        machine.usage.matches = self.match_count();
        // A rule that never reaches the top would gather suspended plans without end.
        let crowded = self.agenda.crowded_rules(program, 1024 + 4 * machine.memory.count());
        for rule in crowded {
            self.rematch(program, machine, rule)?;
        }
        Ok(())
    }
}
