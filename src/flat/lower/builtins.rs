//! Built-in functions. The common ones get instructions; the rest get a table or call the runtime.

use super::lowerer::Lowerer;
use super::merge::Merge;
use super::tables::Tabulate;
use super::value::{MAX_ITEMS_IN_REGISTERS, Value};
use crate::eval::{Builtin, TextFunction};
use crate::flat::code::{Arg, DeclineReason, Interval, Op};
use crate::flat::service::Service;
use crate::syntax::ast::Comparison;
use crate::value::{Heap, Type, Word};

/// A range with an end further from 0 than this is not made into a list at compile time.
const MAX_TABULATED_RANGE_END: i64 = 1_024;

#[derive(Clone, Copy)]
pub(super) enum Extremum {
    Min,
    Max,
}

impl Lowerer<'_> {
    /// `ty` is the type of the result.
    pub(super) fn builtin(&mut self, function: Builtin, args: &[Value], ty: &Type) -> Value {
        let apply = |heap: &mut Heap, words: &[Word]| function.apply(words, heap).ok();
        let is_tabulated = match function {
            Builtin::List => false,
            Builtin::Range => args[..2].iter().all(|end| {
                self.is_always(end, |_, word| {
                    word.as_small().is_some_and(|end| end.abs() <= MAX_TABULATED_RANGE_END)
                })
            }),
            _ => true,
        };
        if is_tabulated && let Some(table) = self.tabulate(args, Tabulate::IfFree, apply) {
            return table;
        }
        self.if_all_have_values(args, &mut |lowerer, args| {
            if let Some(result) = lowerer.builtin_in_registers(function, args) {
                return result;
            }
            if is_tabulated && let Some(table) = lowerer.tabulate(args, Tabulate::IfSmall, apply) {
                return table;
            }
            let word = lowerer.service_on_words(Service::Builtin(function, args.len()), args);
            match function {
                Builtin::Min | Builtin::Max | Builtin::IndexOf | Builtin::Text(TextFunction::Number) => {
                    lowerer.unboxed(word, ty)
                }
                _ => lowerer.unboxed_value(word, ty),
            }
        })
    }

    fn builtin_in_registers(&mut self, function: Builtin, args: &[Value]) -> Option<Value> {
        match (function, args) {
            (Builtin::List, _) => Some(self.list(args.to_vec())),
            (Builtin::Negate | Builtin::Abs | Builtin::Round | Builtin::Floor | Builtin::Ceil, [a]) => {
                match self.int(a) {
                    Some(int) => Some(Value::Int(self.unary_on_int(function, int))),
                    None => self.unary_on_number(function, a),
                }
            }
            (Builtin::Sqrt, [a]) => {
                let (float, _) = self.number(a)?;
                let root = self.code.unary(Op::Sqrt, float);
                self.guard_finite(root, DeclineReason::Error);
                Some(Value::float(root))
            }
            (Builtin::Div, [a, b]) => {
                let a = self.int(a)?;
                let b = self.int(b)?;
                Some(Value::Int(self.divide(a, b)?.quotient))
            }
            (Builtin::Min, _) => self.extremum(Extremum::Min, args),
            (Builtin::Max, _) => self.extremum(Extremum::Max, args),
            (Builtin::Len, [Value::List(items)]) => Some(Value::Constant(Word::index(items.len()))),
            (Builtin::Reverse, [Value::List(items)]) => {
                Some(Value::List(items.iter().rev().cloned().collect()))
            }
            (Builtin::IsOfKind, [Value::Fact(kind, _), Value::Constant(wanted)]) => {
                Some(Value::Constant(Word::bool(kind.index() == wanted.as_index())))
            }
            (Builtin::HasItems, [Value::List(items), Value::Constant(count)]) => {
                Some(Value::Constant(Word::bool(items.len() >= count.as_index())))
            }
            (Builtin::Part, [Value::List(parts) | Value::Fact(_, parts), Value::Constant(index)]) => {
                parts.get(index.as_index()).cloned()
            }
            (Builtin::Slice, [Value::List(items), Value::Constant(from)]) => {
                let rest = items.get(usize::try_from(from.as_small()?).ok()?..)?;
                Some(self.list(rest.to_vec()))
            }
            (Builtin::Item, [list, index]) => self.item(list, index),
            (Builtin::InList, [item, list]) => {
                let mut is_found = Arg::ZERO;
                for other in self.items(list, MAX_ITEMS_IN_REGISTERS)? {
                    let is_equal = self.equal(item, &other);
                    is_found = self.code.or(is_found, is_equal);
                }
                Some(Value::from_flag(is_found))
            }
            (Builtin::InRange, [item, low, high, is_inclusive]) => {
                let (low, high) = self.range_ends(low, high, is_inclusive);
                let (is_whole, item) = self.as_whole(item);
                let is_inside = self.is_between(item, low, high);
                Some(Value::from_flag(self.code.and(is_whole, is_inside)))
            }
            _ => None,
        }
    }

    /// The first and the last int of a range.
    pub(super) fn range_ends(&mut self, low: &Value, high: &Value, is_inclusive: &Value) -> (Arg, Arg) {
        let low = self.required_whole(low);
        let high = self.required_whole(high);
        for end in [low, high] {
            let fits = self.code.is_within(end, Interval::SMALL);
            self.code.guard(fits, DeclineReason::Limit);
        }
        let excluded = i64::from(is_inclusive.constant() != Some(Word::TRUE));
        (low, self.code.add(high, -excluded))
    }

    pub(super) fn is_between(&mut self, item: Arg, low: Arg, high: Arg) -> Arg {
        if let (Arg::Constant(low), Arg::Constant(high)) = (self.code.known(low), self.code.known(high)) {
            return if low <= high { self.code.is_within(item, Interval::new(low, high)) } else { Arg::ZERO };
        }
        let is_above = self.code.compute(Op::AtMost, low, item);
        let is_below = self.code.compute(Op::AtMost, item, high);
        self.code.and(is_above, is_below)
    }

    /// Negation, `abs` or rounding of an int.
    fn unary_on_int(&mut self, function: Builtin, int: Arg) -> Arg {
        if !matches!(function, Builtin::Negate | Builtin::Abs) {
            return int;
        }
        let negated = self.checked_arithmetic(Op::Subtract, Arg::ZERO, int);
        if function == Builtin::Negate {
            return negated;
        }
        let magnitude = self.code.compute(Op::Max, int, negated);
        self.code.refine(magnitude, Interval::new(0, i64::MAX))
    }

    /// Negation, `abs` or rounding of a number that may be a float.
    fn unary_on_number(&mut self, function: Builtin, number: &Value) -> Option<Value> {
        let (float, is_int) = self.number(number)?;
        let rounding = match function {
            Builtin::Negate => {
                return Some(Value::Number { float: self.code.compute(Op::Xor, float, i64::MIN), is_int });
            }
            Builtin::Abs => return Some(Value::Number { float: self.code.and(float, i64::MAX), is_int }),
            Builtin::Floor => Op::Floor,
            Builtin::Ceil => Op::Ceil,
            _ => Op::Round,
        };
        let rounded = self.code.unary(rounding, float);
        let int = self.required_whole(&Value::float(rounded));
        Some(Value::Int(self.guard_int_range(int)))
    }

    /// Declines unless the int is within `int_range`, so that later arithmetic on it need not check for overflow.
    pub(super) fn guard_int_range(&mut self, int: Arg) -> Arg {
        let fits = self.code.is_within(int, self.int_range);
        self.code.guard(fits, DeclineReason::LargeInt);
        int
    }

    /// The least or the greatest of the arguments, or of the items of a lone argument. The first wins a tie.
    fn extremum(&mut self, extremum: Extremum, args: &[Value]) -> Option<Value> {
        let items = match args {
            [list] => self.items(list, MAX_ITEMS_IN_REGISTERS)?,
            _ => args.to_vec(),
        };
        let (first, rest) = items.split_first()?;
        let mut best = first.clone();
        for item in rest {
            best = self.better(extremum, best, item);
        }
        Some(best)
    }

    /// `item` if it is strictly better, and otherwise `best`.
    fn better(&mut self, extremum: Extremum, best: Value, item: &Value) -> Value {
        if let (Some(a), Some(b)) = (self.int(&best), self.int(item)) {
            let op = match extremum {
                Extremum::Min => Op::Min,
                Extremum::Max => Op::Max,
            };
            return Value::Int(self.code.compute(op, a, b));
        }
        let is_better = self.is_better(extremum, item, &best);
        self.select_value(is_better, item.clone(), best)
    }

    pub(super) fn is_better(&mut self, extremum: Extremum, item: &Value, best: &Value) -> Arg {
        match extremum {
            Extremum::Min => self.compare(Comparison::Less, item, best),
            Extremum::Max => self.compare(Comparison::Greater, item, best),
        }
    }

    pub(super) fn select_value(&mut self, test: Arg, then: Value, otherwise: Value) -> Value {
        let mut merge = Merge::default();
        let fail = self.code.block();
        self.code.require(test, fail);
        self.end_branch(&mut merge, vec![then]);
        self.code.place(fail);
        self.end_branch(&mut merge, vec![otherwise]);
        self.merge_to_value(merge)
    }

    fn item(&mut self, list: &Value, index: &Value) -> Option<Value> {
        if let Value::Constant(list) = *list {
            let words = self.machine.heap.as_list(list).filter(|words| !words.is_empty())?.to_vec();
            let index = self.checked_index(index, words.len());
            return Some(Value::table(index, words));
        }
        if index.constant().is_none() && !matches!(list, Value::List(_)) {
            return None;
        }
        let items = self.items(list, MAX_ITEMS_IN_REGISTERS).filter(|items| !items.is_empty())?;
        let index = self.checked_index(index, items.len());
        let mut chosen = items[0].clone();
        for (item, number) in items.into_iter().zip(0..).skip(1) {
            let is_chosen = self.code.compute(Op::Equal, index, number);
            chosen = self.select_value(is_chosen, item, chosen);
        }
        Some(chosen)
    }

    fn checked_index(&mut self, index: &Value, length: usize) -> Arg {
        let index = self.required_whole(index);
        let is_inside = self.code.is_within(index, Interval::below(length));
        self.code.guard(is_inside, DeclineReason::Error);
        self.code.known(index)
    }
}
