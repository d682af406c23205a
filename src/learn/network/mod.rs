//! A value network over sparse features, trained by temporal differences on its own play.

mod environment;
mod inputs;
mod listing;
mod net;
mod training;
mod weights;

pub(crate) use environment::{Environment, Transition};
pub(crate) use inputs::{Inputs, attach};
pub(crate) use training::{Point, Training};

use crate::eval::Machine;
use crate::game::Position;

/// A faster way to a network's inputs, and to whole games of training. Either method may decline.
pub(crate) trait NetworkTwin: Send + Sync {
    /// Fills `inputs`, which is empty, as the queries would, in the same order.
    fn read(&self, machine: &Machine, inputs: &mut Inputs) -> bool;

    /// For games that all start from this position.
    fn environment(&self, start: &Position) -> Option<Box<dyn Environment>>;
}
