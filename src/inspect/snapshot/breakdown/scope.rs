//! An expression together with the values of its variables, and where those values came from.

use std::rc::Rc;

use crate::compile::ir::{Condition, Expr, FunctionDef, Slot};
use crate::value::Word;

/// The variables of one call of a function, as far as they are bound.
#[derive(Clone)]
pub(super) struct Scope<'m> {
    pub function: &'m FunctionDef,
    /// A slot that has no binding may hold anything.
    pub slots: Vec<Word>,
    pub bindings: Vec<(Slot, Origin<'m>)>,
}

/// Where a variable's value came from.
#[derive(Clone)]
pub(super) enum Origin<'m> {
    /// A match, or an expression that reads no facts.
    Given,
    /// An argument or a `let` that reads facts.
    Value(Site<'m>),
    /// A list that reads facts, and that a `let` took apart.
    Item(Site<'m>),
}

/// An expression in a scope: what an interpreter would call a closure.
#[derive(Clone)]
pub(super) struct Site<'m> {
    pub expr: &'m Expr,
    pub scope: Rc<Scope<'m>>,
}

/// Something whose facts a term rests on.
#[derive(Clone)]
pub(super) enum Reading<'m> {
    Value(Site<'m>),
    /// Conditions, and a scope that holds a match of them.
    Match(&'m [Condition], Rc<Scope<'m>>),
}

impl<'m> Scope<'m> {
    pub fn new(function: &'m FunctionDef) -> Self {
        Self { function, slots: vec![Word::NOTHING; function.slots.len()], bindings: Vec::new() }
    }

    pub fn bind(&mut self, slot: Slot, word: Word, origin: Origin<'m>) {
        self.slots[slot.index()] = word;
        self.bindings.push((slot, origin));
    }

    pub fn origin(&self, slot: Slot) -> Option<&Origin<'m>> {
        self.bindings.iter().rfind(|(bound, _)| *bound == slot).map(|(_, origin)| origin)
    }

    /// The expression that a variable was worked out from, if that reads facts.
    pub fn source(&self, slot: Slot) -> Option<&Site<'m>> {
        match self.origin(slot)? {
            Origin::Value(site) | Origin::Item(site) => Some(site),
            Origin::Given => None,
        }
    }

    /// The value of the variable with this name, unless it was worked out from facts.
    pub fn given(&self, name: &str) -> Option<Word> {
        let is_named = |slot: Slot| self.function.slots[slot.index()].name == name;
        match self.bindings.iter().rfind(|(slot, _)| is_named(*slot))? {
            (slot, Origin::Given) => Some(self.slots[slot.index()]),
            _ => None,
        }
    }
}

impl<'m> Site<'m> {
    /// Another expression in the same scope.
    pub fn with(&self, expr: &'m Expr) -> Self {
        Self { expr, scope: Rc::clone(&self.scope) }
    }
}
