//! Arithmetic and comparison.
//!
//! Each operator tries four ways in turn: a table that costs nothing, instructions on unboxed operands, a small table,
//! and a call of the runtime.

use super::lowerer::Lowerer;
use super::tables::Tabulate;
use super::value::{MAX_ITEMS_IN_REGISTERS, Value};
use crate::eval::{arithmetic, holds};
use crate::flat::code::{Arg, DeclineReason, Interval, Op};
use crate::flat::layout::{index_in, sorted_set};
use crate::flat::service::Service;
use crate::syntax::ast::{Arithmetic, Comparison};
use crate::value::{Heap, Type, Word};

/// The instructions that compare one type of number.
struct ComparisonOps {
    equal: Op,
    less: Op,
    at_most: Op,
}

const INT_COMPARISONS: ComparisonOps =
    ComparisonOps { equal: Op::Equal, less: Op::Less, at_most: Op::AtMost };
const FLOAT_COMPARISONS: ComparisonOps =
    ComparisonOps { equal: Op::FloatEqual, less: Op::FloatLess, at_most: Op::FloatAtMost };

pub(super) struct Division {
    pub quotient: Arg,
    pub remainder: Arg,
}

impl Lowerer<'_> {
    /// `ty` is the type of the result.
    pub(super) fn arithmetic(&mut self, op: Arithmetic, a: Value, b: Value, ty: &Type) -> Value {
        let apply = |heap: &mut Heap, words: &[Word]| arithmetic(op, words[0], words[1], heap).ok();
        let operands = [a, b];
        if let Some(table) = self.tabulate(&operands, Tabulate::IfFree, apply) {
            return table;
        }
        self.if_all_have_values(&operands, &mut |lowerer, operands| {
            if let Some(result) = lowerer.arithmetic_in_registers(op, &operands[0], &operands[1]) {
                return result;
            }
            if let Some(table) = lowerer.tabulate(operands, Tabulate::IfSmall, apply) {
                return table;
            }
            let word = lowerer.service_on_words(Service::Arithmetic(op), operands);
            lowerer.unboxed_value(word, ty)
        })
    }

    fn arithmetic_in_registers(&mut self, op: Arithmetic, a: &Value, b: &Value) -> Option<Value> {
        if self.is_int(a) && self.is_int(b) && op != Arithmetic::Divide {
            let x = self.int(a)?;
            let y = self.int(b)?;
            return Some(Value::Int(self.int_arithmetic(op, x, y)?));
        }
        if self.is_number(a) && self.is_number(b) {
            return self.float_arithmetic(op, a, b);
        }
        if op != Arithmetic::Add {
            return None;
        }
        let first = self.items(a, MAX_ITEMS_IN_REGISTERS)?;
        let second = self.items(b, MAX_ITEMS_IN_REGISTERS - first.len())?;
        Some(self.list([first, second].concat()))
    }

    fn int_arithmetic(&mut self, op: Arithmetic, a: Arg, b: Arg) -> Option<Arg> {
        Some(match op {
            Arithmetic::Add => self.checked_arithmetic(Op::Add, a, b),
            Arithmetic::Subtract => self.checked_arithmetic(Op::Subtract, a, b),
            Arithmetic::Multiply => self.checked_arithmetic(Op::Multiply, a, b),
            Arithmetic::Remainder => self.divide(a, b)?.remainder,
            Arithmetic::Power => {
                let exponent = self.code.known(b).constant().filter(|exponent| (0..=4).contains(exponent))?;
                let mut power = Arg::ONE;
                for _ in 0..exponent {
                    power = self.checked_arithmetic(Op::Multiply, power, a);
                }
                power
            }
            Arithmetic::Divide => return None,
        })
    }

    /// `Add`, `Subtract` or `Multiply`, with a guard against overflow if it needs one.
    pub(super) fn checked_arithmetic(&mut self, op: Op, a: Arg, b: Arg) -> Arg {
        let test = match op {
            Op::Add => Op::AddOverflows,
            Op::Subtract => Op::SubtractOverflows,
            _ => Op::MultiplyOverflows,
        };
        let overflows = self.code.compute(test, a, b);
        let fits = self.code.not(overflows);
        self.code.guard(fits, DeclineReason::Error);
        if op == Op::Add { self.code.add(a, b) } else { self.code.compute(op, a, b) }
    }

    /// Floored division. `None` if the divisor may be negative, or is always 0.
    pub(super) fn divide(&mut self, a: Arg, b: Arg) -> Option<Division> {
        let divisors = self.code.range(b);
        if divisors.low < 0 || divisors.high == 0 {
            return None;
        }
        let is_positive = self.code.compute(Op::Less, Arg::ZERO, b);
        self.code.guard(is_positive, DeclineReason::Error);
        let quotient = self.code.compute(Op::Divide, a, b);
        let multiple = self.code.compute(Op::Multiply, quotient, b);
        let rest = self.code.compute(Op::Subtract, a, multiple);
        let min_rest = if self.code.range(a).low >= 0 { 0 } else { 1 - divisors.high };
        let rest = self.code.refine(rest, Interval::new(min_rest, divisors.high - 1));
        let is_negative = self.code.compute(Op::Less, rest, 0);
        let correction = self.code.select(is_negative, b, Arg::ZERO);
        let remainder = self.code.add(rest, correction);
        let remainder = self.code.refine(remainder, Interval::new(0, divisors.high - 1));
        let quotient = self.code.compute(Op::Subtract, quotient, is_negative);
        Some(Division { quotient, remainder })
    }

    fn float_arithmetic(&mut self, op: Arithmetic, a: &Value, b: &Value) -> Option<Value> {
        let float_op = match op {
            Arithmetic::Add => Op::FloatAdd,
            Arithmetic::Subtract => Op::FloatSubtract,
            Arithmetic::Multiply => Op::FloatMultiply,
            Arithmetic::Divide => Op::FloatDivide,
            Arithmetic::Remainder | Arithmetic::Power => return None,
        };
        let (x, x_is_int) = self.number(a)?;
        let (y, y_is_int) = self.number(b)?;
        let result = self.code.compute(float_op, x, y);
        // Division by zero gives an infinity or a NaN too.
        self.guard_finite(result, DeclineReason::Error);
        let is_int = if op == Arithmetic::Divide { Arg::ZERO } else { self.code.and(x_is_int, y_is_int) };
        Some(self.exact_number(result, is_int))
    }

    pub(super) fn equal(&mut self, a: &Value, b: &Value) -> Arg {
        self.compare(Comparison::Equal, a, b)
    }

    pub(super) fn compare(&mut self, op: Comparison, a: &Value, b: &Value) -> Arg {
        let result = self.comparison(op, a, b);
        self.is_true(&result)
    }

    /// The result as a bool value. If the operands are tables over one index, so is the result.
    pub(super) fn comparison(&mut self, op: Comparison, a: &Value, b: &Value) -> Value {
        let apply = |heap: &mut Heap, words: &[Word]| Some(Word::bool(holds(op, words[0], words[1], heap)));
        if let Some(table) = self.tabulate(&[a.clone(), b.clone()], Tabulate::IfFree, apply) {
            return table;
        }
        let (a_has_value, a) = self.split_maybe(a);
        let (b_has_value, b) = self.split_maybe(b);
        let have_values = self.code.and(a_has_value, b_has_value);
        let test = self.compare_in_registers(op, &a, &b).unwrap_or_else(|| {
            let operands = [a, b];
            if let Some(table) = self.tabulate(&operands, Tabulate::IfSmall, apply) {
                return self.is_true(&table);
            }
            let words = [self.boxed(&operands[0]), self.boxed(&operands[1])];
            self.service(Service::Compare(op), &words, Interval::BOOLEAN)
        });
        Value::from_flag(self.code.and(have_values, test))
    }

    fn compare_in_registers(&mut self, op: Comparison, a: &Value, b: &Value) -> Option<Arg> {
        if self.is_int(a) && self.is_int(b) {
            let x = self.int(a)?;
            let y = self.int(b)?;
            return Some(self.compare_unboxed(op, x, y, INT_COMPARISONS));
        }
        if self.is_number(a) && self.is_number(b) {
            let (x, _) = self.number(a)?;
            let (y, _) = self.number(b)?;
            return Some(self.compare_unboxed(op, x, y, FLOAT_COMPARISONS));
        }
        let is_tabulated = |value: &Value| matches!(value, Value::Constant(_) | Value::Table(_));
        if is_tabulated(a) && is_tabulated(b) {
            let (x, y) = self.ranks(a, b);
            return Some(self.compare_unboxed(op, x, y, INT_COMPARISONS));
        }
        if !matches!(op, Comparison::Equal | Comparison::NotEqual) {
            return None;
        }
        let is_equal = self.equal_by_parts(a, b).or_else(|| self.equal_by_bits(a, b))?;
        Some(self.compare_unboxed(op, is_equal, Arg::ONE, INT_COMPARISONS))
    }

    fn compare_unboxed(&mut self, op: Comparison, x: Arg, y: Arg, ops: ComparisonOps) -> Arg {
        let ComparisonOps { equal, less, at_most } = ops;
        match op {
            Comparison::Equal => self.code.compute(equal, x, y),
            Comparison::NotEqual => {
                let is_equal = self.code.compute(equal, x, y);
                self.code.not(is_equal)
            }
            Comparison::Less => self.code.compute(less, x, y),
            Comparison::AtMost => self.code.compute(at_most, x, y),
            Comparison::Greater => self.code.compute(less, y, x),
            Comparison::AtLeast => self.code.compute(at_most, y, x),
        }
    }

    /// The rank of each of two constants or tables, in the sorted set of all the values that either can have.
    fn ranks(&mut self, a: &Value, b: &Value) -> (Arg, Arg) {
        let mut words = Vec::new();
        for value in [a, b] {
            match value {
                Value::Table(table) => words.extend(self.possible_words(table)),
                Value::Constant(word) => words.push(*word),
                _ => {}
            }
        }
        let mut words = sorted_set(words, &self.machine.heap);
        words.dedup_by(|a, b| self.machine.heap.equal(*a, *b));
        let x = self.int_of_words(a, |heap, word| index_in(&words, word, heap));
        let y = self.int_of_words(b, |heap, word| index_in(&words, word, heap));
        (x, y)
    }

    fn equal_by_parts(&mut self, a: &Value, b: &Value) -> Option<Arg> {
        let (first, second) = match (self.fields(a), self.fields(b)) {
            (Some((kind, _)), Some((other, _))) if kind != other => return Some(Arg::ZERO),
            (Some((_, first)), Some((_, second))) => (first, second),
            _ => (self.items(a, MAX_ITEMS_IN_REGISTERS)?, self.items(b, MAX_ITEMS_IN_REGISTERS)?),
        };
        let mut is_equal = Arg::Constant(i64::from(first.len() == second.len()));
        for (x, y) in first.iter().zip(&second) {
            let is_same = self.equal(x, y);
            is_equal = self.code.and(is_equal, is_same);
        }
        Some(is_equal)
    }

    /// Compares the boxed words if either value is a symbol, since a symbol equals only the word with the same bits.
    fn equal_by_bits(&mut self, a: &Value, b: &Value) -> Option<Arg> {
        let is_symbol = |value: &Value| self.is_always(value, |_, word| word.is_symbol());
        if !is_symbol(a) && !is_symbol(b) {
            return None;
        }
        let x = self.boxed(a);
        let y = self.boxed(b);
        Some(self.code.compute(Op::Equal, x, y))
    }

    /// Tests a value as a condition does: no value is false, and any value but a bool is an error.
    pub(super) fn is_true(&mut self, value: &Value) -> Arg {
        let truth = |word: Word| match word {
            Word::TRUE => Some(1),
            Word::FALSE | Word::NOTHING => Some(0),
            _ => None,
        };
        match value {
            Value::Constant(_) | Value::Table(_) => {
                let (is_bool, test) = self.encode_words(value, |_, word| truth(word));
                self.code.guard(is_bool, DeclineReason::Error);
                test
            }
            Value::Maybe(has_value, inner) if self.is_always(inner, |_, word| truth(word).is_some()) => {
                let test = self.is_true(inner);
                self.code.and(*has_value, test)
            }
            _ => {
                let word = self.boxed(value);
                self.service(Service::IsTrue, &[word], Interval::BOOLEAN)
            }
        }
    }
}
