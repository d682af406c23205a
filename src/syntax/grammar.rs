//! The parser that pest generates, with its enum `Rule`, which has a variant for each rule of the grammar.

use pest::error::{Error, InputLocation};

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/rules.pest"]
pub(super) struct Grammar;

/// A node of pest's parse tree: a rule of the grammar, and the text that it matched.
pub(super) type Pair<'i> = pest::iterators::Pair<'i, Rule>;

/// The offset in its input at which the parser gave up.
pub(super) fn error_offset(error: &Error<Rule>) -> usize {
    let (InputLocation::Pos(offset) | InputLocation::Span((offset, _))) = error.location;
    offset
}
