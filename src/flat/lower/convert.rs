//! Boxing and unboxing: converts values to and from ints, floats, words and the codes of a domain.

use std::rc::Rc;

use super::lowerer::Lowerer;
use super::tables::Tabulate;
use super::value::Value;
use crate::eval::Builtin;
use crate::flat::code::{Arg, DeclineReason, Interval, Op};
use crate::flat::layout::Domain;
use crate::flat::service::{NOT_WHOLE, Service};
use crate::value::{Heap, Type, Word};

/// A set with at most this many members is searched by inline comparisons, and a larger one by a service.
const MAX_COMPARED_MEMBERS: usize = 8;

pub(super) fn word_bits(word: Word) -> Arg {
    Arg::Constant(word.bits() as i64)
}

impl Lowerer<'_> {
    /// Whether the value is a constant or a table, all of whose possible words pass `test`.
    pub(super) fn is_always(&self, value: &Value, test: impl Fn(&Heap, Word) -> bool) -> bool {
        match value {
            Value::Constant(word) => test(&self.machine.heap, *word),
            Value::Table(table) => {
                self.possible_words(table).iter().all(|&word| test(&self.machine.heap, word))
            }
            _ => false,
        }
    }

    pub(super) fn is_int(&self, value: &Value) -> bool {
        matches!(value, Value::Int(_)) || self.is_always(value, |heap, word| heap.as_int(word).is_some())
    }

    pub(super) fn is_number(&self, value: &Value) -> bool {
        matches!(value, Value::Int(_) | Value::Number { .. })
            || self.is_always(value, |heap, word| heap.as_number(word).is_some())
    }

    /// Unboxes a value that is known to be an int.
    pub(super) fn int(&mut self, value: &Value) -> Option<Arg> {
        match value {
            Value::Int(int) => Some(*int),
            _ if self.is_int(value) => Some(self.int_of_words(value, |heap, word| heap.as_int(word))),
            _ => None,
        }
    }

    /// Unboxes a value that is known to be a number. Returns it as a float, and a flag that is set if it is an int.
    pub(super) fn number(&mut self, value: &Value) -> Option<(Arg, Arg)> {
        match value {
            Value::Number { float, is_int } => Some((*float, *is_int)),
            Value::Int(int) => {
                let is_exact = self.code.is_within(*int, Interval::SMALL);
                self.code.guard(is_exact, DeclineReason::Limit);
                Some((self.code.unary(Op::ToFloat, *int), Arg::ONE))
            }
            _ if self.is_always(value, |_, word| word.as_small().is_some() || word.as_float().is_some()) => {
                let float =
                    self.int_of_words(value, |heap, word| Some(heap.as_number(word)?.to_bits() as i64));
                Some((float, self.test_words(value, |_, word| word.as_small().is_some())))
            }
            _ => None,
        }
    }

    /// Returns a flag that is set if the value equals an int, as `2.0` does, and that int.
    pub(super) fn as_whole(&mut self, value: &Value) -> (Arg, Arg) {
        match value {
            Value::Int(int) => (Arg::ONE, *int),
            Value::Constant(_) | Value::Table(_) => {
                self.encode_words(value, |heap, word| heap.as_whole(word))
            }
            Value::Number { float, .. } => {
                let int = self.code.unary(Op::Truncate, *float);
                let back = self.code.unary(Op::ToFloat, int);
                let is_same = self.code.compute(Op::FloatEqual, back, *float);
                let fits = self.code.compute(Op::NotEqual, int, i64::MAX);
                (self.code.and(is_same, fits), int)
            }
            Value::Word(word) => {
                let int = self.service(Service::Whole, &[*word], Interval::ALL);
                (self.code.compute(Op::NotEqual, int, NOT_WHOLE), int)
            }
            Value::Maybe(has_value, inner) => {
                let (is_whole, int) = self.as_whole(inner);
                (self.code.and(*has_value, is_whole), int)
            }
            Value::List(_) | Value::Fact(..) => (Arg::ZERO, Arg::ZERO),
        }
    }

    /// The int that the value equals. It is an error if there is none.
    pub(super) fn required_whole(&mut self, value: &Value) -> Arg {
        let (is_whole, int) = self.as_whole(value);
        self.code.guard(is_whole, DeclineReason::Error);
        int
    }

    pub(super) fn has_value(&mut self, word: Arg) -> Arg {
        self.code.compute(Op::NotEqual, word, word_bits(Word::NOTHING))
    }

    /// Tells the builder that a boxed value is not "no value".
    pub(super) fn assume_has_value(&mut self, value: Value) -> Value {
        if let Value::Word(word) = value {
            let has_value = self.has_value(word);
            self.code.refine(has_value, Interval::only(1));
        }
        value
    }

    /// The bits of the value's word.
    pub(super) fn boxed(&mut self, value: &Value) -> Arg {
        match value {
            Value::Word(word) => *word,
            Value::Constant(_) | Value::Table(_) => {
                self.int_of_words(value, |_, word| Some(word.bits() as i64))
            }
            Value::Int(int) if Interval::SMALL.contains(self.code.range(*int)) => *int,
            Value::Int(int) => self.service(Service::BoxInt, &[*int], Interval::ALL),
            Value::Number { float, is_int } => {
                let without_negative_zero = self.code.compute(Op::FloatAdd, *float, Arg::float(0.0));
                let as_float = self.code.compute(Op::Add, without_negative_zero, Word::FLOAT_OFFSET as i64);
                let as_int = self.code.unary(Op::Truncate, *float);
                self.code.select(*is_int, as_int, as_float)
            }
            Value::Maybe(has_value, inner) => {
                let word = self.boxed(inner);
                self.code.select(*has_value, word, word_bits(Word::NOTHING))
            }
            Value::List(parts) | Value::Fact(_, parts) => {
                let values = std::slice::from_ref(value);
                if let Some(table) = self.tabulate(values, Tabulate::IfFree, |_, words| Some(words[0])) {
                    return self.boxed(&table);
                }
                let service = match value {
                    Value::Fact(kind, _) => Service::Fact(*kind),
                    _ => Service::Builtin(Builtin::List, parts.len()),
                };
                self.service_on_words(service, parts)
            }
        }
    }

    /// Unboxes a word that the type checker has shown to be of type `ty`, or else no value.
    pub(super) fn unboxed(&mut self, word: Arg, ty: &Type) -> Value {
        if !self.can_unbox(ty) {
            return Value::Word(word);
        }
        let has_value = self.has_value(word);
        let filler = match ty {
            Type::Range(low, _) => self.machine.heap.int(*low),
            Type::Enum(declared) => declared.members[0],
            Type::Bool => Word::FALSE,
            Type::Float => Word::float(0.0).expect("it is finite"),
            _ => Word::index(0),
        };
        let word = self.code.select(has_value, word, word_bits(filler));
        Value::Maybe(has_value, Rc::new(self.unboxed_value(word, ty)))
    }

    fn can_unbox(&self, ty: &Type) -> bool {
        match ty {
            Type::Int | Type::Range(..) => self.int_range == Interval::ASSUMED,
            _ => matches!(ty, Type::Bool | Type::Enum(_) | Type::Float),
        }
    }

    /// Unboxes a word of type `ty` that is known to have a value.
    pub(super) fn unboxed_value(&mut self, word: Arg, ty: &Type) -> Value {
        if !self.can_unbox(ty) {
            return self.assume_has_value(Value::Word(word));
        }
        match ty {
            Type::Bool => Value::from_flag(self.code.compute(Op::Equal, word, word_bits(Word::TRUE))),
            Type::Float => {
                let float = self.code.compute(Op::Subtract, word, Word::FLOAT_OFFSET as i64);
                self.guard_finite(float, DeclineReason::Limit);
                Value::float(float)
            }
            Type::Enum(_) => {
                let domain = Domain::of(ty, self.int_range, &self.machine.heap);
                let (is_member, code) = self.encode(&Value::Word(word), &domain, ty);
                self.code.guard(is_member, DeclineReason::Limit);
                self.decode(code, &domain, ty)
            }
            _ => {
                let fits = self.code.is_within(word, Interval::ASSUMED);
                self.code.guard(fits, DeclineReason::LargeInt);
                Value::Int(word)
            }
        }
    }

    pub(super) fn guard_finite(&mut self, float: Arg, reason: DeclineReason) {
        let magnitude = self.code.and(float, i64::MAX);
        let is_finite = self.code.compute(Op::Less, magnitude, Arg::float(f64::INFINITY));
        self.code.guard(is_finite, reason);
    }

    /// Returns a flag that is set if a column of this domain and type can hold the value, and the value's code there.
    pub(super) fn encode(&mut self, value: &Value, domain: &Domain, ty: &Type) -> (Arg, Arg) {
        match (value, domain) {
            (Value::Constant(_) | Value::Table(_), _) => {
                self.encode_words(value, |heap, word| encode_word(word, domain, ty, heap))
            }
            (_, Domain::Range(range) | Domain::Int(range)) => {
                let (is_whole, int) = self.as_whole(value);
                let is_within = self.code.is_within(int, *range);
                let low = if matches!(domain, Domain::Range(_)) { range.low } else { 0 };
                (self.code.and(is_whole, is_within), self.code.compute(Op::Subtract, int, low))
            }
            (_, Domain::Set(words)) if words.len() <= MAX_COMPARED_MEMBERS => {
                let mut is_member = Arg::ZERO;
                let mut code = Arg::ZERO;
                for (&word, index) in words.iter().zip(0..) {
                    let is_equal = self.equal(value, &Value::Constant(word));
                    is_member = self.code.or(is_member, is_equal);
                    code = self.code.select(is_equal, Arg::Constant(index), code);
                }
                (is_member, code)
            }
            (_, Domain::Set(words)) => {
                let word = self.boxed(value);
                let range = Interval::new(-1, words.len() as i64 - 1);
                let code = self.service(Service::IndexIn(words.clone()), &[word], range);
                (self.code.compute(Op::AtMost, Arg::ZERO, code), code)
            }
            (Value::Int(_), Domain::Word) if *ty == Type::Any => (Arg::ONE, self.boxed(value)),
            (Value::Number { is_int: Arg::ZERO, .. }, Domain::Word) if *ty == Type::Float => {
                (Arg::ONE, self.boxed(value))
            }
            (_, Domain::Word) => {
                let word = self.service_on_words(Service::Probe(ty.clone()), std::slice::from_ref(value));
                (self.has_value(word), word)
            }
        }
    }

    pub(super) fn decode(&mut self, code: Arg, domain: &Domain, ty: &Type) -> Value {
        let code = self.code.refine(code, domain.codes());
        let value = match domain {
            Domain::Range(range) => Value::Int(self.code.add(code, range.low)),
            Domain::Int(_) => Value::Int(code),
            Domain::Set(words) => Value::table(code, &words[..]),
            Domain::Word => self.unboxed_value(code, ty),
        };
        self.refined(value)
    }

    /// Converts a value as a field of type `ty` would store it. It is an error if the type cannot hold the value.
    pub(super) fn stored(&mut self, value: &Value, ty: &Type) -> Value {
        match (value, ty) {
            (Value::Constant(_) | Value::Table(_), _) => {
                let store = |heap: &mut Heap, words: &[Word]| ty.store(words[0], heap);
                self.tabulate(std::slice::from_ref(value), Tabulate::IfFree, store)
                    .expect("a table has one axis")
            }
            (Value::Int(_), Type::Any | Type::Number) | (Value::Fact(..), Type::Any | Type::Fact(_)) => {
                value.clone()
            }
            (Value::Int(_) | Value::Number { .. }, Type::Int | Type::Range(..)) => {
                let int = self.required_whole(value);
                if let Type::Range(low, high) = *ty {
                    let fits = self.code.is_within(int, Interval::new(low, high));
                    self.code.guard(fits, DeclineReason::Error);
                }
                Value::Int(int)
            }
            (Value::Int(int), Type::Float) => Value::float(self.code.unary(Op::ToFloat, *int)),
            (Value::Number { float, .. }, Type::Float) => Value::float(*float),
            (Value::Number { float, .. }, Type::Any | Type::Number) => {
                let (is_int, _) = self.as_whole(value);
                self.exact_number(*float, is_int)
            }
            (Value::List(items), Type::Any | Type::List(_)) => {
                let items = items.iter().map(|item| self.stored(item, &ty.item())).collect();
                self.list(items)
            }
            (Value::Maybe(has_value, inner), _) => {
                self.code.guard(*has_value, DeclineReason::Error);
                self.stored(inner, ty)
            }
            _ => {
                let word = self.service_on_words(Service::Store(ty.clone()), std::slice::from_ref(value));
                self.unboxed_value(word, ty)
            }
        }
    }

    /// Makes a `Value::Number`, and declines if it is an int too large for a float to hold exactly.
    pub(super) fn exact_number(&mut self, float: Arg, is_int: Arg) -> Value {
        let magnitude = self.code.and(float, i64::MAX);
        let is_small = self.code.compute(Op::Less, magnitude, Arg::float(Interval::SMALL.high as f64));
        let is_float = self.code.not(is_int);
        let is_exact = self.code.or(is_float, is_small);
        self.code.guard(is_exact, DeclineReason::Limit);
        Value::Number { float, is_int: self.code.known(is_int) }
    }
}

/// The code of `word` in a column of this domain and type. `None` if the column can hold no equal value.
pub(super) fn encode_word(word: Word, domain: &Domain, ty: &Type, heap: &mut Heap) -> Option<i64> {
    let word = if matches!(domain, Domain::Word) { ty.probe(word, heap) } else { word };
    if word == Word::NOTHING { None } else { domain.encode(word, heap) }
}
