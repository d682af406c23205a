//! What each token is, for an editor to colour.

use std::ops::Range;

use super::file::Analysis;
use super::index::Sort;
use crate::syntax::keywords;
use crate::syntax::tokens::{Token, TokenKind};

#[derive(Clone, Copy)]
pub(crate) enum Highlight {
    Comment { is_doc: bool },
    Keyword,
    Number,
    String,
    Name { sort: Sort, is_declaration: bool, is_built_in: bool },
}

impl Analysis {
    /// In order. A token of several lines is given as a piece for each.
    pub fn highlights(&self) -> Vec<(Range<usize>, Highlight)> {
        let keywords = keywords::all();
        let mut pieces = Vec::new();
        for token in &self.own().tree.tokens {
            let Some(highlight) = self.highlight(token, &keywords) else { continue };
            let mut start = token.range.start;
            for line in self.own_text(token.range.clone()).split('\n') {
                if !line.is_empty() {
                    pieces.push((start..start + line.len(), highlight));
                }
                start += line.len() + 1;
            }
        }
        pieces
    }

    fn highlight(&self, token: &Token, keywords: &[&str]) -> Option<Highlight> {
        let text = self.own_text(token.range.clone());
        match token.kind {
            TokenKind::LineComment | TokenKind::BlockComment => {
                Some(Highlight::Comment { is_doc: text.starts_with("///") && !text.starts_with("////") })
            }
            TokenKind::Number => Some(Highlight::Number),
            TokenKind::OpenQuote | TokenKind::CloseQuote | TokenKind::Text | TokenKind::Format => {
                Some(Highlight::String)
            }
            TokenKind::OpenBracket | TokenKind::CloseBracket | TokenKind::Sign => None,
            TokenKind::Word | TokenKind::Variable => {
                // Most keywords can be names too, so a word is a keyword only if it is no name.
                let found =
                    self.occurrence_at(token.range.start).filter(|found| found.span.range() == token.range);
                let Some(occurrence) = found else {
                    return if keywords.contains(&text) { Some(Highlight::Keyword) } else { None };
                };
                let definition = &self.index[occurrence.definition];
                Some(Highlight::Name {
                    sort: if text.starts_with('?') || definition.sort != Sort::Variable {
                        definition.sort
                    } else {
                        Sort::Field
                    },
                    is_declaration: occurrence.is_declaration,
                    is_built_in: definition.span.is_none() && definition.sort != Sort::Symbol,
                })
            }
        }
    }
}
