//! Runs join plans. A plan runs until it has found a match, and the rest of each of its loops is then
//! suspended on the agenda.

use super::entry::{Entry, State};
use super::store::{ActivationId, Added};
use super::{LazyMatcher, rank};
use crate::compile::{Compiled, Plan, PlanId, RuleId, Strategy};
use crate::engine::firing::{is_paused, resume, too_many_matches};
use crate::engine::matcher::Matcher;
use crate::engine::{Activation, first_match};
use crate::eval::{Frame, Machine, Register};
use crate::memory::{NO_ROW, Row};
use crate::source::Result;
use crate::value::Word;

const EXHAUSTED: Word = Word::index(NO_ROW.index());

impl LazyMatcher {
    /// Starts a plan from `row`. It will see no fact newer than `cap`.
    #[inline]
    pub(super) fn seed(
        &mut self,
        program: &Compiled,
        machine: &mut Machine,
        id: PlanId,
        row: Row,
        max_tag: u64,
    ) -> Result<()> {
        let frame = program.plan(id).enter(machine, row, max_tag);
        self.run(program, machine, id, frame, self.cycle)
    }

    /// Starts a plan that is given the values of some variables.
    pub(super) fn seed_with_values(
        &mut self,
        program: &Compiled,
        machine: &mut Machine,
        id: PlanId,
        values: &[Word],
    ) -> Result<()> {
        let plan = program.plan(id);
        let frame = plan.enter(machine, Row(0), machine.memory.clock());
        for (offset, &value) in values.iter().enumerate() {
            machine.set(&frame, Register::new(plan.input.index() + offset), value);
        }
        self.run(program, machine, id, frame, self.cycle)
    }

    /// Resumes a suspended plan.
    pub(super) fn expand(&mut self, program: &Compiled, machine: &mut Machine, entry: &Entry) -> Result<()> {
        let State::Partial { plan, resume_point, .. } = entry.state else { return Ok(()) };
        let mut frame = machine.enter(program.plan(plan).routine, &entry.activation.registers);
        frame.next = program.plan(plan).resume_points[resume_point as usize].resume;
        self.run(program, machine, plan, frame, entry.birth)
    }

    #[inline]
    fn run(
        &mut self,
        program: &Compiled,
        machine: &mut Machine,
        id: PlanId,
        mut frame: Frame,
        birth: u64,
    ) -> Result<()> {
        let rule = program.plan(id).rule;
        let steps_before = machine.steps;
        machine.prefers_match_order = !rank::uses_tags(self.strategy) && !self.must_finish(program, rule);
        let result = self.run_in(program, machine, id, &mut frame, birth);
        machine.leave(frame);
        if !program.hoisted.is_empty() {
            self.credits[rule.index()] += (machine.steps - steps_before) as i64;
        }
        result
    }

    #[inline]
    fn run_in(
        &mut self,
        program: &Compiled,
        machine: &mut Machine,
        id: PlanId,
        frame: &mut Frame,
        birth: u64,
    ) -> Result<()> {
        let plan = program.plan(id);
        let mut has_found = false;
        while resume(program, machine, plan.rule, frame)? {
            if !is_paused(program, frame) {
                has_found |= self.add_match(program, machine, plan.rule, frame, birth)?;
            } else if self.must_finish(program, plan.rule) {
                continue;
            } else if frame.next == plan.first_pause {
                self.suspend(program, machine, id, 0, frame, birth);
                break;
            } else if has_found
                && (rank::uses_tags(self.strategy)
                    || has_loop_in_order(program, plan, machine.registers(frame)))
            {
                let first_loop = usize::from(plan.resume_points[0].scan.is_none());
                for resume_point in first_loop..plan.resume_points.len() {
                    self.suspend(program, machine, id, resume_point, frame, birth);
                }
                break;
            }
        }
        Ok(())
    }

    /// Whether a plan must run to its end at once. `random` needs the number of activations. `depth` and
    /// `breadth` need the cycle in which each began to hold, which for a volatile rule cannot be known later.
    fn must_finish(&self, program: &Compiled, rule: RuleId) -> bool {
        match self.strategy {
            Strategy::Random => true,
            Strategy::Depth | Strategy::Breadth => program.rule(rule).is_volatile(),
            _ => false,
        }
    }

    /// Puts what is left of one loop on the agenda. The loops around it get entries of their own.
    fn suspend(
        &mut self,
        program: &Compiled,
        machine: &Machine,
        id: PlanId,
        resume_point: usize,
        frame: &Frame,
        birth: u64,
    ) {
        let plan = program.plan(id);
        let registers = machine.registers(frame);
        let cursor = |resume_point: usize| {
            plan.resume_points[resume_point].scan.map(|scan| program.code.scans[scan.index()].cursor.index())
        };
        if cursor(resume_point).is_some_and(|cursor| registers[cursor] == EXHAUSTED) {
            return;
        }
        let state = State::Partial {
            plan: id,
            resume_point: resume_point as u32,
            epoch: self.epochs[plan.rule.index()],
        };
        let mut entry = self.agenda.new_entry(plan.rule, registers, state, birth);
        for outer in (0..resume_point).filter_map(cursor) {
            entry.activation.registers[outer] = EXHAUSTED;
        }
        rank::partial(
            self.strategy,
            program,
            &machine.memory,
            plan,
            &plan.resume_points[resume_point],
            &mut entry,
        );
        self.agenda.push(program, machine, entry);
    }

    /// Schedules a match that a plan found, and returns whether it is new.
    #[inline]
    fn add_match(
        &mut self,
        program: &Compiled,
        machine: &mut Machine,
        id: RuleId,
        frame: &Frame,
        birth: u64,
    ) -> Result<bool> {
        let rule = program.rule(id);
        machine.usage.matches = self.match_count();
        if self.agenda.len().max(self.random_agenda.len()) > machine.limits.facts {
            return Err(too_many_matches(program, id));
        }
        if !(rule.is_volatile() || rule.may_repeat || self.strategy == Strategy::Random) {
            if let Some(fired_set) = &self.fired_set
                && fired_set.fired_before_resuming(program, machine, id, frame)
            {
                return Ok(false);
            }
            let mut entry = self.agenda.new_entry(
                id,
                &machine.registers(frame)[..rule.match_size],
                State::Complete(None),
                birth,
            );
            rank::complete(self.strategy, program, &machine.memory, &mut entry);
            self.agenda.push(program, machine, entry);
            return Ok(true);
        }
        self.add_match_once(program, machine, id, frame, birth)
    }

    /// Schedules a match that may have been found before, and returns whether it is new.
    #[inline(never)]
    fn add_match_once(
        &mut self,
        program: &Compiled,
        machine: &mut Machine,
        id: RuleId,
        frame: &Frame,
        birth: u64,
    ) -> Result<bool> {
        let rule = program.rule(id);
        let activation = Activation::new(program, id, machine.registers(frame));
        match self.store.add(program, machine, &activation, birth) {
            Added::New(stored) => {
                self.schedule(program, machine, stored);
                Ok(true)
            }
            Added::Known(known) => {
                if rule.is_volatile()
                    && !self.store[known].has_fired
                    && !self.store[known].has_same_bindings(program, &activation)
                {
                    self.retest(program, machine, known)?;
                }
                Ok(false)
            }
        }
    }

    pub(super) fn schedule(&mut self, program: &Compiled, machine: &Machine, id: ActivationId) {
        if self.strategy == Strategy::Random {
            self.store.depend_on_facts(program, &machine.memory, id);
            return self.random_agenda.insert(program, machine, &self.store, id);
        }
        let stored = &self.store[id];
        let mut entry = self.agenda.new_entry(
            stored.activation.rule,
            &stored.activation.registers,
            State::Complete(Some(id)),
            stored.birth,
        );
        rank::complete(self.strategy, program, &machine.memory, &mut entry);
        self.agenda.push(program, machine, entry);
    }

    /// The match as it stands now, if it holds.
    pub(super) fn recheck(
        &mut self,
        program: &Compiled,
        machine: &mut Machine,
        id: ActivationId,
    ) -> Result<Option<Activation>> {
        let Some(activation) = self.store.get(id).map(|stored| &stored.activation) else { return Ok(None) };
        let rule = program.rule(activation.rule);
        if !activation.has_its_facts(program, &machine.memory) {
            return Ok(None);
        }
        if !rule.is_volatile() {
            return Ok(Some(activation.clone()));
        }
        let steps_before = machine.steps;
        let now = first_match(program, machine, activation.rule, rule.recheck, &activation.registers);
        self.credits[activation.rule.index()] += (machine.steps - steps_before) as i64;
        now
    }

    /// Forgets an activation that no longer holds. One that holds with other bindings is ranked again.
    pub(super) fn retest(
        &mut self,
        program: &Compiled,
        machine: &mut Machine,
        id: ActivationId,
    ) -> Result<()> {
        let now = self.recheck(program, machine, id)?;
        let Some(stored) = self.store.get(id) else { return Ok(()) };
        if now.as_ref().is_some_and(|now| stored.has_fired || stored.has_same_bindings(program, now)) {
            return Ok(());
        }
        let birth = stored.birth;
        if self.strategy == Strategy::Random && !stored.has_fired {
            self.random_agenda.remove(program, machine, &self.store, id);
        }
        self.store.remove(id);
        if let Some(now) = now
            && let Added::New(moved) = self.store.add(program, machine, &now, birth)
        {
            self.schedule(program, machine, moved);
        }
        Ok(())
    }
}

/// Whether a plan is in a loop that goes in match order, and has rows left.
fn has_loop_in_order(program: &Compiled, plan: &Plan, registers: &[Word]) -> bool {
    let mut scans =
        plan.resume_points.iter().filter_map(|point| Some(&program.code.scans[point.scan?.index()]));
    scans.any(|scan| scan.followed_index(registers).is_some() && registers[scan.cursor.index()] != EXHAUSTED)
}
