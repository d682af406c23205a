//! Conditions, in the order that they are written.

use super::Lowerer;
use super::analysis::bound_by;
use super::form::Merge;
use super::value::{LONGEST_IN_REGISTERS, Value};
use crate::compile::ir::{Condition, Expr, Node, Shape, Slot, Test};
use crate::eval::Builtin;
use crate::flat::code::{Arg, BlockId, Op, Reason};
use crate::value::Type;

/// Which of the matches are needed. Flat code must evaluate all that the register machine would, so
/// that it never misses an error.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Demand {
    All,
    /// Each once, in any order.
    Unordered,
    /// The body leaves the loop.
    First,
    /// The body leaves the loop, and no order of trying the matches could meet an error.
    Any,
    /// Likewise, and the body reads none of the match's variables.
    Exists,
}

impl Demand {
    pub fn is_ordered(self) -> bool {
        matches!(self, Self::All | Self::First)
    }
}

/// Emits the code for one match. Unrolling calls it again for each copy.
pub(super) type Body<'b, 'p> = &'b mut dyn FnMut(&mut Lowerer<'p>);

impl<'p> Lowerer<'p> {
    pub(super) fn each_match(&mut self, conditions: &[Condition], demand: Demand, body: Body<'_, 'p>) {
        let done = self.code.block();
        match self.pass_filters(conditions, done) {
            _ if self.code.is_dead() => {}
            [] => body(self),
            looping => self.generate(looping, demand, body),
        }
        self.code.place(done);
    }

    /// Goes on if there is a match.
    pub(super) fn any_match(&mut self, conditions: &[Condition], fail: BlockId) {
        let looping = self.pass_filters(conditions, fail);
        if looping.is_empty() {
            return;
        }
        let needs_sorting = looping.iter().any(|condition| self.needs_sorting(condition));
        let is_order_safe = !needs_sorting
            || self.context.is_probing
            || !self.has_effects(|lowerer| lowerer.generate(looping, Demand::Exists, &mut |_| {}));
        self.search(looping, if is_order_safe { Demand::Exists } else { Demand::First }, &[], fail);
    }

    /// Goes on with the first match bound.
    pub(super) fn first_match(&mut self, conditions: &[Condition], fail: BlockId) {
        let looping = self.pass_filters(conditions, fail);
        let has_rows =
            self.context.firing.is_some() && looping.iter().any(|condition| condition.pattern().is_some());
        if !has_rows && looping.iter().all(|condition| condition.bound().is_empty()) {
            return self.any_match(looping, fail);
        }
        self.search(looping, Demand::First, &bound_by(looping), fail);
    }

    pub(super) fn search(&mut self, looping: &[Condition], demand: Demand, kept: &[Slot], fail: BlockId) {
        if looping.is_empty() {
            return;
        }
        let top = self.queue_top();
        let queue_uses = self.context.queue_uses;
        let mut merge = Merge::default();
        self.generate(looping, demand, &mut |lowerer| {
            if lowerer.context.queue_uses != queue_uses {
                lowerer.set_queue_top(top);
            }
            let values = kept.iter().map(|&slot| lowerer.slot(slot)).collect();
            lowerer.arrive(&mut merge, values);
        });
        self.code.jump(fail);
        for (&slot, value) in kept.iter().zip(self.meet(merge)) {
            self.set_slot(slot, value);
        }
    }

    /// Tests the conditions above the first that can match more than once, and gives the rest.
    pub(super) fn pass_filters<'c>(
        &mut self,
        mut conditions: &'c [Condition],
        fail: BlockId,
    ) -> &'c [Condition] {
        while let [first, rest @ ..] = conditions
            && self.is_single(first)
        {
            self.nested(first.span, 2, |lowerer| lowerer.filter(first, fail));
            conditions = rest;
        }
        conditions
    }

    /// Whether it matches at most once.
    pub(super) fn is_single(&self, condition: &Condition) -> bool {
        // `1.0` would be wanted as `1`, so a number of unknown type must be found, and not supposed.
        let is_settled = |slot: &Slot| {
            let ty = &self.frame.info[slot.index()].ty;
            self.frame.wanted.contains_key(slot) && (ty.is_int() || ty.is_symbol() || *ty == Type::Bool)
        };
        match &condition.test {
            Test::Pattern(pattern) => self.is_lookup(pattern),
            Test::Each { shape: Shape::Bind(slot), source, .. } => is_settled(slot) && self.is_range(source),
            Test::Each { .. } => false,
            Test::Distinct { outputs, .. } => outputs.iter().all(is_settled),
            Test::Compare(..) | Test::IsTrue(_) | Test::Let(..) | Test::Not(_) | Test::Exists(_) => true,
        }
    }

    fn is_range(&self, source: &Expr) -> bool {
        match source.node {
            Node::Constant(list) => self.constant_range(list).is_some(),
            _ => matches!(source.node, Node::Builtin(Builtin::Range, _)),
        }
    }

    fn needs_sorting(&self, condition: &Condition) -> bool {
        match &condition.test {
            Test::Pattern(pattern) => !self.is_stored_in_order(pattern),
            Test::Distinct { .. } => !self.is_single(condition),
            _ => false,
        }
    }

    pub(super) fn filter(&mut self, condition: &Condition, fail: BlockId) {
        match &condition.test {
            Test::Pattern(pattern) => {
                let given = self.given_fields(pattern);
                self.look_up_pattern(pattern, &given, fail);
            }
            Test::Compare(op, a, b) => {
                let a = self.value(a);
                let b = self.value(b);
                let test = self.compare(*op, &a, &b);
                self.code.require(test, fail);
            }
            Test::IsTrue(Expr { node: Node::Holds(inner), .. }) | Test::Exists(inner) => {
                self.any_match(inner, fail)
            }
            Test::IsTrue(test) => {
                let value = self.value(test);
                self.require_true(&value, fail);
            }
            Test::Let(shape, bound) => {
                let value = self.value(bound);
                let value = self.require_value(&value, fail);
                self.fit(shape, &value, fail);
            }
            Test::Not(inner) => {
                let none = self.code.block();
                self.any_match(inner, none);
                self.code.jump(fail);
                self.code.place(none);
            }
            Test::Each { source, .. } => {
                self.suppose_wanted(condition);
                let item = self.slot(condition.bound()[0]);
                let (low, high) = self.range_of(source, fail).expect("it is a range");
                let item = self.required_whole(&item);
                let is_inside = self.is_between(item, low, high);
                self.code.require(is_inside, fail);
            }
            Test::Distinct { branches, .. } => {
                let found = self.code.block();
                for branch in branches {
                    let next = self.code.block();
                    self.any_match(branch, next);
                    self.code.jump(found);
                    self.code.place(next);
                }
                self.code.jump(fail);
                self.code.place(found);
                self.suppose_wanted(condition);
            }
        }
    }

    fn require_true(&mut self, value: &Value, fail: BlockId) {
        let test = self.is_true(value);
        self.code.require(test, fail);
    }

    /// Binds a condition's slots to their wanted values.
    pub(super) fn suppose_wanted(&mut self, condition: &Condition) {
        for slot in condition.bound() {
            self.set_slot(slot, self.frame.wanted[&slot].clone());
        }
    }

    /// The first condition can match more than once.
    pub(super) fn generate(&mut self, conditions: &[Condition], demand: Demand, body: Body<'_, 'p>) {
        let [first, rest @ ..] = conditions else { return };
        self.nested(first.span, 6, |lowerer| {
            if let Some(lanes) = lowerer.lanes(conditions, demand)
                && lowerer.each_lane(&lanes, conditions, demand, body)
            {
                return;
            }
            if lowerer.each_indexed_item(conditions, demand, body) {
                return;
            }
            let below: Body = &mut |lowerer| lowerer.each_match(rest, demand, body);
            match &first.test {
                Test::Pattern(pattern) => lowerer.each_fact(pattern, demand, below),
                Test::Each { shape, source, .. } => lowerer.each_item(shape, source, below),
                Test::Distinct { branches, outputs } => {
                    lowerer.each_distinct(branches, outputs, demand, below)
                }
                _ => unreachable!("the others match at most once"),
            }
        });
    }

    fn each_distinct(
        &mut self,
        branches: &[Vec<Condition>],
        outputs: &[Slot],
        demand: Demand,
        body: Body<'_, 'p>,
    ) {
        let demand = if demand == Demand::Exists { Demand::Any } else { demand };
        let is_direct = match demand {
            Demand::Any => true,
            _ if !self.is_in_order(branches, outputs) || self.reads_of(&branches[0]).draws => false,
            Demand::First if !self.context.is_probing => {
                !self.has_effects(|lowerer| lowerer.each_match(&branches[0], Demand::All, &mut |_| {}))
            }
            _ => true,
        };
        if is_direct {
            for branch in branches {
                self.each_match(branch, demand, body);
            }
            return;
        }
        let mut rows = self.begin_rows();
        for branch in branches {
            let order = if self.reads_of(branch).draws { Demand::All } else { Demand::Unordered };
            self.each_match(branch, order, &mut |lowerer| lowerer.add_row_of(&mut rows, outputs));
        }
        self.each_row(rows, true, &mut |lowerer, values| {
            for (&slot, value) in outputs.iter().zip(values) {
                lowerer.set_slot(slot, value);
            }
            body(lowerer);
        });
    }

    pub(super) fn bind(&mut self, slot: Slot, value: &Value, fail: BlockId) {
        if let Some(wanted) = self.frame.wanted.get(&slot).cloned() {
            let is_wanted = self.equal(value, &wanted);
            self.code.require(is_wanted, fail);
        }
        self.set_slot(slot, value.clone());
    }

    /// Matches a value, which it must have, against a shape.
    pub(super) fn fit(&mut self, shape: &Shape, value: &Value, fail: BlockId) {
        match shape {
            Shape::Any => {}
            Shape::Bind(slot) => self.bind(*slot, value, fail),
            Shape::Equal(expected) => {
                let expected = self.value(expected);
                let is_equal = self.equal(value, &expected);
                self.code.require(is_equal, fail);
            }
            Shape::List(shapes) => {
                let length = self.length(value);
                let fits = self.code.compute(Op::Equal, length, shapes.len() as i64);
                self.code.require(fits, fail);
                if self.code.is_dead() {
                    return;
                }
                let items = self.items(value, shapes.len().max(LONGEST_IN_REGISTERS));
                for (place, shape) in shapes.iter().enumerate() {
                    let item = match &items {
                        Some(items) => items[place].clone(),
                        None => self.part(value, Arg::Constant(place as i64), &self.type_of(shape)),
                    };
                    self.fit(shape, &item, fail);
                }
            }
        }
    }

    fn type_of(&self, shape: &Shape) -> Type {
        match shape {
            Shape::Bind(slot) => self.frame.info[slot.index()].ty.clone(),
            _ => Type::Any,
        }
    }

    /// For where not fitting is an error.
    pub(super) fn must_fit(&mut self, shape: &Shape, value: &Value) {
        let misfit = self.code.block();
        self.fit(shape, value, misfit);
        let fitted = self.code.suspend();
        self.code.place(misfit);
        self.code.decline(Reason::Error);
        if let Some(fitted) = fitted {
            self.code.resume(fitted);
        }
    }
}
