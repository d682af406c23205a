//! Reads a `.facts` file one fact at a time.
//!
//! Data files run to millions of facts, nearly all of them *flat*: every field is an int, a word or a string without
//! escapes. A fast path reads those without building a tree. Any other fact goes to the grammar, which is the definition.

use std::sync::Arc;

use super::ast::Call;
use super::builder::{AstBuilder, Parsed};
use super::grammar::Rule;
use super::keywords::is_reserved;
use super::parse::first_pair;
use super::scanner::skip_gap;
use crate::source::Source;

/// A field of a flat fact.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Atom<'s> {
    Int(i64),
    /// Starts with a lowercase letter. It may still name a constant.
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
        // The common case: the next fact starts the next line.
        if let [b'\n', b'a'..=b'z', ..] = self.source.text.as_bytes()[self.offset..] {
            self.offset += 1;
            return Some(self.offset);
        }
        let mut rest = skip_gap(&self.source.text[self.offset..]);
        if self.offset > 0 {
            rest = rest.strip_prefix(',').map_or(rest, skip_gap);
        }
        self.offset = self.source.text.len() - rest.len();
        if rest.is_empty() { None } else { Some(self.offset) }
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

    /// Reads the next fact through the grammar. After a syntax error it skips to the next line.
    pub fn parse(&mut self) -> Parsed<Call> {
        let start = self.offset;
        match first_pair(Rule::next_fact, self.source, start) {
            Ok(pair) => {
                self.offset += pair.as_span().end();
                AstBuilder::new(self.source, self.file, start).call(pair)
            }
            Err(error) => {
                let error_offset = error.location().map_or(start, |location| location.range.start).max(start);
                let text = &self.source.text;
                let line_break = text[error_offset..].find('\n');
                self.offset = line_break.map_or(text.len(), |length| error_offset + length + 1);
                Err(error)
            }
        }
    }
}

/// Reads a flat fact's fields into `atoms`, and returns its name and where it ends.
#[inline]
fn flat_fact<'s>(text: &'s str, start: usize, atoms: &mut Vec<Atom<'s>>) -> Option<(&'s str, usize)> {
    let bytes = text.as_bytes();
    let (name, mut offset) = word(text, start)?;
    if *bytes.get(offset)? != b'(' {
        return None;
    }
    loop {
        offset += 1;
        while bytes.get(offset)?.is_ascii_whitespace() {
            offset += 1;
        }
        let (atom, end) = atom(text, offset)?;
        atoms.push(atom);
        offset = end;
        match bytes.get(offset)? {
            b',' => {}
            b')' => return Some((name, offset + 1)),
            _ => return None,
        }
    }
}

#[inline(always)]
fn atom(text: &str, start: usize) -> Option<(Atom<'_>, usize)> {
    /// This many digits always fit in an int.
    const MAX_SAFE_DIGITS: usize = 18;
    let bytes = text.as_bytes();
    match bytes[start] {
        b'"' => {
            let end = start + 1 + text[start + 1..].find(['"', '\\', '{', '}'])?;
            if bytes[end] != b'"' {
                return None;
            }
            Some((Atom::Text(&text[start + 1..end]), end + 1))
        }
        first @ (b'-' | b'0'..=b'9') => {
            let digits_start = start + usize::from(first == b'-');
            let mut int = 0i64;
            let mut end = digits_start;
            while let Some(digit @ b'0'..=b'9') = bytes.get(end) {
                int = int.wrapping_mul(10).wrapping_add(i64::from(digit - b'0'));
                end += 1;
            }
            match end - digits_start {
                1..=MAX_SAFE_DIGITS => Some((Atom::Int(if first == b'-' { -int } else { int }), end)),
                _ => Some((Atom::Int(text[start..end].parse().ok()?), end)),
            }
        }
        _ => word(text, start).map(|(word, end)| (Atom::Word(word), end)),
    }
}

#[inline(always)]
fn word(text: &str, start: usize) -> Option<(&str, usize)> {
    static IS_WORD_BYTE: [bool; 256] = {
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
    if !bytes.get(start)?.is_ascii_lowercase() {
        return None;
    }
    while bytes.get(end).is_some_and(|&byte| IS_WORD_BYTE[usize::from(byte)]) {
        end += 1;
    }
    let word = &text[start..end];
    if is_reserved(word) { None } else { Some((word, end)) }
}

/// Whether this text can be written as a bare symbol.
pub(crate) fn is_symbol(text: &str) -> bool {
    let mut chars = text.chars();
    chars.next().is_some_and(|first| first == '_' || pest::unicode::XID_START(first))
        && chars.all(pest::unicode::XID_CONTINUE)
        && text != "_"
        && !is_reserved(text)
}
