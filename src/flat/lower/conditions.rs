//! Conditions, as a nested-loop join in the order that they are written.
//!
//! A condition that matches at most once is a *filter*, and becomes a test and a jump. Any other becomes a loop. The
//! lowering is in continuation-passing style: a loop is given a closure that emits the code for the conditions after
//! it.

use super::analysis::bound_by;
use super::gather::RowOrder;
use super::lowerer::Lowerer;
use super::merge::Merge;
use super::value::{MAX_ITEMS_IN_REGISTERS, Value};
use crate::compile::ir::{Condition, Expr, Node, Shape, Slot, Test};
use crate::eval::Builtin;
use crate::flat::code::{Arg, BlockId, Op};
use crate::value::{Type, Word};

/// Which of the matches are needed. To miss no error, flat code must evaluate everything that the register machine
/// would.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Demand {
    /// Every match, in order.
    All,
    /// Every match once, in any order.
    Unordered,
    /// The first match in order. The body jumps out of the loop.
    First,
    /// Any one match, because no order of trying them could meet an error. The body jumps out of the loop.
    Any,
    /// Like `Any`, and the body reads none of the match's variables.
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
        let looping = self.emit_filters(conditions, done);
        if !self.code.is_dead() {
            if looping.is_empty() {
                body(self);
            } else {
                self.emit_loop(looping, demand, body);
            }
        }
        self.code.place(done);
    }

    /// Jumps to `fail` unless there is a match.
    pub(super) fn any_match(&mut self, conditions: &[Condition], fail: BlockId) {
        let looping = self.emit_filters(conditions, fail);
        if looping.is_empty() {
            return;
        }
        let needs_sorting = looping.iter().any(|condition| self.needs_sorting(condition));
        let is_order_safe = !needs_sorting
            || self.context.is_probing
            || !self.has_effects(|lowerer| lowerer.emit_loop(looping, Demand::Exists, &mut |_| {}));
        self.find_match(looping, if is_order_safe { Demand::Exists } else { Demand::First }, &[], fail);
    }

    /// Binds the variables of the first match, or jumps to `fail` if there is none.
    pub(super) fn first_match(&mut self, conditions: &[Condition], fail: BlockId) {
        let looping = self.emit_filters(conditions, fail);
        let has_rows =
            self.context.firing.is_some() && looping.iter().any(|condition| condition.pattern().is_some());
        if !has_rows && looping.iter().all(|condition| condition.bound().is_empty()) {
            return self.any_match(looping, fail);
        }
        self.find_match(looping, Demand::First, &bound_by(looping), fail);
    }

    /// Loops until it finds a match, and binds the slots in `kept` from that. Jumps to `fail` if there is none.
    pub(super) fn find_match(&mut self, looping: &[Condition], demand: Demand, kept: &[Slot], fail: BlockId) {
        if looping.is_empty() {
            return;
        }
        let top = self.queue_top();
        let queue_uses = self.context.queue_uses;
        let mut merge = Merge::default();
        self.emit_loop(looping, demand, &mut |lowerer| {
            // Leaving a loop early skips the code that frees its rows.
            if lowerer.context.queue_uses != queue_uses {
                lowerer.set_queue_top(top);
            }
            let values = kept.iter().map(|&slot| lowerer.slot(slot)).collect();
            lowerer.end_branch(&mut merge, values);
        });
        self.code.jump(fail);
        for (&slot, value) in kept.iter().zip(self.merge_branches(merge)) {
            self.set_slot(slot, value);
        }
    }

    /// Emits the leading filters, and returns the conditions from the first loop on.
    pub(super) fn emit_filters<'c>(
        &mut self,
        mut conditions: &'c [Condition],
        fail: BlockId,
    ) -> &'c [Condition] {
        while let [first, rest @ ..] = conditions
            && self.is_filter(first)
        {
            self.nested(first.span, 2, |lowerer| lowerer.emit_filter(first, fail));
            conditions = rest;
        }
        conditions
    }

    /// Whether the condition matches at most once.
    pub(super) fn is_filter(&self, condition: &Condition) -> bool {
        // A prebound `1` equals `1.0` too, so a number of unknown type must be looked for, to learn which it is.
        let is_fixed = |slot: &Slot| {
            let ty = &self.frame.info[slot.index()].ty;
            self.frame.prebound.contains_key(slot) && (ty.is_int() || ty.is_symbol() || *ty == Type::Bool)
        };
        match &condition.test {
            Test::Pattern(pattern) => self.is_lookup(pattern),
            Test::Each { shape: Shape::Bind(slot), source, .. } => is_fixed(slot) && self.is_range(source),
            Test::Each { .. } => false,
            Test::Distinct { outputs, .. } => outputs.iter().all(is_fixed),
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
            Test::Distinct { .. } => !self.is_filter(condition),
            _ => false,
        }
    }

    pub(super) fn emit_filter(&mut self, condition: &Condition, fail: BlockId) {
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
                self.match_shape(shape, &value, fail);
            }
            Test::Not(inner) => {
                let none = self.code.block();
                self.any_match(inner, none);
                self.code.jump(fail);
                self.code.place(none);
            }
            Test::Each { source, .. } => {
                self.bind_prebound(condition);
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
                self.bind_prebound(condition);
            }
        }
    }

    fn require_true(&mut self, value: &Value, fail: BlockId) {
        let test = self.is_true(value);
        self.code.require(test, fail);
    }

    /// Binds a condition's slots to their prebound values.
    pub(super) fn bind_prebound(&mut self, condition: &Condition) {
        for slot in condition.bound() {
            self.set_slot(slot, self.frame.prebound[&slot].clone());
        }
    }

    /// Emits a loop for the first condition, which must not be a filter, with the other conditions inside it.
    pub(super) fn emit_loop(&mut self, conditions: &[Condition], demand: Demand, body: Body<'_, 'p>) {
        let [first, rest @ ..] = conditions else { return };
        self.nested(first.span, 6, |lowerer| {
            if lowerer.try_kept_loop(conditions, demand, body) {
                return;
            }
            if let Some(lanes) = lowerer.lanes(conditions, demand)
                && lowerer.try_each_lane(&lanes, conditions, demand, body)
            {
                return;
            }
            if lowerer.try_indexed_loop(conditions, demand, body) {
                return;
            }
            let later: Body = &mut |lowerer| lowerer.each_match(rest, demand, body);
            match &first.test {
                Test::Pattern(pattern) => lowerer.each_fact(pattern, demand, later),
                Test::Each { shape, source, .. } => lowerer.each_item(shape, source, later),
                Test::Distinct { branches, outputs } => {
                    lowerer.each_distinct(branches, outputs, demand, later)
                }
                _ => unreachable!("the others match at most once"),
            }
        });
    }

    /// Loops over the distinct matches of a query. Where their order or duplicates could matter, they are gathered and
    /// sorted first.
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
            _ if !self.is_in_order(branches, outputs) || self.reads_of(&branches[0]).calls_random => false,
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
            let order = if self.reads_of(branch).calls_random { Demand::All } else { Demand::Unordered };
            self.each_match(branch, order, &mut |lowerer| lowerer.add_row_of(&mut rows, outputs));
        }
        self.each_row(rows, RowOrder::Sorted, &mut |lowerer, values| {
            for (&slot, value) in outputs.iter().zip(values) {
                lowerer.set_slot(slot, value);
            }
            body(lowerer);
        });
    }

    pub(super) fn bind(&mut self, slot: Slot, value: &Value, fail: BlockId) {
        if let Some(prebound) = self.frame.prebound.get(&slot).cloned() {
            let is_equal = self.equal(value, &prebound);
            self.code.require(is_equal, fail);
        }
        self.set_slot(slot, value.clone());
    }

    /// Matches a value against a shape, or jumps to `fail`. The value must not be "no value".
    pub(super) fn match_shape(&mut self, shape: &Shape, value: &Value, fail: BlockId) {
        match shape {
            Shape::Any => {}
            Shape::Bind(slot) => self.bind(*slot, value, fail),
            Shape::Equal(expected) => {
                let expected = self.value(expected);
                let is_equal = self.equal(value, &expected);
                self.code.require(is_equal, fail);
            }
            Shape::Parts(whole, shapes) => {
                let (test, argument) = whole.test();
                let fits = self.builtin(test, &[value.clone(), Value::Constant(argument)], &Type::Bool);
                let fits = self.equal(&fits, &Value::Constant(Word::TRUE));
                self.code.require(fits, fail);
                for (index, shape) in shapes.iter().enumerate() {
                    if !matches!(shape, Shape::Any) && !self.code.is_dead() {
                        let args = [self.refined(value.clone()), Value::Constant(Word::index(index))];
                        let part = self.builtin(whole.accessor(index), &args, &self.type_of(shape));
                        self.match_shape(shape, &part, fail);
                    }
                }
            }
            Shape::List(shapes) => {
                let length = self.length(value);
                let fits = self.code.compute(Op::Equal, length, shapes.len() as i64);
                self.code.require(fits, fail);
                if self.code.is_dead() {
                    return;
                }
                let items = self.items(value, shapes.len().max(MAX_ITEMS_IN_REGISTERS));
                for (index, shape) in shapes.iter().enumerate() {
                    let item = match &items {
                        Some(items) => items[index].clone(),
                        None => self.part(value, Arg::Constant(index as i64), &self.type_of(shape)),
                    };
                    self.match_shape(shape, &item, fail);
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

    /// Like `match_shape`, but a mismatch is an error.
    pub(super) fn destructure(&mut self, shape: &Shape, value: &Value) {
        let mismatch = self.code.block();
        self.match_shape(shape, value, mismatch);
        self.place_error(mismatch);
    }
}
