//! Finds comments, strings and brackets without parsing.

use std::ops::Range;

use super::tokens::{TokenKind, Tokens, leading_comment};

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
    Tokens::new(text).filter(|token| token.kind == TokenKind::LineComment).map(|token| token.range)
}

#[cfg(any(test, feature = "cli"))]
pub(crate) fn has_comment(text: &str) -> bool {
    Tokens::new(text).any(|token| token.is_comment())
}

/// Where each string is, with its quotes, apart from those inside another. One that is never closed ends one byte
/// past the end of the text.
pub(crate) fn strings(text: &str) -> Vec<Range<usize>> {
    let mut strings = Vec::new();
    let mut open_quotes = Vec::new();
    for token in Tokens::new(text) {
        if token.kind == TokenKind::OpenQuote {
            open_quotes.push(token.range.start);
        } else if token.kind == TokenKind::CloseQuote
            && let Some(start) = open_quotes.pop()
            && open_quotes.is_empty()
        {
            strings.push(start..token.range.end);
        }
    }
    if let Some(&start) = open_quotes.first() {
        strings.push(start..text.len() + 1);
    }
    strings
}

/// The offset of the innermost bracket that is still open at the end of `text`.
pub(super) fn unclosed_bracket(text: &str) -> Option<usize> {
    let mut open = Vec::new();
    for token in Tokens::new(text) {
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
