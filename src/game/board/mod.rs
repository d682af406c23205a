//! A game's `board`: drawing a position, reading a picture back into facts, and mapping squares to moves.

mod clicks;
mod drawing;
mod frames;
mod picture;
mod renderer;

pub(crate) use drawing::{Drawing, Spot, Square, padded};
pub(crate) use renderer::draw_board;
