//! Finds the representation of a value, and joins and widens representations.

use super::lowerer::Lowerer;
use super::repr::Repr;
use super::value::{MAX_ITEMS_IN_REGISTERS, Value};
use crate::flat::code::{Arg, Interval};
use crate::flat::layout::{Domain, sorted_set};
use crate::value::{Type, View, Word};

impl Lowerer<'_> {
    pub(super) fn repr_of(&self, value: &Value) -> Repr {
        let reprs = |parts: &[Value]| parts.iter().map(|part| self.repr_of(part)).collect();
        match value {
            Value::Constant(word) => Repr::Set([*word].into()),
            Value::Int(int) => Repr::Int(self.code.range(*int)),
            Value::Number { is_int: Arg::ZERO, .. } => Repr::Float,
            Value::Number { .. } => Repr::Number,
            Value::Table(table) => self.repr_of_words(self.possible_words(table).to_vec()),
            Value::List(items) => Repr::List(reprs(items)),
            Value::Fact(kind, fields) => Repr::Fact(*kind, reprs(fields)),
            Value::Word(_) => Repr::Word,
            Value::Maybe(_, inner) => Repr::Maybe(Box::new(self.repr_of(inner))),
        }
    }

    fn repr_of_words(&self, words: Vec<Word>) -> Repr {
        let set = Repr::Set(sorted_set(words, &self.machine.heap).into());
        match self.structure_of(&set) {
            Some(ints @ Repr::Int(_)) if !set.is_constant() => ints,
            _ => set,
        }
    }

    /// A representation that can hold every value of a type.
    pub(super) fn repr_of_type(&self, ty: &Type) -> Repr {
        match Domain::of(ty, self.int_range, &self.machine.heap) {
            Domain::Range(range) | Domain::Int(range) => Repr::Int(range),
            Domain::Set(words) => Repr::Set(words[..].into()),
            Domain::Word if *ty == Type::Float => Repr::Float,
            Domain::Word => Repr::Word,
        }
    }

    /// Turns a set of constants into a representation of numbers, lists or facts. `None` if they are not all of one
    /// such type. Any other representation is returned as it is.
    pub(super) fn structure_of(&self, repr: &Repr) -> Option<Repr> {
        let Repr::Set(words) = repr else { return Some(repr.clone()) };
        let parts = |words: &[Word]| words.iter().map(|&word| Repr::Set([word].into())).collect();
        let mut joined: Option<Repr> = None;
        for &word in words.iter().filter(|&&word| word != Word::NOTHING) {
            let repr = match self.machine.heap.view(word) {
                View::Int(int) => Repr::Int(Interval::only(int)),
                View::Float(_) => Repr::Float,
                View::List(items) if items.len() <= MAX_ITEMS_IN_REGISTERS => Repr::List(parts(items)),
                View::Fact(kind, _, fields) => Repr::Fact(kind, parts(fields)),
                _ => return None,
            };
            joined = Some(match joined {
                Some(joined) => self.join(&joined, &repr),
                None => repr,
            });
        }
        let joined = joined.filter(|joined| *joined != Repr::Word)?;
        Some(if words.contains(&Word::NOTHING) { Repr::Maybe(Box::new(joined)) } else { joined })
    }

    /// A representation that can hold both.
    pub(super) fn join(&self, a: &Repr, b: &Repr) -> Repr {
        let is_exact = |repr: &Repr| match repr {
            Repr::Int(range) => Interval::SMALL.contains(*range),
            _ => matches!(repr, Repr::Float | Repr::Number),
        };
        let maybe = |repr: Repr| match repr {
            Repr::Word | Repr::Maybe(_) => repr,
            _ => Repr::Maybe(Box::new(repr)),
        };
        let parts = |a: &[Repr], b: &[Repr]| a.iter().zip(b).map(|(a, b)| self.join(a, b)).collect();
        match (a, b) {
            _ if a == b => a.clone(),
            (Repr::Word, _) | (_, Repr::Word) => Repr::Word,
            (Repr::Set(a), Repr::Set(b)) => self.repr_of_words([&a[..], b].concat()),
            (Repr::Set(words), other) | (other, Repr::Set(words)) if **words == [Word::NOTHING] => {
                maybe(other.clone())
            }
            (Repr::Maybe(inner), other) | (other, Repr::Maybe(inner)) => match other {
                Repr::Maybe(other) => maybe(self.join(inner, other)),
                _ => maybe(self.join(inner, other)),
            },
            (set @ Repr::Set(_), other) | (other, set @ Repr::Set(_)) => {
                self.structure_of(set).map_or(Repr::Word, |structure| self.join(&structure, other))
            }
            (Repr::Int(a), Repr::Int(b)) => Repr::Int(a.join(*b)),
            _ if is_exact(a) && is_exact(b) => Repr::Number,
            (Repr::List(a), Repr::List(b)) if a.len() == b.len() => Repr::List(parts(a, b)),
            (Repr::Fact(kind, a), Repr::Fact(other, b)) if kind == other => Repr::Fact(*kind, parts(a, b)),
            _ => Repr::Word,
        }
    }

    /// Joins the rows column by column. The result is empty if there are no rows.
    pub(super) fn join_rows<'f>(&self, mut rows: impl Iterator<Item = &'f Vec<Repr>>) -> Vec<Repr> {
        let mut joined = rows.next().cloned().unwrap_or_default();
        for row in rows {
            joined = joined.iter().zip(row).map(|(a, b)| self.join(a, b)).collect();
        }
        joined
    }

    /// Widening: a representation that can hold `repr`, and is so general that it is unlikely to have to grow again.
    pub(super) fn widened(&self, repr: &Repr, ty: &Type) -> Repr {
        let heap = &self.machine.heap;
        match repr {
            Repr::Set(words) if words.iter().all(|&word| word == Word::NOTHING) => repr.clone(),
            Repr::Set(words)
                if words.iter().all(|&word| heap.as_number(word).is_some() || word == Word::NOTHING) =>
            {
                self.structure_of(repr).map_or(Repr::Word, |numbers| self.widened(&numbers, ty))
            }
            Repr::Set(_) if matches!(ty, Type::Enum(_) | Type::Bool) => {
                self.join(repr, &self.repr_of_type(ty))
            }
            Repr::Set(words) if words.iter().all(|&word| word.is_plain()) => repr.clone(),
            Repr::Int(_) => Repr::Int(self.int_range),
            Repr::Float | Repr::Number => repr.clone(),
            Repr::Maybe(inner) => self.join(&self.widened(inner, ty), &Repr::Set([Word::NOTHING].into())),
            _ => Repr::Word,
        }
    }

    /// Like `widened`, but a list or a fact stays in registers, and only its parts are widened.
    pub(super) fn with_widened_parts(&self, repr: &Repr, ty: &Type) -> Repr {
        let widen_all =
            |parts: &[Repr], ty: &Type| parts.iter().map(|part| self.with_widened_parts(part, ty)).collect();
        match self.structure_of(repr) {
            Some(Repr::List(items)) if repr.is_constant() || matches!(repr, Repr::List(_)) => {
                Repr::List(widen_all(&items, &ty.item()))
            }
            Some(Repr::List(_)) => repr.clone(),
            Some(Repr::Fact(kind, fields)) => Repr::Fact(kind, widen_all(&fields, &Type::Any)),
            _ => self.widened(repr, ty),
        }
    }
}
