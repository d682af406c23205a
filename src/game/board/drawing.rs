//! Draws a position's board as data, for whatever displays it.

use std::fmt;

use unicode_width::UnicodeWidthStr;

use super::renderer::{Axis, BLANK, BoardRenderer, Spot, plain_text, without_controls};
use crate::compile::{Colour, Compiled, Owner, Show};
use crate::eval::Machine;
use crate::game::Position;
use crate::source::Result;
use crate::value::Word;

/// A rendered board. Its text has no control codes. It displays as a labelled grid, followed by its captions.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Drawing {
    pub title: String,
    pub rows: Axis,
    pub columns: Axis,
    pub squares: Vec<Vec<Square>>,
    pub captions: Vec<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Square {
    pub text: String,
    pub colour: Option<Colour>,
}

impl fmt::Display for Drawing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let texts = self.squares.iter().flatten().map(|square| &square.text);
        let width = texts.chain(&self.columns.labels).map(|text| text.width()).max().unwrap_or(0);
        let margin = self.rows.labels.iter().map(|label| label.width()).max().unwrap_or(0);
        f.write_str(&padded("", margin))?;
        for label in &self.columns.labels {
            write!(f, " {}", padded(label, width))?;
        }
        for (label, squares) in self.rows.labels.iter().zip(&self.squares) {
            write!(f, "\n{}", padded(label, margin))?;
            for square in squares {
                write!(f, " {}", padded(&square.text, width))?;
            }
        }
        for caption in &self.captions {
            write!(f, "\n{caption}")?;
        }
        Ok(())
    }
}

/// Aligns `text` to the right of `width` terminal columns.
pub(crate) fn padded(text: &str, width: usize) -> String {
    " ".repeat(width.saturating_sub(text.width())) + text
}

impl BoardRenderer<'_> {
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

/// Draws the facts of `machine` on the board of the game or the policy. `None` if it declares no board.
pub(crate) fn draw_board(program: &Compiled, owner: Owner, machine: &mut Machine) -> Result<Option<Drawing>> {
    let Some(mut renderer) = BoardRenderer::new(program, owner, machine) else { return Ok(None) };
    Ok(Some(renderer.draw()?))
}

impl Position {
    /// The board as text: a labelled grid, and then its captions. `None` if the game declares no `board`.
    ///
    /// ```
    /// let game = gatta::Loader::new().game("tictactoe")?;
    /// let mut position = gatta::Position::from_picture(&game, "X../.O./...", None, gatta::Options::new())?;
    /// assert_eq!(position.board()?.unwrap(), "  1 2 3\n1 X . .\n2 . O .\n3 . . .");
    /// # Ok::<(), gatta::Error>(())
    /// ```
    pub fn board(&mut self) -> Result<Option<String>> {
        Ok(self.drawing()?.map(|drawing| drawing.to_string()))
    }

    /// `None` if the game has no board.
    pub(crate) fn drawing(&mut self) -> Result<Option<Drawing>> {
        draw_board(&self.referee.program, Owner::Base, &mut self.machine)
    }
}
