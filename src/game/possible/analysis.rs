//! Finds the values of each field of a game's facts and moves, by abstract interpretation.
//!
//! The rules are run on sets of values. Each field has one set, for all times and whatever the other fields hold, and
//! a condition that is not understood is taken to hold. The sets grow until no rule adds to them, with *widening* for
//! those that would grow for ever. So they hold every value that play can reach, and perhaps more.

use rustc_hash::FxHashMap;

use super::value_set::{MAX_LISTED, ValueSet, combinations, count_combinations, sum};
use crate::compile::ir::{
    Action, ActionCall, Condition, Effect, Expr, FunctionId, Node, RuleDef, Shape, Slot, Target, Test,
};
use crate::compile::{Class, Model, all_actions};
use crate::eval::{Aggregate, Builtin};
use crate::syntax::ast::{Arithmetic, Comparison};
use crate::value::{Heap, KindId, Type, Word};

const ROUNDS_BEFORE_WIDENING: usize = 6;
/// Each recovers bounds that widening gave up, as of a counter that a condition keeps below ten.
const NARROWING_ROUNDS: usize = 2;
/// Past these, a call is known only by its type.
const MAX_CALLS_IN_A_RULE: usize = 500;
const MAX_CALL_DEPTH: usize = 8;

/// What the conditions so far have shown. A term that is missing may have any value.
type Variables = FxHashMap<Term, ValueSet>;

/// An expression that has the same value wherever a rule repeats it, as `?row + 1` has.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Term {
    Variable(Slot),
    Constant(Word),
    Arithmetic(&'static str, Box<[Term; 2]>),
}

impl Term {
    fn of(expr: &Expr) -> Option<Self> {
        Some(match &expr.node {
            Node::Variable(slot) => Self::Variable(*slot),
            Node::Constant(word) => Self::Constant(*word),
            Node::Arithmetic(operator, left, right) => {
                Self::Arithmetic(operator.sign(), Box::new([Self::of(left)?, Self::of(right)?]))
            }
            _ => return None,
        })
    }
}

/// By kind, and then by column.
type Fields = Vec<Vec<ValueSet>>;

pub(super) struct Analysis<'a> {
    model: &'a Model,
    pub heap: Heap,
    /// What patterns read.
    pub fields: Fields,
    /// What the actions have written in this round.
    written: Fields,
    calls: Vec<FunctionId>,
    calls_left: usize,
}

impl<'a> Analysis<'a> {
    pub fn new(model: &'a Model) -> Self {
        let mut analysis = Self {
            model,
            heap: model.heap.clone(),
            fields: built_in_fields(model),
            written: Vec::new(),
            calls: Vec::new(),
            calls_left: 0,
        };
        let mut rounds = 0;
        while analysis.grow(rounds >= ROUNDS_BEFORE_WIDENING) {
            rounds += 1;
        }
        for _ in 0..NARROWING_ROUNDS {
            analysis.fields = analysis.run_rules();
        }
        analysis
    }

    /// Says whether any set grew.
    fn grow(&mut self, widens: bool) -> bool {
        let before = self.fields.clone();
        let written = self.run_rules();
        for (known, more) in self.fields.iter_mut().flatten().zip(written.iter().flatten()) {
            if widens { known.widen(more) } else { known.add(more) }
        }
        self.fields != before
    }

    fn run_rules(&mut self) -> Fields {
        self.written = built_in_fields(self.model);
        for rule in &self.model.rules {
            if let Some(mut variables) = self.matches(rule) {
                self.actions(&rule.actions, &mut variables);
                // One body serves all the calls of an action that is not inlined, so it may be given anything.
                for (effect, _) in all_actions(&rule.actions) {
                    if let Effect::Call(ActionCall { body: Some(body), .. }) = effect {
                        self.actions(&body.actions, &mut Variables::default());
                    }
                }
            }
        }
        std::mem::take(&mut self.written)
    }

    /// The values of these variables in the rule's matches. `None` if it has none.
    pub fn values_in(&mut self, rule: &RuleDef, slots: &[Slot]) -> Option<Vec<ValueSet>> {
        let variables = self.matches(rule)?;
        let mut sets = Vec::new();
        for slot in slots {
            let found = variables.get(&Term::Variable(*slot)).cloned().unwrap_or(ValueSet::Any);
            sets.push(found.intersection(&ValueSet::of_type(&rule.slots[slot.index()].ty)));
        }
        Some(sets)
    }

    fn matches(&mut self, rule: &RuleDef) -> Option<Variables> {
        self.calls_left = MAX_CALLS_IN_A_RULE;
        self.assuming(&rule.conditions, &Variables::default())
    }

    /// The variables once the conditions have held. `None` if they cannot.
    fn assuming(&mut self, conditions: &[Condition], outer: &Variables) -> Option<Variables> {
        let mut variables = outer.clone();
        for condition in conditions {
            match &condition.test {
                Test::Pattern(pattern) => {
                    for (column, shape) in pattern.fields.iter().enumerate() {
                        let values = self.fields[pattern.kind.index()][column].clone();
                        if values.is_empty() {
                            return None;
                        }
                        self.bind(shape, values, &mut variables);
                    }
                }
                Test::Let(shape, value) => self.let_(shape, value, &mut variables),
                Test::Each { shape, source, .. } => {
                    let items = self.items(source, &variables);
                    self.bind(shape, items, &mut variables);
                }
                Test::Compare(comparison, left, right) => {
                    self.compare(left, *comparison, right, &mut variables);
                    self.compare(right, comparison.reversed(), left, &mut variables);
                }
                Test::IsTrue(test) => self.membership(test, &mut variables),
                Test::Distinct { branches, .. } => variables = self.any_of(branches, &variables)?,
                Test::Not(_) | Test::Exists(_) => {}
            }
        }
        Some(variables)
    }

    fn any_of(&mut self, branches: &[Vec<Condition>], outer: &Variables) -> Option<Variables> {
        let mut joined: Option<Variables> = None;
        for branch in branches {
            let Some(variables) = self.assuming(branch, outer) else { continue };
            let Some(joined) = &mut joined else {
                joined = Some(variables);
                continue;
            };
            for (term, values) in joined {
                values.add(variables.get(term).unwrap_or(&ValueSet::Any));
            }
        }
        joined
    }

    fn compare(&mut self, subject: &Expr, comparison: Comparison, other: &Expr, variables: &mut Variables) {
        let Some(term) = Term::of(subject) else { return };
        let others = self.value(other, variables);
        let values = self.value(subject, variables).compared(comparison, &others);
        variables.insert(term, values);
    }

    fn membership(&mut self, test: &Expr, variables: &mut Variables) {
        let Node::Builtin(builtin @ (Builtin::InRange | Builtin::InList), arguments) = &test.node else {
            return;
        };
        let Some(term) = Term::of(&arguments[0]) else { return };
        let own = self.value(&arguments[0], variables);
        let members = match builtin {
            Builtin::InRange => self.range(&arguments[1..], variables),
            _ => self.items(&arguments[1], variables),
        };
        variables.insert(term, own.intersection(&members));
    }

    fn let_(&mut self, shape: &Shape, value: &Expr, variables: &mut Variables) {
        let values = self.value(value, variables);
        self.bind(shape, values, variables);
    }

    fn bind(&mut self, shape: &Shape, values: ValueSet, variables: &mut Variables) {
        match shape {
            Shape::Any => {}
            Shape::Bind(slot) => {
                variables.insert(Term::Variable(*slot), values);
            }
            Shape::Equal(expected) => {
                if let Some(term) = Term::of(expected) {
                    let narrowed = self.value(expected, variables).intersection(&values);
                    variables.insert(term, narrowed);
                }
            }
            Shape::List(shapes) => {
                for (index, shape) in shapes.iter().enumerate() {
                    let parts = self.parts(&values, Some(index));
                    self.bind(shape, parts, variables);
                }
            }
            Shape::Parts(_, shapes) => {
                for shape in shapes {
                    self.bind(shape, ValueSet::Any, variables);
                }
            }
        }
    }

    fn actions(&mut self, actions: &[Action], variables: &mut Variables) {
        for action in actions {
            match &action.effect {
                Effect::Assert(kind, fields) | Effect::Derive(kind, fields) => {
                    for (column, field) in fields.iter().enumerate() {
                        let values = self.value(field, variables);
                        self.write(*kind, column, values);
                    }
                }
                Effect::Modify(
                    Target::Matched(kind, _) | Target::Value(Expr { ty: Type::Fact(Some(kind)), .. }),
                    changes,
                ) => {
                    for (column, field) in changes {
                        let values = self.value(field, variables);
                        self.write(*kind, column.as_index(), values);
                    }
                }
                Effect::AssertValue(fact) | Effect::Modify(Target::Value(fact), _) => {
                    self.write_anything(&fact.ty)
                }
                Effect::Let(shape, value) => self.let_(shape, value, variables),
                Effect::If(conditions, then, otherwise) => {
                    self.actions_if(conditions, then, variables);
                    self.actions_if(&[], otherwise, variables);
                }
                Effect::For(conditions, body) => self.actions_if(conditions, body, variables),
                Effect::Inlined(body) => self.actions(&body.actions, variables),
                Effect::Call(_) | Effect::Retract(_) | Effect::Signal(..) => {}
            }
        }
    }

    fn actions_if(&mut self, conditions: &[Condition], actions: &[Action], outer: &Variables) {
        if let Some(mut variables) = self.assuming(conditions, outer) {
            self.actions(actions, &mut variables);
        }
    }

    fn write(&mut self, kind: KindId, column: usize, values: ValueSet) {
        let allowed = ValueSet::of_type(&self.model.kind(kind).fields[column].ty);
        self.written[kind.index()][column].add(&values.intersection(&allowed));
    }

    fn write_anything(&mut self, ty: &Type) {
        let kinds = match ty {
            Type::Fact(Some(kind)) => vec![*kind],
            _ => self.model.kinds_where(|_| true),
        };
        for kind in kinds {
            for column in 0..self.model.kind(kind).fields.len() {
                self.write(kind, column, ValueSet::Any);
            }
        }
    }

    fn value(&mut self, expr: &Expr, variables: &Variables) -> ValueSet {
        let values = match &expr.node {
            Node::Constant(word) => ValueSet::of_word(*word, &self.heap),
            Node::Variable(slot) => variables.get(&Term::Variable(*slot)).cloned().unwrap_or(ValueSet::Any),
            Node::Arithmetic(operator, left, right) => {
                let results =
                    self.value(left, variables).arithmetic(*operator, &self.value(right, variables));
                let known = Term::of(expr).and_then(|term| variables.get(&term));
                results.intersection(known.unwrap_or(&ValueSet::Any))
            }
            Node::Builtin(builtin, arguments) => self.builtin(*builtin, arguments, variables),
            Node::Convert(inner, _) => self.value(inner, variables),
            Node::Call(function, arguments) => self.call(*function, arguments, variables),
            Node::Random(source) if matches!(source.ty, Type::List(_)) => self.items(source, variables),
            Node::Otherwise(first, second) => {
                let mut values = self.value(first, variables);
                values.add(&self.value(second, variables));
                values
            }
            Node::If(conditions, then, otherwise) => {
                let mut values = self.value_if(conditions, then, variables);
                values.add(&self.value(otherwise, variables));
                values
            }
            Node::Block(lets, result) => {
                let mut inner = variables.clone();
                for (shape, value) in lets {
                    self.let_(shape, value, &mut inner);
                }
                self.value(result, &inner)
            }
            Node::Aggregate(Aggregate::Min | Aggregate::Max | Aggregate::First, item, conditions) => {
                self.value_if(conditions, item, variables)
            }
            Node::Aggregate(Aggregate::Count, ..) => ValueSet::between(0, i64::MAX),
            _ => ValueSet::Any,
        };
        values.intersection(&ValueSet::of_type(&expr.ty))
    }

    fn value_if(&mut self, conditions: &[Condition], expr: &Expr, outer: &Variables) -> ValueSet {
        match self.assuming(conditions, outer) {
            Some(variables) => self.value(expr, &variables),
            None => ValueSet::empty(),
        }
    }

    fn call(&mut self, function: FunctionId, arguments: &[Expr], variables: &Variables) -> ValueSet {
        let Some(body) = &self.model.functions[function.index()].body else { return ValueSet::Any };
        if self.calls_left == 0 || self.calls.len() == MAX_CALL_DEPTH || self.calls.contains(&function) {
            return ValueSet::Any;
        }
        self.calls_left -= 1;
        let mut parameters = Variables::default();
        for (index, argument) in arguments.iter().enumerate() {
            parameters.insert(Term::Variable(Slot::new(index)), self.value(argument, variables));
        }
        self.calls.push(function);
        let result = self.value(body, &parameters);
        self.calls.pop();
        result
    }

    fn builtin(&mut self, builtin: Builtin, arguments: &[Expr], variables: &Variables) -> ValueSet {
        match (builtin, arguments) {
            (Builtin::Min | Builtin::Max, [list]) | (Builtin::Item, [list, _])
                if matches!(list.ty, Type::List(_)) =>
            {
                self.items(list, variables)
            }
            (Builtin::Min | Builtin::Max, [a, b]) => {
                let a = self.value(a, variables);
                let b = self.value(b, variables);
                let pick = if builtin == Builtin::Min { i64::min } else { i64::max };
                match (a.bounds(), b.bounds()) {
                    (Some(a), Some(b)) => ValueSet::between(pick(a.0, b.0), pick(a.1, b.1)),
                    _ if a.is_empty() || b.is_empty() => ValueSet::empty(),
                    _ => ValueSet::Any,
                }
            }
            (Builtin::Negate, [operand]) => {
                ValueSet::between(0, 0).arithmetic(Arithmetic::Subtract, &self.value(operand, variables))
            }
            (Builtin::List, _) => self.lists(arguments, variables).unwrap_or(ValueSet::Any),
            _ => ValueSet::Any,
        }
    }

    /// The lists that these items can make. `None` if they are too many.
    fn lists(&mut self, items: &[Expr], variables: &Variables) -> Option<ValueSet> {
        let mut choices: Vec<Vec<Word>> = Vec::new();
        for item in items {
            let ValueSet::Listed(words) = self.value(item, variables) else { return None };
            choices.push(words.into_iter().collect());
            if count_combinations(&choices) > MAX_LISTED {
                return None;
            }
        }
        let lists = combinations(&choices).into_iter().map(|items| self.heap.list(&items).ok());
        Some(ValueSet::Listed(lists.collect::<Option<_>>()?))
    }

    /// What the items of a list can be.
    fn items(&mut self, list: &Expr, variables: &Variables) -> ValueSet {
        let items = match &list.node {
            Node::Builtin(Builtin::Range, ends) => self.range(ends, variables),
            Node::Builtin(Builtin::Reverse | Builtin::Sort | Builtin::Slice, arguments) => {
                self.items(&arguments[0], variables)
            }
            Node::Convert(inner, _) => self.items(inner, variables),
            Node::Aggregate(Aggregate::Collect, item, conditions) => {
                self.value_if(conditions, item, variables)
            }
            _ => {
                let lists = self.value(list, variables);
                self.parts(&lists, None)
            }
        };
        items.intersection(&ValueSet::of_type(&list.ty.item()))
    }

    /// The item at an index of each list, or every item.
    fn parts(&self, lists: &ValueSet, index: Option<usize>) -> ValueSet {
        let ValueSet::Listed(lists) = lists else { return ValueSet::Any };
        let mut parts = ValueSet::empty();
        for &list in lists {
            let Some(items) = self.heap.as_list(list) else { continue };
            for (place, &item) in items.iter().enumerate() {
                if index.is_none_or(|wanted| wanted == place) {
                    parts.add(&ValueSet::of_word(item, &self.heap));
                }
            }
        }
        parts
    }

    /// `ends` are the low end, the high end, and whether that is included.
    fn range(&mut self, ends: &[Expr], variables: &Variables) -> ValueSet {
        let low = self.value(&ends[0], variables);
        let high = self.value(&ends[1], variables);
        if low.is_empty() || high.is_empty() {
            return ValueSet::empty();
        }
        let low = low.bounds().map_or(i64::MIN, |bounds| bounds.0);
        let high = high.bounds().map_or(i64::MAX, |bounds| bounds.1);
        let is_exclusive = ends[2].constant() == Some(Word::FALSE);
        ValueSet::between(low, sum(high, -i64::from(is_exclusive), i64::MAX))
    }
}

/// The facts that are there though no action makes them.
fn built_in_fields(model: &Model) -> Fields {
    let mut all = Vec::new();
    for kind in &model.kinds {
        let mut columns = Vec::new();
        for field in &kind.fields {
            let is_declared = matches!(kind.class, Class::Declared(_));
            columns.push(if is_declared { ValueSet::empty() } else { ValueSet::of_type(&field.ty) });
        }
        all.push(columns);
    }
    all
}
