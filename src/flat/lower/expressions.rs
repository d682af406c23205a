//! Expressions.

use super::Lowerer;
use super::convert::bits;
use super::form::Merge;
use super::value::Value;
use crate::compile::ir::{Condition, Expr, Node, Shape};
use crate::eval::Builtin;
use crate::flat::code::{Arg, BlockId, Interval, Op, Reason};
use crate::flat::service::Service;
use crate::value::{Type, Word};

/// What is done with each expression in tail position. It must end its branch.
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
                self.given_values(&fields, &mut |lowerer, fields| {
                    let declared = &lowerer.model.kind(*kind).fields;
                    Value::Fact(
                        *kind,
                        fields
                            .iter()
                            .zip(declared)
                            .map(|(value, field)| lowerer.stored(value, &field.ty))
                            .collect(),
                    )
                })
            }
            Node::Member(fact, name) => {
                let fact = self.value(fact);
                self.given_values(&[fact], &mut |lowerer, fact| lowerer.member(&fact[0], *name, &expr.ty))
            }
            Node::Convert(value, conversion) => {
                let value = self.value(value);
                self.given_values(&[value], &mut |lowerer, value| lowerer.stored(&value[0], &conversion.ty))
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
            Node::Ask(..) => self.give_up(expr.span, "`ask` waits for an answer", "decide without asking"),
            Node::Native => self.give_up(expr.span, "this function has no body in rules", "give it one"),
            Node::Otherwise(first, fallback) => {
                let first = self.value(first);
                let (has_value, first) = self.split_maybe(&first);
                let mut merge = Merge::default();
                let fail = self.code.block();
                self.code.require(has_value, fail);
                self.arrive(&mut merge, vec![first]);
                self.code.place(fail);
                self.deliver(fallback, &mut merge);
                self.meet_one(merge)
            }
            Node::Holds(conditions) => self.holds(conditions),
            Node::If(..) | Node::Block(..) => {
                let mut merge = Merge::default();
                self.each_tail(expr, &mut merge, &mut Self::deliver);
                self.meet_one(merge)
            }
            Node::Aggregate(aggregate, item, conditions) => {
                self.aggregate(*aggregate, item, conditions, &expr.ty)
            }
            Node::After { chosen, sample, value } => {
                let args = [self.value(chosen), self.value(sample)];
                self.given_values(&args, &mut |lowerer, args| lowerer.after(&args[0], &args[1], value))
            }
        }
    }

    pub(super) fn holds(&mut self, conditions: &[Condition]) -> Value {
        let mut merge = Merge::default();
        let fail = self.code.block();
        self.any_match(conditions, fail);
        self.arrive(&mut merge, vec![Value::Constant(Word::TRUE)]);
        self.code.place(fail);
        self.arrive(&mut merge, vec![Value::Constant(Word::FALSE)]);
        self.meet_one(merge)
    }

    /// Ends a branch with the value of an expression.
    pub(super) fn deliver(&mut self, expr: &Expr, merge: &mut Merge) {
        let value = self.value(expr);
        self.arrive(merge, vec![value]);
    }

    /// Goes through `if`s and `let`s to the expressions that give the value.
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
                        lowerer.must_fit(shape, &bound);
                    }
                }
                lowerer.each_tail(value, merge, tail);
                lowerer.code.place(no_value);
                lowerer.arrive(merge, vec![Value::NOTHING]);
            }
            _ => tail(lowerer, expr, merge),
        });
    }

    pub(super) fn require_value(&mut self, value: &Value, fail: BlockId) -> Value {
        let (has_value, value) = self.split_maybe(value);
        self.code.require(has_value, fail);
        value
    }

    /// For where having no value is an error.
    pub(super) fn required_value(&mut self, expr: &Expr) -> Value {
        let value = self.value(expr);
        let (has_value, value) = self.split_maybe(&value);
        self.code.guard(has_value, Reason::Error);
        value
    }

    /// No value if an argument has none, and else what `apply` makes of them.
    pub(super) fn given_values(
        &mut self,
        args: &[Value],
        apply: &mut dyn FnMut(&mut Self, &[Value]) -> Value,
    ) -> Value {
        let mut merge = Merge::default();
        let no_value = self.code.block();
        let args: Vec<Value> = args.iter().map(|arg| self.require_value(arg, no_value)).collect();
        if !self.code.is_dead() {
            let result = apply(self, &args);
            self.arrive(&mut merge, vec![result]);
        }
        self.code.place(no_value);
        self.arrive(&mut merge, vec![Value::NOTHING]);
        self.meet_one(merge)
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
            return self.given_values(&ends, &mut |lowerer, ends| {
                let (low, high) = lowerer.range_ends(&ends[0], &ends[1], &ends[2]);
                let span = lowerer.code.compute(Op::Subtract, high, low);
                let count = lowerer.code.add(span, 1);
                let place = lowerer.draw(count);
                Value::Int(lowerer.code.add(low, place))
            });
        }
        let items = self.value(list);
        self.given_values(&[items], &mut |lowerer, items| {
            let count = lowerer.length(&items[0]);
            let place = lowerer.draw(count);
            lowerer.builtin(Builtin::Item, &[items[0].clone(), Value::Int(place)], &list.ty.item())
        })
    }

    fn draw(&mut self, count: Arg) -> Arg {
        let longest = self.machine.heap.longest as i64;
        let can_pick = self.code.is_within(count, Interval::new(1, longest));
        self.code.guard(can_pick, Reason::Error);
        let most = self.code.range(count).high.clamp(1, longest);
        self.service(Service::Draw, &[count], Interval::new(0, most - 1))
    }

    /// How many items a list has, or -1 for any other value.
    pub(super) fn length(&mut self, list: &Value) -> Arg {
        match list {
            Value::List(items) => Arg::Constant(items.len() as i64),
            Value::Constant(_) | Value::Table(_) => {
                self.code_words(list, |heap, word| {
                    Some(heap.as_list(word).map_or(-1, |items| items.len() as i64))
                })
                .1
            }
            Value::Word(word) => {
                self.service(Service::Length, &[*word], Interval::new(-1, self.machine.heap.longest as i64))
            }
            _ => Arg::Constant(-1),
        }
    }

    /// An item of a list, or a field of a fact, that is known to be there.
    pub(super) fn part(&mut self, whole: &Value, place: Arg, ty: &Type) -> Value {
        if let Some(part) = self.part_of_table(whole, place) {
            return part;
        }
        let whole = self.boxed(whole);
        let word = self.service(Service::Part, &[whole, place], Interval::ALL);
        self.unboxed_value(word, ty)
    }

    /// The result of `evaluate`, `order` or a measure, as a float.
    pub(super) fn as_score(&mut self, value: &Value) -> Arg {
        match value {
            Value::Int(int) => self.code.unary(Op::ToFloat, *int),
            Value::Number { float, .. } => self.code.compute(Op::FloatAdd, *float, Arg::float(0.0)),
            Value::Maybe(has_value, inner) => {
                self.code.guard(*has_value, Reason::Error);
                self.as_score(inner)
            }
            _ if self.is_always(value, |heap, word| heap.as_number(word).is_some()) => {
                self.code_words(value, |heap, word| Some(heap.as_number(word)?.to_bits() as i64)).1
            }
            _ => {
                let word = self.boxed(value);
                let is_true = self.code.compute(Op::Equal, word, bits(Word::TRUE));
                let is_false = self.code.compute(Op::Equal, word, bits(Word::FALSE));
                let is_truth = self.code.or(is_true, is_false);
                let number = self.code.select(is_truth, is_true, word);
                let float = self.service(Service::Store(Type::Float), &[number], Interval::ALL);
                self.code.compute(Op::Subtract, float, Word::FLOAT_OFFSET as i64)
            }
        }
    }
}
