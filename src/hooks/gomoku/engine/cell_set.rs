//! A set of cells, a bit each.

/// The index of a cell of the board or of its margin, in reading order. It is a plain number, since
/// the search steps along a line by adding offsets to it.
pub type Cell = usize;

/// A two-level bitset.
#[derive(Clone)]
pub struct CellSet {
    words: Vec<u64>,
    /// A bit for each word that is not 0, so that a sparse set is quick to list.
    occupied: u64,
}

impl CellSet {
    pub const CAPACITY: usize = 64 * 64;

    pub fn new(cells: usize) -> Self {
        Self { words: vec![0; cells.div_ceil(64)], occupied: 0 }
    }

    #[inline]
    pub fn toggle(&mut self, cell: Cell) {
        let index = cell / 64;
        let word = &mut self.words[index];
        *word ^= 1 << (cell % 64);
        self.occupied = self.occupied & !(1 << index) | u64::from(*word != 0) << index;
    }

    #[inline]
    pub fn insert(&mut self, cell: Cell) {
        self.words[cell / 64] |= 1 << (cell % 64);
        self.occupied |= 1 << (cell / 64);
    }

    /// Inserts `length` cells in a row, which must be fewer than 64.
    #[inline]
    pub fn insert_run(&mut self, first: Cell, length: usize) {
        let index = first / 64;
        let run = ((1u128 << length) - 1) << (first % 64);
        self.words[index] |= run as u64;
        self.occupied |= 1 << index;
        if run >> 64 != 0 {
            self.words[index + 1] |= (run >> 64) as u64;
            self.occupied |= 2 << index;
        }
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.words.copy_from_slice(&other.words);
        self.occupied = other.occupied;
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.occupied == 0
    }

    #[inline]
    pub fn first(&self) -> Option<Cell> {
        self.iter().next()
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = Cell> {
        let mut occupied = self.occupied;
        let mut index = 0;
        let mut word = 0;
        std::iter::from_fn(move || {
            if word == 0 {
                index = take_lowest(&mut occupied)?;
                word = self.words[index];
            }
            Some(index * 64 + take_lowest(&mut word)?)
        })
    }
}

#[inline]
fn take_lowest(bits: &mut u64) -> Option<usize> {
    if *bits == 0 {
        return None;
    }
    let lowest = bits.trailing_zeros() as usize;
    *bits &= *bits - 1;
    Some(lowest)
}
