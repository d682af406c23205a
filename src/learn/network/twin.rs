//! What a hook can do for a network.

use std::sync::Arc;

#[cfg(feature = "cli")]
use super::environment::Environment;
use super::inputs::Inputs;
use super::net::Net;
use crate::compile::Model;
use crate::eval::Machine;
#[cfg(feature = "cli")]
use crate::game::Position;
use crate::search::selective::SearchTwin;

/// A faster way to a network's inputs, to its search, and to whole games of training. Each method may decline.
pub(crate) trait NetworkTwin: Send + Sync {
    /// Fills `inputs`, which is empty, as the queries would and in the same order. `false` declines.
    fn read(&self, machine: &Machine, inputs: &mut Inputs) -> bool;

    /// The twin of a selective search that values a position by the game's first measure, plus the value of `net`.
    fn search(&self, model: &mut Model, net: Arc<Net>) -> Option<Arc<dyn SearchTwin>>;

    /// An environment whose games all start from this position.
    #[cfg(feature = "cli")]
    fn environment(&self, start: &Position) -> Option<Box<dyn Environment>>;
}
