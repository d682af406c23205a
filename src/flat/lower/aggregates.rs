//! `count`, `sum` and the other aggregates.

use super::Lowerer;
use super::conditions::Demand;
use super::form::{Form, Merge};
use super::gather::{Rows, Site};
use super::value::Value;
use crate::compile::ir::{Condition, Expr};
use crate::eval::Aggregate;
use crate::flat::code::{Arg, Gap, Interval, Op};
use crate::flat::service::Service;
use crate::syntax::ast::Arithmetic;
use crate::value::{Type, Word};

const ZERO: Value = Value::Constant(Word::index(0));

impl Lowerer<'_> {
    /// `ty` is the type of the result.
    pub(super) fn aggregate(
        &mut self,
        aggregate: Aggregate,
        item: &Expr,
        conditions: &[Condition],
        ty: &Type,
    ) -> Value {
        if aggregate == Aggregate::First {
            let mut merge = Merge::default();
            let fail = self.code.block();
            self.first_match(conditions, fail);
            self.deliver(item, &mut merge);
            self.code.place(fail);
            self.arrive(&mut merge, vec![Value::NOTHING]);
            return self.meet_one(merge);
        }
        let is_sum = matches!(aggregate, Aggregate::Count | Aggregate::Sum);
        if is_sum && let Some(sum) = self.count_by_masks(item, conditions) {
            return Value::Int(sum);
        }
        if is_sum && let Some(sum) = self.incremental_sum(item, conditions) {
            return Value::Int(sum);
        }
        let Some((start, rows)) = self.rows_of(aggregate, item, conditions) else { return Value::NOTHING };
        match aggregate {
            Aggregate::Min | Aggregate::Max => {
                self.extreme_of(aggregate == Aggregate::Max, start, rows.sites)
            }
            Aggregate::Count | Aggregate::Sum => self.sum_of(start, rows.sites),
            _ => {
                self.fill(start, |_| {});
                let (first, _) = self.push_rows(rows, &[Form::Word]);
                let word = match aggregate {
                    Aggregate::Collect => self.collect_from(first),
                    _ => self.service(Service::Reduce(aggregate), &[first], Interval::ALL),
                };
                self.set_top(first);
                self.unboxed(word, ty)
            }
        }
    }

    /// Also gives a gap before the loop.
    fn rows_of(
        &mut self,
        aggregate: Aggregate,
        item: &Expr,
        conditions: &[Condition],
    ) -> Option<(Gap, Rows)> {
        let draws = self.reads_of(conditions).draws || self.reads_of_expr(item).draws;
        // Floats round as they are added, and `1` ties with `1.0`.
        let is_commutative = item.ty.is_int() && aggregate != Aggregate::Collect && !draws;
        let start = self.code.leave_gap()?;
        let mut rows = self.begin_rows();
        self.each_match(
            conditions,
            if is_commutative { Demand::Unordered } else { Demand::All },
            &mut |lowerer| {
                let value = lowerer.value(item);
                lowerer.add_row(&mut rows, vec![value]);
            },
        );
        Some((start, rows))
    }

    /// The sum of the items, without looking for a quicker way.
    pub(super) fn plain_sum(&mut self, item: &Expr, conditions: &[Condition]) -> Value {
        match self.rows_of(Aggregate::Sum, item, conditions) {
            Some((start, rows)) => self.sum_of(start, rows.sites),
            None => Value::NOTHING,
        }
    }

    fn sum_of(&mut self, start: Gap, sites: Vec<Site>) -> Value {
        let mut items = Form::Int(Interval::only(0));
        for site in &sites {
            items = self.join(&items, &site.forms[0]);
        }
        let form = match items {
            Form::Int(_) => return self.sum_of_ints(start, sites),
            Form::Number => Form::Number,
            Form::Maybe(inner) if *inner == Form::Number => Form::Maybe(inner),
            Form::Maybe(inner) if matches!(*inner, Form::Int(_)) => {
                Form::Maybe(Box::new(Form::Int(self.ints)))
            }
            _ => Form::Word,
        };
        let sum = self.cell(form);
        self.fill(start, |lowerer| lowerer.set(&sum, &ZERO));
        for Site { gap, mut values, .. } in sites {
            self.fill(gap, |lowerer| {
                let before = lowerer.get(&sum);
                let after = lowerer.arithmetic(Arithmetic::Add, before, values.remove(0), &Type::Any);
                lowerer.set(&sum, &after);
            });
        }
        self.get(&sum)
    }

    fn sum_of_ints(&mut self, start: Gap, sites: Vec<Site>) -> Value {
        let mut low = 0.0;
        let mut high = 0.0;
        for site in &sites {
            if let Form::Int(items) = self.join(&Form::Int(Interval::only(0)), &site.forms[0]) {
                low += site.trips * items.low as f64;
                high += site.trips * items.high as f64;
            }
        }
        let bounds = Interval::new(low as i64, high as i64);
        let is_bounded = Interval::SMALL.contains(bounds);
        let range = if is_bounded { bounds } else { self.ints };
        let sum = self.code.variable();
        self.fill(start, |lowerer| lowerer.code.assign(sum, Arg::ZERO));
        for site in sites {
            self.fill(site.gap, |lowerer| {
                let item = lowerer.int(&site.values[0]).unwrap_or(Arg::ZERO);
                let before = lowerer.code.read(sum, range);
                let after = lowerer.checked(Op::Add, before, item);
                if !is_bounded {
                    lowerer.usual(after);
                }
                lowerer.code.assign(sum, after);
            });
        }
        Value::Int(self.code.read(sum, range))
    }

    fn extreme_of(&mut self, wants_greatest: bool, start: Gap, sites: Vec<Site>) -> Value {
        let Some(form) = self.join_rows(sites.iter().map(|site| &site.forms)).pop() else {
            self.fill(start, |_| {});
            return Value::NOTHING;
        };
        let best = self.cell(form);
        let is_found = self.code.variable();
        let have_values = self.code.variable();
        self.fill(start, |lowerer| {
            lowerer.clear(&best);
            lowerer.code.assign(is_found, Arg::ZERO);
            lowerer.code.assign(have_values, Arg::ONE);
        });
        for site in sites {
            self.fill(site.gap, |lowerer| {
                let item = &site.values[0];
                let (has_value, _) = lowerer.split_maybe(item);
                let had_values = lowerer.code.read(have_values, Interval::TRUTH);
                let still_have = lowerer.code.and(had_values, has_value);
                lowerer.code.assign(have_values, still_have);
                let before = lowerer.get(&best);
                let beats = lowerer.beats(wants_greatest, item, &before);
                let was_found = lowerer.code.read(is_found, Interval::TRUTH);
                let is_first = lowerer.code.not(was_found);
                let replaces = lowerer.code.or(is_first, beats);
                lowerer.code.assign(is_found, Arg::ONE);
                let next = lowerer.code.block();
                lowerer.code.require(replaces, next);
                lowerer.set(&best, item);
                lowerer.code.place(next);
            });
        }
        let is_found = self.code.read(is_found, Interval::TRUTH);
        let have_values = self.code.read(have_values, Interval::TRUTH);
        let has_value = self.code.and(is_found, have_values);
        let best = self.get(&best);
        self.either(has_value, best, Value::NOTHING)
    }
}
