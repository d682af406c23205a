//! One cycle of a run, or the reason that there is none.

use std::fmt;

use crate::engine::{Event, Firing};
use crate::inspect::questions::HALTED;

/// What came of trying to make one cycle.
pub(crate) enum StepResult {
    Stepped(Step),
    Ended(Ended),
}

/// One cycle.
#[derive(Debug, Clone, Default)]
pub(crate) struct Step {
    pub cycle: u64,
    /// The seat whose policy fired. `None` for a program's or a game's own rules.
    pub seat: Option<usize>,
    /// A firing or a move, and then any changes that followed from it.
    pub events: Vec<Event>,
    /// The move, or `resign`, if this cycle is one.
    pub played: Option<String>,
    pub is_chance: bool,
    /// For a move that a policy's rules decided on, that policy's seat.
    pub decider: Option<usize>,
    /// A line for the user, as in "x (block) plays place(1, 1), as its rules chose".
    pub remark: Option<String>,
}

impl Step {
    /// The firing of this cycle's rule or move.
    pub fn firing(&self) -> Option<&Firing> {
        match self.events.first() {
            Some(Event::Fired(firing) | Event::Moved(_, firing)) => Some(firing),
            _ => None,
        }
    }
}

/// Why there is no next cycle.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Ended {
    Quiet,
    Halt,
    /// With the result, in words.
    GameOver(String),
    /// With the player's name.
    HumanToMove(String),
    /// With the question.
    Asking(String),
}

impl fmt::Display for Ended {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Quiet => f.write_str("nothing is left to fire"),
            Self::Halt => f.write_str(HALTED),
            Self::GameOver(result) => write!(f, "the game is over: {result}"),
            Self::HumanToMove(player) => write!(f, "it is your move, as {player}"),
            Self::Asking(question) => write!(f, "a rule asks: {question}"),
        }
    }
}

/// Some events, and the seat of the policy whose facts they are about.
pub(crate) struct SeatEvents {
    /// `None` for the program or the game.
    pub seat: Option<usize>,
    pub events: Vec<Event>,
}

/// How a run began.
pub(crate) struct Opening {
    /// What happened before cycle 1.
    pub events: Vec<SeatEvents>,
    /// How many cycles the moves of the setup take.
    pub cycles_of_setup: u64,
}
