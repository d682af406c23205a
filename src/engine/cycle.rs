//! The recognise-act cycle: match, select, act.

use super::any_matcher::AnyMatcher;
use super::firing::run_actions;
use super::matcher::Matcher;
use super::{Activation, Births, ConflictSet, EventSink, FiringLimit, FocusStack, MatchHistory, Waiting};
use crate::compile::{Compiled, ModuleId, RuleId, Strategy};
use crate::eval::Machine;
use crate::memory::Mark;
use crate::source::{Error, Result};

/// One run of a program's rules, by forward chaining.
///
/// Each [`step`](Cycle::step) is one turn of the recognise-act cycle of OPS5 and CLIPS. A [`Matcher`]
/// finds the activations, which are rules together with facts that satisfy their conditions. The
/// strategy selects one, and its actions change the facts.
#[derive(Clone)]
pub(crate) struct Cycle {
    matcher: AnyMatcher,
    pub strategy: Strategy,
    pub firing_limit: FiringLimit,
    pub focus: FocusStack,
    has_started: bool,
    /// An error in a condition. Matching stopped half way, so the run cannot go on.
    failure: Option<Error>,
    /// Whether derived facts may be left over or missing, because of that error.
    has_stale_facts: bool,
    /// Present only if the run can be saved, and empty unless the strategy compares births.
    pub births: Option<Box<Births>>,
}

impl Cycle {
    pub fn new(program: &Compiled, strategy: Strategy) -> Self {
        let matcher = AnyMatcher::new(program, strategy);
        Self {
            matcher,
            strategy,
            firing_limit: FiringLimit::default(),
            focus: FocusStack::default(),
            has_started: false,
            failure: None,
            has_stale_facts: false,
            births: None,
        }
    }

    pub fn firings(&self) -> u64 {
        self.firing_limit.firings
    }

    /// How many matches it stores.
    pub fn match_count(&self) -> usize {
        self.matcher.match_count()
    }

    /// Fires the best activation, and returns false if there is none. `read_signals` sees the machine
    /// just after the firing. If an action fails, the firing is undone and the activation stays.
    pub fn step(
        &mut self,
        program: &Compiled,
        machine: &mut Machine,
        sink: &mut EventSink,
        read_signals: impl FnOnce(&Machine, RuleId),
    ) -> Result<bool> {
        machine.check_cancelled()?;

        // Match. The first cycle matches every rule. Each later cycle was matched at the end of the one before.
        self.match_first(program, machine)?;
        if let Some(max_entries) = sink.conflict_set_wanted {
            sink.conflict_set = self.conflict_set(program, machine, max_entries).ok();
        }

        // Select.
        machine.reset_step_budget();
        let focus = self.settle_focus(program, machine)?;
        let before = machine.checkpoint();
        let activation = match self.matcher.select(program, machine, focus) {
            Ok(Some(activation)) => activation,
            Ok(None) => return Ok(false),
            Err(error) => return Err(self.fail(error)),
        };
        let rule = activation.rule;

        // Act.
        if machine.answers.is_some() {
            drop_answers_for_others(program, machine, activation);
        }
        let allowed = self.firing_limit.check(program, machine.limits.firings, rule);
        if let Err(error) = allowed.and_then(|()| run_actions(program, machine, activation)) {
            machine.roll_back(&before);
            if machine.answers.is_some() {
                record_asker(program, machine, activation);
            }
            return Err(error);
        }
        self.firing_limit.count(machine.limits.firings, rule);
        sink.report_firing(program, machine, activation, &before, self.firing_limit.firings);
        read_signals(machine, rule);
        self.focus.apply_signals(program, machine, self.firing_limit.firings);
        machine.signals.clear();
        self.matcher.mark_fired(program, machine);

        // Match the changes, ready for the next cycle.
        self.match_changes(program, machine, sink);
        Ok(true)
    }

    /// Pops each module on top that has nothing to fire, and returns the one that then has the focus.
    #[inline]
    fn settle_focus(&mut self, program: &Compiled, machine: &mut Machine) -> Result<Option<ModuleId>> {
        while let Some(top) = self.focus.top() {
            if self.matcher.has_waiting(program, machine, top).map_err(|error| self.fail(error))? {
                self.focus.check_length(program, machine)?;
                return Ok(Some(top));
            }
            self.focus.pop();
        }
        Ok(None)
    }

    /// The focus stack as the next cycle will have it. The run is not disturbed.
    pub fn next_focus(&self, program: &Compiled, machine: &mut Machine) -> Result<FocusStack> {
        if self.focus.top().is_none() {
            return Ok(FocusStack::default());
        }
        let mut copy = self.clone();
        copy.match_first(program, machine)?;
        machine.reset_step_budget();
        copy.settle_focus(program, machine)?;
        Ok(copy.focus)
    }

    pub fn failure(&self) -> Option<&Error> {
        self.failure.as_ref()
    }

    /// Matches every rule, unless that has been done. Returns the error that has ended matching, if any.
    #[inline]
    fn match_first(&mut self, program: &Compiled, machine: &mut Machine) -> Result<()> {
        if !self.has_started {
            self.start(program, machine);
        }
        match &self.failure {
            Some(failure) => Err(failure.clone()),
            None => Ok(()),
        }
    }

    #[cold]
    fn start(&mut self, program: &Compiled, machine: &mut Machine) {
        self.has_started = true;
        self.note_births(program, machine);
        machine.memory.commit();
        machine.reset_step_budget();
        self.failure = self.matcher.start(program, machine).err();
    }

    /// Brings derived facts and the conflict set up to date with the changes on the trail, and commits them.
    /// An error is kept for the next step, since the run may end before then.
    #[inline]
    pub fn match_changes(&mut self, program: &Compiled, machine: &mut Machine, sink: &EventSink) {
        if !self.has_started || self.failure.is_some() {
            self.has_stale_facts |= self.has_started && machine.memory.mark() != Mark::COMMITTED;
            machine.memory.commit();
            return;
        }
        let mark = machine.memory.mark();
        let withdrawn = self.matcher.withdraw(program, machine);
        sink.report_withdrawals(program, machine, mark);
        let cycle = self.firing_limit.firings;
        if self.births.is_some() {
            self.has_stale_facts = withdrawn.is_err();
            self.note_births(program, machine);
        }
        if let Err(error) = withdrawn.and_then(|()| self.matcher.update(program, machine, cycle)) {
            self.failure = Some(error);
        }
    }

    #[inline(never)]
    fn note_births(&mut self, program: &Compiled, machine: &Machine) {
        if let Some(births) = &mut self.births
            && self.strategy.uses_births()
        {
            births.note(machine.memory.clock(), self.firing_limit.firings);
            births.sweep_if_due(&machine.memory, || program.model.kinds_where(|_| true));
        }
    }

    /// From now on, remembers all that saving the run needs. No rule may have fired yet.
    pub fn keep_history(&mut self) {
        self.births = Some(Box::default());
        self.matcher.keep_history();
    }

    /// `None` before the first cycle.
    pub fn history(&self, program: &Compiled, machine: &mut Machine) -> Result<Option<MatchHistory>> {
        if self.births.is_none() {
            return Err(Error::usage("this run cannot be saved: start it with `Options::savable`"));
        }
        if self.has_stale_facts {
            return Err(Error::usage(
                "this run cannot be saved: an error in a condition left it half way through a change",
            ));
        }
        Ok(self.has_started.then(|| self.matcher.history(program, machine, self.failure.is_none())))
    }

    /// Takes the place of the first cycle's matching. The facts and the number of firings must be as they were.
    pub fn restore(
        &mut self,
        program: &Compiled,
        machine: &mut Machine,
        history: MatchHistory,
        births: Births,
    ) -> Result<()> {
        self.has_started = true;
        machine.reset_step_budget();
        self.matcher.restore(program, machine, history, &births, self.firing_limit.firings)?;
        self.births = Some(Box::new(births));
        Ok(())
    }

    /// Frees dead rows and values, if enough have gathered. No code may be running.
    pub fn reclaim(&mut self, program: &Compiled, machine: &mut Machine, sink: &EventSink) {
        if !self.has_started {
            machine.commit_and_reclaim(std::iter::empty());
        } else if machine.wants_sweep(self.match_count()) {
            // Only the matcher knows which values its matches hold, and it reclaims after each update.
            self.match_changes(program, machine, sink);
        }
    }

    #[cold]
    fn fail(&mut self, error: Error) -> Error {
        self.failure = Some(error.clone());
        error
    }

    /// Drops the best activation as if it had fired, and returns false if there is none.
    pub fn skip(&mut self, program: &Compiled, machine: &mut Machine) -> Result<bool> {
        self.match_first(program, machine)?;
        machine.reset_step_budget();
        let focus = self.settle_focus(program, machine)?;
        match self.matcher.select(program, machine, focus) {
            Ok(Some(_)) => {
                self.matcher.skip(program, machine);
                Ok(true)
            }
            Ok(None) => Ok(false),
            Err(error) => Err(self.fail(error)),
        }
    }

    /// The first `max_entries` activations, in the order that they would fire.
    pub fn conflict_set(
        &self,
        program: &Compiled,
        machine: &mut Machine,
        max_entries: usize,
    ) -> Result<ConflictSet> {
        let mut waiting = Vec::new();
        self.each_waiting(program, machine, |_, next| {
            waiting.push(next);
            waiting.len() <= max_entries
        })?;
        let focus = self.next_focus(program, machine)?.names(program);
        Ok(ConflictSet { focus, ..ConflictSet::new(program, machine, self.strategy, &waiting, max_entries) })
    }

    /// Gives the activations that could fire next to `visit`, best first, until it returns false.
    /// A copy of the matcher finds them, and the random stream is restored, so the run is not disturbed.
    pub fn each_waiting(
        &self,
        program: &Compiled,
        machine: &mut Machine,
        visit: impl FnMut(&mut Machine, Waiting) -> bool,
    ) -> Result<()> {
        let random = machine.random.clone();
        let script = machine.script.take();
        let result = self.clone().drain(program, machine, visit);
        machine.random = random;
        machine.script = script;
        result
    }

    fn drain(
        mut self,
        program: &Compiled,
        machine: &mut Machine,
        mut visit: impl FnMut(&mut Machine, Waiting) -> bool,
    ) -> Result<()> {
        self.match_first(program, machine)?;
        machine.reset_step_budget();
        let focus = self.settle_focus(program, machine)?;
        while let Some(activation) = self.matcher.select(program, machine, focus)?.cloned() {
            let birth = self.matcher.skip(program, machine);
            if !visit(machine, Waiting { activation, birth }) {
                break;
            }
        }
        Ok(())
    }
}

/// Notes which activation the coming answer is for.
#[cold]
fn record_asker(program: &Compiled, machine: &mut Machine, activation: &Activation) {
    let identity = activation.identity(program, machine);
    if let Some(answers) = &mut machine.answers {
        answers.asker = Some(identity.0.to_vec());
    }
}

/// If the facts have changed since a question was answered, another activation may now be first, and ask the same.
#[cold]
fn drop_answers_for_others(program: &Compiled, machine: &mut Machine, activation: &Activation) {
    let identity = activation.identity(program, machine);
    machine
        .answers
        .take_if(|answers| answers.asker.as_ref().is_some_and(|asker| asker[..] != identity.0[..]));
}
