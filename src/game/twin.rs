//! How a game's native twin stands in for its rules.

use std::any::Any;

use super::{Draws, Ending, Move, Moves, Referee};
use crate::eval::Machine;
use crate::source::Result;

/// A faster way to the same facts and the same draws. Each method is given a settled position
/// that is not over, and may decline; then the rules run.
pub(crate) trait GameTwin: Any + Send + Sync {
    /// Fills `moves`, which is empty, as the rules would. `false` declines.
    fn list_moves(&self, referee: &Referee, machine: &mut Machine, moves: &mut Moves) -> Result<bool>;

    /// Plays a legal move, passes the turn and settles, derived facts included. The referee sees to
    /// a player who is then stuck. `false` declines, with nothing changed and nothing drawn.
    fn play(&self, referee: &Referee, machine: &mut Machine, chosen: &Move) -> Result<bool>;

    /// Plays to the end at random, without touching the facts.
    fn play_out(&self, _: &Referee, _: &Machine, _: &mut Draws) -> Option<Ending> {
        None
    }
}
