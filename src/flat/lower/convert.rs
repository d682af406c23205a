//! Turns values into ints, floats, words and the codes of a domain, and back.

use std::rc::Rc;

use super::Lowerer;
use super::tables::Tabulate;
use super::value::Value;
use crate::eval::Builtin;
use crate::flat::code::{Arg, Interval, Op, Reason};
use crate::flat::layout::Domain;
use crate::flat::service::{NOT_WHOLE, Service};
use crate::value::{Heap, Type, Word};

pub(super) fn bits(word: Word) -> Arg {
    Arg::Constant(word.bits() as i64)
}

impl Lowerer<'_> {
    /// Whether it is a constant or a table, and every word that it can be passes a test.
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

    /// If it is sure to be an int.
    pub(super) fn int(&mut self, value: &Value) -> Option<Arg> {
        match value {
            Value::Int(int) => Some(*int),
            _ if self.is_int(value) => Some(self.code_words(value, |heap, word| heap.as_int(word)).1),
            _ => None,
        }
    }

    /// If it is sure to be a number: as a float, and whether it is an int.
    pub(super) fn number(&mut self, value: &Value) -> Option<(Arg, Arg)> {
        match value {
            Value::Number { float, is_int } => Some((*float, *is_int)),
            Value::Int(int) => {
                let is_exact = self.code.is_within(*int, Interval::SMALL);
                self.code.guard(is_exact, Reason::Limit);
                Some((self.code.unary(Op::ToFloat, *int), Arg::ONE))
            }
            _ if self.is_always(value, |_, word| word.as_small().is_some() || word.as_float().is_some()) => {
                let float =
                    self.code_words(value, |heap, word| Some(heap.as_number(word)?.to_bits() as i64)).1;
                Some((float, self.test_words(value, |_, word| word.as_small().is_some())))
            }
            _ => None,
        }
    }

    /// Whether it equals an int, and that int.
    pub(super) fn whole(&mut self, value: &Value) -> (Arg, Arg) {
        match value {
            Value::Int(int) => (Arg::ONE, *int),
            Value::Constant(_) | Value::Table(_) => self.code_words(value, |heap, word| heap.as_whole(word)),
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
                let (is_whole, int) = self.whole(inner);
                (self.code.and(*has_value, is_whole), int)
            }
            Value::List(_) | Value::Fact(..) => (Arg::ZERO, Arg::ZERO),
        }
    }

    /// For where the rules need a whole number.
    pub(super) fn required_whole(&mut self, value: &Value) -> Arg {
        let (is_whole, int) = self.whole(value);
        self.code.guard(is_whole, Reason::Error);
        int
    }

    pub(super) fn has_value(&mut self, word: Arg) -> Arg {
        self.code.compute(Op::NotEqual, word, bits(Word::NOTHING))
    }

    /// Notes that a value which could be any word is not "no value".
    pub(super) fn having_value(&mut self, value: Value) -> Value {
        if let Value::Word(word) = value {
            let has_value = self.has_value(word);
            self.code.refine(has_value, Interval::only(1));
        }
        value
    }

    /// The bits of its word.
    pub(super) fn boxed(&mut self, value: &Value) -> Arg {
        match value {
            Value::Word(word) => *word,
            Value::Constant(_) | Value::Table(_) => {
                self.code_words(value, |_, word| Some(word.bits() as i64)).1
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
                self.code.select(*has_value, word, bits(Word::NOTHING))
            }
            Value::List(parts) | Value::Fact(_, parts) => {
                if let Some(table) =
                    self.tabulate(std::slice::from_ref(value), Tabulate::IfFree, |_, words| Some(words[0]))
                {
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

    /// A word that the compiler of rules knew to have this type, if it has a value.
    pub(super) fn unboxed(&mut self, word: Arg, ty: &Type) -> Value {
        if !self.unboxes(ty) {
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
        let word = self.code.select(has_value, word, bits(filler));
        Value::Maybe(has_value, Rc::new(self.unboxed_value(word, ty)))
    }

    fn unboxes(&self, ty: &Type) -> bool {
        match ty {
            Type::Int | Type::Range(..) => self.ints == Interval::USUAL,
            _ => matches!(ty, Type::Bool | Type::Enum(_) | Type::Float),
        }
    }

    /// Likewise, of a word that has a value.
    pub(super) fn unboxed_value(&mut self, word: Arg, ty: &Type) -> Value {
        match ty {
            _ if !self.unboxes(ty) => self.having_value(Value::Word(word)),
            Type::Bool => Value::truth(self.code.compute(Op::Equal, word, bits(Word::TRUE))),
            Type::Float => {
                let float = self.code.compute(Op::Subtract, word, Word::FLOAT_OFFSET as i64);
                self.guard_finite(float, Reason::Limit);
                Value::float(float)
            }
            Type::Enum(_) => {
                let domain = Domain::of(ty, self.ints, &self.machine.heap);
                let (is_member, code) = self.encode(&Value::Word(word), &domain, ty);
                self.code.guard(is_member, Reason::Limit);
                self.decode(code, &domain, ty)
            }
            _ => {
                let fits = self.code.is_within(word, Interval::USUAL);
                self.code.guard(fits, Reason::LargeInt);
                Value::Int(word)
            }
        }
    }

    pub(super) fn guard_finite(&mut self, float: Arg, reason: Reason) {
        let magnitude = self.code.and(float, i64::MAX);
        let is_finite = self.code.compute(Op::Less, magnitude, Arg::float(f64::INFINITY));
        self.code.guard(is_finite, reason);
    }

    /// Whether a column of this domain and type can hold a value equal to this, and if so its code.
    pub(super) fn encode(&mut self, value: &Value, domain: &Domain, ty: &Type) -> (Arg, Arg) {
        const FEW: usize = 8;
        match (value, domain) {
            (Value::Constant(_) | Value::Table(_), _) => {
                self.code_words(value, |heap, word| encode_word(word, domain, ty, heap))
            }
            (_, Domain::Range(range) | Domain::Int(range)) => {
                let (is_whole, int) = self.whole(value);
                let is_within = self.code.is_within(int, *range);
                let low = if matches!(domain, Domain::Range(_)) { range.low } else { 0 };
                (self.code.and(is_whole, is_within), self.code.compute(Op::Subtract, int, low))
            }
            (_, Domain::Set(words)) if words.len() <= FEW => {
                let mut is_member = Arg::ZERO;
                let mut code = Arg::ZERO;
                for (&word, place) in words.iter().zip(0..) {
                    let is_equal = self.equal(value, &Value::Constant(word));
                    is_member = self.code.or(is_member, is_equal);
                    code = self.code.select(is_equal, Arg::Constant(place), code);
                }
                (is_member, code)
            }
            (_, Domain::Set(words)) => {
                let word = self.boxed(value);
                let range = Interval::new(-1, words.len() as i64 - 1);
                let code = self.service(Service::PlaceIn(words.clone()), &[word], range);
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

    /// The form in which a type stores the value, which it must have.
    pub(super) fn stored(&mut self, value: &Value, ty: &Type) -> Value {
        match (value, ty) {
            (Value::Constant(_) | Value::Table(_), _) => self
                .tabulate(std::slice::from_ref(value), Tabulate::IfFree, |heap, words| {
                    ty.store(words[0], heap)
                })
                .expect("a table has one axis"),
            (Value::Int(_), Type::Any | Type::Number) | (Value::Fact(..), Type::Any | Type::Fact(_)) => {
                value.clone()
            }
            (Value::Int(_) | Value::Number { .. }, Type::Int | Type::Range(..)) => {
                let int = self.required_whole(value);
                if let Type::Range(low, high) = *ty {
                    let fits = self.code.is_within(int, Interval::new(low, high));
                    self.code.guard(fits, Reason::Error);
                }
                Value::Int(int)
            }
            (Value::Int(int), Type::Float) => Value::float(self.code.unary(Op::ToFloat, *int)),
            (Value::Number { float, .. }, Type::Float) => Value::float(*float),
            (Value::Number { float, .. }, Type::Any | Type::Number) => {
                let (is_int, _) = self.whole(value);
                self.exact_number(*float, is_int)
            }
            (Value::List(items), Type::Any | Type::List(_)) => {
                let items = items.iter().map(|item| self.stored(item, &ty.item())).collect();
                self.list(items)
            }
            (Value::Maybe(has_value, inner), _) => {
                self.code.guard(*has_value, Reason::Error);
                self.stored(inner, ty)
            }
            _ => {
                let word = self.service_on_words(Service::Store(ty.clone()), std::slice::from_ref(value));
                self.unboxed_value(word, ty)
            }
        }
    }

    /// Declines where it is an int that is too large for a float to hold exactly.
    pub(super) fn exact_number(&mut self, float: Arg, is_int: Arg) -> Value {
        let magnitude = self.code.and(float, i64::MAX);
        let is_small = self.code.compute(Op::Less, magnitude, Arg::float(Interval::SMALL.high as f64));
        let is_float = self.code.not(is_int);
        let is_exact = self.code.or(is_float, is_small);
        self.code.guard(is_exact, Reason::Limit);
        Value::Number { float, is_int: self.code.known(is_int) }
    }
}

/// The code in such a column of the value that equals `word`, if it can hold one.
pub(super) fn encode_word(word: Word, domain: &Domain, ty: &Type, heap: &mut Heap) -> Option<i64> {
    let word = if matches!(domain, Domain::Word) { ty.probe(word, heap) } else { word };
    if word == Word::NOTHING { None } else { domain.encode(word, heap) }
}
