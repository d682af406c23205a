//! The features of a settled board that `features` weighs, counted on bitboards.

use super::bitboard::{BOTTOM_ROW, Board, CRACKED, SIZE, SOLID};
use super::simulator::State;

pub(super) type Feature = fn(&State) -> i32;

/// Each `native` function of `rules/drop7/features.rules`, by name. They read only the board.
pub(super) const FEATURES: &[(&str, Feature)] = &[
    ("numbered", |state| count(numbered(&state.board))),
    ("solid", |state| count(state.board.showing(SOLID))),
    ("cracked", |state| count(state.board.showing(CRACKED))),
    ("blank_altitude", |state| {
        (1..SIZE).map(|row| row as i32 * count(state.board.blanks() & BOTTOM_ROW << row)).sum()
    }),
    ("squared_heights", |state| heights(&state.board).iter().map(|height| height * height).sum()),
    ("roughness", |state| heights(&state.board).windows(2).map(|pair| (pair[0] - pair[1]).abs()).sum()),
    ("full_columns", |state| SIZE as i32 - count(state.board.openings())),
    ("buried", |state| count(state.board.under_height())),
    ("trapped", |state| count(trapped(&state.board))),
    ("paired_ones", |state| {
        let ones = state.board.showing(1);
        count(ones & ones >> 1) + count(ones & ones >> 8)
    }),
    ("ripe_in_column", |state| count(ripe_in_column(&state.board))),
    ("ripe_in_row", |state| count(ripe_in_row(&state.board))),
    ("threatened_blanks", |State { board, .. }| {
        blanks_beside(board, ripe_in_column(board) | ripe_in_row(board))
    }),
    ("reachable_blanks", |State { board, .. }| blanks_beside(board, numbered(board) & !trapped(board))),
];

#[cfg(feature = "cli")]
pub(super) fn named(name: &str) -> Option<Feature> {
    FEATURES.iter().find(|(known, _)| *known == name).map(|&(_, feature)| feature)
}

fn count(cells: u64) -> i32 {
    cells.count_ones() as i32
}

fn heights(board: &Board) -> [i32; SIZE] {
    std::array::from_fn(|column| board.height(column) as i32)
}

fn numbered(board: &Board) -> u64 {
    board.occupied() & !board.blanks()
}

fn trapped(board: &Board) -> u64 {
    board.under_height() & board.under_run()
}

fn blanks_beside(board: &Board, cells: u64) -> i32 {
    count(board.blanks() & (cells >> 1 | cells << 1 | cells >> 8 | cells << 8))
}

/// The row and column where a disc would land, for each column that is not full.
fn landings(board: &Board) -> impl Iterator<Item = (usize, usize)> {
    (0..SIZE).map(|column| (board.height(column), column)).filter(|&(row, _)| row < SIZE)
}

/// The discs whose number is one more than their column's height.
fn ripe_in_column(board: &Board) -> u64 {
    let mut ripe = 0;
    for (row, column) in landings(board) {
        ripe |= board.showing(row as u8 + 1) & (0xFF << (8 * column));
    }
    ripe
}

/// The discs whose number is the length that one more disc would give their run.
fn ripe_in_row(board: &Board) -> u64 {
    let mut ripe = 0;
    for (row, column) in landings(board) {
        // With a whole byte of ones for each disc in the row, a run is a stretch of ones.
        let line = ((board.occupied() >> row & BOTTOM_ROW) | 1 << (8 * column)) * 0xFF;
        let left = (line << (56 - 8 * column)).leading_ones() as usize / 8 - 1;
        let length = left + (line >> (8 * column)).trailing_ones() as usize / 8;
        let run = BOTTOM_ROW >> (8 * (SIZE - length)) << (8 * (column - left) + row);
        ripe |= board.showing(length as u8) & run;
    }
    ripe
}
