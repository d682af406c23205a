//! Finds the tables that were aligned by hand, and gives their rows their own spacing back.
//!
//! A *block* is a run of lines with the same indentation, and a *column* is a set of cells in it that are in the same
//! slot of their rows and share an edge. The rows that have such cells are a table if most of their extra spaces
//! stand before those cells, and some column would be ragged without them. So stray spaces are removed, and so is
//! padding that is the same on every line.
//!
//! Edges are measured from the start of the row, so a table survives wrong indentation. A row keeps its spacing up to
//! its last aligned cell, so the same columns are found when the result is formatted again.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use unicode_width::UnicodeWidthStr;

use super::pieces::{Kind, Piece, lines};
use super::style::List;

/// A column goes on past one row that is out of line.
const MAX_ROWS_APART: usize = 2;

/// The pieces of a line, without a trailing comment.
struct Row {
    pieces: Range<usize>,
    /// The old column from which its edges are measured.
    origin: usize,
    indent: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Edge {
    Left,
    Right,
    DecimalPoint,
}

/// What a cell is in its row. Cells that are in different slots line up only by chance.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Slot<'t> {
    /// A value, after so many commas within its brackets.
    Value { depth: isize, commas: usize },
    /// A keyword or a sign, such as the `=` of a constant.
    Sign(&'t str),
}

struct Cell {
    row: usize,
    /// How many earlier rows have a cell in its slot.
    rank: usize,
    piece: usize,
    /// How far the author's spacing has moved it to the right.
    shift: isize,
}

/// Cells, by their slot, an edge, and how far that edge is from the origin of their row.
type Columns<'t> = FxHashMap<(Slot<'t>, Edge, usize), Vec<Cell>>;

/// For each row that has a cell in a column, the last piece of such a cell.
type Table = FxHashMap<usize, usize>;

pub(super) fn keep_tables(code: &str, pieces: &mut [Piece], lists: &[List]) {
    // The origin and the indentation of each row that `keep_first_column` has placed, by its first piece.
    let mut list_rows = FxHashMap::default();
    for list in lists {
        keep_first_column(code, pieces, list, &mut list_rows);
    }
    let mut block: Vec<Row> = Vec::new();
    let mut headings = FxHashSet::default();
    for line in lines(pieces) {
        if pieces[line.start].starts_paragraph() {
            keep_block(code, pieces, &std::mem::take(&mut block), &std::mem::take(&mut headings));
        }
        if line.len() == 1 && pieces[line.start].kind == Kind::Comment {
            add_headings(pieces[line.start].text(code), &mut headings);
            continue;
        }
        for row in rows_of_line(pieces, line, &list_rows) {
            if block.last().is_some_and(|last| last.indent != row.indent) {
                keep_block(code, pieces, &std::mem::take(&mut block), &headings);
            }
            block.push(row);
        }
    }
    keep_block(code, pieces, &block, &headings);
}

/// Keeps the two ways in which a list's rows may be aligned by their indentation: numbers that are flush right, and
/// rows that stand under a first row which follows `= [`.
fn keep_first_column(
    code: &str,
    pieces: &mut [Piece],
    list: &List,
    list_rows: &mut FxHashMap<usize, (usize, usize)>,
) {
    let Some((&first, later)) = list.items.split_first() else { return };
    let mut starts = vec![first];
    starts.extend(later.iter().filter(|&&item| pieces[item].starts_line()));
    let hangs = !pieces[first].starts_line();
    if starts.len() < 2 || (hangs && !may_hang(code, pieces, list, starts.len())) {
        return;
    }
    let is_shared = |edge| {
        let column = edge_of(code, pieces, first, edge);
        column.is_some() && starts.iter().all(|&start| edge_of(code, pieces, start, edge) == column)
    };
    let origin = starts.iter().map(|&start| pieces[start].old_column).min().unwrap_or(0);
    // Near a hanging list's bracket, plain indentation can make numbers flush right by chance.
    let open = &pieces[list.open];
    let may_be_chance = hangs && (open.starts_line() || origin < open.old_end());
    let are_numbers = starts.iter().all(|&start| pieces[unsigned(pieces, start)].kind == Kind::Number);
    let are_flush_right = are_numbers && (is_shared(Edge::Right) || is_shared(Edge::DecimalPoint));
    let are_aligned = is_shared(Edge::Left) || (are_flush_right && !may_be_chance);
    if !are_aligned {
        return;
    }
    if hangs {
        for piece in pieces[first..list.close].iter_mut().filter(|piece| piece.starts_line()) {
            piece.hangs_from = Some(list.open);
            piece.spaces = 0;
        }
    }
    for start in starts {
        pieces[start].spaces += pieces[start].old_column - origin;
        list_rows.insert(start, (origin, list.indent));
    }
}

/// Whether the list follows a `=`, and each of its later lines starts with one of its items.
fn may_hang(code: &str, pieces: &[Piece], list: &List, rows: usize) -> bool {
    if list.items[0] != list.open + 1 || pieces[list.open - 1].text(code) != "=" {
        return false;
    }
    let inside = &pieces[list.open + 1..list.close];
    let later_lines =
        inside.iter().filter(|piece| piece.starts_line() && piece.kind != Kind::Comment).count();
    later_lines == rows - 1
}

/// A line is one row, unless the first row of a list starts within it.
fn rows_of_line(
    pieces: &[Piece],
    line: Range<usize>,
    list_rows: &FxHashMap<usize, (usize, usize)>,
) -> Vec<Row> {
    let has_comment = pieces[line.end - 1].kind == Kind::Comment;
    let mut rows: Vec<Row> = Vec::new();
    let end = line.end - usize::from(has_comment);
    for (index, piece) in (line.start..).zip(&pieces[line.start..end]) {
        match (list_rows.get(&index), rows.last_mut()) {
            (Some(&(origin, indent)), _) => rows.push(Row { pieces: index..index + 1, origin, indent }),
            (None, Some(row)) => row.pieces.end += 1,
            (None, None) => {
                rows.push(Row { pieces: index..index + 1, origin: piece.old_column, indent: piece.spaces });
            }
        }
    }
    rows
}

/// Adds the edges of each word of a comment that has several spaces before it, as the heading of a column does.
fn add_headings(comment: &str, headings: &mut FxHashSet<(Edge, usize)>) {
    let mut column = 0;
    let mut follows_padding = false;
    for word in comment.split(' ') {
        if follows_padding && !word.is_empty() {
            headings.insert((Edge::Left, column));
            headings.insert((Edge::Right, column + word.width()));
        }
        follows_padding = word.is_empty();
        column += word.width() + 1;
    }
}

fn keep_block(code: &str, pieces: &mut [Piece], rows: &[Row], headings: &FxHashSet<(Edge, usize)>) {
    if !rows.iter().any(|row| after_first(pieces, row).iter().any(|piece| padding(piece) > 0)) {
        return;
    }
    let columns = columns(code, pieces, rows);
    let Some(mut table) = find_table(pieces, rows, &columns, headings) else { return };
    // Where a table's widest cells touch their commas, as in `[ 1,-2]`, a column may have no padding at all.
    for cells in columns.values() {
        let cells = with_neighbours(cells.iter().filter(|cell| table.contains_key(&cell.row)));
        let touches_comma =
            |cell: &&Cell| pieces[cell.piece - 1].kind == Kind::Comma && pieces[cell.piece].old_spaces == 0;
        if cells.iter().any(touches_comma) && !cells.iter().all(touches_comma) {
            add_column(pieces, &cells, &mut table);
        }
    }
    for (row, last) in table {
        for piece in &mut pieces[rows[row].pieces.start + 1..=last] {
            piece.spaces = piece.old_spaces;
        }
    }
}

fn find_table(
    pieces: &[Piece],
    rows: &[Row],
    columns: &Columns,
    headings: &FxHashSet<(Edge, usize)>,
) -> Option<Table> {
    let mut table = Table::default();
    let mut is_needed = false;
    let mut aligned = FxHashSet::default();
    for (&(_, edge, offset), cells) in columns {
        let cells = with_neighbours(cells.iter());
        if !cells.iter().any(|cell| padding(&pieces[cell.piece]) > 0) {
            continue;
        }
        let would_be_ragged =
            headings.contains(&(edge, offset)) || cells.iter().any(|cell| cell.shift != cells[0].shift);
        let is_uneven =
            cells.iter().any(|cell| padding(&pieces[cell.piece]) != padding(&pieces[cells[0].piece]));
        // The columns of a list may be wider than they need be.
        let is_in_list = |cell: &&Cell| matches!(pieces[cell.piece - 1].kind, Kind::Comma | Kind::Open);
        if would_be_ragged || is_uneven || cells.iter().any(is_in_list) {
            is_needed |= would_be_ragged;
            aligned.extend(cells.iter().map(|cell| cell.piece).filter(|&index| is_too_wide(&pieces[index])));
            add_column(pieces, &cells, &mut table);
        }
    }
    let mut too_wide = 0;
    for &row in table.keys() {
        too_wide += after_first(pieces, &rows[row]).iter().filter(|piece| is_too_wide(piece)).count();
    }
    // A few cells that an edit has pushed out of line do not cost the others their alignment.
    if is_needed && aligned.len() * 4 >= too_wide * 3 { Some(table) } else { None }
}

fn add_column(pieces: &[Piece], cells: &[&Cell], table: &mut Table) {
    for cell in cells {
        let last = table.entry(cell.row).or_insert(0);
        *last = unsigned(pieces, cell.piece).max(*last);
    }
}

/// The cells that line up with one nearby. Those that are far apart do so by chance.
fn with_neighbours<'c>(cells: impl Iterator<Item = &'c Cell>) -> Vec<&'c Cell> {
    let cells = Vec::from_iter(cells);
    let runs = cells.chunk_by(|above, below| below.rank - above.rank <= MAX_ROWS_APART);
    runs.filter(|run| run.len() > 1).flatten().copied().collect()
}

fn after_first<'p>(pieces: &'p [Piece], row: &Row) -> &'p [Piece] {
    &pieces[row.pieces.start + 1..row.pieces.end]
}

/// The spaces before a piece beyond the fewest that the style asks of a table, where one will do in place of a comma.
fn padding(piece: &Piece) -> isize {
    piece.old_spaces as isize - piece.spaces.min(1) as isize
}

/// Whether it has more spaces before it than it would have outside a table.
fn is_too_wide(piece: &Piece) -> bool {
    piece.old_spaces > piece.spaces
}

fn columns<'t>(code: &'t str, pieces: &[Piece], rows: &[Row]) -> Columns<'t> {
    let mut columns = Columns::default();
    // For each slot, the last row that has it, and that row's rank.
    let mut ranks = FxHashMap::default();
    for (number, row) in rows.iter().enumerate() {
        let mut shift = (pieces[row.pieces.start].old_column - row.origin) as isize;
        let mut depth = 0;
        let mut commas = 0;
        let mut outer_commas = Vec::new();
        for index in row.pieces.start + 1..row.pieces.end {
            let previous = &pieces[index - 1];
            match previous.kind {
                _ if previous.is_multiline => break,
                Kind::Comma => commas += 1,
                Kind::Open => {
                    depth += 1;
                    outer_commas.push(std::mem::take(&mut commas));
                }
                Kind::Close => {
                    depth -= 1;
                    commas = outer_commas.pop().unwrap_or(0);
                }
                _ => {}
            }
            let piece = &pieces[index];
            shift += padding(piece);
            if piece.kind == Kind::Comma || previous.kind == Kind::Negation {
                continue;
            }
            let is_sign = matches!(piece.kind, Kind::Sign | Kind::Close) || piece.text(code) == "{";
            let slot = if is_sign && previous.kind != Kind::Comma {
                Slot::Sign(piece.text(code))
            } else {
                Slot::Value { depth, commas }
            };
            let (last_row, rank) = ranks.entry(slot).or_insert((number, 0));
            *rank += usize::from(*last_row != number);
            *last_row = number;
            for edge in [Edge::Left, Edge::Right, Edge::DecimalPoint] {
                if let Some(column) = edge_of(code, pieces, index, edge) {
                    let cell = Cell { row: number, rank: *rank, piece: index, shift };
                    columns.entry((slot, edge, column - row.origin)).or_default().push(cell);
                }
            }
        }
    }
    columns
}

/// The old column of an edge of the cell that starts at `index`, if it has such an edge.
fn edge_of(code: &str, pieces: &[Piece], index: usize, edge: Edge) -> Option<usize> {
    if edge == Edge::Left {
        return Some(pieces[index].old_column);
    }
    let value = &pieces[unsigned(pieces, index)];
    match (edge, value.kind) {
        _ if value.is_multiline => None,
        (Edge::Right, Kind::Number | Kind::Value) => Some(value.old_end()),
        (Edge::DecimalPoint, Kind::Number) => {
            Some(value.old_column + value.text(code).split('.').next()?.len())
        }
        _ => None,
    }
}

/// The piece after a minus sign that touches it, or else the piece itself.
fn unsigned(pieces: &[Piece], index: usize) -> usize {
    let is_sign =
        pieces[index].kind == Kind::Negation && pieces[index + 1].range.start == pieces[index].range.end;
    if is_sign && pieces[index + 1].kind != Kind::Comment { index + 1 } else { index }
}
