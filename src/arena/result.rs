//! The result of one game of a match.

use smallvec::SmallVec;

use crate::game::{Outcome, Payoffs};

/// One finished game.
#[derive(Debug, Clone)]
pub(crate) struct GameResult {
    /// Its index in the schedule.
    pub number: u64,
    pub pairing: usize,
    /// Each seat's player and outcome.
    pub seats: SmallVec<[(usize, Outcome); 2]>,
    /// The number of the players' moves. Chance's do not count.
    pub length: usize,
    pub measures: SmallVec<[f64; 4]>,
    pub payoffs: Payoffs,
    /// A hash of the players' choices, and of any random opening. `None` if the game drew at random, or the player `random` took part.
    pub fingerprint: Option<u64>,
    /// Most games of a fast match have none.
    pub details: Option<Box<Details>>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Details {
    pub printed: Vec<String>,
    /// If the match keeps them: the moves from the start position, chance's included.
    pub moves: Vec<String>,
    /// If the match keeps moves: those of them that were its random opening, as `--moves` takes them.
    pub random_opening: Option<String>,
    /// If the match is also timed: the milliseconds that each of those moves took.
    pub times: Vec<u64>,
    /// If the match is timed: the milliseconds of each seat's longest decision.
    pub longest: Vec<u64>,
    /// Whether the last player to have the turn gave up, or forfeited.
    pub was_resigned: bool,
    /// The player who forfeited, and the reason.
    pub forfeit: Option<(usize, String)>,
    /// Whether the forfeit was a loss on time.
    pub was_late: bool,
    /// Whether the game was drawn for being too long.
    pub was_adjudicated: bool,
}
