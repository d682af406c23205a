//! What the builders of the tree share: spans, names and the cap on nesting.

use std::sync::Arc;

use super::ast::Name;
use super::{Parsed, Rule};
use crate::source::{Diagnostic, Location, Source, Span};

pub(super) type Pair<'i> = pest::iterators::Pair<'i, Rule>;

/// Every later pass recurses over the tree, so its depth is capped here, once.
pub(crate) const DEEPEST_NESTING: usize = 500;

pub(super) struct Reader<'s> {
    pub source: &'s Arc<Source>,
    file: u32,
    /// Where in the source pest's input began.
    pub offset: usize,
    pub depth: usize,
    pub deepest: usize,
}

impl<'s> Reader<'s> {
    pub fn new(source: &'s Arc<Source>, file: u32, offset: usize) -> Self {
        Self { source, file, offset, depth: 0, deepest: DEEPEST_NESTING }
    }

    pub fn span(&self, pair: &Pair) -> Span {
        let span = pair.as_span();
        let start = self.offset + span.start();
        let end = self.offset + span.end();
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

    /// Runs `build` as if it stood `levels` deeper in the tree.
    pub fn nested<T>(
        &mut self,
        levels: usize,
        span: Span,
        build: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        if self.depth + levels > self.deepest {
            return Err(too_deep(
                Location::new(self.source, span.start as usize..span.start as usize),
                self.deepest,
            ));
        }
        self.depth += levels;
        let built = build(self);
        self.depth -= levels;
        built
    }
}

pub(super) fn too_deep(at: Location, deepest: usize) -> Diagnostic {
    Diagnostic::limit(format!("brackets and operators are nested more than {deepest} deep"), "nesting")
        .at(at)
        .note("some of the parts could be named, with `let` or a function")
}

/// The children of a pair, less punctuation, taken from the left.
pub(super) struct Parts<'i>(std::iter::Peekable<pest::iterators::Pairs<'i, Rule>>);

impl<'i> Parts<'i> {
    pub fn of(pair: Pair<'i>) -> Self {
        Self(pair.into_inner().peekable())
    }

    /// The next part, if it is a `rule`.
    pub fn optional(&mut self, rule: Rule) -> Option<Pair<'i>> {
        self.skip_punctuation();
        self.0.next_if(|pair| pair.as_rule() == rule)
    }

    /// The next part that is a `rule`, which the grammar promises.
    pub fn required(&mut self, rule: Rule) -> Pair<'i> {
        self.0.find(|pair| pair.as_rule() == rule).expect("the grammar requires this part")
    }

    /// The next part, of any sort, which the grammar promises.
    pub fn any(&mut self) -> Pair<'i> {
        self.next().expect("the grammar requires another part")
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

impl<'i> Iterator for Parts<'i> {
    type Item = Pair<'i>;

    fn next(&mut self) -> Option<Pair<'i>> {
        self.skip_punctuation();
        self.0.next()
    }
}

/// The text after any leading spaces and comments.
pub(super) fn skip_gap(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches([' ', '\n', '\t']);
        let comment_end = match text.as_bytes() {
            [b'/', b'/', ..] => text.find('\n').unwrap_or(text.len()),
            [b'/', b'*', ..] => match text[2..].find("*/") {
                Some(length) => length + 4,
                None => return text,
            },
            _ => return text,
        };
        text = &text[comment_end..];
    }
}

/// Most lists in a tree hold one or two large items, and a `Vec` starts with room for four.
pub(crate) fn exact_capacity<T>(items: Vec<T>) -> Vec<T> {
    let mut exact = Vec::with_capacity(items.len());
    exact.extend(items);
    exact
}
