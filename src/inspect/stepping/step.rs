//! One cycle of a run.

use crate::engine::Event;
#[cfg(feature = "cli")]
use crate::engine::Firing;

/// One cycle.
#[derive(Debug, Clone, Default)]
pub(crate) struct Step {
    #[cfg(feature = "cli")]
    pub cycle: u64,
    /// The seat whose policy fired. `None` for a program's or a game's own rules.
    #[cfg(feature = "cli")]
    pub seat: Option<usize>,
    /// A firing or a move, and then any changes that followed from it.
    pub events: Vec<Event>,
    /// The move, or `resign`, if this cycle is one.
    pub played: Option<String>,
    #[cfg(feature = "cli")]
    pub is_chance: bool,
    /// For a move that a policy's rules decided on, that policy's seat.
    #[cfg(feature = "cli")]
    pub decider: Option<usize>,
    /// A line for the user, as in "x (block) plays place(1, 1), as its rules chose".
    pub remark: Option<String>,
}

#[cfg(feature = "cli")]
impl Step {
    /// The firing of this cycle's rule or move.
    pub fn firing(&self) -> Option<&Firing> {
        match self.events.first() {
            Some(Event::Fired(firing) | Event::Moved(_, firing)) => Some(firing),
            _ => None,
        }
    }
}

/// Some events, and the seat of the policy whose facts they are about.
pub(crate) struct SeatEvents {
    /// `None` for the program or the game.
    #[cfg(feature = "cli")]
    pub seat: Option<usize>,
    pub events: Vec<Event>,
}
