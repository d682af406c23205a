//! Draws a position, by calling the functions that its `board` was compiled to.

use super::drawing::{Axis, Drawing, Spot, Square};
use crate::compile::{AxisModel, BoardModel, Colour, Compiled, Owner, Show};
use crate::eval::{FunctionId, Machine};
use crate::game::Position;
use crate::source::Result;
use crate::value::{Heap, Word};

/// What a square holds if no `show` line draws it.
pub(super) const BLANK: &str = ".";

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

    fn draw(&mut self) -> Result<Drawing> {
        let board = self.board;
        let mut squares = vec![Vec::new(); board.rows.values.len()];
        for (row, column) in self.spots() {
            squares[row].push(self.square((row, column))?);
        }
        let mut captions = Vec::new();
        for &caption in &board.captions {
            let lines = self.call(caption, (0, 0), Word::FALSE)?;
            let heap = &self.machine.heap;
            for line in lines {
                captions.push(plain_text(heap.parts(line)[0], heap));
            }
        }
        Ok(Drawing {
            title: without_controls(&board.title),
            rows: self.axis(&board.rows),
            columns: self.axis(&board.columns),
            squares,
            captions,
        })
    }

    pub fn axis(&self, axis: &AxisModel) -> Axis {
        let labels = if axis.name.is_empty() {
            vec![String::new(); axis.values.len()]
        } else {
            axis.values.iter().map(|&value| plain_text(value, &self.machine.heap)).collect()
        };
        Axis { name: axis.name.trim_start_matches('?').to_owned(), labels }
    }

    /// The first `show` line that matches a square draws it.
    fn square(&mut self, spot: Spot) -> Result<Square> {
        for show in &self.board.shows {
            if let Some(square) = self.shown_by(show, spot)? {
                return Ok(square);
            }
        }
        Ok(Square { text: BLANK.to_owned(), colour: None })
    }

    fn shown_by(&mut self, show: &Show, (row, column): Spot) -> Result<Option<Square>> {
        let [text, colour, times] = self.call(show.draw, (row, column), Word::FALSE)?[..] else {
            return Ok(None);
        };
        let heap = &self.machine.heap;
        // A pile fills only the first `times` columns of its row.
        if heap.as_int(times).is_some_and(|times| column as i64 >= times) {
            return Ok(None);
        }
        let named = Colour::NAMED.iter().find(|(name, _)| *name == heap.text(colour));
        Ok(Some(Square { text: plain_text(text, heap), colour: named.map(|&(_, colour)| colour) }))
    }
}

pub(super) fn plain_text(word: Word, heap: &Heap) -> String {
    without_controls(&heap.printed(word))
}

/// A drawing is printed on terminals, which would obey a control code.
fn without_controls(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

/// Draws the facts of `machine` on the board of the game or the policy. `None` if it declares no board.
pub(crate) fn draw_board(program: &Compiled, owner: Owner, machine: &mut Machine) -> Result<Option<Drawing>> {
    let Some(mut renderer) = BoardRenderer::new(program, owner, machine) else { return Ok(None) };
    Ok(Some(renderer.draw()?))
}

impl Position {
    /// `None` if the game has no board.
    pub(crate) fn drawing(&mut self) -> Result<Option<Drawing>> {
        draw_board(&self.referee.program, Owner::Base, &mut self.machine)
    }
}
