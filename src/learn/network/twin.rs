//! What a hook can do for a network.

#[cfg(feature = "cli")]
use super::environment::Environment;
use super::inputs::Inputs;
use crate::eval::Machine;
#[cfg(feature = "cli")]
use crate::game::Position;

/// A faster way to a network's inputs, and to whole games of training. Either method may decline.
pub(crate) trait NetworkTwin: Send + Sync {
    /// Fills `inputs`, which is empty, as the queries would and in the same order. `false` declines.
    fn read(&self, machine: &Machine, inputs: &mut Inputs) -> bool;

    /// An environment whose games all start from this position.
    #[cfg(feature = "cli")]
    fn environment(&self, start: &Position) -> Option<Box<dyn Environment>>;
}
