//! How near each number of a board is to matching, as `rules/drop7/learn/champion.rules` defines it.

use super::bitboard::{BOTTOM_ROW, Board, SIZE, cells};

/// The effort of a cell that has no number.
pub(super) const NEVER: u8 = 5;

/// A way across is packed as its cost, and then its removals in this radix. So the least number is the cheapest way.
const RADIX: i16 = 16;

/// A value for each cell, by column and then row. Both count from 1, as in the rules, and every index is taken
/// modulo the size, which spares the bounds checks and puts a border round the board.
pub(super) struct Grid<T>([[T; 8]; 16]);

impl<T: Copy> Grid<T> {
    #[inline]
    pub fn at(&self, row: u8, column: u8) -> T {
        self.0[usize::from(column & 15)][usize::from(row.wrapping_sub(1) & 7)]
    }
}

/// A settled board, unpacked into arrays, with the effort of each number.
pub(super) struct Efforts {
    occupied: u64,
    pub faces: Grid<u8>,
    pub efforts: Grid<u8>,
    columns: [Column; 16],
    /// Column by column.
    numbers: [Number; SIZE * SIZE],
    /// How many of `numbers` are in use.
    count: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Column {
    pub height: u8,
    /// A bit for each number that it holds.
    pub numbers: u8,
    pub least_effort: u8,
    second_least_effort: u8,
}

/// A numbered disc.
#[derive(Clone, Copy, Default)]
pub(super) struct Number {
    pub row: u8,
    pub column: u8,
    pub face: u8,
    pub height: u8,
    pub effort: u8,
    /// These two are of its cheapest way across.
    pub drops: u8,
    pub removals: u8,
    pub run: Run,
}

/// An unbroken horizontal run.
#[derive(Clone, Copy, Default)]
pub(super) struct Run {
    pub first: u8,
    pub length: u8,
}

impl Efforts {
    #[inline]
    pub fn new(board: &Board) -> Self {
        let empty = Column { height: 0, numbers: 0, least_effort: NEVER, second_least_effort: NEVER };
        let mut unpacked = Self {
            occupied: board.occupied(),
            faces: Grid([[0; 8]; 16]),
            efforts: Grid([[NEVER; 8]; 16]),
            columns: [empty; 16],
            numbers: [Number::default(); SIZE * SIZE],
            count: 0,
        };
        for column in 0..SIZE {
            unpacked.faces.0[column + 1] = board.faces(column);
            unpacked.columns[column + 1].height = board.height(column) as u8;
        }
        let ways = Ways::new(&unpacked.columns);
        for (row, column) in cells(board.occupied() & !board.blanks()) {
            unpacked.add_number(row as u8 + 1, column as u8 + 1, &ways);
        }
        unpacked
    }

    #[inline]
    fn add_number(&mut self, row: u8, column: u8, ways: &Ways) {
        let face = self.faces.at(row, column);
        let height = self.column(column).height;
        let way = ways.cheapest(row, column, face);
        let cost_across = (way / RADIX as u16) as u8;
        let removals = (way % RADIX as u16) as u8;
        let drops = cost_across - 2 * removals;
        let cost_in_column = face.saturating_sub(height) + 2 * height.saturating_sub(face);
        let effort = cost_across.min(cost_in_column).min(4);
        let run = self.run(row, column);
        self.numbers[self.count] = Number { row, column, face, height, effort, drops, removals, run };
        self.count += 1;
        self.efforts.0[usize::from(column)][usize::from(row - 1)] = effort;
        let totals = &mut self.columns[usize::from(column)];
        totals.numbers |= 1 << (face - 1);
        totals.second_least_effort = totals.second_least_effort.min(totals.least_effort.max(effort));
        totals.least_effort = totals.least_effort.min(effort);
    }

    #[inline]
    pub fn numbers(&self) -> &[Number] {
        &self.numbers[..self.count]
    }

    #[inline]
    pub fn column(&self, column: u8) -> Column {
        self.columns[usize::from(column & 15)]
    }

    /// The least effort of the other numbers in a number's column.
    #[inline]
    pub fn effort_of_others(&self, number: &Number) -> u8 {
        let column = self.column(number.column);
        if number.effort == column.least_effort { column.second_least_effort } else { column.least_effort }
    }

    /// The run through a cell that holds a disc.
    #[inline]
    pub fn run(&self, row: u8, column: u8) -> Run {
        // The product gathers the row into its top byte, with the first column in the lowest bit.
        let filled =
            ((self.occupied >> (row - 1) & BOTTOM_ROW).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u32;
        let first = column + 1 - (filled << (32 - column)).leading_ones() as u8;
        Run { first, length: (filled >> (first - 1)).trailing_ones() as u8 }
    }
}

/// The costs of making runs. By prefix sums, a run's cost is a term for its first column plus one for its last.
struct Ways {
    starting: Grid<i16>,
    ending: Grid<i16>,
}

impl Ways {
    #[inline]
    fn new(columns: &[Column; 16]) -> Self {
        const DROP: i16 = RADIX;
        const REMOVAL: i16 = 2 * RADIX + 1;
        let mut ways = Self { starting: Grid([[0; 8]; 16]), ending: Grid([[0; 8]; 16]) };
        let mut drops_so_far = [0; 8];
        for column in 1..=SIZE {
            let [left, height, right] =
                [column - 1, column, column + 1].map(|at| i16::from(columns[at].height));
            for (below, drops) in drops_so_far.iter_mut().enumerate() {
                let row = below as i16 + 1;
                ways.starting.0[column][below] = REMOVAL * (left + 1 - row).max(0) - DROP * *drops;
                *drops += (row - height).max(0);
                ways.ending.0[column][below] = REMOVAL * (right + 1 - row).max(0) + DROP * *drops;
            }
        }
        ways
    }

    /// The cheapest way to put a cell in a run of this length.
    #[inline]
    fn cheapest(&self, row: u8, column: u8, length: u8) -> u16 {
        let leftmost = column.saturating_sub(length) + 1;
        let rightmost = column.min(SIZE as u8 + 1 - length);
        let mut cheapest = i16::MAX;
        // At most four runs of one length hold a cell. Trying the last again costs less than a branch.
        for step in 0..4 {
            let first = rightmost.min(leftmost + step);
            cheapest = cheapest.min(self.starting.at(row, first) + self.ending.at(row, first + length - 1));
        }
        cheapest as u16
    }
}
