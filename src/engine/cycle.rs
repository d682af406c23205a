//! Match, select, act.

use super::firing::run_actions;
use super::lazy::Lazy;
use super::naive::Naive;
use super::{EventSink, FiringLimit, Waiting};
use crate::compile::{Compiled, Matcher, RuleId, Strategy};
use crate::eval::Machine;
use crate::source::{Error, Result};

/// One run of a program's rules, or one decision of a policy's.
#[derive(Clone)]
pub(crate) struct Cycle {
    matching: Matching,
    pub strategy: Strategy,
    pub firing_limit: FiringLimit,
    has_started: bool,
    /// An error in a condition. Matching stopped half way, so the run cannot go on.
    failure: Option<Error>,
}

#[derive(Clone)]
enum Matching {
    Naive(Naive),
    Lazy(Box<Lazy>),
}

macro_rules! matcher {
    ($matching:expr, $method:ident($($argument:expr),*)) => {
        match &mut $matching {
            Matching::Naive(naive) => naive.$method($($argument),*),
            Matching::Lazy(lazy) => lazy.$method($($argument),*),
        }
    };
}

impl Cycle {
    pub fn new(program: &Compiled, strategy: Strategy) -> Self {
        let matching = match program.matcher {
            Matcher::Naive => Matching::Naive(Naive::new(program, strategy)),
            Matcher::Lazy => Matching::Lazy(Box::new(Lazy::new(program, strategy))),
        };
        Self { matching, strategy, firing_limit: FiringLimit::default(), has_started: false, failure: None }
    }

    pub fn firings(&self) -> u64 {
        self.firing_limit.firings
    }

    /// How many matches it holds.
    pub fn weight(&self) -> usize {
        match &self.matching {
            Matching::Naive(naive) => naive.weight(),
            Matching::Lazy(lazy) => lazy.weight(),
        }
    }

    /// Fires the best activation, if there is one, and gives the firing's signals to `read`.
    /// If an action fails, the firing is undone and the activation stays.
    pub fn step(
        &mut self,
        program: &Compiled,
        machine: &mut Machine,
        sink: &mut EventSink,
        read: impl FnOnce(&Machine, RuleId),
    ) -> Result<bool> {
        if !self.has_started || self.failure.is_some() {
            self.start(program, machine)?;
        }
        if let Some(cancel) = &machine.cancel {
            cancel.check()?;
        }
        if let Some(most) = sink.conflict_set_wanted {
            sink.conflict_set = self.conflict_set(program, machine, most).ok();
        }
        machine.reset_step_budget();
        let before = machine.checkpoint();
        let best = matcher!(self.matching, best(program, machine))
            .inspect_err(|error| self.failure = Some(error.clone()))?;
        let Some(activation) = best else { return Ok(false) };
        let rule = activation.rule;
        self.firing_limit
            .check(program, machine.limits.firings, rule)
            .and_then(|()| run_actions(program, machine, activation))
            .inspect_err(|_| machine.roll_back(&before))?;
        self.firing_limit.count(machine.limits.firings, rule);
        sink.announce(program, machine, activation, &before, self.firing_limit.firings);
        read(machine, rule);
        machine.signals.clear();
        matcher!(self.matching, note_fired(program, machine));
        self.notice_changes(program, machine, sink);
        Ok(true)
    }

    /// Drops the best activation as if it had fired, and says whether there was one.
    pub fn skip(&mut self, program: &Compiled, machine: &mut Machine) -> Result<bool> {
        self.start(program, machine)?;
        machine.reset_step_budget();
        let best = matcher!(self.matching, best(program, machine))
            .inspect_err(|error| self.failure = Some(error.clone()))?;
        if best.is_none() {
            return Ok(false);
        }
        matcher!(self.matching, pass_over(program, machine));
        Ok(true)
    }

    #[cold]
    fn start(&mut self, program: &Compiled, machine: &mut Machine) -> Result<()> {
        if !std::mem::replace(&mut self.has_started, true) {
            machine.memory.commit();
            machine.reset_step_budget();
            self.failure = matcher!(self.matching, start(program, machine)).err();
        }
        self.failure.as_ref().map_or(Ok(()), |failure| Err(failure.clone()))
    }

    /// Gives the activations that have yet to fire to `take`, best first, until that says false.
    /// A copy of the matcher finds them, so the run goes on as if nobody had looked.
    pub fn each_waiting(
        &self,
        program: &Compiled,
        machine: &mut Machine,
        mut take: impl FnMut(&mut Machine, Waiting) -> bool,
    ) -> Result<()> {
        let mut copy = self.clone();
        let draws = (machine.random.clone(), machine.script.take());
        let listed = copy.start(program, machine).and_then(|()| {
            machine.reset_step_budget();
            while let Some(activation) = matcher!(copy.matching, best(program, machine))?.cloned() {
                let birth = matcher!(copy.matching, pass_over(program, machine));
                if !take(machine, Waiting { activation, birth }) {
                    break;
                }
            }
            Ok(())
        });
        (machine.random, machine.script) = draws;
        listed
    }

    /// Brings derived facts and matches up to date with all that is on the trail, and commits that.
    #[inline]
    pub fn notice_changes(&mut self, program: &Compiled, machine: &mut Machine, sink: &EventSink) {
        if !self.has_started || self.failure.is_some() {
            return machine.memory.commit();
        }
        let mark = machine.memory.mark();
        let cycle = self.firing_limit.firings;
        let withdrawn = matcher!(self.matching, withdraw(program, machine));
        sink.announce_withdrawals(program, machine, mark);
        // The error waits for the next step, since the run may end here.
        if let Err(error) = withdrawn.and_then(|()| matcher!(self.matching, update(program, machine, cycle)))
        {
            self.failure = Some(error);
        }
    }
}
