//! What only the debugger asks about a run.

use std::sync::Arc;

use super::ended::EndReason;
use super::run_config::RunConfig;
use super::run_state::RunState;
use super::stepper::{GameStepper, Phase};
use crate::compile::Compiled;
use crate::engine::{Prompt, Stop};
use crate::game::{Outcome, Position};
use crate::inspect::payoffs::{payoffs, payoffs_in_words};
use crate::policy::PolicyRunner;

impl RunState {
    /// How many cycles the moves of the setup take. The run must have just been made from `config`.
    pub fn cycles_of_setup(&self, config: &RunConfig) -> u64 {
        if let RunConfig::Game { setup, .. } = config
            && setup.moves.is_some()
            && let Self::Game(stepper) = self
            && let Phase::Settling { steps, failure: None, .. } = &stepper.phase
        {
            return steps.len() as u64;
        }
        0
    }

    /// The question that the next cycle would stop at.
    pub fn prompt(&self) -> Option<Prompt> {
        let Self::Program(engine) = self else { return None };
        if !engine.program.model.asks() {
            return None;
        }
        let mut copy = engine.clone();
        match copy.step() {
            Ok(Some(Stop::Ask)) => copy.prompt().cloned(),
            _ => None,
        }
    }

    pub fn programs(&self) -> Vec<Arc<Compiled>> {
        match self {
            Self::Program(engine) => vec![Arc::clone(&engine.program)],
            Self::Game(stepper) => stepper.programs(),
        }
    }

    /// The seat whose policy's rules are running.
    pub fn deciding_seat(&self) -> Option<usize> {
        self.stepper()?.deciding_seat()
    }

    /// Roughly its size, in hundreds of bytes.
    pub fn copy_cost(&self) -> usize {
        match self {
            Self::Program(engine) => engine.machine.copy_cost() + 3 * engine.cycle.match_count(),
            Self::Game(stepper) => stepper.copy_cost(),
        }
    }
}

impl GameStepper {
    fn runners(&self) -> impl Iterator<Item = &PolicyRunner> {
        self.players.iter().flatten().filter_map(|player| player.runner.as_deref())
    }

    pub fn shown_position(&self) -> Position {
        Position { machine: self.shown_machine(), ..self.position.clone() }
    }

    pub fn programs(&self) -> Vec<Arc<Compiled>> {
        let mut programs = vec![Arc::clone(&self.position.referee.program)];
        for runner in self.runners() {
            programs.push(Arc::clone(&runner.referee.program));
        }
        programs
    }

    pub fn copy_cost(&self) -> usize {
        let policies: usize = self.runners().map(|runner| runner.machine.copy_cost()).sum();
        let unshown = if let Phase::Settling { steps, .. } = &self.phase { steps.len() } else { 0 };
        self.position.machine.copy_cost() + policies + unshown
    }

    pub fn result(&self) -> String {
        let payoffs = match payoffs(&self.position) {
            Ok(payoffs) if payoffs.is_empty() => None,
            Ok(payoffs) => Some(format!("the payoffs are {}", payoffs_in_words(&payoffs))),
            Err(error) => Some(error.diagnostics()[0].message().to_owned()),
        };
        match (self.verdict(), payoffs) {
            (Some(verdict), Some(payoffs)) => format!("{verdict}; {payoffs}"),
            (Some(words), None) | (None, Some(words)) => words,
            (None, None) => "it is drawn".to_owned(),
        }
    }

    /// Who won, or else who lost. `None` if nobody did either.
    fn verdict(&self) -> Option<String> {
        let mut winners = Vec::new();
        let mut losers = Vec::new();
        for seat in 0..self.position.referee.program.game().players.len() {
            match self.position.outcome(seat) {
                Some(Outcome::Win) => winners.push(self.name(seat)),
                Some(Outcome::Loss) => losers.push(self.name(seat)),
                _ => {}
            }
        }
        if !winners.is_empty() {
            Some(format!("{} won", winners.join(" and ")))
        } else if !losers.is_empty() {
            Some(format!("{} lost", losers.join(" and ")))
        } else {
            None
        }
    }

    pub fn situation(&self) -> String {
        let is_over = self.position.is_over();
        match self.phase {
            Phase::Settling { .. } => "the position is settling".to_owned(),
            Phase::Deciding { seat, .. } if is_over => {
                format!("{}, and {} is looking at the result", self.result(), self.title(seat))
            }
            Phase::Deciding { seat, .. } => format!("{} is deciding", self.title(seat)),
            Phase::Ready if is_over => EndReason::GameOver(self.result()).to_string(),
            Phase::Ready if self.position.is_chance_due() => "chance is to move".to_owned(),
            Phase::Ready => format!("{} is to move", self.title(self.position.turn())),
        }
    }
}
