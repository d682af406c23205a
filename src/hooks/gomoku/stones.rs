//! One player's stones, kept so that a five shows in a few shifts.

/// The largest board: a line must fit in a `u32`.
pub(super) const MAX_SIZE: usize = 32;

/// Every line of the board along each of the four axes, with a bit for each stone.
#[derive(Clone)]
pub(super) struct Stones([[u32; 2 * MAX_SIZE]; 4]);

impl Stones {
    pub const NONE: Self = Self([[0; 2 * MAX_SIZE]; 4]);

    /// Adds a stone, counting from 0, and says whether any line through it holds a five.
    #[inline(always)]
    pub fn add(&mut self, row: usize, col: usize, exactly_five: bool) -> bool {
        // Changes nothing, but spares the bounds checks.
        let row = row % MAX_SIZE;
        let col = col % MAX_SIZE;
        // For each axis, the line through the cell and the cell's bit in that line.
        let through = [(row, col), (col, row), (row + MAX_SIZE - 1 - col, col), (row + col, col)];
        let mut fives = 0;
        for (lines, (line, bit)) in self.0.iter_mut().zip(through) {
            lines[line] |= 1 << bit;
            fives |= starts_of_five(lines[line], exactly_five);
        }
        fives != 0
    }
}

/// The lowest bit of each winning run.
#[inline]
fn starts_of_five(line: u32, exactly_five: bool) -> u32 {
    let twos = line & line >> 1;
    let fives = twos & twos >> 2 & line >> 4;
    if exactly_five { fives & !(line << 1 | line >> 5) } else { fives }
}
