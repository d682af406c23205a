//! The state and the helpers that every part of building the AST shares.

use std::sync::Arc;

use super::ast::Name;
use super::grammar::{Pair, Rule};
use crate::source::{Diagnostic, Location, Source, Span};

pub(super) type Parsed<T> = Result<T, Diagnostic>;

/// Every later pass recurses over the tree, so its depth is capped here, once.
pub(crate) const MAX_NESTING: usize = 500;

/// Builds the AST by recursive descent over pest's parse tree, with a method for each construct. The grammar has already
/// checked the shape, so the methods report only what a grammar cannot, such as a number that is too large.
pub(super) struct AstBuilder<'s> {
    pub source: &'s Arc<Source>,
    file: u32,
    /// Where in the source pest's input began.
    pub offset: usize,
    depth: usize,
    pub max_depth: usize,
    /// What pest's input has and the source lacks, in order. Empty unless a faulty declaration has been patched.
    pub insertions: Vec<Insertion>,
}

/// `offset` is where the text goes in the input as it was without any insertion.
#[derive(Clone, PartialEq)]
pub(super) struct Insertion {
    pub offset: usize,
    pub text: &'static str,
}

/// Where an offset would be without the insertions.
#[inline]
pub(super) fn original_offset(insertions: &[Insertion], mut offset: usize) -> usize {
    for insertion in insertions {
        if offset > insertion.offset {
            offset = offset.saturating_sub(insertion.text.len()).max(insertion.offset);
        }
    }
    offset
}

impl<'s> AstBuilder<'s> {
    pub fn new(source: &'s Arc<Source>, file: u32, offset: usize) -> Self {
        Self { source, file, offset, depth: 0, max_depth: MAX_NESTING, insertions: Vec::new() }
    }

    pub fn span(&self, pair: &Pair) -> Span {
        let span = pair.as_span();
        let start = self.offset + original_offset(&self.insertions, span.start());
        let end = self.offset + original_offset(&self.insertions, span.end());
        Span { file: self.file, start: start as u32, end: end as u32 }
    }

    /// The span up to the last token, without the gap that pest skipped after it.
    pub fn tight_span(&self, pair: &Pair) -> Span {
        let mut last = pair.clone();
        while let Some(child) = last.clone().into_inner().next_back() {
            last = child;
        }
        self.span(pair).to(self.span(&last))
    }

    pub fn name(&self, pair: &Pair) -> Name {
        Name { text: pair.as_str().to_owned(), span: self.span(pair) }
    }

    pub fn error(&self, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(Location::new(self.source, span.range()))
    }

    /// Runs `build` with the depth raised by `levels`, or fails if that passes the cap.
    pub fn nested<T>(
        &mut self,
        levels: usize,
        span: Span,
        build: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        if self.depth + levels > self.max_depth {
            let start = span.start as usize;
            return Err(too_deep(Location::new(self.source, start..start), self.max_depth));
        }
        self.depth += levels;
        let built = build(self);
        self.depth -= levels;
        built
    }
}

pub(super) fn too_deep(at: Location, max_depth: usize) -> Diagnostic {
    Diagnostic::limit(format!("brackets and operators are nested more than {max_depth} deep"), "nesting")
        .at(at)
        .note("some of the parts could be named, with `let` or a function")
}

/// The children of a pair, without punctuation, taken from the left.
pub(super) struct Children<'i>(std::iter::Peekable<pest::iterators::Pairs<'i, Rule>>);

impl<'i> Children<'i> {
    pub fn of(pair: Pair<'i>) -> Self {
        Self(pair.into_inner().peekable())
    }

    /// Takes the next child, if it matched `rule`.
    pub fn optional(&mut self, rule: Rule) -> Option<Pair<'i>> {
        self.skip_punctuation();
        self.0.next_if(|pair| pair.as_rule() == rule)
    }

    /// Skips to the next child that matched `rule`, and takes it. The grammar must guarantee one.
    pub fn required(&mut self, rule: Rule) -> Pair<'i> {
        self.0.find(|pair| pair.as_rule() == rule).expect("the grammar requires this child")
    }

    /// Takes the next child. The grammar must guarantee one.
    pub fn expect_next(&mut self) -> Pair<'i> {
        self.next().expect("the grammar requires another child")
    }

    fn skip_punctuation(&mut self) {
        use Rule::*;
        let is_punctuation = |pair: &Pair| {
            matches!(
                pair.as_rule(),
                open_paren
                    | close_paren
                    | open_brace
                    | close_brace
                    | close_bracket
                    | close_quote
                    | comma
                    | colon
                    | equals
                    | arrow
                    | implies
            )
        };
        while self.0.next_if(is_punctuation).is_some() {}
    }
}

impl<'i> Iterator for Children<'i> {
    type Item = Pair<'i>;

    fn next(&mut self) -> Option<Pair<'i>> {
        self.skip_punctuation();
        self.0.next()
    }
}

/// Drops spare capacity. Most lists in a tree hold one or two large items, and a `Vec` starts with room for four.
pub(crate) fn exact_capacity<T>(items: Vec<T>) -> Vec<T> {
    let mut exact = Vec::with_capacity(items.len());
    exact.extend(items);
    exact
}
