//! Drop7's board in four words, so that a wave handles all 49 cells at once.
//!
//! A set of cells is a `u64` with a byte for each column and a bit for each row, both from 0 at the
//! bottom left. Ascending bits therefore go by column and then row, the order in which blanks open.

/// The board is this many cells wide and high.
pub(crate) const SIZE: usize = 7;

/// The faces of the two sorts of blank.
pub(super) const SOLID: u8 = 8;
pub(super) const CRACKED: u8 = 9;

pub(super) const BOTTOM_ROW: u64 = 0x0001_0101_0101_0101;
const TOP_ROW: u64 = BOTTOM_ROW << (SIZE - 1);
const EVERY_CELL: u64 = BOTTOM_ROW * 0x7F;

/// A bit-sliced bitboard. A cell's *face* is 0 if it is empty, a disc's number, 8 for a solid blank or 9 for a
/// cracked one.
///
/// Plane `i` is the set of cells whose face has bit `i` set. So plane 3 is the blanks, and a blank that is also in
/// plane 0 is cracked. Heights and run lengths are sliced the same way, so a few bitwise operations compare every
/// disc's number with them at once.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Board {
    planes: [u64; 4],
}

/// The row and column of each cell in a set, by column and then row.
#[inline]
pub(crate) fn cells(mut set: u64) -> impl Iterator<Item = (usize, usize)> {
    std::iter::from_fn(move || {
        if set == 0 {
            return None;
        }
        let bit = set.trailing_zeros() as usize;
        set &= set - 1;
        Some((bit % 8, bit / 8))
    })
}

impl Board {
    #[inline]
    pub fn face(&self, row: usize, column: usize) -> u8 {
        (0..4).map(|i| ((self.planes[i] >> (8 * column + row) & 1) as u8) << i).sum()
    }

    #[inline]
    pub fn set(&mut self, row: usize, column: usize, face: u8) {
        let bit = 8 * column + row;
        for (i, plane) in self.planes.iter_mut().enumerate() {
            *plane = *plane & !(1 << bit) | u64::from(face >> i & 1) << bit;
        }
    }

    /// The faces of a column, from the bottom.
    #[inline]
    pub fn faces(&self, column: usize) -> [u8; 8] {
        // The product has a copy of the column every seven bits, so byte `n` starts with bit `n` of a copy.
        let spread = |plane: u64| ((plane >> (8 * column) & 0x7F) * 0x0408_1020_4081) & BOTTOM_ROW;
        (0..4).fold(0, |faces, i| faces | spread(self.planes[i]) << i).to_le_bytes()
    }

    /// The cells that hold a disc.
    #[inline]
    pub fn occupied(&self) -> u64 {
        self.planes.iter().fold(0, |all, plane| all | plane)
    }

    /// The cells that hold a blank, solid or cracked.
    #[inline]
    pub fn blanks(&self) -> u64 {
        self.planes[3]
    }

    /// The cells that hold a disc with this face, which is not 0.
    #[inline]
    pub fn showing(&self, face: u8) -> u64 {
        let mut cells = !0;
        for (i, plane) in self.planes.into_iter().enumerate() {
            cells &= if face >> i & 1 == 1 { plane } else { !plane };
        }
        cells
    }

    /// The numbered discs that are less than their column's height.
    #[inline]
    pub fn under_height(&self) -> u64 {
        self.less_than(heights(self.occupied()))
    }

    /// The numbered discs that are less than their run's length.
    #[inline]
    pub fn under_run(&self) -> u64 {
        self.less_than(run_lengths(self.occupied()))
    }

    /// The numbered discs that are less than a bit-sliced size. The highest digit in which the two differ decides.
    #[inline]
    fn less_than(&self, size: [u64; 3]) -> u64 {
        let mut less = 0;
        for (number_digit, size_digit) in self.planes.into_iter().zip(size) {
            let digit_is_less = !number_digit & size_digit;
            let digits_are_equal = !(number_digit ^ size_digit);
            less = digit_is_less | (digits_are_equal & less);
        }
        self.occupied() & !self.blanks() & less
    }

    /// The cells in which two boards differ.
    #[inline]
    pub fn difference(&self, other: &Self) -> u64 {
        (0..4).fold(0, |all, i| all | self.planes[i] ^ other.planes[i])
    }

    #[inline]
    pub fn height(&self, column: usize) -> usize {
        (self.occupied() >> (8 * column)).trailing_ones() as usize
    }

    /// The top cell of each column that has room for a disc.
    #[inline]
    pub fn openings(&self) -> u64 {
        TOP_ROW & !self.occupied()
    }

    #[inline]
    pub fn has_full_column(&self) -> bool {
        self.openings() != TOP_ROW
    }

    /// Whether no disc would fall or match.
    #[inline]
    pub fn is_settled(&self) -> bool {
        let occupied = self.occupied();
        let gaps_under_discs = (occupied >> 1) & EVERY_CELL & !occupied;
        gaps_under_discs == 0 && self.matches() == 0
    }

    /// The numbered discs that equal their column's height or their run's length.
    #[inline]
    pub fn matches(&self) -> u64 {
        let [ones, twos, fours, blanks] = self.planes;
        let occupied = self.occupied();
        let differs = |size: [u64; 3]| (ones ^ size[0]) | (twos ^ size[1]) | (fours ^ size[2]);
        occupied & !blanks & !(differs(heights(occupied)) & differs(run_lengths(occupied)))
    }

    /// Plays out one wave, in which these discs vanish. `draw` numbers each blank that opens.
    #[inline]
    pub fn wave(&mut self, vanishing: u64, draw: &mut impl FnMut() -> u8) {
        let below = vanishing >> 1;
        let above = vanishing << 1;
        let left = vanishing >> 8;
        let right = vanishing << 8;
        let hit = self.planes[3] & (below | above | left | right);
        let hit_twice = (below & above) | (left & right) | ((below | above) & (left | right));
        let opened = hit & (self.planes[0] | hit_twice);
        self.planes[0] |= hit;
        for (row, column) in cells(opened) {
            self.set(row, column, draw());
        }
        self.remove(vanishing);
    }

    /// Empties these cells, and lets the discs above them fall. Each pass closes the lowest gap in every column.
    #[inline]
    fn remove(&mut self, mut gone: u64) {
        while gone != 0 {
            // A column's spare bit stops the borrow from reaching the next column.
            let stops = gone | TOP_ROW << 1;
            let staying = (stops - BOTTOM_ROW) & !stops;
            let falling = EVERY_CELL & !staying;
            self.planes = self.planes.map(|plane| (plane & staying) | (plane >> 1 & falling));
            gone = gone >> 1 & falling;
        }
    }

    /// Pushes a row of solid blanks in from below. No column may be full.
    #[inline]
    pub fn rise(&mut self) {
        self.planes = self.planes.map(|plane| plane << 1);
        self.planes[3] |= BOTTOM_ROW;
    }
}

/// For every cell, the binary digits of its column's height.
#[inline]
fn heights(occupied: u64) -> [u64; 3] {
    // Counting up a column, the digit worth `step` flips at every `step`th disc.
    [1, 2, 4].map(|step| {
        let digit = (1..=SIZE / step).fold(0, |digit, flip| digit ^ occupied >> (step * flip - 1));
        (digit & BOTTOM_ROW) * 0x7F
    })
}

/// For every disc, the binary digits of its run's length.
#[inline]
fn run_lengths(occupied: u64) -> [u64; 3] {
    let mut starts = occupied & !(occupied << 8);
    // Item `n` has the leftmost cell of each run that is longer than `n`.
    let mut longer = [0; SIZE + 1];
    for (n, runs) in longer.iter_mut().enumerate() {
        starts &= occupied >> (8 * n);
        *runs = starts;
    }
    let mut digits = [0; 3];
    for length in 1..=SIZE {
        // Runs do not overlap, so multiplying spreads each start across its run without a carry.
        let runs = (longer[length - 1] ^ longer[length]) * (BOTTOM_ROW >> (8 * (SIZE - length)));
        for (i, digit) in digits.iter_mut().enumerate() {
            *digit |= if length >> i & 1 == 1 { runs } else { 0 };
        }
    }
    digits
}
