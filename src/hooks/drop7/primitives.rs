//! The primitives of the `evolve` declarations in `rules/drop7/learn/`, for all seven columns at once.

use std::array::from_fn;

use super::bitboard::{SIZE, SOLID, cells};
use super::board_features::{self, Feature};
use super::simulator::State;
use crate::learn::evolve::{Lanes, Primitives};

#[derive(Clone, Copy)]
pub(super) enum Function {
    DiscsInPartRow,
    LastDiscIsBlock,
    MainBoard,
    Add,
    Subtract,
    Multiply,
    SafeDivision,
    IfLargerThenInc,
    IfEqual,
    Larger,
    Smaller,
}

#[derive(Clone, Copy)]
pub(super) enum Terminal {
    Column,
    Row,
    Hand,
    /// A feature of the state that the move leads to.
    After(Feature),
}

impl Function {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "discs_in_part_row" => Self::DiscsInPartRow,
            "last_disc_is_block" => Self::LastDiscIsBlock,
            "main_board" => Self::MainBoard,
            "add" => Self::Add,
            "subtract" => Self::Subtract,
            "multiply" => Self::Multiply,
            "safe_division" => Self::SafeDivision,
            "if_larger_then_inc" => Self::IfLargerThenInc,
            "if_equal" => Self::IfEqual,
            "larger" => Self::Larger,
            "smaller" => Self::Smaller,
            _ => return None,
        })
    }

    pub fn reads_the_board(self) -> bool {
        matches!(self, Self::DiscsInPartRow | Self::LastDiscIsBlock | Self::MainBoard)
    }
}

impl Terminal {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "col_pos" => Self::Column,
            "row_pos" => Self::Row,
            "curr_disc" => Self::Hand,
            "ends_the_game" => Self::After(|state| state.is_over.into()),
            _ => Self::After(board_features::named(name.strip_suffix("_after")?)?),
        })
    }
}

/// What the functions that read the board look up.
#[derive(Default)]
pub(super) struct Tables {
    /// By row and column.
    faces: [[u8; 8]; 8],
    /// For each column, the length of the run that a disc dropped there would be in; 0 if the column is full.
    runs: Lanes,
    /// For each column, 1 if its top disc is a blank.
    top_is_blank: Lanes,
}

impl Tables {
    #[inline]
    pub fn new(state: &State) -> Self {
        let mut tables = Self::default();
        let heights = heights(state);
        for (row, column) in cells(state.board.occupied()) {
            tables.faces[row][column] = state.board.face(row, column);
        }
        for (column, &height) in heights[..SIZE].iter().enumerate() {
            let is_taller = |other: &&i32| **other > height;
            let left = heights[..column].iter().rev().take_while(is_taller).count();
            let right = heights[column + 1..SIZE].iter().take_while(is_taller).count();
            let height = height as usize;
            tables.runs[column] = if height == SIZE { 0 } else { (left + 1 + right) as i32 };
            tables.top_is_blank[column] = i32::from(height > 0 && tables.faces[height - 1][column] >= SOLID);
        }
        tables
    }
}

fn heights(state: &State) -> Lanes {
    from_fn(|column| state.board.height(column) as i32)
}

/// The primitives' values in one position. Lane `i` is for a drop in column `i`.
pub(super) struct Decision<'a, F> {
    pub functions: &'a [Function],
    pub terminals: &'a [Terminal],
    pub state: &'a State,
    pub hand: u8,
    pub tables: Tables,
    /// In column mode no move is being scored, and a terminal that depends on the move is 0.
    pub has_move: bool,
    /// Gives the state after each drop. It is called at most once.
    pub look_ahead: F,
    /// What `look_ahead` gave, once a terminal has needed it.
    pub next_states: Option<[State; SIZE]>,
}

impl<F: FnMut() -> [State; SIZE]> Primitives for Decision<'_, F> {
    #[inline]
    fn terminal(&mut self, terminal: u8) -> Lanes {
        match self.terminals[usize::from(terminal)] {
            Terminal::Hand => [self.hand.into(); 8],
            _ if !self.has_move => [0; 8],
            Terminal::Column => from_fn(|column| column as i32),
            Terminal::Row => heights(self.state),
            Terminal::After(feature) => {
                let states = self.next_states.get_or_insert_with(&mut self.look_ahead);
                from_fn(|column| states.get(column).map_or(0, feature))
            }
        }
    }

    #[inline(always)]
    fn apply(&self, function: u8, a: &Lanes, b: &Lanes) -> Lanes {
        // The `& 7` changes nothing, but spares the bounds checks.
        let wrapped = |lanes: &Lanes| lanes.map(|value| value.rem_euclid(SIZE as i32) as usize & 7);
        match self.functions[usize::from(function)] {
            Function::DiscsInPartRow => wrapped(a).map(|column| self.tables.runs[column]),
            Function::LastDiscIsBlock => wrapped(a).map(|column| self.tables.top_is_blank[column]),
            Function::MainBoard => {
                let rows = wrapped(a);
                let columns = wrapped(b);
                from_fn(|lane| self.tables.faces[rows[lane]][columns[lane]].into())
            }
            Function::Add => from_fn(|lane| a[lane].wrapping_add(b[lane])),
            Function::Subtract => from_fn(|lane| a[lane].wrapping_sub(b[lane])),
            Function::Multiply => from_fn(|lane| a[lane].wrapping_mul(b[lane])),
            // A double holds the quotient of two 32-bit ints closely enough to round it rightly, and divides in vectors.
            Function::SafeDivision => {
                let quotients: [f64; 8] = from_fn(|lane| f64::from(a[lane]) / f64::from(b[lane]));
                from_fn(|lane| if b[lane] == 0 { 1 } else { quotients[lane] as i64 as i32 })
            }
            Function::IfLargerThenInc => from_fn(|lane| a[lane].wrapping_add((a[lane] > b[lane]).into())),
            Function::IfEqual => from_fn(|lane| (a[lane] == b[lane]).into()),
            Function::Larger => from_fn(|lane| a[lane].max(b[lane])),
            Function::Smaller => from_fn(|lane| a[lane].min(b[lane])),
        }
    }
}
