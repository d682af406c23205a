//! Fires a game's ordinary rules until none has a match.

use smallvec::SmallVec;

use super::Referee;
use crate::compile::{MatcherKind, Owner, PlanId, RuleId, Strategy, Trigger};
use crate::engine::{Activation, ConflictSet, EventSink, FiringLimit, Waiting, act, first_match, search};
use crate::eval::Machine;
use crate::memory::{Change, Mark, Row};
use crate::source::{Diagnostic, Error, Result};
use crate::value::Word;

/// Past this many candidates, searching their rules from scratch is quicker than keeping them.
const MAX_CANDIDATES: usize = 512;

/// Forward chaining to quiescence after one move, with rule order as the conflict-resolution strategy.
///
/// Matching is incremental in the manner of TREAT, which seeds a join with a changed fact and stores no
/// partial matches. A settled position has no matches, so only a change since then can give one. Each
/// change on the undo trail adds a [`Candidate`] for every rule that it could complete. A rule is
/// searched in full, for its first match, only when one of its candidates shows that it may have one.
pub(super) struct Settling<'r> {
    referee: &'r Referee,
    candidates: SmallVec<[Candidate; 8]>,
    /// For each stratum, whether its derived facts may be out of date.
    is_stale: SmallVec<[bool; 8]>,
    /// The changes before this mark have been turned into candidates.
    seen: Mark,
    firing_limit: FiringLimit,
}

/// A rule that may have a match.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    /// The rule's index in [`Referee::settling_rules`].
    precedence: u32,
    /// `None` if the rule must be searched from scratch.
    seed: Option<Seed>,
}

/// A join that starts from one changed fact.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Seed {
    plan: PlanId,
    row: Row,
    /// The join leaves out facts that are newer than this time tag.
    max_tag: u64,
}

impl<'r> Settling<'r> {
    /// For a position that was settled at `mark`.
    #[inline]
    pub fn after(referee: &'r Referee, mark: Mark) -> Self {
        Self {
            referee,
            candidates: SmallVec::new(),
            is_stale: SmallVec::from_elem(false, referee.strata.len()),
            seen: mark,
            firing_limit: FiringLimit::default(),
        }
    }

    /// For a position in which any rule may match.
    pub fn from_scratch(referee: &'r Referee, machine: &Machine) -> Self {
        let mut settling = Self::after(referee, machine.memory.mark());
        settling.invalidate_all();
        settling
    }

    fn invalidate_all(&mut self) {
        let count = self.referee.settling_rules.len() as u32;
        self.candidates = (0..count).map(|precedence| Candidate { precedence, seed: None }).collect();
        self.is_stale.fill(true);
    }

    /// Returns the number of firings.
    pub fn run(&mut self, machine: &mut Machine, sink: &mut EventSink) -> Result<u64> {
        let referee = self.referee;
        let program = &*self.referee.program;
        self.catch_up(machine, sink)?;
        while !referee.is_over(machine) {
            if let Some(cancel) = &machine.cancel {
                cancel.check()?;
            }
            machine.reset_step_budget();
            let Some(activation) = self.next_match(machine)? else { break };
            if let Some(max_matches) = sink.conflict_set_wanted {
                sink.conflict_set = referee.conflict_set(machine, max_matches).ok();
            }
            let before = machine.checkpoint();
            self.firing_limit.check(program, machine.limits.firings, activation.rule)?;
            act(program, machine, &activation)?;
            self.firing_limit.count(machine.limits.firings, activation.rule);
            referee.finish_firing(machine, sink, &activation, &before, self.firing_limit.firings);
            self.catch_up(machine, sink)?;
            if !referee.is_over(machine) && referee.still_holds(machine, &activation)? {
                return Err(referee.never_ends(activation.rule));
            }
        }
        Ok(self.firing_limit.firings)
    }

    /// Reads the new changes, and brings derived facts up to date.
    #[inline]
    pub fn catch_up(&mut self, machine: &mut Machine, sink: &mut EventSink) -> Result<()> {
        self.read_changes(machine);
        for stratum in 0..self.is_stale.len() {
            if self.is_stale[stratum] {
                self.referee.strata[stratum].derive(
                    &self.referee.program,
                    machine,
                    sink,
                    &mut self.firing_limit,
                )?;
                self.read_changes(machine);
                self.is_stale[stratum] = false;
            }
        }
        Ok(())
    }

    #[inline]
    fn read_changes(&mut self, machine: &Machine) {
        let program = &*self.referee.program;
        let memory = &machine.memory;
        if program.matcher == MatcherKind::Naive {
            self.invalidate_all();
            return;
        }
        let changes = memory.changes_since(self.seen);
        self.seen = memory.mark();
        for &Change { fact, added } in changes {
            program.triggers(Owner::Base).find(fact.kind, memory.fields(fact), &machine.heap, |trigger| {
                match trigger {
                    Trigger::Seed(plan) => {
                        let seed = Seed { plan, row: fact.row, max_tag: memory.tag(fact) };
                        self.note_change(program.plan(plan).rule, added, Some(seed));
                    }
                    Trigger::Watch(id) => {
                        let watch = program.watch(id);
                        let seed =
                            watch.reseed.map(|plan| Seed { plan, row: fact.row, max_tag: memory.clock() });
                        self.note_change(watch.rule, watch.polarity.can_help(added), seed);
                    }
                }
            });
        }
        if self.candidates.len() > MAX_CANDIDATES + self.referee.settling_rules.len() {
            for candidate in &mut self.candidates {
                candidate.seed = None;
            }
            self.candidates.sort_unstable();
            self.candidates.dedup();
        }
    }

    /// Notes a change to a fact that `rule` reads.
    #[inline]
    fn note_change(&mut self, rule: RuleId, can_give_match: bool, seed: Option<Seed>) {
        if self.referee.program.rule(rule).derives {
            for (stratum, is_stale) in self.referee.strata.iter().zip(&mut self.is_stale) {
                *is_stale |= stratum.rules.contains(&rule);
            }
        } else if can_give_match {
            self.candidates.push(Candidate { precedence: self.referee.precedence[rule.index()], seed });
        }
    }

    /// The first match of the first rule that has one.
    fn next_match(&mut self, machine: &mut Machine) -> Result<Option<Activation>> {
        let program = &*self.referee.program;
        while let Some(precedence) = self.candidates.iter().map(|candidate| candidate.precedence).min() {
            let may_match = self.may_match(machine, precedence);
            self.candidates.retain(|candidate| candidate.precedence != precedence);
            if !may_match {
                continue;
            }
            let rule = self.referee.settling_rules[precedence as usize];
            if let Some(found) = first_match(program, machine, rule, program.rule(rule).in_order, &[])? {
                // The rule may have other matches, which no later change will point to.
                self.candidates.push(Candidate { precedence, seed: None });
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// Whether the candidates of one rule make it worth a full search.
    #[inline]
    fn may_match(&self, machine: &mut Machine, precedence: u32) -> bool {
        if self.candidates.contains(&Candidate { precedence, seed: None }) {
            return true;
        }
        for candidate in &self.candidates {
            // A seeded join may meet an error that lies beyond the first match, so the full search decides.
            if candidate.precedence == precedence
                && let Some(Seed { plan, row, max_tag }) = candidate.seed
                && self.referee.plan_matches(machine, plan, row, max_tag).unwrap_or(true)
            {
                return true;
            }
        }
        false
    }
}

impl Referee {
    /// The matches of the game's ordinary rules, in the order that they would be tried.
    pub fn conflict_set(&self, machine: &mut Machine, max_matches: usize) -> Result<ConflictSet> {
        let mut waiting = Vec::new();
        for &rule in &self.settling_rules {
            if waiting.len() > max_matches || self.is_over(machine) {
                break;
            }
            let frame = machine.enter(self.program.rule(rule).in_order, &[]);
            search(&self.program, machine, rule, frame, |registers| {
                let activation = Activation::new(&self.program, rule, registers);
                waiting.push(Waiting { activation, birth: 0 });
                waiting.len() <= max_matches
            })?;
        }
        Ok(ConflictSet::new(&self.program, machine, Strategy::Order, &waiting, max_matches))
    }

    /// Whether a plan finds a match. The fact in `row` may have been retracted, which at worst costs a
    /// needless search.
    #[inline]
    pub(super) fn plan_matches(
        &self,
        machine: &mut Machine,
        plan: PlanId,
        row: Row,
        max_tag: u64,
    ) -> Result<bool> {
        let plan = self.program.plan(plan);
        let mut found = false;
        let frame = plan.enter(machine, row, max_tag);
        search(&self.program, machine, plan.rule, frame, |_| {
            found = true;
            false
        })?;
        Ok(found)
    }

    /// Whether a rule still matches facts and variables that equal those of this activation.
    fn still_holds(&self, machine: &mut Machine, activation: &Activation) -> Result<bool> {
        let rule = self.program.rule(activation.rule);
        let mut registers = activation.registers.clone();
        for &(kind, register) in &rule.patterns {
            let fields = machine.memory.fields(activation.fact((kind, register)));
            let Some(row) = machine.memory.find(kind, fields) else { return Ok(false) };
            registers[register.index()] = Word::index(row.index());
        }
        Ok(first_match(&self.program, machine, activation.rule, rule.recheck, &registers)?.is_some())
    }

    #[cold]
    fn never_ends(&self, rule: RuleId) -> Error {
        let title = self.program.definition(rule).title();
        let diagnostic =
            Diagnostic::error(format!("{title} leaves its own match holding, so it would fire for ever"))
                .note("a position is just its facts, so a game does not remember which matches have fired")
                .with_help("change a fact that it matched, or test for what it does with `not`");
        self.at_rule(rule, diagnostic.into())
    }
}
