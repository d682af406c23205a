//! Lexical scope: which variables are bound at a point in the text.

use crate::compile::ir::Slot;
use crate::source::Span;
use crate::value::Word;

/// A variable's name, with its `?`, and its slot.
#[derive(Clone)]
pub(super) struct Binding {
    pub name: String,
    pub slot: Slot,
}

/// A stack of bindings, in nested levels. The body of an inlined query has a scope of its own.
#[derive(Default)]
pub(super) struct Scope {
    bound: Vec<Binding>,
    /// Variables whose `not`, aggregate or branch has ended, with where they were bound.
    ended: Vec<(String, Span)>,
    /// The index of the first of `ended` that belongs to the innermost level.
    level_start: usize,
    depth: usize,
    /// Inside an `or`: what its earlier branches bound. A later branch uses the same slots for those names.
    pub shared: Vec<Binding>,
    /// In a query: the parameters for which the caller gave a value.
    pub inputs: Vec<Slot>,
    /// In a query: the parameters that the body must bind, each with the span of its argument.
    pub outputs: Vec<(String, Span)>,
    /// In a query: the symbols that the caller wrote as arguments.
    pub symbols: Vec<(Slot, Word, Span)>,
}

/// What [`Scope::leave`] needs to restore the enclosing level.
pub(super) struct OuterLevel {
    bound_count: usize,
    level_start: usize,
    shared: Vec<Binding>,
}

impl Scope {
    pub fn find(&self, name: &str) -> Option<Slot> {
        self.bound.iter().rfind(|binding| binding.name == name).map(|binding| binding.slot)
    }

    /// The slot that an earlier branch of an `or` gave to this name.
    pub fn find_shared(&self, name: &str) -> Option<Slot> {
        self.shared.iter().find(|binding| binding.name == name).map(|binding| binding.slot)
    }

    /// Whether the text is in no branch, negation or block.
    pub fn is_outermost(&self) -> bool {
        self.depth == 0
    }

    pub fn slots(&self) -> Vec<Slot> {
        self.bound.iter().map(|binding| binding.slot).collect()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.bound.iter().map(|binding| binding.name.as_str())
    }

    pub fn insert(&mut self, name: &str, slot: Slot) {
        self.bound.push(Binding { name: name.to_owned(), slot });
    }

    /// Starts a nested level, in which the names in `shared` get those slots when they are bound.
    pub fn enter(&mut self, shared: Vec<Binding>) -> OuterLevel {
        let outer = OuterLevel {
            bound_count: self.bound.len(),
            level_start: self.level_start,
            shared: std::mem::replace(&mut self.shared, shared),
        };
        self.level_start = self.ended.len();
        self.depth += 1;
        outer
    }

    /// Ends the innermost level, and returns the variables that it bound.
    pub fn leave(&mut self, outer: OuterLevel) -> Vec<Binding> {
        self.depth -= 1;
        self.ended.truncate(self.level_start);
        self.level_start = outer.level_start;
        self.shared = outer.shared;
        self.bound.split_off(outer.bound_count)
    }

    /// Records that the variable that was bound at `span` has gone out of scope.
    pub fn mark_ended(&mut self, name: String, span: Span) {
        self.ended.push((name, span));
    }

    /// Where the last ended variable of this name was bound.
    pub fn find_ended(&self, name: &str) -> Option<Span> {
        self.ended.iter().rfind(|(known, _)| known == name).map(|&(_, span)| span)
    }

    /// Where a variable of this name was bound, if that was above `span` and it ended in the innermost level.
    pub fn find_ended_above(&self, name: &str, span: Span) -> Option<Span> {
        let in_level = &self.ended[self.level_start..];
        in_level.iter().find(|(known, at)| known == name && at.start < span.start).map(|&(_, at)| at)
    }
}
