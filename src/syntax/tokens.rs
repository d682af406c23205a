//! Splits any text into tokens, comments among them. The parse tree has no comments, and text with a syntax error has
//! no tree.

use std::ops::Range;

use pest::unicode::{XID_CONTINUE, XID_START};

/// Each is listed before any that it starts with.
const LONG_SIGNS: [&str; 12] = ["..=", "..", "==", "!=", "<=", ">=", "**", "<-", "->", "=>", "+=", "-="];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum TokenKind {
    /// From `//` up to the line break.
    LineComment,
    BlockComment,
    /// A name or a keyword. Only the parser can tell which.
    Word,
    /// With its `?`, which may have no name after it yet.
    Variable,
    Number,
    OpenQuote,
    CloseQuote,
    /// The part of a string up to its next `{` or its end, with its escapes.
    Text,
    /// The `:>8` of `"{?x:>8}"`.
    Format,
    /// `(`, `[` or `{`, in code or in a string.
    OpenBracket,
    CloseBracket,
    /// An operator, a punctuation mark, or any other character. The parser reads the `<-` of `?x<-1` as two.
    Sign,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Token {
    pub kind: TokenKind,
    pub range: Range<usize>,
}

impl Token {
    #[cfg(any(test, feature = "cli"))]
    pub fn is_comment(&self) -> bool {
        matches!(self.kind, TokenKind::LineComment | TokenKind::BlockComment)
    }
}

/// What the lexer is inside.
#[derive(PartialEq)]
enum Mode {
    String,
    /// Code between braces in a string.
    Interpolation,
    Braces,
    /// Round or square brackets.
    Brackets,
}

/// A lexer. A string may hold code in braces, and that code may hold strings, so it keeps a stack of modes.
/// Only white space lies between its tokens.
pub(crate) struct Tokens<'t> {
    text: &'t str,
    offset: usize,
    modes: Vec<Mode>,
    /// Where the last `*/` starts. Without it, many unclosed comments would take quadratic time.
    last_comment_end: Option<usize>,
}

impl<'t> Tokens<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { text, offset: 0, modes: Vec::new(), last_comment_end: text.rfind("*/") }
    }

    /// The kind and the length of the token that `rest` starts with.
    fn in_string(&mut self, rest: &str) -> (TokenKind, usize) {
        let length = text_length(rest);
        if length > 0 {
            return (TokenKind::Text, length);
        }
        if rest.starts_with('{') {
            self.modes.push(Mode::Interpolation);
            return (TokenKind::OpenBracket, 1);
        }
        self.modes.pop();
        (TokenKind::CloseQuote, 1)
    }

    /// As `in_string`. `first` is the first character of `rest`.
    fn in_code(&mut self, first: char, rest: &str) -> (TokenKind, usize) {
        let may_close = self.last_comment_end.is_some_and(|end| end >= self.offset + "/*".len());
        if (rest.starts_with("//") || may_close)
            && let Some(comment) = leading_comment(rest)
        {
            return (comment.kind, comment.range.end);
        }
        match first {
            '"' => self.open(Mode::String, TokenKind::OpenQuote),
            '{' => self.open(Mode::Braces, TokenKind::OpenBracket),
            '(' | '[' => self.open(Mode::Brackets, TokenKind::OpenBracket),
            ')' | ']' => {
                self.modes.pop_if(|mode| *mode == Mode::Brackets);
                (TokenKind::CloseBracket, 1)
            }
            '}' => {
                while self.modes.pop() == Some(Mode::Brackets) {}
                (TokenKind::CloseBracket, 1)
            }
            ':' if self.modes.last() == Some(&Mode::Interpolation) => {
                (TokenKind::Format, rest.find(['}', '{', '"', '\n']).unwrap_or(rest.len()))
            }
            '?' => (TokenKind::Variable, 1 + word_length(&rest[1..])),
            '0'..='9' => (TokenKind::Number, number_length(rest)),
            _ if starts_word(first) => (TokenKind::Word, word_length(rest)),
            _ => {
                let long_sign = LONG_SIGNS.iter().find(|&sign| rest.starts_with(sign));
                (TokenKind::Sign, long_sign.map_or(first.len_utf8(), |sign| sign.len()))
            }
        }
    }

    fn open(&mut self, mode: Mode, kind: TokenKind) -> (TokenKind, usize) {
        self.modes.push(mode);
        (kind, 1)
    }
}

impl Iterator for Tokens<'_> {
    type Item = Token;

    fn next(&mut self) -> Option<Token> {
        let is_in_string = self.modes.last() == Some(&Mode::String);
        let mut rest = &self.text[self.offset..];
        if !is_in_string {
            rest = rest.trim_start_matches([' ', '\n', '\t', '\r']);
            self.offset = self.text.len() - rest.len();
        }
        let first = rest.chars().next()?;
        let (kind, length) = if is_in_string { self.in_string(rest) } else { self.in_code(first, rest) };
        let start = self.offset;
        self.offset += length;
        Some(Token { kind, range: start..self.offset })
    }
}

/// The tokens of one stretch of a text, read as if nothing came before it. Their ranges are in the whole text.
#[cfg(feature = "cli")]
pub(crate) fn tokens_in(text: &str, stretch: Range<usize>) -> impl Iterator<Item = Token> {
    let start = stretch.start;
    Tokens::new(&text[stretch])
        .map(move |Token { kind, range }| Token { kind, range: start + range.start..start + range.end })
}

/// The comment that `text` starts with. As in the grammar, a `/*` that is never closed is not a comment.
#[inline]
pub(super) fn leading_comment(text: &str) -> Option<Token> {
    if text.starts_with("//") {
        let end = text.find('\n').unwrap_or(text.len());
        return Some(Token { kind: TokenKind::LineComment, range: 0..end });
    }
    let inner_length = text.strip_prefix("/*")?.find("*/")?;
    Some(Token { kind: TokenKind::BlockComment, range: 0..inner_length + "/**/".len() })
}

fn starts_word(character: char) -> bool {
    if character.is_ascii() {
        character.is_ascii_alphabetic() || character == '_'
    } else {
        XID_START(character)
    }
}

fn continues_word(character: char) -> bool {
    if character.is_ascii() {
        return character.is_ascii_alphanumeric() || character == '_';
    }
    XID_CONTINUE(character)
}

fn word_length(text: &str) -> usize {
    text.find(|character| !continues_word(character)).unwrap_or(text.len())
}

/// Letters that follow the digits are part of the token, so `2x` is one faulty number.
fn number_length(text: &str) -> usize {
    let continues_at = |at: usize, marks: &[char]| {
        let after_mark = text[at..].strip_prefix(marks);
        after_mark.is_some_and(|rest| rest.starts_with(|character: char| character.is_ascii_digit()))
    };
    let mut length = word_length(text);
    if continues_at(length, &['.']) {
        length += 1 + word_length(&text[length + 1..]);
    }
    if text[..length].ends_with(['e', 'E']) && continues_at(length, &['+', '-']) {
        length += 1 + word_length(&text[length + 1..]);
    }
    length
}

/// The length of the part of a string that comes before a `"` or a `{` that is not escaped.
fn text_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let mut length = 0;
    loop {
        length += match &bytes[length..] {
            [b'\\', b'u', b'{', ..] => 3,
            [b'\\', _, ..] | [b'{', b'{', ..] => 2,
            [] | [b'"' | b'{', ..] => return length,
            _ => 1,
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pieces(text: &str) -> Vec<&str> {
        Tokens::new(text).map(|token| &text[token.range]).collect()
    }

    #[test]
    fn numbers_end_where_the_grammar_ends_them() {
        assert_eq!(pieces("1..=2.5e-3-4.x"), ["1", "..=", "2.5e-3", "-", "4", ".", "x"]);
    }

    #[test]
    fn a_string_is_text_and_code_in_turn() {
        let expected =
            ["\"", r#"é\u{e9} {{\" "#, "{", "f", "(", "a", ":", "?b", ")", ":[<8", "}", "\"", "// c"];
        assert_eq!(pieces(r#""é\u{e9} {{\" {f(a: ?b):[<8}" // c"#), expected);
    }

    #[test]
    fn half_written_text_loses_no_character() {
        assert_eq!(pieces("? /* 😀 \"a\\"), ["?", "/", "*", "😀", "\"", "a\\"]);
    }
}
