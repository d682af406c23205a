//! A file as a list of tokens and comments, each with the white space before it; and that list as text again.

use std::ops::Range;

use unicode_width::UnicodeWidthStr;

/// A tab reaches the next multiple of this. It matters only in a table that was aligned with tabs.
const TAB_WIDTH: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Comment,
    /// A keyword, an operator or a punctuation mark that has no kind of its own.
    Sign,
    Comma,
    Open,
    Close,
    Negation,
    Number,
    /// A name, a variable or a whole string.
    Value,
}

/// What parts a piece from the one before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Break {
    None,
    Line,
    BlankLine,
}

/// A token or a comment, whose text is never changed. Columns count from 0, in the cells of a terminal.
#[derive(Debug)]
pub(super) struct Piece {
    pub range: Range<usize>,
    pub kind: Kind,
    pub break_before: Break,
    /// The column at which the author put it.
    pub old_column: usize,
    /// The spaces that the author put before it on its line.
    pub old_spaces: usize,
    /// The spaces that it is to have before it. If it starts a line, that is its indentation.
    pub spaces: usize,
    /// If set, the indentation counts from the end of that earlier piece, and not from the margin.
    pub hangs_from: Option<usize>,
    pub is_multiline: bool,
    /// The width of its last line.
    width: usize,
}

impl Piece {
    /// The piece at `range`, which has only white space between it and `previous`.
    pub fn new(text: &str, range: Range<usize>, kind: Kind, previous: Option<&Piece>) -> Self {
        let gap = &text[previous.map_or(0, |previous| previous.range.end)..range.start];
        let line_breaks = gap.matches(['\n', '\r']).count() - gap.matches("\r\n").count();
        let (break_before, gap_column) = match previous {
            Some(previous) if line_breaks == 0 => (Break::None, previous.old_end()),
            Some(_) if line_breaks > 1 => (Break::BlankLine, 0),
            _ => (Break::Line, 0),
        };
        let mut old_column = gap_column;
        for byte in last_line(gap).bytes() {
            old_column += if byte == b'\t' { TAB_WIDTH - old_column % TAB_WIDTH } else { 1 };
        }
        let own_last_line = last_line(&text[range.clone()]);
        Self {
            kind,
            break_before,
            old_column,
            old_spaces: old_column - gap_column,
            spaces: 0,
            hangs_from: None,
            is_multiline: own_last_line.len() < range.len(),
            width: own_last_line.width(),
            range,
        }
    }

    pub fn text<'t>(&self, text: &'t str) -> &'t str {
        &text[self.range.clone()]
    }

    pub fn starts_line(&self) -> bool {
        self.break_before != Break::None
    }

    /// The column after it, if it starts at `column`.
    pub fn end(&self, column: usize) -> usize {
        if self.is_multiline { self.width } else { column + self.width }
    }

    pub fn old_end(&self) -> usize {
        self.end(self.old_column)
    }

    /// Whether it is the first of a paragraph, which is as far as anything is taken to be aligned. A blank line within
    /// a declaration does not end one.
    pub fn starts_paragraph(&self) -> bool {
        self.break_before == Break::BlankLine && self.spaces == 0 && self.hangs_from.is_none()
    }
}

fn last_line(text: &str) -> &str {
    text.rfind(['\n', '\r']).map_or(text, |line_break| &text[line_break + 1..])
}

/// The pieces of each line, by their indexes. A line goes on after a string or a comment with a line break in it.
pub(super) fn lines(pieces: &[Piece]) -> Vec<Range<usize>> {
    let mut lines = Vec::new();
    let mut start = 0;
    for line in pieces.chunk_by(|_, next| !next.starts_line()) {
        lines.push(start..start + line.len());
        start += line.len();
    }
    lines
}

/// The column at which each piece is to start.
pub(super) fn columns(pieces: &[Piece]) -> Vec<usize> {
    let mut columns: Vec<usize> = Vec::with_capacity(pieces.len());
    for (index, piece) in pieces.iter().enumerate() {
        let after = if piece.starts_line() { piece.hangs_from } else { Some(index - 1) };
        let margin = after.map_or(0, |after| pieces[after].end(columns[after]));
        columns.push(margin + piece.spaces);
    }
    columns
}

/// Each line keeps its own ending. A last line that has none takes that of the line before it.
pub(super) fn write(text: &str, pieces: &[Piece], columns: &[usize]) -> String {
    let Some(last) = pieces.last() else { return String::new() };
    let mut written = String::with_capacity(text.len());
    let mut ending = line_ending(text).unwrap_or("\n");
    let mut column = 0;
    for (index, piece) in pieces.iter().enumerate() {
        if index > 0 && piece.starts_line() {
            ending = line_ending(&text[pieces[index - 1].range.end..]).unwrap_or(ending);
            written.push_str(ending);
            if piece.break_before == Break::BlankLine {
                written.push_str(ending);
            }
            column = 0;
        }
        written.extend(std::iter::repeat_n(' ', columns[index] - column));
        written.push_str(piece.text(text));
        column = piece.end(columns[index]);
    }
    written + line_ending(&text[last.range.end..]).unwrap_or(ending)
}

/// The first line ending in `text`.
fn line_ending(text: &str) -> Option<&str> {
    let rest = &text[text.find(['\n', '\r'])?..];
    Some(if rest.starts_with("\r\n") { &rest[..2] } else { &rest[..1] })
}
