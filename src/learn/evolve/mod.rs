//! Genetic programming: a population of expression trees, of which the better breed.

mod breeding;
mod checkpoint;
mod circuit;
mod listing;
mod population;
mod tree;
mod trials;

pub(crate) use circuit::{Circuit, Lanes, Primitives};
pub(crate) use population::Evolution;

use crate::game::{Draws, Position};

/// How a program picks its move.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    /// It is evaluated for each legal move, and the first of the highest is played.
    Score,
    /// It is evaluated once, and its value names a column.
    Column,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Settings {
    pub mode: Mode,
    /// In levels, so a full tree has 2^depth - 1 nodes.
    pub depth: u32,
    pub population: usize,
    /// How many games each program plays in each generation.
    pub games: u64,
    pub has_deviation: bool,
    pub is_modern: bool,
    pub size_penalty: f64,
}

/// A faster way to play by a program, in a game for one player. Either method may decline.
pub(crate) trait EvolveTwin: Send + Sync {
    /// The first measure at the end of one game, which goes as it would in a match.
    fn play(&self, circuit: &mut Circuit, mode: Mode, start: &Position, draws: Draws) -> Option<f64>;

    /// The place among the legal moves of the one that it picks.
    fn pick(&self, circuit: &mut Circuit, mode: Mode, position: &Position, draws: Draws) -> Option<usize>;
}
