//! Expressions: the `eval` of the partial evaluator.

use super::convert::word_bits;
use super::lowerer::Lowerer;
use super::merge::Merge;
use super::value::Value;
use crate::compile::ir::{Condition, Expr, Node, Shape};
use crate::eval::Builtin;
use crate::flat::code::{Arg, BlockId, DeclineReason, Interval, Op};
use crate::flat::service::Service;
use crate::value::{Type, Word};

/// Lowers an expression in tail position. It must end the current branch.
pub(super) type Tail<'t, 'p> = &'t mut dyn FnMut(&mut Lowerer<'p>, &Expr, &mut Merge);

impl<'p> Lowerer<'p> {
    pub(super) fn value(&mut self, expr: &Expr) -> Value {
        match expr.node {
            Node::Constant(word) => Value::Constant(word),
            Node::Variable(slot) => self.slot(slot),
            _ => match self.nested(expr.span, 1, |lowerer| lowerer.compound(expr)) {
                Some(value) if !self.code.is_dead() => self.refined(value),
                _ => Value::NOTHING,
            },
        }
    }

    pub(super) fn values(&mut self, exprs: &[Expr]) -> Vec<Value> {
        exprs.iter().map(|expr| self.value(expr)).collect()
    }

    fn compound(&mut self, expr: &Expr) -> Value {
        match &expr.node {
            Node::Constant(_) | Node::Variable(_) => self.value(expr),
            Node::Arithmetic(op, a, b) => {
                let a = self.value(a);
                let b = self.value(b);
                self.arithmetic(*op, a, b, &expr.ty)
            }
            Node::Builtin(function, args) => {
                let args = self.values(args);
                self.builtin(*function, &args, &expr.ty)
            }
            Node::Fact(kind, fields) => {
                let fields = self.values(fields);
                self.if_all_have_values(&fields, &mut |lowerer, fields| {
                    let mut stored = Vec::new();
                    for (value, field) in fields.iter().zip(&lowerer.model.kind(*kind).fields) {
                        stored.push(lowerer.stored(value, &field.ty));
                    }
                    Value::Fact(*kind, stored.into())
                })
            }
            Node::Member(fact, name) => {
                let fact = self.value(fact);
                self.if_all_have_values(&[fact], &mut |lowerer, fact| {
                    lowerer.member(&fact[0], *name, &expr.ty)
                })
            }
            Node::Convert(value, conversion) => {
                let value = self.value(value);
                self.converted(value, &conversion.ty)
            }
            Node::Call(function, args) => {
                let args = self.values(args);
                self.call(*function, &args, expr.span)
            }
            Node::Random(list) => self.random(list),
            Node::Position => {
                let word = self.service(Service::Position, &[], Interval::ALL);
                self.unboxed_value(word, &Type::Any)
            }
            Node::Ask(..) | Node::AskFor(..) => {
                self.give_up(expr.span, "`ask` waits for an answer", "decide without asking")
            }
            Node::Native => self.give_up(expr.span, "this function has no body in rules", "give it one"),
            Node::Otherwise(first, fallback) => {
                let first = self.value(first);
                let (has_value, first) = self.split_maybe(&first);
                let mut merge = Merge::default();
                let fail = self.code.block();
                self.code.require(has_value, fail);
                self.end_branch(&mut merge, vec![first]);
                self.code.place(fail);
                self.end_branch_with(fallback, &mut merge);
                self.merge_to_value(merge)
            }
            Node::Holds(conditions) => self.holds(conditions),
            Node::If(..) | Node::Block(..) => {
                let mut merge = Merge::default();
                self.each_tail(expr, &mut merge, &mut Self::end_branch_with);
                self.merge_to_value(merge)
            }
            Node::Aggregate(aggregate, item, conditions) => {
                self.aggregate(*aggregate, item, conditions, &expr.ty)
            }
            Node::After { chosen, sample, value } => {
                let args = [self.value(chosen), self.value(sample)];
                self.if_all_have_values(&args, &mut |lowerer, args| lowerer.after(&args[0], &args[1], value))
            }
        }
    }

    /// Converts a value to a type, and passes "no value" through.
    pub(super) fn converted(&mut self, value: Value, ty: &Type) -> Value {
        self.if_all_have_values(&[value], &mut |lowerer, value| lowerer.stored(&value[0], ty))
    }

    /// Whether the conditions have a match, as a bool value.
    pub(super) fn holds(&mut self, conditions: &[Condition]) -> Value {
        let mut merge = Merge::default();
        let fail = self.code.block();
        self.any_match(conditions, fail);
        self.end_branch(&mut merge, vec![Value::Constant(Word::TRUE)]);
        self.code.place(fail);
        self.end_branch(&mut merge, vec![Value::Constant(Word::FALSE)]);
        self.merge_to_value(merge)
    }

    /// Ends the current branch with the value of an expression.
    pub(super) fn end_branch_with(&mut self, expr: &Expr, merge: &mut Merge) {
        let value = self.value(expr);
        self.end_branch(merge, vec![value]);
    }

    /// Lowers the `if`s and `let`s of an expression, and calls `tail` on each expression in tail position.
    pub(super) fn each_tail(&mut self, expr: &Expr, merge: &mut Merge, tail: Tail<'_, 'p>) {
        self.nested(expr.span, 2, |lowerer| match &expr.node {
            Node::If(test, then, otherwise) => {
                let fail = lowerer.code.block();
                lowerer.first_match(test, fail);
                lowerer.each_tail(then, merge, tail);
                lowerer.code.place(fail);
                lowerer.each_tail(otherwise, merge, tail);
            }
            Node::Block(lets, value) => {
                let no_value = lowerer.code.block();
                for (shape, bound) in lets {
                    let bound = lowerer.value(bound);
                    // A variable may hold no value, which an `otherwise` below can still catch.
                    if let Shape::Bind(slot) = shape {
                        lowerer.set_slot(*slot, bound);
                    } else {
                        let bound = lowerer.require_value(&bound, no_value);
                        lowerer.destructure(shape, &bound);
                    }
                }
                lowerer.each_tail(value, merge, tail);
                lowerer.code.place(no_value);
                lowerer.end_branch(merge, vec![Value::NOTHING]);
            }
            _ => tail(lowerer, expr, merge),
        });
    }

    /// Jumps to `fail` if there is no value.
    pub(super) fn require_value(&mut self, value: &Value, fail: BlockId) -> Value {
        let (has_value, value) = self.split_maybe(value);
        self.code.require(has_value, fail);
        value
    }

    /// Evaluates an expression for which having no value is an error.
    pub(super) fn required_value(&mut self, expr: &Expr) -> Value {
        let value = self.value(expr);
        self.with_value(&value)
    }

    /// The value, where having none is an error.
    pub(super) fn with_value(&mut self, value: &Value) -> Value {
        let (has_value, value) = self.split_maybe(value);
        self.code.guard(has_value, DeclineReason::Error);
        value
    }

    /// Lowers a strict operation: the result is no value if any argument has none, and otherwise what `apply` returns.
    pub(super) fn if_all_have_values(
        &mut self,
        args: &[Value],
        apply: &mut dyn FnMut(&mut Self, &[Value]) -> Value,
    ) -> Value {
        let is_sure = |arg: &Value| {
            matches!(arg, Value::Int(_)) || arg.constant().is_some_and(|word| word != Word::NOTHING)
        };
        if args.iter().all(is_sure) && !self.code.is_dead() {
            let result = apply(self, args);
            return if self.code.is_dead() { Value::NOTHING } else { self.refined(result) };
        }
        let mut merge = Merge::default();
        let no_value = self.code.block();
        let args: Vec<Value> = args.iter().map(|arg| self.require_value(arg, no_value)).collect();
        if !self.code.is_dead() {
            let result = apply(self, &args);
            self.end_branch(&mut merge, vec![result]);
        }
        self.code.place(no_value);
        self.end_branch(&mut merge, vec![Value::NOTHING]);
        self.merge_to_value(merge)
    }

    fn member(&mut self, fact: &Value, name: Word, ty: &Type) -> Value {
        if let Some((kind, fields)) = self.fields(fact)
            && let Some(column) = self.model.kind(kind).column(self.machine.heap.text(name))
        {
            return fields[column].clone();
        }
        let word = self.service_on_words(Service::Member(name), std::slice::from_ref(fact));
        self.unboxed_value(word, ty)
    }

    fn random(&mut self, list: &Expr) -> Value {
        if let Node::Builtin(Builtin::Range, ends) = &list.node {
            let ends = self.values(ends);
            return self.if_all_have_values(&ends, &mut |lowerer, ends| {
                let (low, high) = lowerer.range_ends(&ends[0], &ends[1], &ends[2]);
                let span = lowerer.code.compute(Op::Subtract, high, low);
                let count = lowerer.code.add(span, 1);
                let index = lowerer.draw(count);
                Value::Int(lowerer.code.add(low, index))
            });
        }
        let items = self.value(list);
        self.if_all_have_values(&[items], &mut |lowerer, items| {
            let count = lowerer.length(&items[0]);
            let index = lowerer.draw(count);
            lowerer.builtin(Builtin::Item, &[items[0].clone(), Value::Int(index)], &list.ty.item())
        })
    }

    fn draw(&mut self, count: Arg) -> Arg {
        let max_length = self.machine.heap.max_length as i64;
        let can_pick = self.code.is_within(count, Interval::new(1, max_length));
        self.code.guard(can_pick, DeclineReason::Error);
        let max_count = self.code.range(count).high.clamp(1, max_length);
        self.service(Service::Draw, &[count], Interval::new(0, max_count - 1))
    }

    /// How many items a list has, or -1 for any other value.
    pub(super) fn length(&mut self, list: &Value) -> Arg {
        match list {
            Value::List(items) => Arg::Constant(items.len() as i64),
            Value::Constant(_) | Value::Table(_) => self.int_of_words(list, |heap, word| {
                Some(heap.as_list(word).map_or(-1, |items| items.len() as i64))
            }),
            Value::Word(word) => self.service(
                Service::Length,
                &[*word],
                Interval::new(-1, self.machine.heap.max_length as i64),
            ),
            _ => Arg::Constant(-1),
        }
    }

    /// An item of a list, or a field of a fact. The index must be in bounds.
    pub(super) fn part(&mut self, whole: &Value, index: Arg, ty: &Type) -> Value {
        if let Some(part) = self.part_of_table(whole, index) {
            return part;
        }
        let whole = self.boxed(whole);
        let word = self.service(Service::Part, &[whole, index], Interval::ALL);
        self.unboxed_value(word, ty)
    }

    /// Converts the result of a search's function or a measure to a float. A bool counts as 0 or 1.
    pub(super) fn as_score(&mut self, value: &Value) -> Arg {
        match value {
            Value::Int(int) => self.code.unary(Op::ToFloat, *int),
            Value::Number { float, .. } => self.code.compute(Op::FloatAdd, *float, Arg::float(0.0)),
            Value::Maybe(has_value, inner) => {
                self.code.guard(*has_value, DeclineReason::Error);
                self.as_score(inner)
            }
            _ if self.is_always(value, |heap, word| heap.as_number(word).is_some()) => {
                self.int_of_words(value, |heap, word| Some(heap.as_number(word)?.to_bits() as i64))
            }
            _ => {
                let word = self.boxed(value);
                let is_true = self.code.compute(Op::Equal, word, word_bits(Word::TRUE));
                let is_false = self.code.compute(Op::Equal, word, word_bits(Word::FALSE));
                let is_bool = self.code.or(is_true, is_false);
                let number = self.code.select(is_bool, is_true, word);
                let float = self.service(Service::Store(Type::Float), &[number], Interval::ALL);
                self.code.compute(Op::Subtract, float, Word::FLOAT_OFFSET as i64)
            }
        }
    }
}
