//! Reads a `.facts` file one fact at a time.
//!
//! Data files run to millions of facts, nearly all of them flat. Those are scanned here
//! without a tree; anything else goes to the grammar, which remains the definition.

use std::sync::Arc;

use super::ast::Call;
use super::reader::{Reader, skip_gap};
use super::{Parsed, Rule, first_pair};
use crate::source::Source;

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
    #[inline]
    pub fn next_start(&mut self) -> Option<usize> {
        if let [b'\n', b'a'..=b'z', ..] = self.source.text.as_bytes()[self.offset..] {
            self.offset += 1;
            return Some(self.offset);
        }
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
        let Some((name, end)) = flat_fact(&self.source.text, self.offset, atoms) else { return false };
        let accepted = accept(name, atoms);
        if accepted {
            self.offset = end;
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

/// Its name, and where it ends.
#[inline]
fn flat_fact<'s>(text: &'s str, start: usize, atoms: &mut Vec<Atom<'s>>) -> Option<(&'s str, usize)> {
    let bytes = text.as_bytes();
    let (name, mut at) = word(text, start)?;
    (*bytes.get(at)? == b'(').then_some(())?;
    loop {
        at += 1;
        while bytes.get(at)?.is_ascii_whitespace() {
            at += 1;
        }
        let (atom, end) = atom(text, at)?;
        atoms.push(atom);
        at = end;
        match bytes.get(at)? {
            b',' => {}
            b')' => return Some((name, at + 1)),
            _ => return None,
        }
    }
}

#[inline(always)]
fn atom(text: &str, start: usize) -> Option<(Atom<'_>, usize)> {
    /// So many always fit in an int.
    const MOST_DIGITS: usize = 18;
    let bytes = text.as_bytes();
    match bytes[start] {
        b'"' => {
            let end = start + 1 + text[start + 1..].find(['"', '\\', '{', '}'])?;
            (bytes[end] == b'"').then(|| (Atom::Text(&text[start + 1..end]), end + 1))
        }
        first @ (b'-' | b'0'..=b'9') => {
            let digits = start + usize::from(first == b'-');
            let mut int = 0i64;
            let mut end = digits;
            while let Some(digit @ b'0'..=b'9') = bytes.get(end) {
                int = int.wrapping_mul(10).wrapping_add(i64::from(digit - b'0'));
                end = end + 1;
            }
            match end - digits {
                1..=MOST_DIGITS => Some((Atom::Int(if first == b'-' { -int } else { int }), end)),
                _ => Some((Atom::Int(text[start..end].parse().ok()?), end)),
            }
        }
        _ => word(text, start).map(|(word, end)| (Atom::Word(word), end)),
    }
}

#[inline(always)]
fn word(text: &str, start: usize) -> Option<(&str, usize)> {
    static IS_PART: [bool; 256] = {
        let mut table = [false; 256];
        let mut byte = 0u8;
        while byte < 128 {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
            byte += 1;
        }
        table
    };
    let bytes = text.as_bytes();
    let mut end = start + 1;
    bytes.get(start)?.is_ascii_lowercase().then_some(())?;
    while bytes.get(end).is_some_and(|&byte| IS_PART[usize::from(byte)]) {
        end += 1;
    }
    Some((&text[start..end], end)).filter(|(word, _)| !is_reserved(word))
}

#[inline]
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
