//! What the compiler knows of a value, and which registers hold the rest.

use std::rc::Rc;

use super::Lowerer;
use crate::flat::code::{Arg, Register};
use crate::value::{KindId, View, Word};

/// A list of up to this many items can live in registers.
pub(super) const LONGEST_IN_REGISTERS: usize = 12;

#[derive(Debug, Clone)]
pub(super) enum Value {
    Constant(Word),
    Int(Arg),
    /// A float, or where `is_int` a small int that the float holds exactly.
    Number {
        float: Arg,
        is_int: Arg,
    },
    Table(Table),
    /// A list of known length. No item lacks a value.
    List(Rc<[Value]>),
    Fact(KindId, Rc<[Value]>),
    /// Anything, or no value, as the bits of its word.
    Word(Arg),
    /// No value unless the flag is set. The other part is some valid value either way.
    Maybe(Arg, Rc<Value>),
}

/// One of several constants: `words[index - low]`. Symbols and truths are tables, and so is whatever
/// is worked out from one small register alone.
#[derive(Debug, Clone)]
pub(super) struct Table {
    pub index: Register,
    pub low: i64,
    pub words: Rc<[Word]>,
}

impl Value {
    pub const NOTHING: Self = Self::Constant(Word::NOTHING);
    /// What is bound where a mask cannot say which value each lane has. Reading it spoils the mask.
    pub const UNKNOWN: Self = Self::Word(Arg::Register(Register::LANE));

    pub fn float(float: Arg) -> Self {
        Self::Number { float, is_int: Arg::ZERO }
    }

    pub fn table(index: Arg, words: impl Into<Rc<[Word]>>) -> Self {
        let words = words.into();
        match index {
            Arg::Constant(place) => Self::Constant(words.get(place as usize).copied().unwrap_or(words[0])),
            Arg::Register(index) => Self::Table(Table { index, low: 0, words }),
        }
    }

    pub fn truth(test: Arg) -> Self {
        Self::table(test, [Word::FALSE, Word::TRUE])
    }

    pub fn constant(&self) -> Option<Word> {
        match self {
            Self::Constant(word) => Some(*word),
            _ => None,
        }
    }
}

impl Lowerer<'_> {
    /// The value, with what the tests so far have shown of it.
    pub(super) fn refined(&mut self, value: Value) -> Value {
        match &value {
            Value::Int(int) => match self.code.known(*int) {
                Arg::Constant(int) => Value::Constant(self.machine.heap.int(int)),
                Arg::Register(_) => value,
            },
            Value::Table(table) => {
                let words = self.possible_words(table);
                if words.iter().all(|&word| word == words[0]) { Value::Constant(words[0]) } else { value }
            }
            Value::Maybe(has_value, inner) => match self.code.known(*has_value) {
                Arg::Constant(0) => Value::NOTHING,
                Arg::Constant(_) => self.refined((**inner).clone()),
                Arg::Register(_) => value,
            },
            _ => value,
        }
    }

    /// The items of a list whose length is known, and at most `longest`.
    pub(super) fn items(&mut self, list: &Value, longest: usize) -> Option<Vec<Value>> {
        let length = |word: Word| match self.machine.heap.view(word) {
            View::List(items) if items.len() <= longest => Some(items.len()),
            _ => None,
        };
        let count = match list {
            Value::List(items) => return (items.len() <= longest).then(|| items.to_vec()),
            Value::Constant(word) => length(*word)?,
            Value::Table(table) => {
                let words = self.possible_words(table);
                let count = length(words[0])?;
                words.iter().all(|&word| length(word) == Some(count)).then_some(count)?
            }
            _ => return None,
        };
        Some(self.parts(list, count))
    }

    /// The kind and the fields of a fact, if its kind is known.
    pub(super) fn fields(&mut self, fact: &Value) -> Option<(KindId, Vec<Value>)> {
        let kind_of = |word: Word| match self.machine.heap.view(word) {
            View::Fact(kind, ..) => Some(kind),
            _ => None,
        };
        let kind = match fact {
            Value::Fact(kind, fields) => return Some((*kind, fields.to_vec())),
            Value::Constant(word) => kind_of(*word)?,
            Value::Table(table) => {
                let words = self.possible_words(table);
                let kind = kind_of(words[0])?;
                words.iter().all(|&word| kind_of(word) == Some(kind)).then_some(kind)?
            }
            _ => return None,
        };
        Some((kind, self.parts(fact, self.model.kind(kind).fields.len())))
    }

    /// Of a constant or a table, each of whose words has `count` parts.
    fn parts(&mut self, whole: &Value, count: usize) -> Vec<Value> {
        (0..count).map(|place| self.map_words(whole, |heap, word| heap.parts(word)[place])).collect()
    }

    /// No item may lack a value.
    pub(super) fn list(&mut self, items: Vec<Value>) -> Value {
        let words: Option<Vec<Word>> = items.iter().map(Value::constant).collect();
        match words.and_then(|words| self.machine.heap.list(&words).ok()) {
            Some(list) => Value::Constant(list),
            None if items.len() <= LONGEST_IN_REGISTERS => Value::List(items.into()),
            None => Value::Word(self.boxed(&Value::List(items.into()))),
        }
    }

    /// Whether there is a value, and that value.
    pub(super) fn split_maybe(&mut self, value: &Value) -> (Arg, Value) {
        match value {
            Value::Constant(Word::NOTHING) => (Arg::ZERO, Value::Constant(Word::index(0))),
            Value::Maybe(has_value, inner) => (*has_value, (**inner).clone()),
            Value::Word(word) => (self.has_value(*word), value.clone()),
            Value::Table(table) if table.words.contains(&Word::NOTHING) => {
                let filler = table.words.iter().copied().find(|&word| word != Word::NOTHING);
                let filler = filler.unwrap_or(Word::index(0));
                let has_value = self.test_words(value, |_, word| word != Word::NOTHING);
                (
                    has_value,
                    self.map_words(value, |_, word| if word == Word::NOTHING { filler } else { word }),
                )
            }
            _ => (Arg::ONE, value.clone()),
        }
    }
}
