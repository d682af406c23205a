//! The result of a game.

use smallvec::SmallVec;

/// How a game ended for one player.
///
/// ```
/// use gatta::{Loader, Outcome, Position};
///
/// let mut position = Position::new(&Loader::new().game("tictactoe")?)?;
/// position.resign()?;
/// assert_eq!([position.outcome(0), position.outcome(1)], [Some(Outcome::Loss), Some(Outcome::Win)]);
/// # Ok::<(), gatta::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// `won(p)` holds.
    Win,
    /// `drawn()` holds.
    Draw,
    /// `lost(p)` holds.
    Loss,
}

/// By seat. It is empty in a game that declares no `payoff`.
pub(crate) type Payoffs = SmallVec<[f64; 2]>;

/// How a playout ended.
pub(crate) struct Ending {
    /// By seat.
    pub outcomes: SmallVec<[Outcome; 2]>,
    /// How many moves the players made in the playout.
    pub length: usize,
    pub measures: SmallVec<[f64; 4]>,
    pub payoffs: Payoffs,
}
