//! `count`, `sum` and the other aggregates.
//!
//! A count or a sum is a population count or an incremental sum where possible. Otherwise it is a loop with an
//! accumulator, as `min` and `max` are. The other aggregates but `first` gather their items on the stack.

use super::builtins::Extremum;
use super::conditions::Demand;
use super::gather::{Rows, Site};
use super::lowerer::Lowerer;
use super::merge::Merge;
use super::repr::Repr;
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
            self.end_branch_with(item, &mut merge);
            self.code.place(fail);
            self.end_branch(&mut merge, vec![Value::NOTHING]);
            return self.merge_to_value(merge);
        }
        let is_sum = matches!(aggregate, Aggregate::Count | Aggregate::Sum);
        if is_sum && let Some(sum) = self.kept_sum(item, conditions) {
            return sum;
        }
        if is_sum && let Some(sum) = self.count_by_masks(item, conditions) {
            return Value::Int(sum);
        }
        if is_sum && let Some(sum) = self.incremental_sum(item, conditions) {
            return Value::Int(sum);
        }
        let Some((start, rows)) = self.rows_of(aggregate, item, conditions) else { return Value::NOTHING };
        match aggregate {
            Aggregate::Min => self.extremum_of(Extremum::Min, start, rows.sites),
            Aggregate::Max => self.extremum_of(Extremum::Max, start, rows.sites),
            Aggregate::Count | Aggregate::Sum => self.sum_of(start, rows.sites),
            _ => {
                self.fill_gap(start, |_| {});
                let (first, _) = self.push_rows(rows, &[Repr::Word]);
                let word = match aggregate {
                    Aggregate::Collect => self.collect_from(first),
                    _ => self.service(Service::Reduce(aggregate), &[first], Interval::ALL),
                };
                self.set_stack_top(first);
                self.unboxed(word, ty)
            }
        }
    }

    /// Emits the loop over the items. Returns a gap before it, for initialising an accumulator, and a gap at each item.
    fn rows_of(
        &mut self,
        aggregate: Aggregate,
        item: &Expr,
        conditions: &[Condition],
    ) -> Option<(Gap, Rows)> {
        let calls_random = self.reads_of(conditions).calls_random || self.reads_of_expr(item).calls_random;
        // Only ints may come in any order: floats round as they are added, and `1` ties with `1.0`.
        let is_commutative = item.ty.is_int() && aggregate != Aggregate::Collect && !calls_random;
        let start = self.code.leave_gap()?;
        let mut rows = self.begin_rows();
        let demand = if is_commutative { Demand::Unordered } else { Demand::All };
        self.each_match(conditions, demand, &mut |lowerer| {
            let value = lowerer.value(item);
            lowerer.add_row(&mut rows, vec![value]);
        });
        Some((start, rows))
    }

    /// The sum of the items, by a loop with an accumulator.
    pub(super) fn plain_sum(&mut self, item: &Expr, conditions: &[Condition]) -> Value {
        match self.rows_of(Aggregate::Sum, item, conditions) {
            Some((start, rows)) => self.sum_of(start, rows.sites),
            None => Value::NOTHING,
        }
    }

    fn sum_of(&mut self, start: Gap, sites: Vec<Site>) -> Value {
        let mut items = Repr::Int(Interval::only(0));
        for site in &sites {
            items = self.join(&items, &site.reprs[0]);
        }
        let repr = match items {
            Repr::Int(_) => return self.sum_of_ints(start, sites),
            Repr::Number => Repr::Number,
            Repr::Maybe(inner) if *inner == Repr::Number => Repr::Maybe(inner),
            Repr::Maybe(inner) if matches!(*inner, Repr::Int(_)) => {
                Repr::Maybe(Box::new(Repr::Int(self.int_range)))
            }
            _ => Repr::Word,
        };
        let sum = self.new_local(repr);
        self.fill_gap(start, |lowerer| lowerer.write_local(&sum, &ZERO));
        for Site { gap, mut values, .. } in sites {
            self.fill_gap(gap, |lowerer| {
                let before = lowerer.read_local(&sum);
                let after = lowerer.arithmetic(Arithmetic::Add, before, values.remove(0), &Type::Any);
                lowerer.write_local(&sum, &after);
            });
        }
        self.read_local(&sum)
    }

    fn sum_of_ints(&mut self, start: Gap, sites: Vec<Site>) -> Value {
        let mut low = 0.0;
        let mut high = 0.0;
        for site in &sites {
            if let Repr::Int(items) = self.join(&Repr::Int(Interval::only(0)), &site.reprs[0]) {
                low += site.trips * items.low as f64;
                high += site.trips * items.high as f64;
            }
        }
        let bounds = Interval::new(low as i64, high as i64);
        let is_bounded = Interval::SMALL.contains(bounds);
        let range = if is_bounded { bounds } else { self.int_range };
        let sum = self.code.variable();
        self.fill_gap(start, |lowerer| lowerer.code.assign(sum, Arg::ZERO));
        for site in sites {
            self.fill_gap(site.gap, |lowerer| {
                let item = lowerer.int(&site.values[0]).unwrap_or(Arg::ZERO);
                let before = lowerer.code.read(sum, range);
                let after = lowerer.checked_arithmetic(Op::Add, before, item);
                if !is_bounded {
                    lowerer.guard_int_range(after);
                }
                lowerer.code.assign(sum, after);
            });
        }
        Value::Int(self.code.read(sum, range))
    }

    fn extremum_of(&mut self, extremum: Extremum, start: Gap, sites: Vec<Site>) -> Value {
        let Some(repr) = self.join_rows(sites.iter().map(|site| &site.reprs)).pop() else {
            self.fill_gap(start, |_| {});
            return Value::NOTHING;
        };
        let best = self.new_local(repr);
        let is_found = self.code.variable();
        let have_values = self.code.variable();
        self.fill_gap(start, |lowerer| {
            lowerer.clear_local(&best);
            lowerer.code.assign(is_found, Arg::ZERO);
            lowerer.code.assign(have_values, Arg::ONE);
        });
        for site in sites {
            self.fill_gap(site.gap, |lowerer| {
                let item = &site.values[0];
                let (has_value, _) = lowerer.split_maybe(item);
                let had_values = lowerer.code.read(have_values, Interval::BOOLEAN);
                let still_have = lowerer.code.and(had_values, has_value);
                lowerer.code.assign(have_values, still_have);
                let before = lowerer.read_local(&best);
                let is_better = lowerer.is_better(extremum, item, &before);
                let was_found = lowerer.code.read(is_found, Interval::BOOLEAN);
                let is_first = lowerer.code.not(was_found);
                let replaces = lowerer.code.or(is_first, is_better);
                lowerer.code.assign(is_found, Arg::ONE);
                let next = lowerer.code.block();
                lowerer.code.require(replaces, next);
                lowerer.write_local(&best, item);
                lowerer.code.place(next);
            });
        }
        let is_found = self.code.read(is_found, Interval::BOOLEAN);
        let have_values = self.code.read(have_values, Interval::BOOLEAN);
        let has_value = self.code.and(is_found, have_values);
        let best = self.read_local(&best);
        self.select_value(has_value, best, Value::NOTHING)
    }
}
