//! Converts between offsets in a `Source` and positions in the text that an editor has.
//!
//! The two differ. A source has no byte-order mark and no carriage returns, and its accents are composed. An editor
//! keeps all of these, and counts columns in UTF-16 code units.

use std::iter::once;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use unicode_normalization::char::canonical_combining_class;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

/// Both count from 0.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Position {
    pub line: usize,
    pub character: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct TextRange {
    pub start: Position,
    pub end: Position,
}

/// The text as a list of runs. The last run is empty, and marks the end.
pub(crate) struct EditorText(Vec<Run>);

/// ASCII characters within a line; or a line break; or one other character with the accents that follow it.
struct Run {
    offset: usize,
    position: Position,
    /// How many characters are one byte in the source and one column in the editor. 0 unless the run is ASCII.
    plain_length: usize,
}

impl EditorText {
    pub fn new(text: &str) -> Self {
        let mut rest = text.trim_start_matches('\u{feff}');
        let mut position = Position { line: 0, character: text[..text.len() - rest.len()].chars().count() };
        let mut offset = 0;
        let mut runs: Vec<Run> = Vec::new();
        while !rest.is_empty() {
            if let Some(next_line) = rest.strip_prefix("\r\n").or(rest.strip_prefix(['\r', '\n'])) {
                runs.push(Run { offset, position, plain_length: 0 });
                offset += 1;
                position = Position { line: position.line + 1, character: 0 };
                rest = next_line;
                continue;
            }
            let (run, after) = rest.split_at(run_length(rest));
            if run.is_ascii() {
                runs.push(Run { offset, position, plain_length: run.len() });
                offset += run.len();
            } else {
                runs.push(Run { offset, position, plain_length: 0 });
                offset += run.nfc().map(char::len_utf8).sum::<usize>();
            }
            position.character += run.encode_utf16().count();
            rest = after;
        }
        runs.push(Run { offset, position, plain_length: 0 });
        Self(runs)
    }

    pub fn position(&self, offset: usize) -> Position {
        let run = &self.0[self.0.partition_point(|run| run.offset <= offset) - 1];
        let character = run.position.character + (offset - run.offset).min(run.plain_length);
        Position { character, ..run.position }
    }

    pub fn range(&self, range: Range<usize>) -> TextRange {
        TextRange { start: self.position(range.start), end: self.position(range.end) }
    }

    pub fn end(&self) -> Position {
        self.position(usize::MAX)
    }

    /// A position past the end of its line means the end of that line.
    pub fn offset(&self, position: Position) -> usize {
        let run = &self.0[self.0.partition_point(|run| run.position <= position).saturating_sub(1)];
        run.offset + position.character.saturating_sub(run.position.character).min(run.plain_length)
    }
}

/// The length of the run that `text` starts with, which is not a line break.
fn run_length(text: &str) -> usize {
    let mut ascii = text.find(|c: char| !c.is_ascii() || c == '\r' || c == '\n').unwrap_or(text.len());
    // A letter with an accent after it belongs to the next run.
    if text[ascii..].starts_with(may_join_previous) {
        ascii = ascii.saturating_sub(1);
    }
    if ascii > 0 {
        return ascii;
    }
    for (offset, character) in text.char_indices().skip(1) {
        if !may_join_previous(character) {
            return offset;
        }
    }
    text.len()
}

/// Whether normalising could merge this character with the one before it, or change their order.
fn may_join_previous(character: char) -> bool {
    let first = once(character).nfd().next().unwrap_or(character);
    canonical_combining_class(first) != 0 || is_nfc_quick(once(first)) == IsNormalized::Maybe
}
