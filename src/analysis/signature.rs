//! The call that the cursor is in, and which of its arguments is being typed.

use super::file::Analysis;
use super::index::Sort;
use crate::syntax::tokens::TokenKind;

/// No call is looked for further back than this.
const MAX_TOKENS: usize = 1_000;

pub(crate) struct Signature {
    pub name: String,
    /// Each with its type, if that is known.
    pub parameters: Vec<String>,
    /// The index of the one at the cursor. It is past the last if there are too many arguments.
    pub active: usize,
    pub doc: String,
}

impl Analysis {
    pub fn signature_at(&self, offset: usize) -> Option<Signature> {
        let tokens = self.tokens_before(offset);
        let mut depth: usize = 0;
        let mut commas = 0;
        let mut label = None;
        for (place, token) in tokens.iter().enumerate().rev().take(MAX_TOKENS) {
            let previous = tokens[..place].last();
            match (token.kind, self.own_text(token.range.clone())) {
                (TokenKind::CloseBracket, _) => depth += 1,
                (TokenKind::OpenBracket, _) if depth > 0 => depth -= 1,
                (TokenKind::OpenBracket, "{") => return None,
                (TokenKind::OpenBracket, "(")
                    if previous.is_some_and(|name| {
                        name.kind == TokenKind::Word && name.range.end == token.range.start
                    }) =>
                {
                    return self.signature_of_call(token.range.start, commas, label);
                }
                // What was counted so far lies inside this list or these brackets, and so inside one argument.
                (TokenKind::OpenBracket, _) => {
                    commas = 0;
                    label = None;
                }
                (TokenKind::Sign, ",") if depth == 0 => commas += 1,
                (TokenKind::Sign, ":") if depth == 0 && commas == 0 => {
                    label = previous.map(|name| self.own_text(name.range.clone()));
                }
                _ => {}
            }
        }
        None
    }

    fn signature_of_call(&self, name_end: usize, commas: usize, label: Option<&str>) -> Option<Signature> {
        let occurrence = self.occurrence_at(name_end).filter(|occurrence| !occurrence.is_declaration)?;
        let callee = &self.index[occurrence.definition];
        let parameters = self.parts_with_types(occurrence.definition);
        let active = match label {
            Some(label) => callee.parts.iter().position(|&part| self.index[part].bare_name() == label),
            // All the conditions of an aggregate are its one parameter.
            None if callee.sort == Sort::BuiltIn && parameters.len() == 1 => Some(0),
            None => Some(commas),
        };
        Some(Signature {
            name: callee.name.clone(),
            active: active.unwrap_or(parameters.len()),
            parameters,
            doc: callee.doc.clone(),
        })
    }
}
