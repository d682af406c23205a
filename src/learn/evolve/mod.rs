//! Genetic programming: a population of expression trees, of which the better breed.

mod breeding;
mod checkpoint;
mod circuit;
mod fitness;
mod listing;
mod population;
mod settings;
mod tree;
mod twin;

pub(crate) use circuit::{Circuit, Lanes, Primitives};
pub(crate) use population::Evolution;
pub(crate) use settings::{Mode, Operators, Settings};
pub(crate) use twin::EvolveTwin;
