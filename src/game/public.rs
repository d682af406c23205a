//! A loaded game.

use std::sync::Arc;

use super::Referee;
use crate::compile::{Compiled, Parameter};
use crate::source::Diagnostic;

/// A game's rules. It never changes, and is cheap to clone and to share between threads.
///
/// ```
/// let game = gatta::Loader::new().game("tictactoe")?;
/// assert_eq!(game.players(), ["x", "o"]);
/// # Ok::<(), gatta::Error>(())
/// ```
#[derive(Clone)]
pub struct Game(pub(crate) Arc<Referee>);

impl Game {
    pub(crate) fn new(referee: Referee) -> Self {
        Self(Arc::new(referee))
    }

    pub(crate) fn program(&self) -> &Compiled {
        &self.0.program
    }

    /// The name after `game`.
    pub fn name(&self) -> &str {
        &self.program().game().name
    }

    /// The `///` comment above `game`.
    pub fn doc(&self) -> &str {
        &self.program().game().doc
    }

    /// The players, in the order of their turns. A player's index in this list is its seat.
    pub fn players(&self) -> Vec<&str> {
        self.program().game().players.iter().map(|&player| self.program().model.heap.text(player)).collect()
    }

    /// Its `param`s, with the values in force.
    pub fn parameters(&self) -> &[Parameter] {
        &self.program().model.parameters
    }

    /// Says which of its hooks are off, and why.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.program().model.warnings
    }
}
