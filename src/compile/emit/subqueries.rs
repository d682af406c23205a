//! Finds a program's subqueries: the aggregates and the compound `not`s whose results are worth keeping.

use rustc_hash::{FxHashMap, FxHashSet};

use super::free_variables::{Part, is_variable};
use super::safety::all_are_safe_in_any_order;
use crate::compile::ir::{
    Condition, Expr, FunctionId, Node, Pattern, Role, RuleDef, Shape, Slot, SlotInfo, Test,
};
use crate::compile::{Model, Polarity, RuleId, Summaries, Summary, Visit};
use crate::eval::{Aggregate, Builtin, SubqueryId};
use crate::syntax::ast::Comparison;
use crate::value::{KindId, Type, Word};

pub(super) struct Subquery {
    /// The first rule that can reach it.
    pub host: RuleId,
    pub summary: Summary,
    pub kinds: Vec<KindId>,
    /// The variables that it reads from outside.
    pub key: Vec<Slot>,
    /// `None` if it can only be cached.
    pub view: Option<ViewDef>,
    /// For a `min` or a `max` that an ordered index can give: the item's column in the first pattern.
    pub walked: Option<usize>,
    pub extreme: Option<Extreme>,
}

/// The hidden rule whose matches are those of a subquery, for every key.
pub(super) struct ViewDef {
    pub rule: RuleDef,
    pub item: Option<Slot>,
    pub has_item: Option<Slot>,
}

/// `exists { p(?w), ?w < ?v }` is compiled as `min(?w for p(?w)) < ?v`, whose subquery is the same for every `?v`.
pub(super) struct Extreme {
    pub aggregate: Expr,
    pub op: Comparison,
    pub outer: Expr,
    /// The index of the comparison among the conditions.
    pub comparison: usize,
}

/// A part of the IR, by its address.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    Expr(*const Expr),
    Pattern(*const Pattern),
    Conditions(*const Condition),
}

impl From<Visit<'_>> for Place {
    fn from(part: Visit) -> Self {
        match part {
            Visit::Expr(expr) => Self::Expr(expr),
            Visit::Pattern(pattern) => Self::Pattern(pattern),
        }
    }
}

#[derive(Default)]
pub(super) struct Subqueries {
    pub list: Vec<Subquery>,
    at: FxHashMap<Place, SubqueryId>,
    /// The outermost subquery that each pattern and expression is in.
    around: FxHashMap<Place, SubqueryId>,
}

/// The search of one rule, and of the functions that it is the first to reach.
struct Finder<'a, 'm> {
    model: &'m Model,
    summaries: &'a Summaries,
    found: &'a mut Subqueries,
    host: RuleId,
    slots: &'m [SlotInfo],
    reached: &'a mut FxHashSet<FunctionId>,
    to_search: Vec<FunctionId>,
}

impl Subqueries {
    pub fn new(model: &Model) -> Self {
        let summaries = Summaries::new(model);
        let mut found = Self::default();
        let mut reached = FxHashSet::default();
        for (index, rule) in model.rules.iter().enumerate() {
            let finder = Finder {
                model,
                summaries: &summaries,
                found: &mut found,
                host: RuleId::new(index),
                slots: &rule.slots,
                reached: &mut reached,
                to_search: Vec::new(),
            };
            finder.search(rule);
        }
        found
    }

    pub fn get(&self, id: SubqueryId) -> &Subquery {
        &self.list[id.index()]
    }

    pub fn of_aggregate(&self, aggregate: &Expr) -> Option<SubqueryId> {
        self.at.get(&Place::Expr(aggregate)).copied()
    }

    /// The subquery that says whether these conditions have a match.
    pub fn of_conditions(&self, conditions: &[Condition]) -> Option<SubqueryId> {
        self.at.get(&Place::Conditions(conditions.as_ptr())).copied()
    }

    pub fn around(&self, part: Visit) -> Option<SubqueryId> {
        self.around.get(&part.into()).copied()
    }
}

impl<'m> Finder<'_, 'm> {
    fn search(mut self, rule: &'m RuleDef) {
        for condition in &rule.conditions {
            if let Test::Not(inner) | Test::Exists(inner) = &condition.test {
                self.extreme(inner);
            }
            self.existence_tests(condition);
            condition.visit(Polarity::Both, &mut |part, _| self.expression(part));
        }
        for action in &rule.actions {
            action.visit(&mut |part, _| self.expression(part));
        }
        while let Some(function) = self.to_search.pop() {
            let declared = &self.model.functions[function.index()];
            self.slots = &declared.slots;
            if let Some(body) = &declared.body {
                body.visit(Polarity::Both, &mut |part, _| self.expression(part));
            }
        }
    }

    fn expression(&mut self, part: Visit<'m>) {
        let Visit::Expr(expr) = part else { return };
        match &expr.node {
            Node::Call(function, _) if self.reached.insert(*function) => self.to_search.push(*function),
            Node::Aggregate(aggregate, item, conditions) => {
                let conditions: Vec<&Condition> = conditions.iter().collect();
                let part = Part { conditions: &conditions, value: Some(item) };
                if let Some(subquery) = self.subquery(Summary::Aggregate(*aggregate), part) {
                    self.add(Place::Expr(expr), part, subquery);
                }
            }
            Node::Holds(conditions) => self.existence(conditions),
            _ => {}
        }
    }

    fn existence_tests(&mut self, condition: &'m Condition) {
        match &condition.test {
            Test::Not(inner) | Test::Exists(inner) => self.existence(inner),
            Test::Distinct { branches, .. } => {
                for nested in branches.iter().flatten() {
                    self.existence_tests(nested);
                }
            }
            _ => {}
        }
    }

    /// One pattern is looked up by an index, and needs no subquery.
    fn existence(&mut self, inner: &'m [Condition]) {
        if self.found.of_conditions(inner).is_some() {
            return;
        }
        let conditions: Vec<&Condition> = inner.iter().collect();
        let part = Part { conditions: &conditions, value: None };
        if inner.len() > 1
            && inner.iter().any(|condition| !condition.bound().is_empty())
            && let Some(subquery) = self.subquery(Summary::Exists, part)
            && subquery.view.is_some()
        {
            return self.add(Place::Conditions(inner.as_ptr()), part, subquery);
        }
        for nested in inner {
            self.existence_tests(nested);
        }
    }

    /// The aggregate tries every match, where `not` stops at the first. So no match may raise an error.
    fn extreme(&mut self, inner: &'m [Condition]) {
        let mut conditions: Vec<&Condition> = inner.iter().collect();
        let free = Part { conditions: &conditions, value: None }.free_variables();
        let as_threshold = |(index, condition)| Some((index, threshold(condition, &free)?));
        let Some((index, (item, op, outer))) = inner.iter().enumerate().find_map(as_threshold) else {
            return;
        };
        conditions.remove(index);
        let rest: Vec<Condition> = conditions.iter().copied().cloned().collect();
        let extreme = if op.is_upper_bound() { Aggregate::Min } else { Aggregate::Max };
        let part = Part { conditions: &conditions, value: Some(item) };
        if all_are_safe_in_any_order(&rest)
            && let Some(subquery) = self.subquery(Summary::Aggregate(extreme), part)
            && subquery.view.is_some()
        {
            let aggregate =
                Expr { node: Node::Aggregate(extreme, Box::new(item.clone()), rest), ..item.clone() };
            let extreme = Some(Extreme { aggregate, op, outer: outer.clone(), comparison: index });
            self.add(Place::Conditions(inner.as_ptr()), part, Subquery { extreme, ..subquery });
        }
    }

    fn subquery(&self, summary: Summary, part: Part<'_, 'm>) -> Option<Subquery> {
        let reads = self.summaries.of(|visitor| part.visit(visitor));
        if reads.kinds.is_empty() || reads.whole_position || reads.calls_random {
            return None;
        }
        let key = part.free_variables();
        let view = self.view(summary, part, &key);
        // A walk would pass over every row that fails a test of other facts, so there a view is better.
        let below = Part { conditions: &part.conditions[1.min(part.conditions.len())..], value: None };
        let tests_other_facts = !self.summaries.of(|visitor| below.visit(visitor)).kinds.is_empty();
        let walked = self.walked_column(summary, part).filter(|_| view.is_none() || !tests_other_facts);
        Some(Subquery {
            host: self.host,
            summary,
            kinds: reads.kind_list(),
            key,
            view,
            walked,
            extreme: None,
        })
    }

    /// A walk stops at its first match, so no other may raise an error.
    fn walked_column(&self, summary: Summary, part: Part) -> Option<usize> {
        let item = part.value?.variable()?;
        let pattern = part.conditions.first()?.pattern()?;
        let is_given = |&column: &usize| matches!(pattern.fields[column], Shape::Equal(_));
        let is_walkable = matches!(summary, Summary::Aggregate(Aggregate::Min | Aggregate::Max))
            && !self.model.kind(pattern.kind).unique_columns().iter().all(is_given)
            && part
                .conditions
                .iter()
                .all(|&condition| all_are_safe_in_any_order(std::slice::from_ref(condition)));
        pattern.column_binding(item).filter(|_| is_walkable)
    }

    fn add(&mut self, place: Place, part: Part<'_, 'm>, subquery: Subquery) {
        let id = SubqueryId::new(self.found.list.len());
        self.found.list.push(subquery);
        self.found.at.insert(place, id);
        part.visit(&mut |inside, _| {
            self.found.around.entry(inside.into()).or_insert(id);
        });
    }

    /// `None` for `collect`, for a loop over a list, or if a variable of the key cannot be bound by a pattern.
    fn view(&self, summary: Summary, part: Part<'_, 'm>, key: &[Slot]) -> Option<ViewDef> {
        // A query drops repeated values, which changes no least or greatest unless `1` can tie with `1.0`.
        let ignores_repeats = match (summary, part.value) {
            (Summary::Aggregate(Aggregate::Min | Aggregate::Max), Some(item)) => !item.ty.may_mix_numbers(),
            _ => summary == Summary::Exists,
        };
        let mut conditions = Vec::new();
        for condition in part.conditions {
            copy_condition(condition, ignores_repeats, &mut conditions);
        }
        let has_list = conditions.iter().any(|condition| matches!(condition.test, Test::Each { .. }));
        let adds_floats = matches!(summary, Summary::Aggregate(Aggregate::Sum | Aggregate::Mean))
            && part.value.is_some_and(|item| item.ty == Type::Float);
        if has_list || adds_floats || summary == Summary::Aggregate(Aggregate::Collect) {
            return None;
        }
        for &variable in key {
            if !part.only_compares(variable) || !bind_at_first_use(&mut conditions, variable) {
                return None;
            }
        }
        let mut slots = self.slots.to_vec();
        let mut item = None;
        let mut has_item = None;
        if let Some(value) = part.value.filter(|_| summary != Summary::Aggregate(Aggregate::Count)) {
            item = value.variable();
            if item.is_none() {
                let (value, has_value) = bind_item(value, &mut conditions, &mut slots);
                item = Some(value);
                has_item = Some(has_value);
            }
        }
        let host = &self.model.rules[self.host.index()];
        let rule = RuleDef {
            role: Role::Ordinary,
            match_size: slots.len(),
            variables: conditions.iter().flat_map(Condition::bound).collect(),
            slots,
            conditions,
            actions: Vec::new(),
            derives: Vec::new(),
            ..host.clone()
        };
        Some(ViewDef { rule, item, has_item })
    }
}

/// Appends a condition, or if `opens_queries` the body of a query. Then all its variables can be keys of watches.
fn copy_condition(condition: &Condition, opens_queries: bool, out: &mut Vec<Condition>) {
    match &condition.test {
        Test::Distinct { branches, outputs }
            if opens_queries && branches.len() == 1 && !outputs.is_empty() =>
        {
            for inner in &branches[0] {
                copy_condition(inner, opens_queries, out);
            }
        }
        _ => out.push(condition.clone()),
    }
}

/// A comparison of inner variables with free ones, as `inner op outer`.
fn threshold<'m>(condition: &'m Condition, free: &[Slot]) -> Option<(&'m Expr, Comparison, &'m Expr)> {
    let (op, a, b) = match &condition.test {
        Test::Compare(op, a, b) => (*op, a, b),
        // The goal of a `forall`. Both sides will be seen to have values.
        Test::Not(goal) if let [Condition { test: Test::Compare(op, a, b), .. }] = &goal[..] => {
            (op.negated(), a, b)
        }
        _ => return None,
    };
    let is_inner = |expr: &Expr| expr.variable().is_some_and(|slot| !free.contains(&slot));
    let is_item = |expr: &Expr| match &expr.node {
        Node::Builtin(Builtin::List, items) => items.iter().all(is_inner),
        _ => is_inner(expr),
    };
    let is_outer = |expr: &Expr| {
        let variables = expr.variables();
        !variables.is_empty() && variables.iter().all(|slot| free.contains(slot)) && is_arithmetic(expr)
    };
    if op.is_ordering() && is_item(a) && is_outer(b) {
        Some((a, op, b))
    } else if op.is_ordering() && is_item(b) && is_outer(a) {
        Some((b, op.reversed(), a))
    } else {
        None
    }
}

fn is_arithmetic(expr: &Expr) -> bool {
    match &expr.node {
        Node::Constant(_) | Node::Variable(_) => true,
        Node::Arithmetic(_, a, b) => is_arithmetic(a) && is_arithmetic(b),
        Node::Builtin(Builtin::List, items) => items.iter().all(is_arithmetic),
        _ => false,
    }
}

/// Makes the first condition that uses a variable bind it. False unless that is a pattern that uses it once.
fn bind_at_first_use(conditions: &mut [Condition], variable: Slot) -> bool {
    for condition in conditions {
        let mut uses = 0;
        condition
            .visit(Polarity::Both, &mut |part, _| uses += usize::from(part.variable() == Some(variable)));
        if uses == 0 {
            continue;
        }
        let Test::Pattern(pattern) = &mut condition.test else { return false };
        let Some(field) = pattern.fields.iter_mut().find(|field| is_variable(field, variable)) else {
            return false;
        };
        *field = Shape::Bind(variable);
        return uses == 1;
    }
    false
}

/// Appends `let ?item = ITEM otherwise 0`, and a `let` that says whether `ITEM` has a value. Returns their slots.
fn bind_item(item: &Expr, conditions: &mut Vec<Condition>, slots: &mut Vec<SlotInfo>) -> (Slot, Slot) {
    let span = item.span;
    let mut bind = |node: Node, ty: Type| {
        let slot = Slot::new(slots.len());
        slots.push(SlotInfo { name: String::new(), span, ty: ty.clone(), row: None, is_read: true });
        conditions.push(Condition { test: Test::Let(Shape::Bind(slot), Expr { node, ty, span }), span });
        slot
    };
    let zero = Expr { node: Node::Constant(Word::index(0)), ty: Type::Int, span };
    let has_value = Condition { test: Test::Let(Shape::Any, item.clone()), span };
    let value = bind(Node::Otherwise(Box::new(item.clone()), Box::new(zero)), Type::Any);
    (value, bind(Node::Holds(vec![has_value]), Type::Bool))
}
