//! Whole moves of Drop7 on a bitboard. This knows nothing of facts, and its caller supplies the random draws.

use super::bitboard::{Board, SIZE, cells};

/// The drops in a round.
pub(super) const ROUND: u64 = 5;
const RISE_BONUS: u64 = 17_000;
const CLEAR_BONUS: u64 = 70_000;

/// What a disc earns in each wave: floor(7 n^2.5), which is the integer square root of 49 n^5.
/// Every wave takes a disc, and a move meets at most a full board and one rise.
pub(super) const WAVE_POINTS: [u64; SIZE * SIZE + SIZE] = {
    let mut points = [0; SIZE * SIZE + SIZE];
    let mut wave = 0;
    while wave < points.len() {
        points[wave] = (49 * (wave as u64 + 1).pow(5)).isqrt();
        wave += 1;
    }
    points
};

/// A game between moves. Its board is settled.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct State {
    pub board: Board,
    pub drops: u64,
    pub points: u64,
    pub is_over: bool,
}

impl State {
    /// The rounds that have begun.
    pub fn rounds(&self) -> u64 {
        self.drops.div_ceil(ROUND)
    }

    /// The columns that are not full, from the left.
    #[inline]
    pub fn columns(&self) -> impl Iterator<Item = usize> + use<> {
        cells(self.board.openings()).map(|(_, column)| column)
    }

    /// The column of the legal move with this index.
    #[inline]
    pub fn column_at(&self, index: usize) -> usize {
        if self.board.has_full_column() {
            self.columns().nth(index).expect("the index is that of a legal move")
        } else {
            index
        }
    }

    /// Drops a disc into a column that is not full. `draw` numbers each blank that opens.
    #[inline]
    pub fn play(&mut self, column: usize, number: u8, draw: impl FnMut() -> u8) {
        self.play_observed(column, number, draw, |_| ());
    }

    /// As [`play`](Self::play), and gives `on_wave` the discs that vanish in each wave.
    #[inline]
    pub fn play_observed(
        &mut self,
        column: usize,
        number: u8,
        mut draw: impl FnMut() -> u8,
        mut on_wave: impl FnMut(u64),
    ) {
        debug_assert!(!self.is_over && self.board.height(column) < SIZE);
        self.board.set(self.board.height(column), column, number);
        self.drops += 1;
        let mut waves = 0;
        let mut is_rise_due = self.drops.is_multiple_of(ROUND);
        loop {
            let matches = self.board.matches();
            if matches != 0 {
                on_wave(matches);
                self.board.wave(matches, &mut draw);
                self.points += u64::from(matches.count_ones()) * WAVE_POINTS[waves];
                if self.board.occupied() == 0 {
                    self.points += CLEAR_BONUS;
                }
                waves += 1;
            } else if is_rise_due && !self.board.has_full_column() {
                self.board.rise();
                self.points += RISE_BONUS;
                is_rise_due = false;
            } else {
                break;
            }
        }
        self.is_over = is_rise_due || self.board.openings() == 0;
    }

    /// Drops discs at random until the game is over, starting with the one in hand if there is one.
    /// `chance(n)` and `pick(n)` are uniform in `0..n`: one numbers the discs, and the other picks the columns.
    pub fn play_out(
        mut self,
        mut hand: Option<u8>,
        mut chance: impl FnMut(usize) -> usize,
        mut pick: impl FnMut(usize) -> usize,
    ) -> Self {
        while !self.is_over {
            let number = hand.take().unwrap_or_else(|| random_number(&mut chance));
            let legal = if self.board.has_full_column() { self.columns().count() } else { SIZE };
            let column = self.column_at(pick(legal));
            self.play(column, number, || random_number(&mut chance));
        }
        self
    }
}

/// The number of a disc that is dealt or opened. `below(n)` is uniform in `0..n`.
#[inline]
pub(crate) fn random_number(below: impl FnOnce(usize) -> usize) -> u8 {
    below(SIZE) as u8 + 1
}
