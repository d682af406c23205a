//! An expression as a term shows it: its source text on one line, with values in place of variables.

use super::scope::{Scope, Site};
use crate::compile::Model;
use crate::compile::ir::{Expr, Node};
use crate::eval::Builtin;
use crate::inspect::figures::figure;
use crate::source::Span;
use crate::syntax::ast::Arithmetic;
use crate::syntax::skip_gap;
use crate::value::{Heap, Word};

/// A longer text is cut short.
const MAX_LENGTH: usize = 120;

/// A variable whose value is longer than this keeps its name.
const MAX_VALUE_LENGTH: usize = 60;

pub(super) struct Wording<'a> {
    pub model: &'a Model,
    pub heap: &'a Heap,
}

impl Wording<'_> {
    /// The expression, times `factor`.
    pub fn text(&self, site: &Site, factor: f64) -> String {
        scaled(&self.source(site.expr.span, &site.scope), site.expr, factor)
    }

    /// The same, with these values in place of some operands, which must be in the order of the text.
    pub fn text_with(&self, site: &Site, values: &[(&Expr, Word)], factor: f64) -> Option<String> {
        let mut rest = site.expr.span;
        let mut text = String::new();
        for &(operand, word) in values {
            let span = operand.span;
            if span.file != rest.file || span.start < rest.start || span.end > rest.end {
                return None;
            }
            text += &self.source(Span { end: span.start, ..rest }, &site.scope);
            text += &self.value(word, &text, &self.source(Span { start: span.end, ..rest }, &site.scope));
            rest.start = span.end;
        }
        text += &self.source(rest, &site.scope);
        Some(scaled(&text, site.expr, factor))
    }

    /// Some source text, without its comments and line breaks.
    fn source(&self, span: Span, scope: &Scope) -> String {
        let location = self.model.sources.locate(span);
        let mut rest = &location.source.text[span.range()];
        let mut text = String::new();
        let mut is_in_string = false;
        while let Some(first) = rest.chars().next() {
            let mut length = first.len_utf8();
            if is_in_string || first == '"' {
                is_in_string ^= first == '"';
                if first == '\\' {
                    length += rest[1..].chars().next().map_or(0, char::len_utf8);
                }
                text += &rest[..length];
            } else if skip_gap(rest).len() < rest.len() {
                length = rest.len() - skip_gap(rest).len();
                text.push(' ');
            } else if first == '?' {
                length +=
                    rest[1..].find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len() - 1);
                let (name, after) = rest.split_at(length);
                let value = scope.given(name).filter(|&word| word != Word::NOTHING);
                let value = value.map(|word| self.value(word, &text, after));
                text += value.as_deref().filter(|value| value.len() <= MAX_VALUE_LENGTH).unwrap_or(name);
            } else {
                text.push(first);
            }
            rest = &rest[length..];
        }
        text
    }

    /// A value that is to stand between two texts.
    fn value(&self, word: Word, before: &str, after: &str) -> String {
        let text = match self.heap.as_number(word) {
            Some(number) => literal(number),
            None => self.heap.show(word),
        };
        let needs_brackets = before.ends_with('-') || after.trim_start().starts_with("**");
        if text.starts_with('-') && needs_brackets { format!("({text})") } else { text }
    }
}

/// A number with no commas, which would look like those between arguments.
fn literal(number: f64) -> String {
    figure(number).replace(',', "")
}

/// The text of `expr`, times `factor`.
fn scaled(text: &str, expr: &Expr, factor: f64) -> String {
    let mut text = without_brackets(text).replace("( ", "(").replace(" )", ")");
    if let Some((cut, _)) = text.char_indices().nth(MAX_LENGTH) {
        text.replace_range(cut.., "...");
    }
    if factor == 1.0 {
        return text;
    }
    let binds_tightly = match expr.node {
        Node::Arithmetic(op, ..) => matches!(op, Arithmetic::Multiply | Arithmetic::Divide),
        Node::Builtin(Builtin::InList | Builtin::InRange, _) | Node::Holds(_) => false,
        // The compiler may have folded `1 + 2` into a constant.
        Node::Constant(_) => !text.contains(['+', '-', '%', '*']),
        _ => true,
    };
    if !binds_tightly || text.starts_with('-') {
        text = format!("({text})");
    }
    if factor == -1.0 { format!("-{text}") } else { format!("{} * {text}", literal(factor)) }
}

/// Removes a pair of brackets that holds the whole text.
fn without_brackets(text: &str) -> &str {
    let Some(inside) = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) else { return text };
    let mut depth = 0;
    for character in inside.chars() {
        match character {
            '(' => depth += 1,
            ')' if depth == 0 => return text,
            ')' => depth -= 1,
            _ => {}
        }
    }
    inside.trim()
}
