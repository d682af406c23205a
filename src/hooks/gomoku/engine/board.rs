//! A board that keeps every empty cell's shapes up to date, as stones are put down and taken back.

use std::array::from_fn;

use super::cell_set::{Cell, CellSet};
use super::combination::{Combinations, Threat};
use super::score_table::ScoreTable;
use super::shape::{Lines, Shape};

/// The margin of walls round the board, which spares every test for an edge.
pub(super) const MARGIN: usize = 5;

/// The widest board whose cells, with the margin, fit in a [`CellSet`].
pub const MAX_SIZE: usize = 56;
const _: () = assert!(cells_for(MAX_SIZE) <= CellSet::CAPACITY);

const fn cells_for(size: usize) -> usize {
    (size + 2 * MARGIN) * (size + MARGIN) + 2 * MARGIN
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    Empty,
    Stone(u8),
    Wall,
}

/// What lies round a cell. It is kept up to date only while the cell is empty.
#[derive(Clone, Copy, Default)]
struct Surroundings {
    /// For each axis, a key to [`Lines`].
    keys: [u32; 4],
    /// For each side, its shape on every axis, in four bits each.
    codes: [u16; 2],
    /// For each side, the number that [`Combinations`] gives to its code.
    numbers: [u16; 2],
    threats: [Threat; 2],
}

/// The score and the threat of a combination of shapes.
#[derive(Clone, Copy)]
struct Rating {
    /// For the side that is to move, and for the other.
    score: [i32; 2],
    threat: Threat,
}

/// A board with incremental evaluation.
///
/// Each empty cell keeps a key for each of the four lines through it, and a table gives the shape that a stone
/// would make on such a line. A move changes the keys of the few cells that are in line with it, and so the totals
/// of scores, the sets of threats and the Zobrist hash need only those cells' changes. A trail undoes them.
pub struct Board {
    size: usize,
    /// The step along each axis.
    steps: [usize; 4],
    lines: &'static Lines,
    combinations: &'static Combinations,
    /// By the number of a combination.
    ratings: Vec<Rating>,
    marks: Vec<Mark>,
    surroundings: Vec<Surroundings>,
    /// For each side, the empty cells that would make each threat.
    threats: [[CellSet; Threat::COUNT]; 2],
    /// For each side, the sum of its scores over the empty cells: if it is to move, and if not.
    score: [[i32; 2]; 2],
    hash: u64,
    /// The stones that have been played since the board was made.
    pub(super) played: Vec<Cell>,
    /// What those stones overwrote.
    trail: Vec<(u32, Surroundings)>,
    /// From before each of those stones, the length of the trail and the scores.
    saved: Vec<(usize, [[i32; 2]; 2])>,
}

impl Board {
    /// Rows and columns count from 0. A cell that `marks` leaves out is a wall.
    pub fn new(
        size: usize,
        exactly_five: bool,
        scores: &ScoreTable,
        marks: impl Iterator<Item = (usize, usize, Mark)>,
    ) -> Self {
        let cells = cells_for(size);
        let stride = size + MARGIN;
        let combinations = Combinations::get();
        let ratings = combinations.all.iter().zip(&scores.0);
        let mut board = Self {
            size,
            steps: [1, stride, stride + 1, stride - 1],
            lines: Lines::get(exactly_five),
            combinations,
            ratings: ratings.map(|(&(_, threat), &score)| Rating { score, threat }).collect(),
            marks: vec![Mark::Wall; cells],
            surroundings: vec![Surroundings::default(); cells],
            threats: from_fn(|_| from_fn(|_| CellSet::new(cells))),
            score: [[0; 2]; 2],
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
                board.compute_surroundings(cell);
                board.tally(cell, 1);
            }
        }
        board
    }

    fn compute_surroundings(&mut self, cell: Cell) {
        let mut around = Surroundings::default();
        for axis in 0..4 {
            for &(steps, bits) in &self.lines.neighbours {
                around.keys[axis] |= match self.marks[self.along(cell, axis, steps)] {
                    Mark::Empty => 0,
                    Mark::Stone(side) => bits[usize::from(side)],
                    Mark::Wall => bits[0] | bits[1],
                };
            }
        }
        for side in 0..2 {
            let mut code = 0;
            for (axis, key) in around.keys.into_iter().enumerate() {
                code = with_shape(code, axis, self.lines.shapes(key)[side]);
            }
            around.codes[side] = code;
            around.numbers[side] = self.combinations.number(code) as u16;
            around.threats[side] = self.threat_of(code);
        }
        self.surroundings[cell] = around;
    }

    pub fn play(&mut self, cell: Cell, side: usize) {
        self.saved.push((self.trail.len(), self.score));
        self.played.push(cell);
        self.tally(cell, -1);
        self.marks[cell] = Mark::Stone(side as u8);
        self.hash ^= zobrist_key(2 * cell + side);
        let lines = self.lines;
        let mut score = self.score;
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
                    let old = self.ratings[usize::from(around.numbers[side])];
                    let new = self.ratings[number];
                    around.numbers[side] = number as u16;
                    around.threats[side] = new.threat;
                    score[side][0] += new.score[0] - old.score[0];
                    score[side][1] += new.score[1] - old.score[1];
                    move_between_sets(&mut self.threats[side], neighbour, old.threat, new.threat);
                }
            }
        }
        self.score = score;
    }

    /// Takes back the last stone, which must be this one.
    pub fn undo(&mut self, cell: Cell, side: usize) {
        let (start, score) = self.saved.pop().expect("a stone has been played");
        for &(neighbour, old) in &self.trail[start..] {
            let new = std::mem::replace(&mut self.surroundings[neighbour as usize], old);
            if new.threats != old.threats {
                for (side, threats) in self.threats.iter_mut().enumerate() {
                    move_between_sets(threats, neighbour as usize, new.threats[side], old.threats[side]);
                }
            }
        }
        self.trail.truncate(start);
        self.played.pop();
        self.tally(cell, 1);
        self.marks[cell] = Mark::Empty;
        self.hash ^= zobrist_key(2 * cell + side);
        self.score = score;
    }

    /// Adds an empty cell to the totals, or with a sign of -1 takes it out.
    #[inline]
    fn tally(&mut self, cell: Cell, sign: i32) {
        for (side, number) in self.surroundings[cell].numbers.into_iter().enumerate() {
            let Rating { score, threat } = self.ratings[usize::from(number)];
            self.score[side][0] += sign * score[0];
            self.score[side][1] += sign * score[1];
            self.threats[side][threat as usize].toggle(cell);
        }
    }

    /// The static value of the position, to the side that is to move.
    #[inline]
    pub fn evaluate(&self, side: usize) -> i32 {
        self.score[side][0] - self.score[1 - side][1]
    }

    /// A move's score for ordering: what it makes for the side to move, plus what it denies to the other.
    #[inline]
    pub(super) fn move_score(&self, cell: Cell, side: usize, table: &ScoreTable) -> i32 {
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
        self.ratings[self.combinations.number(code)].threat
    }

    /// Calls `found` with each other cell where an enemy stone would stop a side's open four on this one.
    pub(super) fn for_each_blocker(&self, cell: Cell, side: usize, mut found: impl FnMut(Cell)) {
        let Surroundings { keys, codes, .. } = self.surroundings[cell];
        for (axis, key) in keys.into_iter().enumerate() {
            if (codes[side] >> (4 * axis)) & 0xf < Shape::Four as u16 {
                continue;
            }
            for &(steps, bits) in &self.lines.neighbours {
                let neighbour = self.along(cell, axis, steps);
                let shape = self.lines.shapes(key | bits[1 - side])[side];
                let is_blocked = self.threat_of(with_shape(codes[side], axis, shape)) < Threat::OpenFour;
                if is_blocked && self.is_empty(neighbour) {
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

    /// The Zobrist hash of the side to move and the stones in `played`. It tells apart only the positions of one search.
    #[inline]
    pub(super) fn key(&self, side: usize) -> u64 {
        self.hash ^ zobrist_key(side)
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
fn move_between_sets(threats: &mut [CellSet; Threat::COUNT], cell: Cell, from: Threat, to: Threat) {
    if from != to {
        threats[from as usize].toggle(cell);
        threats[to as usize].toggle(cell);
    }
}

/// A code, with the shape on one axis replaced.
#[inline]
fn with_shape(code: u16, axis: usize, shape: u16) -> u16 {
    code & !(0xf << (4 * axis)) | shape << (4 * axis)
}

/// A hash function that stands in for Zobrist's table of random numbers.
#[inline]
fn zobrist_key(number: usize) -> u64 {
    let mixed = (number as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mixed = (mixed ^ mixed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    mixed ^ mixed >> 31
}
