//! Narrows values, and builds and takes apart lists, facts and optional values without boxing them.

use super::lowerer::Lowerer;
use super::value::{MAX_ITEMS_IN_REGISTERS, Value};
use crate::flat::code::Arg;
use crate::value::{KindId, View, Word};

impl Lowerer<'_> {
    /// The value, narrowed by the tests that the code has passed on its way here.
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

    /// The items of a list whose length is known, and at most `max_length`.
    pub(super) fn items(&mut self, list: &Value, max_length: usize) -> Option<Vec<Value>> {
        let length_of = |word: Word| match self.machine.heap.view(word) {
            View::List(items) => Some(items.len()),
            _ => None,
        };
        let length = match list {
            Value::List(items) if items.len() <= max_length => return Some(items.to_vec()),
            Value::Constant(word) => length_of(*word)?,
            Value::Table(table) => common_property(self.possible_words(table), length_of)?,
            _ => return None,
        };
        if length > max_length {
            return None;
        }
        Some(self.parts(list, length))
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
            Value::Table(table) => common_property(self.possible_words(table), kind_of)?,
            _ => return None,
        };
        Some((kind, self.parts(fact, self.model.kind(kind).fields.len())))
    }

    /// The items or fields of a constant or a table, each of whose words has `count` of them.
    fn parts(&mut self, whole: &Value, count: usize) -> Vec<Value> {
        (0..count).map(|index| self.map_words(whole, |heap, word| heap.parts(word)[index])).collect()
    }

    /// Makes a list. Every item must have a value.
    pub(super) fn list(&mut self, items: Vec<Value>) -> Value {
        let words: Option<Vec<Word>> = items.iter().map(Value::constant).collect();
        match words.and_then(|words| self.machine.heap.list(&words).ok()) {
            Some(list) => Value::Constant(list),
            None if items.len() <= MAX_ITEMS_IN_REGISTERS => Value::List(items.into()),
            None => Value::Word(self.boxed(&Value::List(items.into()))),
        }
    }

    /// Returns a flag that is set if there is a value, and the value to use if so.
    pub(super) fn split_maybe(&mut self, value: &Value) -> (Arg, Value) {
        match value {
            Value::Constant(Word::NOTHING) => (Arg::ZERO, Value::Constant(Word::index(0))),
            Value::Maybe(has_value, inner) => (*has_value, (**inner).clone()),
            Value::Word(word) => (self.has_value(*word), value.clone()),
            Value::Table(table) if table.words.contains(&Word::NOTHING) => {
                let filler = table.words.iter().copied().find(|&word| word != Word::NOTHING);
                let filler = filler.unwrap_or(Word::index(0));
                let has_value = self.test_words(value, |_, word| word != Word::NOTHING);
                let inner =
                    self.map_words(value, |_, word| if word == Word::NOTHING { filler } else { word });
                (has_value, inner)
            }
            _ => (Arg::ONE, value.clone()),
        }
    }
}

/// The property that all the words have in common, if they agree.
fn common_property<T: Copy + PartialEq>(words: &[Word], property: impl Fn(Word) -> Option<T>) -> Option<T> {
    let first = property(words[0])?;
    if words.iter().all(|&word| property(word) == Some(first)) { Some(first) } else { None }
}
