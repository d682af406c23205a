//! Chooses the order of a join, and writes it as code that can be put aside and taken up again.
//!
//! Patterns and simple tests may go out of turn. Whatever could fail waits until all above it
//! has matched, so a plan meets no error that the naive matcher would not.

use super::assembler::{Emitter, Label};
use super::equations::{Equations, inner_tables, is_table};
use super::safety::is_simple_filter;
use super::scans::{Columns, Order};
use crate::compile::ir::{Condition, Expr, Pattern, RuleDef, Shape, Test};
use crate::compile::visit::{Polarity, Visit};
use crate::compile::{Plan, PlanId, RuleId, Stop};
use crate::eval::{Address, Cap, Op, Operand, Register, Routine};
use crate::syntax::ast::Comparison;

/// What a plan starts from. The numbers are places among the rule's conditions.
#[derive(Clone, Copy)]
pub(super) enum Start<'m> {
    Nothing,
    /// A new fact for one of the rule's own patterns.
    Own(usize),
    /// A fact that came or went, for a pattern inside a condition.
    Watched(usize, &'m Pattern),
}

enum Progress<'m> {
    Waiting,
    /// A pattern that went out of turn, with the fields that it has yet to compare.
    Owes(Vec<(Register, &'m Expr)>),
    Done,
}

struct Planner<'e, 'm> {
    emitter: &'e mut Emitter<'m>,
    rule: &'m RuleDef,
    plan: Plan,
    progress: Vec<Progress<'m>>,
    equations: Equations<'m>,
    inner_tables: Vec<&'m Condition>,
    /// Where a failure goes.
    again: Label,
    /// Until a step reads facts that can change, or loops over a list, the plan can be put aside.
    can_stop: bool,
    /// The pause on the way back into the last loop that can stop, and that loop.
    way_back: Option<(Label, Label)>,
}

impl<'m> Emitter<'m> {
    pub fn plan(&mut self, id: RuleId, start: Start<'m>) -> PlanId {
        let rule = &self.model.rules[id.index()];
        let cap = Register::new(rule.match_size);
        let mut finished = None;
        let routine = self.routine(&rule.slots, rule.match_size + 1, |emitter| {
            let done = emitter.label();
            let plan = Plan {
                rule: id,
                routine: Routine::default(),
                input: cap,
                cap,
                reached: Vec::new(),
                strictly_older: 0,
                stops: Vec::new(),
                arrival: Address(0),
            };
            let progress = rule.conditions.iter().map(|_| Progress::Waiting).collect();
            let equations = Equations::new(rule);
            let planner = Planner {
                emitter,
                rule,
                plan,
                progress,
                equations,
                inner_tables: Vec::new(),
                again: done,
                can_stop: true,
                way_back: None,
            };
            finished = Some(planner.write(start));
            emitter.place(done);
        });
        self.plans.extend(finished.map(|plan| Plan { routine, ..plan }));
        PlanId::new(self.plans.len() - 1)
    }
}

impl<'m> Planner<'_, 'm> {
    fn write(mut self, start: Start<'m>) -> Plan {
        match start {
            Start::Nothing => {}
            Start::Own(place) => self.start_from_own(place),
            Start::Watched(place, pattern) => self.start_from_watched(place, pattern),
        }
        while let Some(first) = self.progress.iter().position(|progress| !matches!(progress, Progress::Done))
        {
            self.equations.solve_all(self.emitter);
            self.step(first);
        }
        self.emitter.push(Op::Emit);
        match self.way_back {
            Some((pause, last_loop)) => {
                self.emitter.jump(self.again);
                self.emitter.place(pause);
                self.pause_and_go_on(last_loop);
            }
            None if self.is_in_stopping_loop() => self.pause_and_go_on(self.again),
            None => self.emitter.jump(self.again),
        }
        self.plan
    }

    fn pause_and_go_on(&mut self, last_loop: Label) {
        self.emitter.push(Op::Pause);
        self.emitter.jump(last_loop);
    }

    fn is_in_stopping_loop(&self) -> bool {
        self.plan.stops.last().is_some_and(|stop| stop.scan.is_some())
    }

    fn start_from_own(&mut self, place: usize) {
        let Some(pattern) = self.rule.conditions[place].pattern() else { return };
        (self.plan.input, self.plan.strictly_older) = (pattern.row.register(), self.pattern_number(place));
        let columns = self.columns_out_of_turn(place, pattern);
        self.emitter.examine(pattern.kind, pattern.row.register(), columns, self.again);
        self.note_matched(place, pattern);
    }

    fn start_from_watched(&mut self, place: usize, pattern: &'m Pattern) {
        self.plan.input = self.emitter.temporary();
        self.inner_tables = inner_tables(&self.rule.conditions[place], &self.emitter.model.heap);
        let mut columns = Columns::default();
        for (column, field) in
            pattern.fields.iter().enumerate().filter(|(_, field)| !matches!(field, Shape::Any))
        {
            let register = self.emitter.temporary();
            columns.binds.push((column, register));
            match field {
                Shape::Equal(value) => self.equations.add(Operand::register(register), value),
                Shape::Bind(slot) => self.equations.require(self.emitter, *slot, Operand::register(register)),
                Shape::Any | Shape::List(_) => {}
            }
        }
        self.emitter.examine(pattern.kind, self.plan.input, columns, self.again);
    }

    /// Writes the cheapest step that may go next. `first` is the first condition that is not done.
    fn step(&mut self, first: usize) {
        let conditions = &self.rule.conditions;
        let waiting: Vec<usize> = (first..conditions.len())
            .filter(|&place| matches!(self.progress[place], Progress::Waiting))
            .collect();
        let find = |test: &dyn Fn(&Condition) -> bool| {
            waiting.iter().copied().find(|&place| test(&conditions[place]))
        };
        let at_once = find(&|condition| is_simple_filter(condition) && self.is_ready(condition))
            .or_else(|| {
                find(&|condition| condition.pattern().is_some_and(|pattern| self.is_determined(pattern)))
            })
            .or((!waiting.contains(&first) || !is_loop(&conditions[first])).then_some(first));
        if let Some(place) = at_once {
            return self.take(place, first);
        }
        let heap = &self.emitter.model.heap;
        let mut tables: Vec<&Condition> = waiting
            .iter()
            .map(|&place| &conditions[place])
            .filter(|condition| is_table(condition, heap))
            .collect();
        tables.extend(&self.inner_tables);
        let helps = |table: &Condition| self.equations.waits_for(self.emitter, table, &tables);
        if let Some(place) = find(&|condition| is_table(condition, heap) && helps(condition)) {
            return self.take(place, first);
        }
        if let Some(found) = self.inner_tables.iter().position(|table| helps(table)) {
            self.run_to_the_end_from_here(true);
            self.again =
                self.equations.suppose_each(self.emitter, self.inner_tables.swap_remove(found), self.again);
            return;
        }
        // A pattern does not pass what binds a variable, which might be the best key for it.
        let candidates = waiting.iter().copied().take_while(|&place| {
            conditions[place].pattern().is_some() || conditions[place].bound().is_empty()
        });
        let joined = candidates.filter_map(|place| {
            Some((self.joined_columns(conditions[place].pattern()?), std::cmp::Reverse(place)))
        });
        let best = joined.max().filter(|&(columns, _)| columns > 0);
        self.take(best.map_or(first, |(_, place)| place.0), first);
    }

    fn is_ready(&self, condition: &Condition) -> bool {
        let mut is_ready = true;
        condition.visit(Polarity::Both, &mut |part, _| {
            is_ready &= part.variable().is_none_or(|slot| self.equations.bound.contains(&slot))
        });
        is_ready
    }

    fn is_known(&self, field: &Shape) -> bool {
        match field {
            Shape::Bind(slot) => self.emitter.wanted.contains_key(slot),
            Shape::Equal(value) => self.equations.can_compute(self.emitter, value),
            Shape::Any | Shape::List(_) => false,
        }
    }

    /// Whether at most one fact can match.
    fn is_determined(&self, pattern: &Pattern) -> bool {
        self.emitter
            .model
            .kind(pattern.kind)
            .unique_columns()
            .iter()
            .all(|&column| self.is_known(&pattern.fields[column]))
    }

    fn joined_columns(&self, pattern: &Pattern) -> usize {
        let is_constant = |field: &Shape| matches!(field, Shape::Equal(value) if value.constant().is_some());
        pattern.fields.iter().filter(|field| self.is_known(field) && !is_constant(field)).count()
    }

    fn take(&mut self, place: usize, first: usize) {
        let condition = &self.rule.conditions[place];
        self.emitter.span = condition.span;
        if place == first && self.is_volatile(condition)
            || is_loop(condition) && condition.pattern().is_none()
        {
            self.run_to_the_end_from_here(is_loop(condition) && condition.pattern().is_none());
        }
        match (std::mem::replace(&mut self.progress[place], Progress::Done), condition.pattern()) {
            (Progress::Owes(fields), _) => {
                for (register, expected) in fields {
                    let b = self.emitter.value(expected);
                    self.emitter.push(Op::Compare {
                        op: Comparison::Equal,
                        a: Operand::register(register),
                        b,
                        fail: self.again,
                    });
                }
            }
            (_, Some(pattern)) => {
                let columns = if place == first {
                    self.emitter.columns(pattern)
                } else {
                    self.columns_out_of_turn(place, pattern)
                };
                self.emitter.span = condition.span;
                self.join(place, pattern, columns);
            }
            (_, None) => {
                self.again = self.emitter.condition(condition, Order::Any, self.again);
                self.equations.bound.extend(condition.bound());
            }
        }
    }

    fn is_volatile(&self, condition: &'m Condition) -> bool {
        let walk =
            |visitor: &mut dyn FnMut(Visit<'m>, Polarity)| condition.visit_inside(Polarity::Both, visitor);
        self.emitter
            .summaries
            .of(walk)
            .kinds
            .iter()
            .any(|&(kind, _)| self.emitter.can_change(kind, self.rule.owner))
    }

    /// What follows cannot be put aside half done.
    fn run_to_the_end_from_here(&mut self, opens_a_loop: bool) {
        if std::mem::take(&mut self.can_stop) && self.plan.stops.is_empty() {
            self.add_stop(None);
        }
        if opens_a_loop && self.way_back.is_none() && self.is_in_stopping_loop() {
            let pause = self.emitter.label();
            self.way_back = Some((pause, std::mem::replace(&mut self.again, pause)));
        }
    }

    fn add_stop(&mut self, scan: Option<u32>) {
        if self.plan.stops.is_empty() {
            self.emitter.push(Op::Pause);
            self.plan.arrival = self.emitter.here();
        }
        self.plan.stops.push(Stop { resume: self.emitter.here(), matched: self.plan.reached.len(), scan });
    }

    fn join(&mut self, place: usize, pattern: &'m Pattern, columns: Columns) {
        let cap =
            Cap { register: self.plan.cap, strict: self.pattern_number(place) < self.plan.strictly_older };
        let scan = self.emitter.scan(pattern, columns, Some(cap));
        if self.emitter.is_lookup(scan) {
            self.emitter.push(Op::Lookup { scan, fail: self.again });
        } else {
            self.emitter.push(Op::Open { scan });
            if self.can_stop {
                self.add_stop(Some(scan))
            } else {
                self.run_to_the_end_from_here(true)
            }
            let fail = std::mem::replace(&mut self.again, self.emitter.label_here());
            self.emitter.push(Op::Next { scan, fail });
        }
        self.note_matched(place, pattern);
    }

    /// A field that cannot be worked out yet is read, and compared when its turn comes.
    fn columns_out_of_turn(&mut self, place: usize, pattern: &'m Pattern) -> Columns {
        let mut columns = Columns::default();
        let mut owed = Vec::new();
        for (column, field) in pattern.fields.iter().enumerate() {
            match field {
                Shape::Equal(value) if self.is_known(field) => {
                    columns.known.push((column, self.equations.compute(self.emitter, value)))
                }
                Shape::Equal(value) => {
                    let register = self.emitter.temporary();
                    columns.binds.push((column, register));
                    self.equations.add(Operand::register(register), value);
                    owed.push((register, value));
                }
                _ => self.emitter.bind_column(column, field, &mut columns),
            }
        }
        self.progress[place] = if owed.is_empty() { Progress::Done } else { Progress::Owes(owed) };
        columns
    }

    fn note_matched(&mut self, place: usize, pattern: &Pattern) {
        self.emitter.bind_fact(pattern, self.again);
        self.equations.bound.extend(self.rule.conditions[place].bound());
        self.plan.reached.push(self.pattern_number(place));
    }

    fn pattern_number(&self, place: usize) -> usize {
        self.rule.conditions[..place].iter().filter_map(Condition::pattern).count()
    }
}

fn is_loop(condition: &Condition) -> bool {
    match &condition.test {
        Test::Pattern(_) | Test::Each { .. } => true,
        Test::Distinct { outputs, .. } => !outputs.is_empty(),
        _ => false,
    }
}
