//! What a stone would make along one line, and a table of that for every line.

use std::sync::OnceLock;

/// As `Shape` in the rules, weakest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shape {
    Dead,
    One,
    OpenOne,
    Two,
    OpenTwo,
    WideTwo,
    Three,
    OpenThree,
    WideThree,
    Four,
    OpenFour,
    Five,
}

impl Shape {
    pub const ALL: [Self; 12] = {
        use Shape::*;
        [Dead, One, OpenOne, Two, OpenTwo, WideTwo, Three, OpenThree, WideThree, Four, OpenFour, Five]
    };

    /// The shape that a new stone makes, as the rules' `shape` defines it. The line has 11 cells, a bit each, and
    /// the stone goes on bit 5. A *span* is five cells in a row that include the new stone.
    pub fn of(own: u32, blocked: u32, exactly_five: bool) -> Self {
        let own = own | 1 << 5;
        let blocked = blocked & !(1 << 5);
        let span = |first: usize| 0b11111 << first;
        // How many stones the span that starts at each bit has, or 0 if it can never be a five.
        let mut stones = [0; 6];
        for (first, stones) in stones.iter_mut().enumerate().skip(1) {
            let overflows = exactly_five && own & 0b100_0001 << (first - 1) != 0;
            if blocked & span(first) == 0 && !overflows {
                *stones = (own & span(first)).count_ones();
            }
        }
        let max_stones = stones.into_iter().max().unwrap_or(0);
        let best = || (1..=5).filter(|&first| stones[first] == max_stones);
        let gaps = best().fold(0, |gaps, first| gaps | span(first) & !own).count_ones();
        // Where two neighbouring spans share all their stones, there is room for an open four.
        let room =
            best().filter(|&first| first < 5 && stones[first + 1] == max_stones && own >> first & 1 == 0);
        match (max_stones, room.count()) {
            (5, _) => Self::Five,
            (4, _) if gaps > 1 => Self::OpenFour,
            (4, _) => Self::Four,
            (3, room) => [Self::Three, Self::OpenThree, Self::WideThree][room.min(2)],
            (2, room) => [Self::Two, Self::OpenTwo, Self::WideTwo][room.min(2)],
            (1, room) => [Self::One, Self::OpenOne][room.min(1)],
            _ => Self::Dead,
        }
    }
}

/// Both sides' shapes for every *key*: a cell's neighbours along a line, as a bit for each that holds a stone
/// of side 0, and above those the same for side 1. A neighbour that is off the board has both bits.
pub struct Lines {
    /// How many steps away each neighbour is, and its bit for each side.
    pub neighbours: Vec<(isize, [u32; 2])>,
    /// Side 0's shape in the low four bits, and side 1's in the high four.
    shapes: Vec<u8>,
}

impl Lines {
    pub fn get(exactly_five: bool) -> &'static Self {
        static TABLES: [OnceLock<Lines>; 2] = [OnceLock::new(), OnceLock::new()];
        TABLES[usize::from(exactly_five)].get_or_init(|| Self::new(exactly_five))
    }

    fn new(exactly_five: bool) -> Self {
        // It takes one cell more to tell five from six.
        let reach = 4 + usize::from(exactly_five);
        let width = 2 * reach;
        let low = (1 << reach) - 1;
        // Opens a gap in a key's bits for the cell itself, which gives a line for `Shape::of`.
        let spread = |bits: usize| ((bits & low | (bits & !low) << 1) << (5 - reach)) as u32;
        let mut cache = vec![None; 1 << (2 * width)];
        let mut shape = |mine: usize, blocked: usize| {
            let own = mine & !blocked;
            let compute = || Shape::of(spread(own), spread(blocked), exactly_five);
            *cache[own | blocked << width].get_or_insert_with(compute) as u8
        };
        let both = |key: usize| {
            let first = key & ((1 << width) - 1);
            let second = key >> width;
            shape(first, second) | shape(second, first) << 4
        };
        let steps = (-(reach as isize)..=reach as isize).filter(|&steps| steps != 0);
        let neighbours =
            steps.enumerate().map(|(bit, steps)| (steps, [1 << bit, 1 << (width + bit)])).collect();
        Self { neighbours, shapes: (0..1 << (2 * width)).map(both).collect() }
    }

    /// Each side's shape, as its index in [`Shape::ALL`].
    #[inline]
    pub fn shapes(&self, key: u32) -> [u16; 2] {
        let both = u16::from(self.shapes[key as usize]);
        [both & 0xf, both >> 4]
    }
}
