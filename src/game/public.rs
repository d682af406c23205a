//! A loaded game.

use std::sync::Arc;

use super::Referee;
use crate::compile::{Compiled, Parameter};
use crate::data::parse_facts;
use crate::engine::Signature;
use crate::source::{Diagnostic, Result, Source};
use crate::value::Fact;

/// A game's rules. It never changes, and is cheap to clone and to share between threads.
///
/// ```
/// let game = gatta::Loader::new().game("tictactoe")?;
/// assert_eq!(game.players(), ["x", "o"]);
/// assert_eq!(game.signature("place").unwrap().fields[1].name, "col");
/// assert_eq!(game.parse_facts("place(2, 2)")?, [gatta::Fact::new("place", [2, 2])]);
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

    /// The names of its `measure`s, in order.
    pub fn measures(&self) -> Vec<String> {
        self.0.measure_names()
    }

    /// As [`Program::signature`](crate::Program::signature), and for a move too.
    pub fn signature(&self, name: &str) -> Option<Signature> {
        Signature::of(self.program(), name)
    }

    /// Reads facts or moves that are written as in a `.facts` file. The moves need not be legal.
    pub fn parse_facts(&self, text: &str) -> Result<Vec<Fact>> {
        parse_facts(self.program(), &Source::new("the text", text))
    }

    /// Says which of its hooks are off, and why.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.program().model.warnings
    }
}
