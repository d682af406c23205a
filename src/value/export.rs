//! Copies values out of the heap, as owned values or as text.

use std::fmt::Write;

use super::owned::MAX_QUOTE_LENGTH;
use super::{Fact, Heap, Value, View, Word};

impl Heap {
    /// "No value" has no owned form; messages show it as a symbol.
    pub fn export(&self, word: Word) -> Value {
        match self.view(word) {
            View::Int(int) => Value::Int(int),
            View::Float(float) => Value::Float(float),
            View::Bool(bool) => Value::Bool(bool),
            View::Symbol(name) => Value::symbol(name),
            View::String(text) => text.into(),
            View::List(items) => Value::List(items.iter().map(|&item| self.export(item)).collect()),
            View::Fact(_, name, fields) => Value::Fact(self.export_fact(name, fields)),
            View::Nothing => Value::symbol("(no value)"),
        }
    }

    pub fn export_fact(&self, name: Word, fields: &[Word]) -> Fact {
        self.named_fact(name, fields.iter().map(|&field| self.export(field)).collect())
    }

    /// A fact of the kind `name`, which knows the names of its fields.
    pub fn named_fact(&self, name: Word, fields: Vec<Value>) -> Fact {
        Fact::with_names(self.text(name), fields, self.field_names.get(&name).cloned())
    }

    /// Appends a value as `print` and `{}` write it: a string alone has no quotes.
    pub fn print(&self, word: Word, out: &mut String) {
        match self.view(word) {
            View::String(text) | View::Symbol(text) => out.push_str(text),
            _ => write!(out, "{}", self.export(word)).expect("a string takes any text"),
        }
    }

    pub fn printed(&self, word: Word) -> String {
        let mut text = String::new();
        self.print(word, &mut text);
        text
    }

    /// As a message quotes it.
    pub fn show(&self, word: Word) -> String {
        self.export_start(word).abridged()
    }

    /// As much of a value as a message can quote. Lists share their parts, so the whole can be far larger than the heap.
    pub fn export_start(&self, word: Word) -> Value {
        let mut budget = MAX_QUOTE_LENGTH + 1;
        self.export_within(word, &mut budget)
    }

    /// `budget` is how many more values may be exported.
    fn export_within(&self, word: Word, budget: &mut usize) -> Value {
        *budget -= 1;
        let mut parts = Vec::new();
        for &part in self.parts(word) {
            if *budget == 0 {
                break;
            }
            parts.push(self.export_within(part, budget));
        }
        match self.view(word) {
            View::List(_) => Value::List(parts),
            View::Fact(_, name, _) => Fact::new(self.text(name), parts).into(),
            _ => self.export(word),
        }
    }
}
