//! The exact value of a game, and the classic ways of searching for a puzzle's solution.

mod expectation;
mod explorer;
mod graph;
mod puzzle;
mod values;

pub(crate) use puzzle::Control;

use crate::eval::{Fault, FunctionId};
use crate::flat::StateCache;
use crate::game::{GameState, MachineState, Outcome, Position};
use crate::source::{Diagnostic, ErrorKind, Result};
use explorer::{Estimate, Explorer, Flags};

#[derive(Debug, Clone)]
pub(crate) struct Solution {
    /// For the player to move. `None` if the search gave up, which proves nothing.
    pub value: Option<Outcome>,
    /// Under chance, the mean of 1 for a win and -1 for a loss; or the measure, where that is the aim.
    pub expected: Option<f64>,
    pub line: Vec<String>,
    /// How many times a position's moves were all tried.
    pub expanded: u64,
}

impl Position {
    /// Whether it is for one player, who is to find a way to win, with no chance.
    pub(crate) fn is_puzzle(&self) -> bool {
        self.referee.program.game().players.len() == 1
            && !self.referee.has_chance()
            && !self.aims_at_its_measure()
    }

    pub(crate) fn aims_at_its_measure(&self) -> bool {
        let program = &self.referee.program;
        let game = self.referee.program.game();
        game.players.len() == 1
            && !game.measures.is_empty()
            && (self.referee.has_chance() || !program.model.can_be_won())
    }

    /// With perfect play by all. Against several others, they are taken to play as one.
    pub(crate) fn solve(&self) -> Result<Solution> {
        self.solve_by(None, None)
    }

    /// `estimate` is a function of the game, which guesses how many moves are left.
    pub(crate) fn solve_puzzle(&self, control: Control, estimate: Option<FunctionId>) -> Result<Solution> {
        self.solve_by(Some(control), estimate.filter(|_| control.is_informed()))
    }

    fn solve_by(&self, control: Option<Control>, estimate: Option<FunctionId>) -> Result<Solution> {
        if self.referee.draws {
            let message =
                format!("`{}` cannot be solved: its rules call `random`", self.referee.program.game().name);
            return Err(Diagnostic::error(message)
                .with_help("a `chance` move can be, since its odds are known")
                .into_error(ErrorKind::Load));
        }
        let flags = Flags {
            has_chance: self.referee.has_chance(),
            is_measured: self.aims_at_its_measure(),
            limits: self.machine.limits,
        };
        // An estimate is a function that only the register machine has code for.
        if estimate.is_none() {
            let compiled = StateCache::default().attempt(&self.referee, |state| {
                state.load(&self.machine)?;
                solve(state, flags, control, None)
            });
            if let Some(solution) = compiled {
                return Ok(solution);
            }
        }
        let mut machine = self.machine.clone();
        solve(
            &mut MachineState::new(&self.referee, &mut machine),
            flags,
            control,
            estimate.map(machine_estimate),
        )
    }
}

/// With a `control`, looks for a puzzle's solution. Without one, finds the game's value.
fn solve<S: GameState>(
    state: &mut S,
    flags: Flags,
    control: Option<Control>,
    estimate: Option<Estimate<S>>,
) -> Result<Solution> {
    let explorer = Explorer::new(state, flags, estimate);
    match control {
        Some(control) => control.search(explorer),
        None => values::solve(explorer),
    }
}

fn machine_estimate<'a>(function: FunctionId) -> Estimate<MachineState<'a>> {
    Box::new(move |state| {
        let code = &state.referee.program.code;
        state.machine.reset_step_budget();
        let word = state.machine.apply(code, function, &[])?;
        state.machine.heap.as_number(word).ok_or_else(|| {
            let name = &code.functions[function.index()].name;
            let shown = state.machine.heap.show(word);
            Fault::new(format!("the estimate `{name}` must be a number, but it is {shown}")).into()
        })
    })
}
