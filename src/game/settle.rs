//! Fires a game's ordinary rules until none has a match.
//!
//! A settled position has no matches, so only what changed since can give one. Each change
//! leaves a lead for the rules that it could complete, and a rule is searched in order only
//! once a lead has shown that it does match.

use smallvec::SmallVec;

use super::Referee;
use crate::compile::{Matcher, Owner, PlanId, RuleId, Strategy, Trigger};
use crate::engine::{Activation, ConflictSet, EventSink, FiringLimit, Waiting, act, first_match, search};
use crate::eval::Machine;
use crate::memory::{Change, Mark, Row};
use crate::source::{Diagnostic, Error, Result};
use crate::value::Word;

/// Past this many leads, searching their rules afresh is quicker than keeping them.
const MOST_LEADS: usize = 512;

pub(super) struct Settling<'r> {
    pub referee: &'r Referee,
    leads: SmallVec<[Lead; 8]>,
    /// For each stratum, whether its derived facts may be out of date.
    pub is_stale: SmallVec<[bool; 8]>,
    /// The changes before this have left their leads.
    seen: Mark,
    pub firing_limit: FiringLimit,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Lead {
    precedence: u32,
    /// A plan, its row and its cap. Without them, the rule must be searched from nothing.
    seed: Option<(PlanId, Row, u64)>,
}

impl<'r> Settling<'r> {
    /// For a position that was settled at `mark`.
    #[inline]
    pub fn after(referee: &'r Referee, mark: Mark) -> Self {
        Self {
            referee,
            leads: SmallVec::new(),
            is_stale: SmallVec::from_elem(false, referee.strata.len()),
            seen: mark,
            firing_limit: FiringLimit::default(),
        }
    }

    /// For a position of which nothing is known.
    pub fn from_nothing(referee: &'r Referee, machine: &Machine) -> Self {
        let mut settling = Self::after(referee, machine.memory.mark());
        settling.doubt_everything();
        settling
    }

    fn doubt_everything(&mut self) {
        self.leads = (0..self.referee.settlers.len() as u32)
            .map(|precedence| Lead { precedence, seed: None })
            .collect();
        self.is_stale.fill(true);
    }

    /// Returns the number of firings.
    pub fn run(&mut self, machine: &mut Machine, sink: &mut EventSink) -> Result<u64> {
        let referee = self.referee;
        let program = &*self.referee.program;
        self.catch_up(machine, sink)?;
        while !referee.is_over(machine) {
            machine.reset_step_budget();
            let Some(activation) = self.next_match(machine)? else { break };
            if let Some(most) = sink.conflict_set_wanted {
                sink.conflict_set = referee.conflict_set(machine, most).ok();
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
    fn catch_up(&mut self, machine: &mut Machine, sink: &mut EventSink) -> Result<()> {
        self.read_changes(machine);
        for stratum in 0..self.is_stale.len() {
            if self.is_stale[stratum] {
                self.derive(machine, sink, &self.referee.strata[stratum])?;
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
        if program.matcher == Matcher::Naive {
            return self.doubt_everything();
        }
        for &Change { fact, added } in memory.changes_since(std::mem::replace(&mut self.seen, memory.mark()))
        {
            program.triggers(Owner::Base).find(fact.kind, memory.fields(fact), &machine.heap, |trigger| {
                let (rule, can_help, plan, cap) = match trigger {
                    Trigger::Seed(plan) => (program.plan(plan).rule, added, Some(plan), memory.tag(fact)),
                    Trigger::Watch(id) => (
                        program.watch(id).rule,
                        program.watch(id).polarity.can_help(added),
                        program.watch(id).reseed,
                        memory.clock(),
                    ),
                };
                if program.rule(rule).derives {
                    self.referee
                        .strata
                        .iter()
                        .zip(&mut self.is_stale)
                        .for_each(|(stratum, is_stale)| *is_stale |= stratum.rules.contains(&rule));
                } else if can_help {
                    self.leads.push(Lead {
                        precedence: self.referee.precedence[rule.index()],
                        seed: plan.map(|plan| (plan, fact.row, cap)),
                    });
                }
            });
        }
        if self.leads.len() > MOST_LEADS + self.referee.settlers.len() {
            self.leads.iter_mut().for_each(|lead| lead.seed = None);
            self.leads.sort_unstable();
            self.leads.dedup();
        }
    }

    /// The first match of the first rule that has one.
    fn next_match(&mut self, machine: &mut Machine) -> Result<Option<Activation>> {
        let referee = self.referee;
        while let Some(precedence) = self.leads.iter().map(|lead| lead.precedence).min() {
            let rule = referee.settlers[precedence as usize];
            let whole = Lead { precedence, seed: None };
            let mut seeds =
                self.leads.iter().filter(|lead| lead.precedence == precedence).filter_map(|lead| lead.seed);
            // A plan may meet an error that lies beyond the first match; the search in order decides.
            let may_match = self.leads.contains(&whole)
                || seeds
                    .any(|(plan, row, cap)| referee.plan_matches(machine, plan, row, cap).unwrap_or(true));
            self.leads.retain(|lead| lead.precedence != precedence);
            if may_match
                && let Some(found) =
                    first_match(&referee.program, machine, rule, referee.program.rule(rule).in_order, &[])?
            {
                self.leads.push(whole);
                return Ok(Some(found));
            }
        }
        Ok(None)
    }
}

impl Referee {
    /// The matches of the game's ordinary rules, in the order that they would be tried.
    pub fn conflict_set(&self, machine: &mut Machine, most: usize) -> Result<ConflictSet> {
        let mut waiting = Vec::new();
        for &rule in &self.settlers {
            if waiting.len() <= most && !self.is_over(machine) {
                let frame = machine.enter(self.program.rule(rule).in_order, &[]);
                search(&self.program, machine, rule, frame, |registers| {
                    waiting.push(Waiting {
                        activation: Activation::new(&self.program, rule, registers),
                        birth: 0,
                    });
                    waiting.len() <= most
                })?;
            }
        }
        Ok(ConflictSet::new(&self.program, machine, Strategy::Order, &waiting, most))
    }

    /// Whether a plan finds a match. It may find one whose first fact is gone, and that does no harm.
    #[inline]
    pub(super) fn plan_matches(
        &self,
        machine: &mut Machine,
        plan: PlanId,
        row: Row,
        cap: u64,
    ) -> Result<bool> {
        let plan = self.program.plan(plan);
        let mut found = false;
        let frame = plan.enter(machine, row, cap);
        search(&self.program, machine, plan.rule, frame, |_| {
            found = true;
            false
        })?;
        Ok(found)
    }

    /// Whether the same facts and variables, by value, still match.
    fn still_holds(&self, machine: &mut Machine, activation: &Activation) -> Result<bool> {
        let rule = self.program.rule(activation.rule);
        let mut registers = activation.registers.clone();
        for &(kind, register) in &rule.patterns {
            let Some(row) =
                machine.memory.find(kind, machine.memory.fields(activation.fact((kind, register))))
            else {
                return Ok(false);
            };
            registers[register.index()] = Word::index(row.index());
        }
        Ok(first_match(&self.program, machine, activation.rule, rule.recheck, &registers)?.is_some())
    }

    #[cold]
    fn never_ends(&self, rule: RuleId) -> Error {
        let diagnostic = Diagnostic::error(format!(
            "{} leaves its own match holding, so it would fire for ever",
            self.program.definition(rule).title()
        ))
        .note("a position is just its facts, so a game does not remember which matches have fired")
        .with_help("change a fact that it matched, or test for what it does with `not`");
        self.at_rule(rule, diagnostic.into())
    }
}
