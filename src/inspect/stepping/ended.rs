//! Why a run has no next cycle.

use std::fmt;

use super::run_state::RunState;
use super::step::Step;
use super::stepper::GameStepper;
use crate::engine::Engine;
use crate::inspect::questions::HALTED;

/// What came of trying to make one cycle.
pub(crate) enum StepResult {
    Stepped(Step),
    Ended(EndReason),
}

/// Why there is no next cycle.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum EndReason {
    Quiet,
    Halt,
    /// With the result, in words.
    GameOver(String),
    /// With the player's name.
    HumanToMove(String),
    /// With the question.
    Asking(String),
}

impl fmt::Display for EndReason {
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

impl RunState {
    /// Why [`advance`](Self::advance) has just made no cycle.
    pub fn why_ended(&mut self) -> EndReason {
        match self {
            Self::Program(engine) => why_program_ended(engine),
            Self::Game(stepper) => why_game_ended(stepper),
        }
    }
}

fn why_program_ended(engine: &Engine) -> EndReason {
    if engine.is_halting {
        return EndReason::Halt;
    }
    match engine.prompt() {
        Some(prompt) => EndReason::Asking(prompt.question.clone()),
        None => EndReason::Quiet,
    }
}

fn why_game_ended(stepper: &mut GameStepper) -> EndReason {
    if stepper.script.ends_in_a_draw_at(&stepper.position) {
        EndReason::GameOver("it was drawn by `--draw-after`".to_owned())
    } else if stepper.position.is_over() {
        EndReason::GameOver(stepper.result())
    } else {
        EndReason::HumanToMove(stepper.name(stepper.position.turn()))
    }
}
