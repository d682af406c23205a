//! Join planning: chooses the order of a join, and writes it as code that can be suspended and resumed.

use super::assembler::{Emitter, Label};
use super::equations::{Equations, is_enumeration, nested_enumerations};
use super::free_variables::Part;
use super::narrowing::Narrowing;
use super::safety::{is_safe_anywhere, is_simple_filter};
use super::scans::{Columns, Order};
use crate::compile::ir::{Condition, Expr, Pattern, RuleDef, Shape, Slot, Test};
use crate::compile::{Plan, PlanId, Polarity, ResumePoint, RuleId};
use crate::eval::{Address, MaxTag, Op, Operand, Register, Routine, ScanId};
use crate::syntax::ast::Comparison;
use crate::value::KindId;

/// A plan's seed. The numbers are indexes into the rule's conditions.
#[derive(Clone, Copy)]
pub(super) enum Start<'a, 'm> {
    Nothing,
    /// A new fact for one of the rule's own patterns.
    Own(usize),
    /// A fact that was added or removed, for a pattern that is nested in a condition.
    Watched(usize, &'m Pattern),
    /// A fact for a pattern in a function, with the columns that give variables their values.
    Keyed(KindId, &'a [(usize, Slot)]),
    /// No fact, but values for these variables, in the registers from the plan's input on.
    Given(&'a [Slot]),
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
/// 4. a `not` or an aggregate that reads no variable, and so is the same for every row;
/// 5. an aggregate that says where a variable must lie (see [`Narrowing`]);
/// 6. a small enumeration that helps to solve an equation (see [`Equations`]);
/// 7. the pattern with the most columns that are joined to known variables;
/// 8. the first unfinished condition.
///
/// Whatever could raise an error waits until every
/// condition above it has matched, so a plan meets no error that the naive matcher would not.
struct Planner<'e, 'm> {
    emitter: &'e mut Emitter<'m>,
    rule: &'m RuleDef,
    plan: Plan,
    progress: Vec<Progress<'m>>,
    equations: Equations<'m>,
    /// The enumerations that are nested in the seed's condition, and have not been used yet.
    nested_enumerations: Vec<&'m Condition>,
    narrowings: Vec<Narrowing<'m>>,
    /// The bounds that narrowings have given.
    bounds: Vec<(Slot, Comparison, Operand)>,
    /// Where to backtrack to when a test fails.
    again: Label,
    /// Whether more stops can be added. They cannot after a loop over anything but facts, or after a
    /// nested read of facts that can change, unless that is quick to test again.
    can_stop: bool,
    /// The conditions to test again on resuming, each with the number of stops that come before it.
    to_retest: Vec<(usize, &'m Condition)>,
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
    pub fn plan(&mut self, id: RuleId, rule: &'m RuleDef, start: Start<'_, 'm>) -> PlanId {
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
                narrowings: emitter.narrowings(rule),
                bounds: Vec::new(),
                emitter,
                rule,
                plan,
                progress,
                equations,
                nested_enumerations: Vec::new(),
                again: done,
                can_stop: true,
                to_retest: Vec::new(),
                return_path: None,
            };
            finished = Some(planner.write(start, done));
            emitter.place_label(done);
        });
        let plan = finished.expect("`routine` calls its closure");
        self.plans.push(Plan { routine, ..plan });
        PlanId::new(self.plans.len() - 1)
    }
}

impl<'m> Planner<'_, 'm> {
    fn write(mut self, start: Start<'_, 'm>, done: Label) -> Plan {
        match start {
            Start::Nothing => {}
            Start::Own(index) => self.start_from_own(index),
            Start::Watched(index, pattern) => self.start_from_watched(index, pattern),
            Start::Keyed(kind, key) => self.start_from_key(kind, key),
            Start::Given(variables) => self.start_from_values(variables),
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
        self.write_retests(done);
        self.plan
    }

    /// Makes each stop resume by testing the conditions before it that may have changed while it waited.
    /// If one has, the loop is dropped: the change has started a plan of its own.
    fn write_retests(&mut self, done: Label) {
        for (number, stop) in self.plan.resume_points.iter_mut().enumerate() {
            if self.to_retest.first().is_none_or(|&(stops_before, _)| stops_before > number) {
                continue;
            }
            let rest = self.emitter.label_at(std::mem::replace(&mut stop.resume, self.emitter.here()));
            for &(_, condition) in self.to_retest.iter().filter(|&&(stops_before, _)| stops_before <= number)
            {
                self.emitter.retest(condition, done);
            }
            self.emitter.jump(rest);
        }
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

    fn start_from_key(&mut self, kind: KindId, key: &[(usize, Slot)]) {
        self.plan.input = self.emitter.temporary();
        let mut columns = Columns::default();
        for &(column, variable) in key {
            let register = self.emitter.temporary();
            columns.binds.push((column, register));
            self.equations.require(self.emitter, variable, Operand::register(register));
        }
        self.emitter.examine(kind, self.plan.input, columns, self.again);
    }

    fn start_from_values(&mut self, variables: &[Slot]) {
        for (index, &variable) in variables.iter().enumerate() {
            let register = self.emitter.temporary();
            if index == 0 {
                self.plan.input = register;
            }
            self.equations.require(self.emitter, variable, Operand::register(register));
        }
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
        if self.narrow() {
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

    /// Writes a narrowing whose value can be worked out and whose variable is still open, if there is one.
    fn narrow(&mut self) -> bool {
        let bound = &self.equations.bound;
        let is_due = |narrowing: &Narrowing| {
            let is_open = !bound.contains(&narrowing.variable)
                && !self.emitter.required.contains_key(&narrowing.variable);
            is_open && narrowing.needs.iter().all(|slot| bound.contains(slot))
        };
        let Some(index) = self.narrowings.iter().position(is_due) else { return false };
        let narrowing = self.narrowings.swap_remove(index);
        self.pause_first();
        let value = self.emitter.narrowing_value(&narrowing);
        if narrowing.op == Comparison::Equal {
            self.equations.require(self.emitter, narrowing.variable, value);
        } else {
            self.bounds.push((narrowing.variable, narrowing.op, value));
        }
        true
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
        if !opens_a_loop {
            return Some(first);
        }
        waiting.iter().copied().find(|&index| self.is_invariant(&conditions[index]))
    }

    /// Whether a condition reads facts but no variable, and can go ahead of those above it.
    fn is_invariant(&self, condition: &'m Condition) -> bool {
        is_safe_anywhere(condition, self.emitter.model)
            && self.is_quick_to_retest(condition)
            && Part { conditions: &[condition], value: None }.free_variables().is_empty()
            && self.is_volatile(condition)
    }

    /// Whether a condition is one look-up, or reads only through caches.
    fn is_quick_to_retest(&self, condition: &'m Condition) -> bool {
        if !self.emitter.is_for_a_program {
            return false;
        }
        match &condition.test {
            Test::Not(inner) | Test::Exists(inner) if inner.len() == 1 && inner[0].pattern().is_some() => {
                !self.is_volatile(&inner[0])
            }
            _ if condition.pattern().is_some() => false,
            Test::Let(shape, _) if !matches!(shape, Shape::Bind(_)) => false,
            _ => {
                let nested =
                    self.emitter.nested_reads(self.rule, |visitor| condition.visit(Polarity::Both, visitor));
                nested.reads.iter().all(|read| read.subquery.is_some())
            }
        }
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
        } else if (index == first || condition.pattern().is_none()) && self.is_volatile(condition) {
            let could_stop = self.can_stop;
            self.end_stops();
            if could_stop && self.is_quick_to_retest(condition) {
                self.can_stop = true;
                self.to_retest.push((self.plan.resume_points.len(), condition));
            }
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
        self.pause_first();
        self.can_stop = false;
    }

    /// Gives a plan that has no stop yet its first, so that the work below waits until it is needed.
    fn pause_first(&mut self) {
        if self.can_stop && self.plan.resume_points.is_empty() {
            self.add_stop(None);
        }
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
    fn join(&mut self, index: usize, pattern: &'m Pattern, mut columns: Columns) {
        let strict = self.pattern_number(index) < self.plan.strictly_older;
        let max_tag = MaxTag { register: self.plan.max_tag, strict };
        if !self.has_known_key(pattern) {
            let bound = &self.equations.bound;
            columns.bounds =
                self.emitter.bounds(pattern, self.rule.conditions.iter(), &|slot| bound.contains(&slot));
            for &(variable, op, value) in &self.bounds {
                columns.bounds.extend(pattern.column_binding(variable).map(|column| (column, op, value)));
            }
            columns.may_go_in_order = self.is_next_in_match_order(index);
        }
        let scan = self.emitter.scan(pattern, columns, Some(max_tag));
        if self.emitter.is_lookup(scan) {
            self.emitter.push(Op::Lookup { scan, fail: self.again.unpatched() });
        } else {
            self.emitter.open(scan);
            if self.can_stop {
                self.add_stop(Some(scan));
            } else {
                self.begin_unstoppable_loop();
            }
            self.again = self.emitter.next(scan, self.again);
        }
        self.finish_pattern(index, pattern);
    }

    /// Whether a loop that went through a pattern in match order could stop at its first match, since all that
    /// comes before it in that order is settled.
    fn is_next_in_match_order(&self, index: usize) -> bool {
        let is_settled = |above: usize| match &self.rule.conditions[above] {
            condition if condition.pattern().is_some() => !matches!(self.progress[above], Progress::Waiting),
            condition => !is_loop(condition),
        };
        self.emitter.is_for_a_program
            && !self.emitter.is_in_a_view
            && self.can_stop
            && (0..index).all(is_settled)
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
