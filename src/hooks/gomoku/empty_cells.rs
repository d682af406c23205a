//! The empty cells, in the order of the legal moves. A random player asks for the k-th of them on every turn,
//! so finding and removing it takes no branch and shifts no list.

/// How many columns share a segment: the offsets of that many fit in one `u64`.
const SEGMENT: usize = 16;

/// An order-statistic set, which finds and removes its k-th item.
///
/// The board's rows are cut into `SEGMENTS` segments: 16 for a board of 16, or 64 for one of 32. Prefix sums find
/// the segment that holds the k-th empty cell, and the segment lists its own empty cells in one word.
#[derive(Clone)]
pub(super) struct EmptyCells<const SEGMENTS: usize> {
    /// Each segment's empty cells, four bits each, lowest first.
    offsets: [u64; SEGMENTS],
    /// How many empty cells come before each segment.
    before: [i16; SEGMENTS],
    count: usize,
}

impl<const SEGMENTS: usize> EmptyCells<SEGMENTS> {
    const PER_ROW: usize = (SEGMENTS / SEGMENT).isqrt();

    /// The widest board that fits.
    pub const WIDTH: usize = Self::PER_ROW * SEGMENT;

    /// From a bit for each empty cell of each row.
    pub fn new(rows: &[u32]) -> Self {
        let mut empty_cells = Self { offsets: [0; SEGMENTS], before: [0; SEGMENTS], count: 0 };
        for segment in 0..SEGMENTS {
            empty_cells.before[segment] = empty_cells.count as i16;
            let row = rows.get(segment / Self::PER_ROW).copied().unwrap_or(0);
            let empty = (row >> (segment % Self::PER_ROW * SEGMENT)) as u16;
            empty_cells.offsets[segment] = offsets_of(empty);
            empty_cells.count += empty.count_ones() as usize;
        }
        empty_cells
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// Removes the cell at `index`, which must be below the count, and gives its row and column from 0.
    #[inline]
    pub fn take(&mut self, index: usize) -> (usize, usize) {
        let mut later = 0;
        for before in &mut self.before {
            let is_later = i16::from(*before > index as i16);
            *before -= is_later;
            later += is_later;
        }
        let segment = (SEGMENTS - 1 - later as usize) % SEGMENTS;
        let offsets = self.offsets[segment];
        let index = index - self.before[segment] as usize;
        self.offsets[segment] = remove_offset(offsets, index);
        self.count -= 1;
        let offset = (offsets >> (4 * index) & 0xf) as usize;
        (segment / Self::PER_ROW, segment % Self::PER_ROW * SEGMENT + offset)
    }
}

/// The offsets of the set bits, four bits each; any bits above those are junk. A segment with no stone needs no loop.
fn offsets_of(empty: u16) -> u64 {
    let mut taken = !empty & (u32::from(u16::MAX) >> empty.leading_zeros()) as u16;
    let mut offsets = 0xfedc_ba98_7654_3210;
    // From the top, so that each offset is still at its own index when it is removed.
    while let Some(highest) = taken.checked_ilog2() {
        offsets = remove_offset(offsets, highest as usize);
        taken ^= 1 << highest;
    }
    offsets
}

#[inline]
fn remove_offset(offsets: u64, index: usize) -> u64 {
    let lower = (1 << (4 * index)) - 1;
    offsets & lower | offsets >> 4 & !lower
}

#[cfg(test)]
mod tests {
    use super::EmptyCells;
    use crate::eval::Stream;

    fn agrees_with_a_list<const SEGMENTS: usize>(seed: u64) {
        let width = EmptyCells::<SEGMENTS>::WIDTH;
        let mut random = Stream::new(&[seed]);
        let rows: Vec<u32> =
            (0..width).map(|_| [0, u32::MAX, random.seed() as u32][random.below(3)]).collect();
        let cells = (0..width).flat_map(|row| (0..width).map(move |col| (row, col)));
        let mut list: Vec<_> = cells.filter(|&(row, col)| rows[row] >> col & 1 == 1).collect();
        let mut empty_cells = EmptyCells::<SEGMENTS>::new(&rows);
        while !list.is_empty() {
            assert_eq!(empty_cells.count(), list.len());
            let index = random.below(list.len());
            assert_eq!(empty_cells.take(index), list.remove(index));
        }
    }

    #[test]
    fn cells_are_taken_as_from_a_list() {
        for seed in 0..20 {
            agrees_with_a_list::<16>(seed);
            agrees_with_a_list::<64>(seed);
        }
    }
}
