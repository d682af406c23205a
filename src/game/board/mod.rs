//! A game's `board`: drawing a position, reading a picture back into facts, and mapping squares to moves.

#[cfg(feature = "cli")]
mod clicks;
mod drawing;
#[cfg(feature = "cli")]
mod frames;
mod picture;
mod renderer;

#[cfg(feature = "cli")]
pub(crate) use drawing::{Drawing, Square, draw_board, padded};
pub(crate) use renderer::Spot;
