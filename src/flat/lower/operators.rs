//! Arithmetic and comparison.

use super::Lowerer;
use super::tables::Tabulate;
use super::value::{LONGEST_IN_REGISTERS, Value};
use crate::eval::{arithmetic, holds};
use crate::flat::code::{Arg, Interval, Op, Reason};
use crate::flat::layout::{place_in, sorted_set};
use crate::flat::service::Service;
use crate::syntax::ast::{Arithmetic, Comparison};
use crate::value::{Heap, Type, Word};

impl Lowerer<'_> {
    /// `ty` is the type of the result.
    pub(super) fn arithmetic(&mut self, op: Arithmetic, a: Value, b: Value, ty: &Type) -> Value {
        let apply = |heap: &mut Heap, words: &[Word]| arithmetic(op, words[0], words[1], heap).ok();
        let operands = [a, b];
        if let Some(table) = self.tabulate(&operands, Tabulate::IfFree, apply) {
            return table;
        }
        self.given_values(&operands, &mut |lowerer, operands| {
            let direct = lowerer.arithmetic_in_registers(op, &operands[0], &operands[1]);
            direct.or_else(|| lowerer.tabulate(operands, Tabulate::IfSmall, apply)).unwrap_or_else(|| {
                let word = lowerer.service_on_words(Service::Arithmetic(op), operands);
                lowerer.unboxed_value(word, ty)
            })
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
        let first = self.items(a, LONGEST_IN_REGISTERS)?;
        let second = self.items(b, LONGEST_IN_REGISTERS - first.len())?;
        Some(self.list([first, second].concat()))
    }

    fn int_arithmetic(&mut self, op: Arithmetic, a: Arg, b: Arg) -> Option<Arg> {
        Some(match op {
            Arithmetic::Add => self.checked(Op::Add, a, b),
            Arithmetic::Subtract => self.checked(Op::Subtract, a, b),
            Arithmetic::Multiply => self.checked(Op::Multiply, a, b),
            Arithmetic::Remainder => self.divide(a, b)?.1,
            Arithmetic::Power => {
                let exponent = self.code.known(b).constant().filter(|exponent| (0..=4).contains(exponent))?;
                (0..exponent).fold(Arg::ONE, |power, _| self.checked(Op::Multiply, power, a))
            }
            Arithmetic::Divide => return None,
        })
    }

    /// `Add`, `Subtract` or `Multiply`, with a guard against overflow if it needs one.
    pub(super) fn checked(&mut self, op: Op, a: Arg, b: Arg) -> Arg {
        let test = match op {
            Op::Add => Op::AddOverflows,
            Op::Subtract => Op::SubtractOverflows,
            _ => Op::MultiplyOverflows,
        };
        let overflows = self.code.compute(test, a, b);
        let fits = self.code.not(overflows);
        self.code.guard(fits, Reason::Error);
        if op == Op::Add { self.code.add(a, b) } else { self.code.compute(op, a, b) }
    }

    /// The quotient, rounded down, and the remainder. `None` if the divisor may be negative.
    pub(super) fn divide(&mut self, a: Arg, b: Arg) -> Option<(Arg, Arg)> {
        let divisors = self.code.range(b);
        if divisors.low < 0 || divisors.high == 0 {
            return None;
        }
        let is_positive = self.code.compute(Op::Less, Arg::ZERO, b);
        self.code.guard(is_positive, Reason::Error);
        let quotient = self.code.compute(Op::Divide, a, b);
        let multiple = self.code.compute(Op::Multiply, quotient, b);
        let rest = self.code.compute(Op::Subtract, a, multiple);
        let least = if self.code.range(a).low >= 0 { 0 } else { 1 - divisors.high };
        let rest = self.code.refine(rest, Interval::new(least, divisors.high - 1));
        let is_negative = self.code.compute(Op::Less, rest, 0);
        let correction = self.code.select(is_negative, b, Arg::ZERO);
        let remainder = self.code.add(rest, correction);
        let remainder = self.code.refine(remainder, Interval::new(0, divisors.high - 1));
        Some((self.code.compute(Op::Subtract, quotient, is_negative), remainder))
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
        self.guard_finite(result, Reason::Error);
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

    /// `true` or `false`. It is a table over the operands' index, if they share one.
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
            let words = operands.map(|operand| self.boxed(&operand));
            self.service(Service::Compare(op), &words, Interval::TRUTH)
        });
        Value::truth(self.code.and(have_values, test))
    }

    fn compare_in_registers(&mut self, op: Comparison, a: &Value, b: &Value) -> Option<Arg> {
        let is_constants = |value: &Value| matches!(value, Value::Constant(_) | Value::Table(_));
        let (x, y, ops) = if self.is_int(a) && self.is_int(b) {
            (self.int(a)?, self.int(b)?, INT_COMPARISONS)
        } else if self.is_number(a) && self.is_number(b) {
            (self.number(a)?.0, self.number(b)?.0, [Op::FloatEqual, Op::FloatLess, Op::FloatAtMost])
        } else if is_constants(a) && is_constants(b) {
            let (x, y) = self.ranks(a, b);
            (x, y, INT_COMPARISONS)
        } else if matches!(op, Comparison::Equal | Comparison::NotEqual) {
            let is_equal = self.equal_by_parts(a, b).or_else(|| self.equal_by_bits(a, b))?;
            (is_equal, Arg::ONE, INT_COMPARISONS)
        } else {
            return None;
        };
        let [equal, less, at_most] = ops;
        Some(match op {
            Comparison::Equal => self.code.compute(equal, x, y),
            Comparison::NotEqual => {
                let is_equal = self.code.compute(equal, x, y);
                self.code.not(is_equal)
            }
            Comparison::Less => self.code.compute(less, x, y),
            Comparison::AtMost => self.code.compute(at_most, x, y),
            Comparison::Greater => self.code.compute(less, y, x),
            Comparison::AtLeast => self.code.compute(at_most, y, x),
        })
    }

    /// The places of two tables' values among all that either can have.
    fn ranks(&mut self, a: &Value, b: &Value) -> (Arg, Arg) {
        let mut words = Vec::new();
        for value in [a, b] {
            match value {
                Value::Table(table) => words.extend(self.possible_words(table)),
                _ => words.extend(value.constant()),
            }
        }
        let mut words = sorted_set(words, &self.machine.heap);
        words.dedup_by(|a, b| self.machine.heap.equal(*a, *b));
        let x = self.code_words(a, |heap, word| place_in(&words, word, heap)).1;
        let y = self.code_words(b, |heap, word| place_in(&words, word, heap)).1;
        (x, y)
    }

    fn equal_by_parts(&mut self, a: &Value, b: &Value) -> Option<Arg> {
        let (first, second) = match (self.fields(a), self.fields(b)) {
            (Some((kind, _)), Some((other, _))) if kind != other => return Some(Arg::ZERO),
            (Some((_, first)), Some((_, second))) => (first, second),
            _ => (self.items(a, LONGEST_IN_REGISTERS)?, self.items(b, LONGEST_IN_REGISTERS)?),
        };
        let mut is_equal = Arg::Constant(i64::from(first.len() == second.len()));
        for (x, y) in first.iter().zip(&second) {
            let is_same = self.equal(x, y);
            is_equal = self.code.and(is_equal, is_same);
        }
        Some(is_equal)
    }

    /// A symbol equals only the word with its own bits.
    fn equal_by_bits(&mut self, a: &Value, b: &Value) -> Option<Arg> {
        let is_symbol = |value: &Value| self.is_always(value, |_, word| word.is_symbol());
        if !is_symbol(a) && !is_symbol(b) {
            return None;
        }
        let x = self.boxed(a);
        let y = self.boxed(b);
        Some(self.code.compute(Op::Equal, x, y))
    }

    /// As a condition tests it: no value is false, and any other value but a truth is an error.
    pub(super) fn is_true(&mut self, value: &Value) -> Arg {
        let truth = |word: Word| match word {
            Word::TRUE => Some(1),
            Word::FALSE | Word::NOTHING => Some(0),
            _ => None,
        };
        match value {
            Value::Constant(_) | Value::Table(_) => {
                let (is_truth, test) = self.code_words(value, |_, word| truth(word));
                self.code.guard(is_truth, Reason::Error);
                test
            }
            Value::Maybe(has_value, inner) if self.is_always(inner, |_, word| truth(word).is_some()) => {
                let test = self.is_true(inner);
                self.code.and(*has_value, test)
            }
            _ => {
                let word = self.boxed(value);
                self.service(Service::IsTrue, &[word], Interval::TRUTH)
            }
        }
    }
}

const INT_COMPARISONS: [Op; 3] = [Op::Equal, Op::Less, Op::AtMost];
