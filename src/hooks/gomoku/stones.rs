//! One player's stones, kept so that a five shows in a few shifts.

/// The largest board: a line must fit in a `u32`.
pub(super) const LARGEST: usize = 32;

/// Every line of the board along each of the four axes, with a bit for each stone.
#[derive(Clone)]
pub(super) struct Stones([[u32; 2 * LARGEST]; 4]);

impl Stones {
    pub const NONE: Self = Self([[0; 2 * LARGEST]; 4]);

    /// Adds a stone, counting from 0, and says whether any line through it holds a five.
    #[inline(always)]
    pub fn add(&mut self, row: usize, col: usize, exactly_five: bool) -> bool {
        // Changes nothing, but spares the bounds checks.
        let row = row % LARGEST;
        let col = col % LARGEST;
        let through = [(row, col), (col, row), (row + LARGEST - 1 - col, col), (row + col, col)];
        let mut fives = 0;
        for (lines, (line, place)) in self.0.iter_mut().zip(through) {
            lines[line] |= 1 << place;
            fives |= starts_of_five(lines[line], exactly_five);
        }
        fives != 0
    }
}

#[inline]
fn starts_of_five(line: u32, exactly_five: bool) -> u32 {
    let twos = line & line >> 1;
    let fives = twos & twos >> 2 & line >> 4;
    if exactly_five { fives & !(line << 1 | line >> 5) } else { fives }
}
