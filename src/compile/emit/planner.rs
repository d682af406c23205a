//! Join planning: chooses the order of a join, and writes it as code that can be suspended and resumed.

use super::assembler::{Emitter, Label};
use super::equations::{Equations, is_enumeration, nested_enumerations};
use super::safety::is_simple_filter;
use super::scans::{Columns, Order};
use crate::compile::ir::{Condition, Expr, Pattern, RuleDef, Shape, Test};
use crate::compile::{Plan, PlanId, Polarity, ResumePoint, RuleId};
use crate::eval::{Address, MaxTag, Op, Operand, Register, Routine, ScanId};

/// A plan's seed. The numbers are indexes into the rule's conditions.
#[derive(Clone, Copy)]
pub(super) enum Start<'m> {
    Nothing,
    /// A new fact for one of the rule's own patterns.
    Own(usize),
    /// A fact that was added or removed, for a pattern that is nested in a condition.
    Watched(usize, &'m Pattern),
}

/// How much of one condition the plan has written.
enum Progress<'m> {
    Waiting,
    /// A pattern that was joined early. These fields are in registers, and have yet to be compared.
    Deferred(Vec<(Register, &'m Expr)>),
    Done,
}

/// A greedy join planner, which orders conditions by which variables are bound and uses no statistics.
///
/// At each step it writes the first of these that there is:
///
/// 1. a simple test whose variables are all bound;
/// 2. a pattern whose unique key is known, which is one look-up;
/// 3. the first unfinished condition, unless that would open a loop;
/// 4. a small enumeration that helps to solve an equation (see [`Equations`]);
/// 5. the pattern with the most columns that are joined to known variables;
/// 6. the first unfinished condition.
///
/// Only patterns, simple tests and enumerations move ahead. Whatever could raise an error waits until every
/// condition above it has matched, so a plan meets no error that the naive matcher would not.
struct Planner<'e, 'm> {
    emitter: &'e mut Emitter<'m>,
    rule: &'m RuleDef,
    plan: Plan,
    progress: Vec<Progress<'m>>,
    equations: Equations<'m>,
    /// The enumerations that are nested in the seed's condition, and have not been used yet.
    nested_enumerations: Vec<&'m Condition>,
    /// Where to backtrack to when a test fails.
    again: Label,
    /// Whether more stops can be added. They cannot after a step that has a nested read of facts that
    /// can change, or after a loop over anything but facts.
    can_stop: bool,
    return_path: Option<ReturnPath>,
}

/// How a loop that cannot be suspended backtracks into the last loop that can: through a `Pause`.
#[derive(Clone, Copy)]
struct ReturnPath {
    pause: Label,
    last_loop: Label,
}

impl<'m> Emitter<'m> {
    /// Writes a plan for a rule. Its frame holds the match, then the cap, then the temporaries.
    pub fn plan(&mut self, id: RuleId, start: Start<'m>) -> PlanId {
        let rule = &self.model.rules[id.index()];
        let max_tag = Register::new(rule.match_size);
        let mut finished = None;
        let routine = self.routine(&rule.slots, rule.match_size + 1, |emitter| {
            let done = emitter.label();
            let plan = Plan {
                rule: id,
                routine: Routine::default(),
                input: max_tag,
                max_tag,
                join_order: Vec::new(),
                strictly_older: 0,
                resume_points: Vec::new(),
                first_pause: Address(0),
            };
            let progress = rule.conditions.iter().map(|_| Progress::Waiting).collect();
            let equations = Equations::new(rule);
            let planner = Planner {
                emitter,
                rule,
                plan,
                progress,
                equations,
                nested_enumerations: Vec::new(),
                again: done,
                can_stop: true,
                return_path: None,
            };
            finished = Some(planner.write(start));
            emitter.place_label(done);
        });
        let plan = finished.expect("`routine` calls its closure");
        self.plans.push(Plan { routine, ..plan });
        PlanId::new(self.plans.len() - 1)
    }
}

impl<'m> Planner<'_, 'm> {
    fn write(mut self, start: Start<'m>) -> Plan {
        match start {
            Start::Nothing => {}
            Start::Own(index) => self.start_from_own(index),
            Start::Watched(index, pattern) => self.start_from_watched(index, pattern),
        }
        while let Some(first) = self.progress.iter().position(|progress| !matches!(progress, Progress::Done))
        {
            self.equations.solve_all(self.emitter);
            self.step(first);
        }
        self.emitter.push(Op::Emit);
        match self.return_path {
            Some(ReturnPath { pause, last_loop }) => {
                self.emitter.jump(self.again);
                self.emitter.place_label(pause);
                self.pause_and_continue(last_loop);
            }
            None if self.is_in_stoppable_loop() => self.pause_and_continue(self.again),
            None => self.emitter.jump(self.again),
        }
        self.plan
    }

    fn pause_and_continue(&mut self, last_loop: Label) {
        self.emitter.push(Op::Pause);
        self.emitter.jump(last_loop);
    }

    fn is_in_stoppable_loop(&self) -> bool {
        self.plan.resume_points.last().is_some_and(|stop| stop.scan.is_some())
    }

    fn start_from_own(&mut self, index: usize) {
        let Some(pattern) = self.rule.conditions[index].pattern() else { return };
        self.plan.input = pattern.row.register();
        self.plan.strictly_older = self.pattern_number(index);
        let columns = self.early_columns(index, pattern);
        self.emitter.examine(pattern.kind, pattern.row.register(), columns, self.again);
        self.finish_pattern(index, pattern);
    }

    /// The seed is not part of the match. Its fields only give equations for the rule's variables.
    fn start_from_watched(&mut self, index: usize, pattern: &'m Pattern) {
        self.plan.input = self.emitter.temporary();
        self.nested_enumerations =
            nested_enumerations(&self.rule.conditions[index], &self.emitter.model.heap);
        let mut columns = Columns::default();
        for (column, field) in pattern.fields.iter().enumerate() {
            if matches!(field, Shape::Any) {
                continue;
            }
            let register = self.emitter.temporary();
            columns.binds.push((column, register));
            match field {
                Shape::Equal(value) => self.equations.add(Operand::register(register), value),
                Shape::Bind(slot) => self.equations.require(self.emitter, *slot, Operand::register(register)),
                Shape::Any | Shape::List(_) | Shape::Parts(..) => {}
            }
        }
        self.emitter.examine(pattern.kind, self.plan.input, columns, self.again);
    }

    /// Writes the cheapest step that may go next. `first` is the first condition that is not done.
    fn step(&mut self, first: usize) {
        let waiting: Vec<usize> = (first..self.rule.conditions.len())
            .filter(|&index| matches!(self.progress[index], Progress::Waiting))
            .collect();
        if let Some(index) = self.loop_free_step(&waiting, first) {
            self.condition(index, first);
            return;
        }

        let conditions = &self.rule.conditions;
        let heap = &self.emitter.model.heap;
        let own: Vec<usize> =
            waiting.iter().copied().filter(|&index| is_enumeration(&conditions[index], heap)).collect();
        let mut enumerations: Vec<&Condition> = own.iter().map(|&index| &conditions[index]).collect();
        enumerations.extend(&self.nested_enumerations);
        let helps =
            |candidate: &Condition| self.equations.is_helped_by(self.emitter, candidate, &enumerations);
        if let Some(&index) = own.iter().find(|&&index| helps(&conditions[index])) {
            self.condition(index, first);
        } else if let Some(position) = self.nested_enumerations.iter().position(|nested| helps(nested)) {
            self.begin_unstoppable_loop();
            let nested = self.nested_enumerations.swap_remove(position);
            self.again = self.equations.assume_each(self.emitter, nested, self.again);
        } else {
            let index = self.most_joined_pattern(&waiting).unwrap_or(first);
            self.condition(index, first);
        }
    }

    /// A condition that can go next without opening a loop.
    fn loop_free_step(&self, waiting: &[usize], first: usize) -> Option<usize> {
        let conditions = &self.rule.conditions;
        for &index in waiting {
            if is_simple_filter(&conditions[index]) && self.is_ready(&conditions[index]) {
                return Some(index);
            }
        }
        for &index in waiting {
            if conditions[index].pattern().is_some_and(|pattern| self.has_known_key(pattern)) {
                return Some(index);
            }
        }
        let opens_a_loop = waiting.contains(&first) && is_loop(&conditions[first]);
        if opens_a_loop { None } else { Some(first) }
    }

    /// The waiting pattern with the most joined columns, if any has one. A tie goes to the one written first.
    fn most_joined_pattern(&self, waiting: &[usize]) -> Option<usize> {
        let mut best = None;
        let mut best_count = 0;
        for &index in waiting {
            let condition = &self.rule.conditions[index];
            if let Some(pattern) = condition.pattern() {
                let count = self.joined_columns(pattern);
                if count > best_count {
                    best = Some(index);
                    best_count = count;
                }
            } else if !condition.bound().is_empty() {
                // No pattern moves ahead of this condition, whose variables might be the best key for it.
                break;
            }
        }
        best
    }

    /// Whether every variable that a condition reads is bound.
    fn is_ready(&self, condition: &Condition) -> bool {
        let mut is_ready = true;
        condition.visit(Polarity::Both, &mut |part, _| {
            is_ready &= part.variable().is_none_or(|slot| self.equations.bound.contains(&slot))
        });
        is_ready
    }

    /// Whether a field's value is known, so that it can be part of a key.
    fn is_known(&self, field: &Shape) -> bool {
        match field {
            Shape::Bind(slot) => self.emitter.required.contains_key(slot),
            Shape::Equal(value) => self.equations.can_compute(self.emitter, value),
            Shape::Any | Shape::List(_) | Shape::Parts(..) => false,
        }
    }

    /// Whether at most one fact can match.
    fn has_known_key(&self, pattern: &Pattern) -> bool {
        let unique = self.emitter.model.kind(pattern.kind).unique_columns();
        unique.iter().all(|&column| self.is_known(&pattern.fields[column]))
    }

    /// How many columns are known from variables. Constants do not count, as they join nothing.
    fn joined_columns(&self, pattern: &Pattern) -> usize {
        pattern.fields.iter().filter(|field| self.is_known(field) && field.constant().is_none()).count()
    }

    /// Writes the code for one condition, or for what is left of it.
    fn condition(&mut self, index: usize, first: usize) {
        let condition = &self.rule.conditions[index];
        self.emitter.span = condition.span;
        if is_loop(condition) && condition.pattern().is_none() {
            self.begin_unstoppable_loop();
        } else if index == first && self.is_volatile(condition) {
            self.end_stops();
        }
        let progress = std::mem::replace(&mut self.progress[index], Progress::Done);
        if let Progress::Deferred(fields) = progress {
            for (register, expected) in fields {
                let expected = self.emitter.value(expected);
                self.emitter.check_equal(Operand::register(register), expected, self.again);
            }
        } else if let Some(pattern) = condition.pattern() {
            let columns = if index == first {
                self.emitter.columns(pattern)
            } else {
                self.early_columns(index, pattern)
            };
            self.emitter.span = condition.span;
            self.join(index, pattern, columns);
        } else {
            self.again = self.emitter.condition(condition, Order::Any, self.again);
            self.equations.bound.extend(condition.bound());
        }
    }

    /// Whether a condition has a nested read of facts that can change while the plan is suspended.
    fn is_volatile(&self, condition: &Condition) -> bool {
        let reads = self.emitter.summaries.of(|visitor| condition.visit_inside(Polarity::Both, visitor));
        reads.kinds.iter().any(|&(kind, _)| self.emitter.can_change(kind, self.rule.owner))
    }

    /// Allows no stop after this point. A plan that has none yet gets one here.
    fn end_stops(&mut self) {
        if self.can_stop && self.plan.resume_points.is_empty() {
            self.add_stop(None);
        }
        self.can_stop = false;
    }

    /// Prepares for a loop that must run to its end. The plan may pause again once that loop is exhausted.
    fn begin_unstoppable_loop(&mut self) {
        self.end_stops();
        if self.return_path.is_none() && self.is_in_stoppable_loop() {
            let pause = self.emitter.label();
            self.return_path = Some(ReturnPath { pause, last_loop: self.again });
            self.again = pause;
        }
    }

    /// The plan pauses before its first stop, so that the matcher can rank it without running any loop.
    fn add_stop(&mut self, scan: Option<ScanId>) {
        if self.plan.resume_points.is_empty() {
            self.emitter.push(Op::Pause);
            self.plan.first_pause = self.emitter.here();
        }
        self.plan.resume_points.push(ResumePoint {
            resume: self.emitter.here(),
            matched: self.plan.join_order.len(),
            scan,
        });
    }

    /// Writes the look-up or the loop for one pattern.
    fn join(&mut self, index: usize, pattern: &'m Pattern, columns: Columns) {
        let strict = self.pattern_number(index) < self.plan.strictly_older;
        let max_tag = MaxTag { register: self.plan.max_tag, strict };
        let scan = self.emitter.scan(pattern, columns, Some(max_tag));
        if self.emitter.is_lookup(scan) {
            self.emitter.push(Op::Lookup { scan, fail: self.again.unpatched() });
        } else {
            self.emitter.push(Op::Open { scan });
            if self.can_stop {
                self.add_stop(Some(scan));
            } else {
                self.begin_unstoppable_loop();
            }
            let fail = self.again.unpatched();
            self.again = self.emitter.label_here();
            self.emitter.push(Op::Next { scan, fail });
        }
        self.finish_pattern(index, pattern);
    }

    /// The columns of a pattern that is joined early. A field that cannot be computed yet is read into
    /// a register, and is compared once the conditions above the pattern are done.
    fn early_columns(&mut self, index: usize, pattern: &'m Pattern) -> Columns {
        let mut columns = Columns::default();
        let mut deferred = Vec::new();
        for (column, field) in pattern.fields.iter().enumerate() {
            match field {
                Shape::Equal(value) if self.is_known(field) => {
                    columns.known.push((column, self.equations.compute(self.emitter, value)))
                }
                Shape::Equal(value) => {
                    let register = self.emitter.temporary();
                    columns.binds.push((column, register));
                    self.equations.add(Operand::register(register), value);
                    deferred.push((register, value));
                }
                _ => self.emitter.bind_column(column, field, &mut columns),
            }
        }
        self.progress[index] =
            if deferred.is_empty() { Progress::Done } else { Progress::Deferred(deferred) };
        columns
    }

    fn finish_pattern(&mut self, index: usize, pattern: &Pattern) {
        self.emitter.bind_fact(pattern, self.again);
        self.equations.bound.extend(self.rule.conditions[index].bound());
        self.plan.join_order.push(self.pattern_number(index));
    }

    /// The index among the rule's patterns of the pattern that is condition `index`.
    fn pattern_number(&self, index: usize) -> usize {
        self.rule.conditions[..index].iter().filter_map(Condition::pattern).count()
    }
}

fn is_loop(condition: &Condition) -> bool {
    match &condition.test {
        Test::Pattern(_) | Test::Each { .. } => true,
        Test::Distinct { outputs, .. } => !outputs.is_empty(),
        _ => false,
    }
}
