//! Reads a `.facts` file one fact at a time.
//!
//! Data files run to millions of facts, nearly all of them flat. Those are scanned here
//! without a tree; anything else goes to the grammar, which remains the definition.

use std::sync::Arc;

use super::ast::Call;
use super::reader::{Reader, skip_gap};
use super::{Parsed, Rule, first_pair};
use crate::error::Source;

/// A field of a flat fact.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Atom<'s> {
    Int(i64),
    /// Starts with a small letter. It may still name a constant.
    Word(&'s str),
    Text(&'s str),
}

pub(crate) struct FactScanner<'s> {
    source: &'s Arc<Source>,
    file: u32,
    offset: usize,
}

impl<'s> FactScanner<'s> {
    pub fn new(source: &'s Arc<Source>, file: u32) -> Self {
        Self { source, file, offset: 0 }
    }

    pub fn offset(&self) -> usize {
        self.offset
    }

    /// Moves to the next fact, and returns where it starts.
    pub fn next_start(&mut self) -> Option<usize> {
        let mut rest = skip_gap(&self.source.text[self.offset..]);
        if self.offset > 0 {
            rest = rest.strip_prefix(',').map_or(rest, skip_gap);
        }
        self.offset = self.source.text.len() - rest.len();
        (!rest.is_empty()).then_some(self.offset)
    }

    /// Offers the next fact to `accept` if it is flat, and moves past it if that returns true.
    pub fn try_flat(
        &mut self,
        atoms: &mut Vec<Atom<'s>>,
        accept: impl FnOnce(&'s str, &[Atom<'s>]) -> bool,
    ) -> bool {
        atoms.clear();
        let text = &self.source.text;
        let Some((name, rest)) = flat_fact(&text[self.offset..], atoms) else { return false };
        let accepted = accept(name, atoms);
        if accepted {
            self.offset = text.len() - rest.len();
        }
        accepted
    }

    /// Reads the next fact through the grammar. After an error it skips to the next line.
    pub fn parse(&mut self) -> Parsed<Call> {
        let start = self.offset;
        let pair = first_pair(Rule::next_fact, self.source, start).inspect_err(|error| {
            let fault = error.location().map_or(start, |at| at.range.start).max(start);
            let text = &self.source.text;
            self.offset = text[fault..].find('\n').map_or(text.len(), |length| fault + length + 1);
        })?;
        self.offset += pair.as_span().end();
        Reader::new(self.source, self.file, start).call(pair)
    }
}

fn flat_fact<'s>(text: &'s str, atoms: &mut Vec<Atom<'s>>) -> Option<(&'s str, &'s str)> {
    let (name, rest) = word(text)?;
    let mut rest = rest.strip_prefix('(')?;
    loop {
        let (atom, after) = atom(rest.trim_ascii_start())?;
        atoms.push(atom);
        match after.as_bytes().first()? {
            b',' => rest = &after[1..],
            b')' => return Some((name, &after[1..])),
            _ => return None,
        }
    }
}

fn atom(text: &str) -> Option<(Atom<'_>, &str)> {
    match text.as_bytes().first()? {
        b'"' => {
            let (inside, rest) = text[1..].split_at(text[1..].find(['"', '\\', '{', '}'])?);
            Some((Atom::Text(inside), rest.strip_prefix('"')?))
        }
        b'-' | b'0'..=b'9' => {
            let (digits, rest) =
                text.split_at(1 + text.bytes().skip(1).take_while(u8::is_ascii_digit).count());
            Some((Atom::Int(digits.parse().ok()?), rest))
        }
        _ => word(text).map(|(word, rest)| (Atom::Word(word), rest)),
    }
}

fn word(text: &str) -> Option<(&str, &str)> {
    let (word, rest) =
        text.split_at(text.bytes().take_while(|&b| b.is_ascii_alphanumeric() || b == b'_').count());
    (word.as_bytes().first()?.is_ascii_lowercase() && !is_reserved(word)).then_some((word, rest))
}

pub(super) fn is_reserved(word: &str) -> bool {
    matches!(
        word,
        "when"
            | "then"
            | "not"
            | "and"
            | "or"
            | "if"
            | "else"
            | "let"
            | "for"
            | "in"
            | "exists"
            | "forall"
            | "otherwise"
            | "true"
            | "false"
    )
}

/// Whether a symbol with this text can be written, and so read back.
pub(crate) fn is_symbol(text: &str) -> bool {
    let mut chars = text.chars();
    chars.next().is_some_and(|first| first == '_' || pest::unicode::XID_START(first))
        && chars.all(pest::unicode::XID_CONTINUE)
        && text != "_"
        && !is_reserved(text)
}
