//! Chooses the part of a condition that the matcher evaluates once for each change, and writes its code.

use super::assembler::Emitter;
use super::free_variables::Part;
use super::nested_reads::NestedRead;
use super::planner::Start;
use super::scans::{Columns, Order};
use crate::compile::ir::{Condition, Expr, RuleDef, Shape, Slot, Test};
use crate::compile::triggers::phase_of;
use crate::compile::{
    Affected, Hoisted, HoistedId, HoistedRead, Polarity, RuleId, Threshold, Trigger, Watch, WatchId,
};
use crate::eval::{Op, Operand, Register, Routine, SubqueryId};
use crate::syntax::ast::Comparison;

/// What is evaluated.
#[derive(Clone, Copy)]
enum Subject<'m> {
    /// Whether the whole condition holds.
    Truth(&'m Condition),
    Value(&'m Expr),
    /// The least or greatest value that stands for a `not` or an `exists`.
    Extreme(SubqueryId, &'m [Condition]),
}

struct Candidate<'m> {
    subject: Subject<'m>,
    /// Present if the condition compares this variable with the subject.
    compared: Option<(Slot, Comparison)>,
}

impl<'m> Emitter<'m> {
    /// Hoists all that the condition numbered `index` reads, and appends the watches that its activations need.
    /// Returns false if it cannot.
    pub fn hoist(
        &mut self,
        rule: RuleId,
        declared: &'m RuleDef,
        index: usize,
        watches: &mut Vec<WatchId>,
    ) -> bool {
        if !self.is_for_a_program || self.is_in_a_view {
            return false;
        }
        for Candidate { subject, compared } in self.candidates(&declared.conditions[index]) {
            let Some((key, reads)) = self.key_and_reads(declared, subject) else { continue };
            let id = HoistedId::new(self.hoisted.len());
            for read in &reads {
                watches.extend(self.watch_hoisted(id, &key, (rule, declared), index, read));
            }
            let affected = self.affected(rule, declared, &key);
            let threshold = compared.and_then(|compared| self.threshold(rule, declared, &key, compared));
            watches.push(affected.watch);
            watches.extend(threshold.as_ref().map(|threshold| threshold.affected.watch));
            let routine = self.subject_routine(declared, subject);
            let phase = phase_of(declared, self.model);
            self.hoisted.push(Hoisted { rule, phase, key, routine, affected, threshold });
            return true;
        }
        false
    }

    /// The parts that hold all of a condition's reads, the largest first.
    fn candidates(&self, condition: &'m Condition) -> Vec<Candidate<'m>> {
        let mut candidates = Vec::new();
        if condition.bound().is_empty() && condition.pattern().is_none() {
            candidates.push(Candidate { subject: Subject::Truth(condition), compared: None });
        }
        let reads_facts = |expr: &Expr| !self.summaries.of_expr(expr).kinds.is_empty();
        let mut add = |value: &'m Expr, compared| {
            candidates.push(Candidate { subject: Subject::Value(value), compared })
        };
        match &condition.test {
            Test::Compare(op, a, b) if !reads_facts(a) => add(b, a.variable().map(|slot| (slot, *op))),
            Test::Compare(op, a, b) if !reads_facts(b) => {
                add(a, b.variable().map(|slot| (slot, op.reversed())))
            }
            Test::Let(Shape::Bind(_), value) | Test::Each { shape: Shape::Bind(_), source: value, .. } => {
                add(value, None);
            }
            Test::Pattern(pattern) => {
                let mut reading = pattern.fields.iter().filter_map(|field| match field {
                    Shape::Equal(value) if reads_facts(value) => Some(value),
                    _ => None,
                });
                if let (Some(only), None) = (reading.next(), reading.next()) {
                    add(only, None);
                }
            }
            Test::Not(inner) | Test::Exists(inner) => {
                if let Some(id) = self.subqueries.of_conditions(inner)
                    && let Some(extreme) = &self.subqueries.get(id).extreme
                {
                    let compared = extreme.outer.variable().map(|slot| (slot, extreme.op.reversed()));
                    candidates.push(Candidate { subject: Subject::Extreme(id, inner), compared });
                }
            }
            _ => {}
        }
        candidates
    }

    /// `None` if the subject is not worth hoisting, or has a value that its key does not settle.
    fn key_and_reads(
        &self,
        rule: &RuleDef,
        subject: Subject<'m>,
    ) -> Option<(Vec<Slot>, Vec<NestedRead<'m>>)> {
        let mut conditions: Vec<&Condition> = Vec::new();
        let mut value = None;
        match subject {
            Subject::Truth(condition) => conditions.push(condition),
            Subject::Value(expr) => value = Some(expr),
            Subject::Extreme(id, inner) => {
                conditions.extend(inner);
                conditions.remove(self.subqueries.get(id).extreme.as_ref()?.comparison);
            }
        }
        let part = Part { conditions: &conditions, value };
        let key = part.free_variables();
        let nested = self.nested_reads(rule, |visitor| part.visit(visitor));
        let is_settled = nested.other_uses == 0
            && key.iter().all(|slot| rule.variables.contains(slot))
            && !self.summaries.of(|visitor| part.visit(visitor)).whole_position;
        // A plain watch is as quick for `not p(?x)`.
        let is_worthwhile = key.is_empty() || nested.reads.iter().any(|read| read.subquery.is_some());
        // A support can be circular and leave the value as it was, so truth maintenance must see every change.
        let may_be_circular = nested.reads.iter().any(|read| self.model.shares_a_stratum(rule, read.kind));
        (is_settled && is_worthwhile && !may_be_circular).then_some((key, nested.reads))
    }

    /// Registers the trigger of one read. Returns its watch if activations must be filed under that too,
    /// which is so if the fact does not give the whole key.
    fn watch_hoisted(
        &mut self,
        hoisted: HoistedId,
        key: &[Slot],
        (rule, declared): (RuleId, &'m RuleDef),
        condition: usize,
        read: &NestedRead<'m>,
    ) -> Option<WatchId> {
        let column_of = |variable: &Slot| read.key.iter().copied().find(|(_, slot)| slot == variable);
        let columns: Option<Vec<(usize, Slot)>> = key.iter().map(column_of).collect();
        let has_key = columns.is_some();
        let watch = match columns {
            Some(key) => {
                self.add_watch(Watch { rule, polarity: Polarity::Both, key, reseed: None, hoisted: None })
            }
            None => self.watch(rule, declared, condition, read),
        };
        let view = self.use_view(hoisted, key, read);
        self.watches[watch.index()].hoisted = Some(HoistedRead { hoisted, has_key, view });
        self.hoisted_triggers.add(read.kind, read.pattern, declared, Trigger::Watch(watch), self.model);
        (!has_key).then_some(watch)
    }

    /// The view that a read is in, if its groups give the whole key.
    fn use_view(&mut self, hoisted: HoistedId, key: &[Slot], read: &NestedRead) -> Option<SubqueryId> {
        let subquery = read.subquery.as_ref()?;
        self.subqueries.get(subquery.id).kept_view()?;
        let place_of = |&variable: &Slot| subquery.key.iter().position(|&slot| slot == Some(variable));
        let user = (hoisted, key.iter().map(place_of).collect::<Option<Vec<usize>>>()?);
        let users = self.view_users.entry(subquery.id).or_default();
        if !users.contains(&user) {
            users.push(user);
        }
        Some(subquery.id)
    }

    fn affected(&mut self, rule: RuleId, declared: &'m RuleDef, variables: &[Slot]) -> Affected {
        let key = variables.iter().copied().enumerate().collect();
        let watch =
            self.add_watch(Watch { rule, polarity: Polarity::Both, key, reseed: None, hoisted: None });
        let plan = (!variables.is_empty()).then(|| self.plan(rule, declared, Start::Given(variables)));
        Affected { watch, plan }
    }

    fn threshold(
        &mut self,
        rule: RuleId,
        declared: &'m RuleDef,
        key: &[Slot],
        (variable, op): (Slot, Comparison),
    ) -> Option<Threshold> {
        if key.contains(&variable) || !declared.variables.contains(&variable) {
            return None;
        }
        let between = if op.is_ordering() { Some(self.between(declared, key, variable)?) } else { None };
        let affected = self.affected(rule, declared, &[key, &[variable]].concat());
        Some(Threshold { op, variable, affected, between })
    }

    /// `None` unless one of the rule's own patterns binds the variable.
    fn between(&mut self, declared: &'m RuleDef, key: &[Slot], variable: Slot) -> Option<Routine> {
        let mut patterns = declared.conditions.iter().filter_map(Condition::pattern);
        let (pattern, column) =
            patterns.find_map(|pattern| Some((pattern, pattern.column_binding(variable)?)))?;
        Some(self.routine(&declared.slots, declared.match_size + 2, |emitter| {
            let mut columns = Columns { binds: vec![(column, variable.register())], ..Columns::default() };
            for (column, field) in pattern.fields.iter().enumerate() {
                let slot = match field {
                    Shape::Bind(slot) => Some(*slot),
                    Shape::Equal(value) => value.variable(),
                    _ => None,
                };
                if let Some(slot) = slot.filter(|slot| key.contains(slot)) {
                    columns.known.push((column, Operand::register(slot.register())));
                } else if let Some(word) = field.constant() {
                    columns.known.push((column, emitter.constant(word)));
                }
            }
            let bound = |offset| Operand::register(Register::new(declared.match_size + offset));
            columns.bounds =
                vec![(column, Comparison::AtLeast, bound(0)), (column, Comparison::AtMost, bound(1))];
            let done = emitter.label();
            let scan = emitter.scan(pattern, columns, None);
            let again = emitter.loop_over(scan, Order::Any, done);
            emitter.push(Op::Emit);
            emitter.jump(again);
            emitter.place_label(done);
        }))
    }

    fn subject_routine(&mut self, declared: &'m RuleDef, subject: Subject<'m>) -> Routine {
        self.routine(&declared.slots, declared.match_size.max(1), |emitter| {
            let to = emitter.temporary();
            match subject {
                Subject::Truth(condition) => emitter.truth(to, |emitter, fail| {
                    emitter.condition(condition, Order::Any, fail);
                }),
                Subject::Value(expr) => emitter.compute(expr, to),
                Subject::Extreme(id, _) => {
                    let extreme = emitter.subqueries.get(id).extreme.as_ref().expect("the subject says so");
                    emitter.cached_aggregate(Some(id), &extreme.aggregate, to);
                }
            }
            emitter.push(Op::Copy { to: Register(0), from: Operand::register(to) });
        })
    }
}
