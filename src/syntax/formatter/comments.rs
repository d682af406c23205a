//! Keeps trailing comments that were aligned by hand in one column, even where the code before them moves.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::pieces::{Break, Kind, Piece, lines};

/// `columns` has the new column of each piece.
pub(super) fn keep_aligned(pieces: &[Piece], columns: &mut [usize]) {
    let lines = lines(pieces);
    for paragraph in lines.chunk_by(|_, next| !pieces[next.start].starts_paragraph()) {
        // Where the indentation has been disturbed, the comments line up only as measured from their lines' starts.
        let from_margin = groups(pieces, paragraph, |_, comment| (0, comment.old_column));
        let from_start = groups(pieces, paragraph, |first, comment| {
            (columns[first], comment.old_column.wrapping_sub(pieces[first].old_column))
        });
        for group in if from_start.len() < from_margin.len() { from_start } else { from_margin } {
            if group.len() > 1 {
                align(pieces, &group, columns);
            }
        }
    }
    keep_continuations(pieces, &lines, columns);
}

fn trailing_comment(pieces: &[Piece], line: &Range<usize>) -> Option<usize> {
    let last = line.end - 1;
    if last > line.start && pieces[last].kind == Kind::Comment { Some(last) } else { None }
}

/// The trailing comments of some lines, grouped by a function of the line's first piece and the comment.
fn groups(
    pieces: &[Piece],
    lines: &[Range<usize>],
    key: impl Fn(usize, &Piece) -> (usize, usize),
) -> Vec<Vec<usize>> {
    let mut groups: FxHashMap<_, Vec<usize>> = FxHashMap::default();
    for line in lines {
        if let Some(comment) = trailing_comment(pieces, line) {
            groups.entry(key(line.start, &pieces[comment])).or_default().push(comment);
        }
    }
    groups.into_values().collect()
}

/// The column is as far from the longest line as it was.
fn align(pieces: &[Piece], comments: &[usize], columns: &mut [usize]) {
    let mut code_end = 0;
    let mut spaces = usize::MAX;
    for &comment in comments {
        code_end = code_end.max(pieces[comment - 1].end(columns[comment - 1]));
        spaces = spaces.min(pieces[comment].old_spaces);
    }
    let mut column = code_end + spaces;
    for &comment in comments {
        column = column.max(columns[comment]);
    }
    for &comment in comments {
        columns[comment] = column;
    }
}

/// A comment on a line of its own that starts right under a trailing comment continues it, and moves with it.
fn keep_continuations(pieces: &[Piece], lines: &[Range<usize>], columns: &mut [usize]) {
    let mut above: Option<usize> = None;
    for line in lines {
        let first = &pieces[line.start];
        let is_comment = line.len() == 1 && first.kind == Kind::Comment && first.break_before == Break::Line;
        match above {
            Some(comment) if is_comment && first.old_column == pieces[comment].old_column => {
                columns[line.start] = columns[comment];
            }
            _ => above = trailing_comment(pieces, line),
        }
    }
}
