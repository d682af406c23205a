//! Calls the functions that a `board` was compiled to, square by square.

use crate::compile::{AxisModel, BoardModel, Compiled, Owner};
use crate::eval::{FunctionId, Machine};
use crate::source::Result;
use crate::value::{Heap, Word};

/// What a square holds if no `show` line draws it.
pub(super) const BLANK: &str = ".";

/// A row and a column, from 0 at the top left.
pub(crate) type Spot = (usize, usize);

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Axis {
    /// The axis's variable, without the `?`. If a board names only columns, its one row has no name or label.
    pub name: String,
    pub labels: Vec<String>,
}

/// A board, and the machine whose facts it shows.
pub(super) struct BoardRenderer<'a> {
    program: &'a Compiled,
    pub board: &'a BoardModel,
    pub machine: &'a mut Machine,
}

impl<'a> BoardRenderer<'a> {
    /// `None` if `owner` declares no board.
    pub fn new(program: &'a Compiled, owner: Owner, machine: &'a mut Machine) -> Option<Self> {
        machine.reset_step_budget();
        let board = program.model.boards[owner as usize].as_ref()?;
        Some(Self { program, board, machine })
    }

    /// Every square, row by row.
    pub fn spots(&self) -> impl Iterator<Item = Spot> + use<> {
        let rows = self.board.rows.values.len();
        let columns = self.board.columns.values.len();
        (0..rows).flat_map(move |row| (0..columns).map(move |column| (row, column)))
    }

    /// Calls one of the board's functions for a square, and returns the items of the resulting list.
    pub fn call(&mut self, function: FunctionId, (row, column): Spot, given: Word) -> Result<Vec<Word>> {
        let arguments = [self.board.rows.values[row], self.board.columns.values[column], given];
        let list = self.machine.apply(&self.program.code, function, &arguments)?;
        Ok(self.machine.heap.parts(list).to_vec())
    }

    pub fn axis(&self, axis: &AxisModel) -> Axis {
        let labels = if axis.name.is_empty() {
            vec![String::new(); axis.values.len()]
        } else {
            axis.values.iter().map(|&value| plain_text(value, &self.machine.heap)).collect()
        };
        Axis { name: axis.name.trim_start_matches('?').to_owned(), labels }
    }
}

pub(super) fn plain_text(word: Word, heap: &Heap) -> String {
    without_controls(&heap.printed(word))
}

/// A drawing is printed on terminals, which would obey a control code.
pub(super) fn without_controls(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}
