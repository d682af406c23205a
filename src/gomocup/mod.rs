//! Translates between Gomoku's facts and the cells, openings and records of Gomocup.

mod board;
mod openings;
mod psq;

pub(crate) use board::{Board, Cell, Side, Variant};
pub(crate) use openings::opening_moves;
pub(crate) use psq::{EndCode, Psq, read_psq, write_psq};

use crate::game::Game;

/// The number of rows, if the game is Gomoku or an edited copy of it.
pub(crate) fn size_of(game: &Game) -> Option<usize> {
    Variant::of(game).map(|variant| variant.size)
}

/// The moves that fill these cells, as `--moves` takes them.
fn moves_text(cells: &[Cell]) -> String {
    cells.iter().map(|cell| cell.as_move().to_string()).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests;
