//! A board that keeps every empty cell's shapes up to date, as stones are put down and taken back.

use super::cell_set::CellSet;
use super::combination::{Combinations, Threat};
use super::shape::{Lines, Shape};
use super::values::Values;

/// The margin of walls round the board, which spares every test for an edge.
pub(super) const MARGIN: usize = 5;

/// The widest board whose cells, with the margin, fit in a [`CellSet`].
pub const LARGEST: usize = 56;
const _: () = assert!(cells_for(LARGEST) <= CellSet::CAPACITY);

const fn cells_for(size: usize) -> usize {
    (size + 2 * MARGIN) * (size + MARGIN) + 2 * MARGIN
}

/// A place on the board or in its margin, in reading order.
pub type Cell = usize;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    Empty,
    Stone(u8),
    Wall,
}

/// What lies round a cell. Only an empty cell's is kept up to date.
#[derive(Clone, Copy, Default)]
struct Surroundings {
    /// For each axis, a key to [`Lines`].
    keys: [u32; 4],
    /// For each side, its shape on every axis; the number of that combination; and its threat.
    codes: [u16; 2],
    numbers: [u16; 2],
    threats: [Threat; 2],
}

/// What a combination of shapes means to the board.
#[derive(Clone, Copy)]
struct Meaning {
    worth: [i32; 2],
    threat: Threat,
}

pub struct Board {
    size: usize,
    /// The step along each axis.
    steps: [usize; 4],
    lines: &'static Lines,
    combinations: &'static Combinations,
    meanings: Vec<Meaning>,
    marks: Vec<Mark>,
    surroundings: Vec<Surroundings>,
    /// For each side, the empty cells that would make each threat.
    threats: [[CellSet; Threat::COUNT]; 2],
    /// For each side, the sum over the empty cells: if it is to move, and if not.
    worth: [[i32; 2]; 2],
    hash: u64,
    /// The stones that have been played since it was made.
    pub(super) played: Vec<Cell>,
    /// What those stones overwrote.
    trail: Vec<(u32, Surroundings)>,
    /// From before each of them, the length of the trail and the worth.
    saved: Vec<(usize, [[i32; 2]; 2])>,
}

impl Board {
    /// Rows and columns count from 0. A cell that `marks` leaves out is a wall.
    pub fn new(
        size: usize,
        exactly_five: bool,
        worth: &Values,
        marks: impl Iterator<Item = (usize, usize, Mark)>,
    ) -> Self {
        let cells = cells_for(size);
        let stride = size + MARGIN;
        let combinations = Combinations::get();
        let meanings = combinations.all.iter().zip(&worth.0);
        let mut board = Self {
            size,
            steps: [1, stride, stride + 1, stride - 1],
            lines: Lines::get(exactly_five),
            combinations,
            meanings: meanings.map(|(&(_, threat), &worth)| Meaning { worth, threat }).collect(),
            marks: vec![Mark::Wall; cells],
            surroundings: vec![Surroundings::default(); cells],
            threats: [(); 2].map(|()| std::array::from_fn(|_| CellSet::new(cells))),
            worth: [[0; 2]; 2],
            hash: 0,
            played: Vec::new(),
            trail: Vec::new(),
            saved: Vec::new(),
        };
        for (row, col, mark) in marks {
            let cell = board.cell(row, col);
            board.marks[cell] = mark;
        }
        for cell in 0..cells {
            if board.is_empty(cell) {
                board.survey(cell);
                board.count(cell, 1);
            }
        }
        board
    }

    fn survey(&mut self, cell: Cell) {
        let keys = [0, 1, 2, 3].map(|axis| {
            let bits = |&(steps, bits): &(isize, [u32; 2])| match self.marks[self.along(cell, axis, steps)] {
                Mark::Empty => 0,
                Mark::Stone(side) => bits[usize::from(side)],
                Mark::Wall => bits[0] | bits[1],
            };
            self.lines.neighbours.iter().map(bits).sum()
        });
        let codes = [0, 1].map(|side| {
            (0..4).fold(0, |code, axis| with_shape(code, axis, self.lines.shapes(keys[axis])[side]))
        });
        let numbers = codes.map(|code| self.combinations.number(code) as u16);
        self.surroundings[cell] =
            Surroundings { keys, codes, numbers, threats: codes.map(|code| self.threat_of(code)) };
    }

    pub fn play(&mut self, cell: Cell, side: usize) {
        self.saved.push((self.trail.len(), self.worth));
        self.played.push(cell);
        self.count(cell, -1);
        self.marks[cell] = Mark::Stone(side as u8);
        self.hash ^= scramble(2 * cell + side);
        let lines = self.lines;
        let mut worth = self.worth;
        for axis in 0..4 {
            for &(steps, bits) in &lines.neighbours {
                let neighbour = self.along(cell, axis, -steps);
                if !self.is_empty(neighbour) {
                    continue;
                }
                let around = &mut self.surroundings[neighbour];
                self.trail.push((neighbour as u32, *around));
                around.keys[axis] |= bits[side];
                for (side, shape) in lines.shapes(around.keys[axis]).into_iter().enumerate() {
                    around.codes[side] = with_shape(around.codes[side], axis, shape);
                    let number = self.combinations.number(around.codes[side]);
                    let old = self.meanings[usize::from(around.numbers[side])];
                    let new = self.meanings[number];
                    around.numbers[side] = number as u16;
                    around.threats[side] = new.threat;
                    worth[side] = [0, 1].map(|turn| worth[side][turn] + new.worth[turn] - old.worth[turn]);
                    refile(&mut self.threats[side], neighbour, old.threat, new.threat);
                }
            }
        }
        self.worth = worth;
    }

    /// Takes back the last stone, which must be this one.
    pub fn undo(&mut self, cell: Cell, side: usize) {
        let (start, worth) = self.saved.pop().expect("a stone has been played");
        for &(neighbour, old) in &self.trail[start..] {
            let new = std::mem::replace(&mut self.surroundings[neighbour as usize], old);
            if new.threats != old.threats {
                for (side, threats) in self.threats.iter_mut().enumerate() {
                    refile(threats, neighbour as usize, new.threats[side], old.threats[side]);
                }
            }
        }
        self.trail.truncate(start);
        self.played.pop();
        self.count(cell, 1);
        self.marks[cell] = Mark::Empty;
        self.hash ^= scramble(2 * cell + side);
        self.worth = worth;
    }

    /// Adds an empty cell to the totals, or with a sign of -1 takes it out.
    #[inline]
    fn count(&mut self, cell: Cell, sign: i32) {
        for (side, number) in self.surroundings[cell].numbers.into_iter().enumerate() {
            let Meaning { worth, threat } = self.meanings[usize::from(number)];
            self.worth[side] = [0, 1].map(|turn| self.worth[side][turn] + sign * worth[turn]);
            self.threats[side][threat as usize].toggle(cell);
        }
    }

    /// The static value of the position, to the side that is to move.
    #[inline]
    pub fn worth(&self, side: usize) -> i32 {
        self.worth[side][0] - self.worth[1 - side][1]
    }

    /// What an empty cell makes for the side to move, and denies the other, by a table.
    #[inline]
    pub(super) fn urgency(&self, cell: Cell, side: usize, table: &Values) -> i32 {
        let value = |side: usize| table.0[usize::from(self.surroundings[cell].numbers[side])];
        value(side)[0] + value(1 - side)[1]
    }

    /// The cells where a side would make just this threat.
    #[inline]
    pub(super) fn cells(&self, side: usize, threat: Threat) -> &CellSet {
        &self.threats[side][threat as usize]
    }

    #[inline]
    pub(super) fn threat(&self, cell: Cell, side: usize) -> Threat {
        self.surroundings[cell].threats[side]
    }

    #[inline]
    fn threat_of(&self, code: u16) -> Threat {
        self.meanings[self.combinations.number(code)].threat
    }

    /// Calls `found` with each other cell where an enemy stone would stop a side's open four on this one.
    pub(super) fn spoilers(&self, cell: Cell, side: usize, mut found: impl FnMut(Cell)) {
        let Surroundings { keys, codes, .. } = self.surroundings[cell];
        for axis in (0..4).filter(|axis| codes[side] >> (4 * axis) & 0xf >= Shape::Four as u16) {
            for &(steps, bits) in &self.lines.neighbours {
                let neighbour = self.along(cell, axis, steps);
                let shape = self.lines.shapes(keys[axis] | bits[1 - side])[side];
                let is_spoilt = self.threat_of(with_shape(codes[side], axis, shape)) < Threat::OpenFour;
                if is_spoilt && self.is_empty(neighbour) {
                    found(neighbour);
                }
            }
        }
    }

    /// Whether one five could hold both cells. The margin keeps rows from wrapping round.
    #[inline]
    pub(super) fn are_in_line(&self, a: Cell, b: Cell) -> bool {
        let gap = a.abs_diff(b);
        self.steps.iter().any(|step| (1..=4).any(|distance| gap == distance * step))
    }

    #[inline]
    pub(super) fn along(&self, cell: Cell, axis: usize, steps: isize) -> Cell {
        cell.wrapping_add_signed(self.steps[axis] as isize * steps)
    }

    #[inline]
    pub(super) fn is_empty(&self, cell: Cell) -> bool {
        self.marks[cell] == Mark::Empty
    }

    pub(super) fn marks(&self) -> &[Mark] {
        &self.marks
    }

    /// Tells apart the positions that one search can reach, with a side to move.
    #[inline]
    pub(super) fn key(&self, side: usize) -> u64 {
        self.hash ^ scramble(side)
    }

    pub fn size(&self) -> usize {
        self.size
    }

    pub fn cell(&self, row: usize, col: usize) -> Cell {
        (row + MARGIN) * self.steps[1] + col + MARGIN
    }

    pub fn row_and_col(&self, cell: Cell) -> [usize; 2] {
        [cell / self.steps[1] - MARGIN, cell % self.steps[1] - MARGIN]
    }
}

/// Moves a cell from one threat's set to another's.
#[inline]
fn refile(threats: &mut [CellSet; Threat::COUNT], cell: Cell, from: Threat, to: Threat) {
    if from != to {
        threats[from as usize].toggle(cell);
        threats[to as usize].toggle(cell);
    }
}

#[inline]
fn with_shape(code: u16, axis: usize, shape: u16) -> u16 {
    code & !(0xf << (4 * axis)) | shape << (4 * axis)
}

/// Stands in for a table of random numbers.
#[inline]
fn scramble(number: usize) -> u64 {
    let mixed = (number as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mixed = (mixed ^ mixed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    mixed ^ mixed >> 31
}
