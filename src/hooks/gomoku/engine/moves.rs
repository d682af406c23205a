//! Which moves the main search considers, when nothing has to be answered.

use super::board::{Board, MARGIN, Mark};
use super::cell_set::{Cell, CellSet};

/// The cells within a radius of some stone.
pub struct Neighbourhood {
    radius: isize,
    /// The cells round the stones that were there when the search began.
    at_root: CellSet,
    current: CellSet,
}

impl Neighbourhood {
    pub fn new(board: &Board, radius: usize) -> Self {
        let radius = radius.clamp(1, MARGIN) as isize;
        let mut at_root = CellSet::new(board.marks().len());
        for (cell, mark) in board.marks().iter().enumerate() {
            if matches!(mark, Mark::Stone(_)) {
                surround(&mut at_root, board, cell, radius);
            }
        }
        Self { radius, current: at_root.clone(), at_root }
    }

    /// Adds the empty cells that are near a stone, and those further off that make or block a threat.
    pub fn add_moves(&mut self, board: &Board, moves: &mut Vec<Cell>) {
        self.current.copy_from(&self.at_root);
        for &stone in &board.played {
            surround(&mut self.current, board, stone, self.radius);
        }
        for side in 0..2 {
            for cell in board.fours(side) {
                self.current.insert(cell);
            }
            for cell in board.threes(side) {
                self.current.insert(cell);
            }
        }
        moves.extend(self.current.iter().filter(|&cell| board.is_empty(cell)));
    }
}

/// Adds the square of cells round a stone, a row at a time.
fn surround(set: &mut CellSet, board: &Board, stone: Cell, radius: isize) {
    for down in -radius..=radius {
        let middle = board.along(stone, 1, down);
        set.insert_run(board.along(middle, 0, -radius), 2 * radius as usize + 1);
    }
}

/// The empty cell nearest the middle, for when no stone has an empty cell near it.
pub fn most_central(board: &Board) -> Option<Cell> {
    let middle = board.size() / 2;
    let empty = (0..board.marks().len()).filter(|&cell| board.is_empty(cell));
    empty.min_by_key(|&cell| {
        let [row, col] = board.row_and_col(cell);
        row.abs_diff(middle).pow(2) + col.abs_diff(middle).pow(2)
    })
}
