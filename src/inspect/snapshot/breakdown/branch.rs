//! A node of the whole tree of terms.

use super::scope::{Reading, Site};
use crate::inspect::bindings::Bindings;
use crate::source::Span;
use crate::value::Fact;

/// A [`Term`](crate::Term) that has all its parts, and whose facts have not been looked for yet.
#[derive(Default)]
pub(super) struct Branch<'m> {
    pub value: f64,
    pub text: String,
    pub worked: Option<String>,
    pub span: Option<Span>,
    pub is_native: bool,
    /// For an item of an aggregate: the variables that neither `text` nor `matched` shows.
    pub bindings: Bindings,
    /// For an item of an aggregate: the facts that the aggregate's own patterns matched.
    pub matched: Vec<Fact>,
    /// Its whole expression.
    pub site: Option<Site<'m>>,
    /// What it reads apart from its parts: the match of an aggregate or an `if`, or the other side of a `*`.
    pub context: Vec<Reading<'m>>,
    pub split: Option<Split>,
    /// Their values add up to its own.
    pub parts: Vec<Branch<'m>>,
    pub inputs: Vec<Branch<'m>>,
    pub compared: Option<[f64; 2]>,
}

/// The expression that gave a branch its parts.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Split {
    /// A run of `+` and `-`.
    Operands(Span),
    /// An aggregate. Its items that are 0 have no branch.
    Items(Span),
}

impl Branch<'_> {
    pub fn is_leaf(&self) -> bool {
        self.parts.is_empty() && self.inputs.is_empty()
    }

    /// Whether its parts add up to its value, but for rounding.
    pub fn adds_up(&self) -> bool {
        let sum: f64 = self.parts.iter().map(|part| part.value).sum();
        let size: f64 = self.parts.iter().map(|part| part.value.abs()).sum();
        (sum - self.value).abs() <= 1e-9 * size
    }
}
