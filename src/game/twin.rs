//! How a game's native twin stands in for its rules.

use smallvec::SmallVec;

use super::{Move, Moves, Outcome, Referee};
use crate::error::Result;
use crate::eval::{Machine, Stream};

/// A game that goes on for longer than this counts as drawn.
pub(crate) const LONGEST_ROLLOUT: usize = 2_000;

/// A faster way to the same facts and the same draws. Each method is given a settled position
/// that is not over, and may decline; then the rules run.
pub(crate) trait GameTwin: Send + Sync {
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

/// A player picks the legal move at `seats[seat].below(count)`. Chance and `random` draw from `game`.
#[derive(Clone)]
pub(crate) struct Draws {
    pub game: Stream,
    pub seats: SmallVec<[Stream; 2]>,
}

/// How a playout ended.
pub(crate) struct Ending {
    /// By seat.
    pub outcomes: SmallVec<[Outcome; 2]>,
    /// The players' moves in the playout.
    pub length: usize,
    pub measures: SmallVec<[f64; 4]>,
}
