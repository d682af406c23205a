//! The features of `rules/drop7/learn/champion.rules`, from a bitboard.

use super::bitboard::{Board, CRACKED, SIZE, SOLID, cells};
use super::efforts::{Column, Efforts, NEVER, Number};
use super::feature_extractor::{Feature, View, digit, mixed_radix, sort};

pub(super) struct ChampionView {
    bitboard: Board,
    board: Efforts,
    /// How many drops of the round have been made.
    drop: u8,
}

impl View for ChampionView {
    const FEATURES: &[(&str, Feature<Self>)] = &[
        ("standing", |view, start, active| view.for_numbers(start, active, standing)),
        ("prospects", |view, start, active| view.for_numbers(start, active, prospects)),
        ("company", |view, start, active| view.for_numbers(start, active, company)),
        ("flanked", |view, start, active| view.for_numbers(start, active, flanked)),
        ("stretch", |view, start, active| view.for_numbers(start, active, stretch)),
        ("between", |view, start, active| view.for_numbers(start, active, between)),
        ("footing", |view, start, active| view.for_numbers(start, active, footing)),
        ("covered", |view, start, active| view.for_numbers(start, active, covered)),
        ("threatened", |view, start, active| {
            view.for_cells(view.blanks_by_numbers(), start, active, threatened)
        }),
        ("blank_at", |view, start, active| view.for_cells(view.bitboard.blanks(), start, active, blank_at)),
        ("column_effort", |view, start, active| view.for_columns(start, active, column_effort)),
        ("column_numbers", |view, start, active| view.for_columns(start, active, column_numbers)),
        ("column_top", |view, start, active| view.for_columns(start, active, column_top)),
    ];

    #[inline]
    fn new(bitboard: &Board, drop: u8) -> Self {
        Self { bitboard: *bitboard, board: Efforts::new(bitboard), drop }
    }
}

impl ChampionView {
    #[inline]
    fn for_numbers(&self, start: u32, active: &mut Vec<u32>, offset: impl Fn(&Efforts, &Number) -> u32) {
        active.extend(self.board.numbers().iter().map(|number| start + offset(&self.board, number)));
    }

    /// `offset` is given a row and a column.
    #[inline]
    fn for_cells(
        &self,
        set: u64,
        start: u32,
        active: &mut Vec<u32>,
        offset: impl Fn(&Efforts, u8, u8) -> u32,
    ) {
        for (row, column) in cells(set) {
            active.push(start + offset(&self.board, row as u8 + 1, column as u8 + 1));
        }
    }

    #[inline]
    fn for_columns(&self, start: u32, active: &mut Vec<u32>, offset: impl Fn(&Self, u8) -> u32) {
        active.extend((0..SIZE as u8).map(|column| start + offset(self, column + 1)));
    }

    #[inline]
    fn blanks_by_numbers(&self) -> u64 {
        let numbers = self.bitboard.occupied() & !self.bitboard.blanks();
        self.bitboard.blanks() & (numbers << 1 | numbers >> 1 | numbers << 8 | numbers >> 8)
    }
}

#[inline]
fn either_way(a: u8, b: u8) -> u8 {
    a.max(b) * (a.max(b) + 1) / 2 + a.min(b)
}

#[inline]
fn from_edge(column: u8) -> u8 {
    column.min(SIZE as u8 + 1 - column)
}

#[inline]
fn standing(_: &Efforts, number: &Number) -> u32 {
    mixed_radix([
        digit(number.face, 1..=7),
        digit(number.height, 1..=7),
        digit(number.run.length, 1..=7),
        digit(number.row, 1..=7),
    ])
}

#[inline]
fn prospects(board: &Efforts, number: &Number) -> u32 {
    let &Number { row, column, .. } = number;
    let neighbours = [(row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)]
        .map(|(row, column)| board.faces.at(row, column));
    let touching = |face| neighbours.iter().map(|&other| u8::from(other == face)).sum::<u8>().min(2);
    // The gap is from -3 to 4, and this is 3 more.
    let gap = (number.face + 3).saturating_sub(number.height).min(7);
    mixed_radix([
        digit(gap, 0..=7),
        digit(number.drops.min(3), 0..=3),
        digit(number.removals.min(2), 0..=2),
        digit(touching(SOLID), 0..=2),
        digit(touching(CRACKED), 0..=2),
        digit(u8::from(row == number.height), 0..=1),
    ])
}

#[inline]
fn company(board: &Efforts, number: &Number) -> u32 {
    mixed_radix([
        digit(number.face, 1..=7),
        digit(number.height, 1..=7),
        digit(number.effort, 1..=4),
        digit(board.effort_of_others(number), 1..=NEVER),
    ])
}

#[inline]
fn flanked(board: &Efforts, number: &Number) -> u32 {
    let obstacle = |column| {
        let Column { height, least_effort, .. } = board.column(column);
        u8::from(height >= number.row) * (1 + least_effort / 2) + u8::from(height > number.row) * 3
    };
    mixed_radix([
        digit(number.face, 1..=7),
        digit(either_way(obstacle(number.column - 1), obstacle(number.column + 1)), 0..=27),
        digit(number.drops.min(2), 0..=2),
        digit(number.removals.min(2), 0..=2),
    ])
}

#[inline]
fn stretch(board: &Efforts, number: &Number) -> u32 {
    let drops_to_reach =
        |column| (number.row - board.column(column).height).min(3) * u8::from((1..=7).contains(&column));
    let run = number.run;
    mixed_radix([
        digit(number.face, 1..=7),
        digit(from_edge(number.column), 1..=4),
        digit(run.length, 1..=7),
        digit(either_way(drops_to_reach(run.first - 1), drops_to_reach(run.first + run.length)), 0..=9),
    ])
}

#[inline]
fn between(board: &Efforts, number: &Number) -> u32 {
    let left = board.faces.at(number.row, number.column - 1);
    let right = board.faces.at(number.row, number.column + 1);
    mixed_radix([
        digit(number.face, 1..=7),
        digit(number.effort, 1..=4),
        digit(either_way(left, right), 0..=54),
    ])
}

#[inline]
fn footing(board: &Efforts, number: &Number) -> u32 {
    let run_below = u8::from(number.row > 1) * board.run(number.row.max(2) - 1, number.column).length;
    mixed_radix([
        digit(number.face, 1..=7),
        digit(number.run.length, 1..=7),
        digit(run_below, 0..=7),
        digit(board.effort_of_others(number), 1..=NEVER),
    ])
}

#[inline]
fn covered(board: &Efforts, number: &Number) -> u32 {
    mixed_radix([
        digit(number.face, 1..=7),
        digit(number.height, 1..=7),
        digit(board.faces.at(number.row + 1, number.column), 0..=CRACKED),
        sort(board.faces.at(number.row - 1, number.column)),
    ])
}

#[inline]
fn threatened(board: &Efforts, row: u8, column: u8) -> u32 {
    let effort = |row, column| board.efforts.at(row, column);
    mixed_radix([
        digit(board.faces.at(row, column), SOLID..=CRACKED),
        digit(effort(row - 1, column), 1..=NEVER),
        digit(effort(row + 1, column), 1..=NEVER),
        digit(either_way(effort(row, column - 1) - 1, effort(row, column + 1) - 1), 0..=14),
        digit(u8::from(row == board.column(column).height), 0..=1),
    ])
}

#[inline]
fn blank_at(board: &Efforts, row: u8, column: u8) -> u32 {
    mixed_radix([
        digit(board.faces.at(row, column), SOLID..=CRACKED),
        digit(row, 1..=7),
        digit(board.column(column).height, 1..=7),
        digit(from_edge(column), 1..=4),
    ])
}

#[inline]
fn column_effort(view: &ChampionView, column: u8) -> u32 {
    let Column { height, least_effort, .. } = view.board.column(column);
    mixed_radix([
        digit(height, 0..=7),
        digit(least_effort, 1..=NEVER),
        digit(view.drop, 0..=4),
        digit(from_edge(column), 1..=4),
    ])
}

#[inline]
fn column_numbers(view: &ChampionView, column: u8) -> u32 {
    let Column { height, numbers, .. } = view.board.column(column);
    mixed_radix([digit(height, 0..=7), digit(numbers, 0..=127)])
}

#[inline]
fn column_top(view: &ChampionView, column: u8) -> u32 {
    let height = view.board.column(column).height;
    mixed_radix([
        digit(height, 0..=7),
        digit(view.board.faces.at(height, column), 0..=CRACKED),
        sort(view.board.faces.at(height.saturating_sub(1), column)),
        digit(from_edge(column), 1..=4),
    ])
}
