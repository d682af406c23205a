//! Signs from other languages and from word processors, and what each may mean here.

use std::ops::Range;

use super::tokens::{Token, TokenKind, Tokens};

/// Each sign with ours. A sign that may mean two things has the likelier first.
const SIGNS: [(&str, &str); 14] = [
    ("=>", "then"),
    ("=>", ">="),
    ("=<", "<="),
    ("≥", ">="),
    ("≤", "<="),
    ("≠", "!="),
    ("&&", "and"),
    ("||", "or"),
    ("!", "not"),
    ("−", "-"),
    ("–", "-"),
    ("#", "//"),
    (";", ""),
    ("\u{a0}", " "),
];

/// The replacements to try for the sign at `error` in a declaration, the likeliest first.
pub(super) fn replacements(text: &str, error: usize) -> Vec<(Range<usize>, String)> {
    let (before, rest) = text.split_at(error);
    let mut found = Vec::new();
    for (sign, own) in SIGNS {
        let Some(after) = rest.strip_prefix(sign) else { continue };
        // A word must not run into its neighbours.
        let is_word = own.starts_with(char::is_alphabetic);
        let left = if is_word && !before.ends_with([' ', '\t', '\n', '(', '[']) { " " } else { "" };
        let right = if is_word && !after.starts_with(char::is_whitespace) { " " } else { "" };
        found.push((error..error + sign.len(), format!("{left}{own}{right}")));
    }
    if found.is_empty() && rest.starts_with('=') {
        found.extend(for_equals_sign(text, error));
        found.push((error..error + 1, "==".to_owned()));
    }
    found
}

/// After a word, `=` may be the colon of a label. After a new variable, it is meant to bind that.
fn for_equals_sign(text: &str, error: usize) -> Option<(Range<usize>, String)> {
    let tokens: Vec<Token> = Tokens::new(&text[..error]).collect();
    let (last, earlier) = tokens.split_last()?;
    let name = &text[last.range.clone()];
    if last.kind == TokenKind::Word {
        return Some((last.range.end..error + 1, ":".to_owned()));
    }
    if last.kind != TokenKind::Variable || earlier.iter().any(|token| &text[token.range.clone()] == name) {
        return None;
    }
    let start = last.range.start;
    let value: Vec<Token> = Tokens::new(&text[error + 1..]).take(2).collect();
    if let [callee, bracket] = &value[..]
        && callee.kind == TokenKind::Word
        && bracket.kind == TokenKind::OpenBracket
        && ["retract", "modify", "choose", "score", "avoid"]
            .iter()
            .any(|verb| text.contains(&format!("{verb} {name}")))
    {
        return Some((error..error + 1, "<-".to_owned()));
    }
    Some((start..last.range.end, format!("let {name}")))
}
