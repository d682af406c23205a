//! The empty cells, in the order of the legal moves. A random player asks for the k-th of them on every turn,
//! so finding and removing it takes no branch and shifts no list.

/// How many columns share a segment: the offsets of that many fit in one `u64`.
const SEGMENT: usize = 16;

/// A square board cut into `SEGMENTS` pieces of rows: 16 for a board of 16, or 64 for one of 32.
#[derive(Clone)]
pub(super) struct Vacancies<const SEGMENTS: usize> {
    /// Each segment's empty cells, four bits each, lowest first.
    offsets: [u64; SEGMENTS],
    /// How many empty cells come before each segment.
    before: [i16; SEGMENTS],
    count: usize,
}

impl<const SEGMENTS: usize> Vacancies<SEGMENTS> {
    const PER_ROW: usize = (SEGMENTS / SEGMENT).isqrt();

    /// The widest board that fits.
    pub const WIDTH: usize = Self::PER_ROW * SEGMENT;

    /// From a bit for each empty cell of each row.
    pub fn new(rows: &[u32]) -> Self {
        let mut vacancies = Self { offsets: [0; SEGMENTS], before: [0; SEGMENTS], count: 0 };
        for segment in 0..SEGMENTS {
            vacancies.before[segment] = vacancies.count as i16;
            let row = rows.get(segment / Self::PER_ROW).copied().unwrap_or(0);
            let empty = (row >> (segment % Self::PER_ROW * SEGMENT)) as u16;
            vacancies.offsets[segment] = offsets_of(empty);
            vacancies.count += empty.count_ones() as usize;
        }
        vacancies
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// Removes the cell at `place`, which must be below the count, and gives its row and column from 0.
    #[inline]
    pub fn take(&mut self, place: usize) -> (usize, usize) {
        let mut later = 0;
        for before in &mut self.before {
            let is_later = i16::from(*before > place as i16);
            *before -= is_later;
            later += is_later;
        }
        let segment = (SEGMENTS - 1 - later as usize) % SEGMENTS;
        let offsets = self.offsets[segment];
        let place = place - self.before[segment] as usize;
        self.offsets[segment] = without(offsets, place);
        self.count -= 1;
        (segment / Self::PER_ROW, segment % Self::PER_ROW * SEGMENT + (offsets >> (4 * place) & 0xf) as usize)
    }
}

/// The places of the set bits, and after them anything. An untouched segment needs no loop.
fn offsets_of(empty: u16) -> u64 {
    let mut taken = !empty & (u32::from(u16::MAX) >> empty.leading_zeros()) as u16;
    let mut offsets = 0xfedc_ba98_7654_3210;
    // From the top, so that each offset is still in its own place when it goes.
    while let Some(highest) = taken.checked_ilog2() {
        offsets = without(offsets, highest as usize);
        taken ^= 1 << highest;
    }
    offsets
}

#[inline]
fn without(offsets: u64, place: usize) -> u64 {
    let lower = (1 << (4 * place)) - 1;
    offsets & lower | offsets >> 4 & !lower
}

#[cfg(test)]
mod tests {
    use super::Vacancies;
    use crate::eval::Stream;

    fn agrees_with_a_list<const SEGMENTS: usize>(seed: u64) {
        let width = Vacancies::<SEGMENTS>::WIDTH;
        let mut random = Stream::new(&[seed]);
        let rows: Vec<u32> =
            (0..width).map(|_| [0, u32::MAX, random.seed() as u32][random.below(3)]).collect();
        let cells = (0..width).flat_map(|row| (0..width).map(move |col| (row, col)));
        let mut list: Vec<_> = cells.filter(|&(row, col)| rows[row] >> col & 1 == 1).collect();
        let mut vacancies = Vacancies::<SEGMENTS>::new(&rows);
        while !list.is_empty() {
            assert_eq!(vacancies.count(), list.len());
            let place = random.below(list.len());
            assert_eq!(vacancies.take(place), list.remove(place));
        }
    }

    #[test]
    fn cells_are_taken_as_from_a_list() {
        (0..20).for_each(agrees_with_a_list::<16>);
        (0..20).for_each(agrees_with_a_list::<64>);
    }
}
