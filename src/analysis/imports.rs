//! Where a file names other rule files. They are found among its tokens, which is quicker than parsing it.

use std::ops::Range;

use crate::load::{Origin, bundle};
use crate::syntax::tokens::{Token, TokenKind, tokens_in};

#[derive(Clone)]
pub(super) struct Import {
    /// The name, or the path with its quotes.
    pub range: Range<usize>,
    pub target: Origin,
    /// Whether it follows `use`, which makes the target a part of this file.
    pub is_use: bool,
}

/// What follows `use`, `extends`, `policy for`, a test's `for` and `rollout:`.
pub(super) fn imports(origin: &Origin, text: &str) -> Vec<Import> {
    let tokens = code_tokens(text);
    let word = |place: usize| tokens.get(place).map_or("", |token| &text[token.range.clone()]);
    let mut found = Vec::new();
    let mut game = bundle::ANY;
    let mut depth: usize = 0;
    for (place, token) in tokens.iter().enumerate() {
        match token.kind {
            TokenKind::OpenBracket => depth += 1,
            TokenKind::CloseBracket => depth = depth.saturating_sub(1),
            _ if starts_import(text, token.range.start) => depth = 0,
            _ => {}
        }
        let keyword = word(place);
        let start = match keyword {
            "use" | "extends" | "for" if depth == 0 => place + 1,
            "rollout" if word(place + 1) == ":" => place + 2,
            _ => continue,
        };
        let (range, target) = match tokens.get(start..).unwrap_or_default() {
            [open, path, close, ..]
                if open.kind == TokenKind::OpenQuote && close.kind == TokenKind::CloseQuote =>
            {
                let path = text[path.range.clone()].replace("\\\\", "\\");
                (open.range.start..close.range.end, Some(origin.join(&path)))
            }
            [name, ..] if name.kind == TokenKind::Word && keyword == "for" => {
                game = word(start);
                (name.range.clone(), bundle::find_game(game).ok())
            }
            [name, ..] if name.kind == TokenKind::Word && keyword != "use" => {
                (name.range.clone(), bundle::find_policy(word(start), game).ok())
            }
            _ => continue,
        };
        if let Some(target) = target {
            found.push(Import { range, target, is_use: keyword == "use" });
        }
    }
    found
}

/// Whether a line starts here, with a declaration that can name a file.
fn starts_import(text: &str, offset: usize) -> bool {
    let rest = &text[offset..];
    text[..offset].ends_with('\n')
        && ["use ", "extends ", "policy ", "test "].iter().any(|start| rest.starts_with(start))
}

/// The text is read afresh from each such line, so that a string that is never closed does not hide it.
fn code_tokens(text: &str) -> Vec<Token> {
    let line_starts = text.match_indices('\n').map(|(offset, _)| offset + 1);
    let ends = line_starts.filter(|&offset| starts_import(text, offset)).chain([text.len()]);
    let mut tokens = Vec::new();
    let mut start = 0;
    for end in ends {
        tokens.extend(tokens_in(text, start..end).filter(|token| !token.is_comment()));
        start = end;
    }
    tokens
}
