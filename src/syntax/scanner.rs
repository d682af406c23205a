//! Finds comments and brackets without parsing. The parse tree has no comments, and text with a syntax error has no tree.

use std::ops::Range;

#[derive(Debug, Clone, Copy, PartialEq)]
enum TokenKind {
    /// From `//` up to the line break.
    LineComment,
    BlockComment,
    OpenBracket,
    CloseBracket,
}

struct Token {
    kind: TokenKind,
    range: Range<usize>,
}

#[derive(PartialEq)]
enum Mode {
    String,
    /// Code between `{` and `}`, whether or not the braces are in a string.
    Braces,
}

/// A lexer that yields only comments and brackets, and skips the text of strings. A string may hold code in braces,
/// and that code may hold strings, so the lexer keeps a stack of modes.
struct Scanner<'t> {
    text: &'t str,
    offset: usize,
    modes: Vec<Mode>,
}

impl<'t> Scanner<'t> {
    fn new(text: &'t str) -> Self {
        Self { text, offset: 0, modes: Vec::new() }
    }

    /// Moves past one byte of a string, or past the start of an escape.
    fn step_in_string(&mut self) -> Option<TokenKind> {
        let rest = &self.text.as_bytes()[self.offset..];
        self.offset += 1;
        match rest {
            [b'\\', ..] | [b'{', b'{', ..] => self.offset += 1,
            [b'"', ..] => {
                self.modes.pop();
            }
            [b'{', ..] => {
                self.modes.push(Mode::Braces);
                return Some(TokenKind::OpenBracket);
            }
            _ => {}
        }
        None
    }

    /// Moves past one byte of code, or past a whole comment.
    fn step_in_code(&mut self) -> Option<TokenKind> {
        let byte = self.text.as_bytes()[self.offset];
        if byte == b'/'
            && let Some(comment) = leading_comment(&self.text[self.offset..])
        {
            self.offset += comment.range.end;
            return Some(comment.kind);
        }
        self.offset += 1;
        match byte {
            b'"' => {
                self.modes.push(Mode::String);
                None
            }
            b'{' => {
                self.modes.push(Mode::Braces);
                Some(TokenKind::OpenBracket)
            }
            b'}' => {
                self.modes.pop();
                Some(TokenKind::CloseBracket)
            }
            b'(' | b'[' => Some(TokenKind::OpenBracket),
            b')' | b']' => Some(TokenKind::CloseBracket),
            _ => None,
        }
    }
}

impl Iterator for Scanner<'_> {
    type Item = Token;

    fn next(&mut self) -> Option<Token> {
        while self.offset < self.text.len() {
            let start = self.offset;
            let is_in_string = self.modes.last() == Some(&Mode::String);
            let found = if is_in_string { self.step_in_string() } else { self.step_in_code() };
            if let Some(kind) = found {
                return Some(Token { kind, range: start..self.offset });
            }
        }
        None
    }
}

/// The comment that `text` starts with. As in the grammar, a `/*` that is never closed is not a comment.
#[inline]
fn leading_comment(text: &str) -> Option<Token> {
    if text.starts_with("//") {
        let end = text.find('\n').unwrap_or(text.len());
        return Some(Token { kind: TokenKind::LineComment, range: 0..end });
    }
    let inner_length = text.strip_prefix("/*")?.find("*/")?;
    Some(Token { kind: TokenKind::BlockComment, range: 0..inner_length + "/**/".len() })
}

/// The text after any leading white space and comments, which the grammar calls a gap.
pub(crate) fn skip_gap(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches([' ', '\n', '\t']);
        let Some(comment) = leading_comment(text) else { return text };
        text = &text[comment.range.end..];
    }
}

/// Where each `//` comment is, without its line break.
pub(crate) fn line_comments(text: &str) -> impl Iterator<Item = Range<usize>> {
    Scanner::new(text).filter(|token| token.kind == TokenKind::LineComment).map(|token| token.range)
}

#[cfg(any(test, feature = "cli"))]
pub(crate) fn has_comment(text: &str) -> bool {
    Scanner::new(text).any(|token| matches!(token.kind, TokenKind::LineComment | TokenKind::BlockComment))
}

/// Where each string is, with its quotes, apart from those inside another. One that is never closed ends one byte
/// past the end of the text.
pub(crate) fn strings(text: &str) -> Vec<Range<usize>> {
    let mut scanner = Scanner::new(text);
    let mut strings = Vec::new();
    // The start of the string that is open, and how many modes lie under it.
    let mut open = None;
    while scanner.offset < text.len() {
        let offset = scanner.offset;
        if scanner.modes.last() == Some(&Mode::String) {
            scanner.step_in_string();
        } else {
            scanner.step_in_code();
        }
        match open {
            None if scanner.modes.last() == Some(&Mode::String) => {
                open = Some((offset, scanner.modes.len() - 1))
            }
            Some((start, depth)) if scanner.modes.len() <= depth => {
                strings.push(start..scanner.offset);
                open = None;
            }
            _ => {}
        }
    }
    strings.extend(open.map(|(start, _)| start..text.len() + 1));
    strings
}

/// The offset of the innermost bracket that is still open at the end of `text`.
pub(super) fn unclosed_bracket(text: &str) -> Option<usize> {
    let mut open = Vec::new();
    for token in Scanner::new(text) {
        if token.kind == TokenKind::OpenBracket {
            open.push(token.range.start);
        } else if token.kind == TokenKind::CloseBracket {
            open.pop();
        }
    }
    open.pop()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn comments(text: &str) -> Vec<&str> {
        line_comments(text).map(|range| &text[range]).collect()
    }

    #[test]
    fn a_string_hides_comments_but_the_code_inside_it_does_not() {
        assert_eq!(comments(r#"a("// no", "\" // no", "{{ // no", "\u{e9}é // no") // yes"#), ["// yes"]);
        assert_eq!(comments("\"{f(\"// no\") // yes\n} // no\""), ["// yes"]);
        assert!(!has_comment(r#"a("{len("/* no */")}", 4 / 2)"#));
    }

    #[test]
    fn a_comment_hides_strings_and_other_comments() {
        assert_eq!(comments("/* \" // no */ // \" /*\n// yes"), ["// \" /*", "// yes"]);
        assert!(has_comment("a(1) /**/"));
    }

    #[test]
    fn a_gap_ends_at_code_or_at_a_comment_that_is_never_closed() {
        assert_eq!(skip_gap(" // a\n\t/* b */ c // d"), "c // d");
        assert_eq!(skip_gap("\n/*/ a"), "/*/ a");
    }

    #[test]
    fn brackets_in_strings_and_comments_are_not_counted() {
        assert_eq!(unclosed_bracket(r#"{ f(g[1], "\")", /* ) */"#), Some(3));
        assert_eq!(unclosed_bracket(r#"f("( {?x"#), Some(5));
        assert_eq!(unclosed_bracket("f(1)"), None);
    }
}
