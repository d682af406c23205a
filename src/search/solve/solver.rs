//! The solver, which picks the algorithm that suits the game.

use super::explorer::{Config, Explorer, Heuristic, Solved};
use super::graph::Graph;
use super::puzzle::PuzzleStrategy;
use super::{expectation, induction, retrograde};
use crate::compile::{Callable, Compiled, Owner};
use crate::data::parse_facts;
use crate::eval::{Cancel, Fault, FunctionId};
use crate::flat::StateCache;
use crate::game::{GameState, MachineState, Outcome, Position};
use crate::source::{Diagnostic, Error, ErrorKind, Result, Source, did_you_mean};
use crate::value::Fact;

/// Finds the exact value of a position and its best line, as `gatta solve` does.
///
/// A game is solved by retrograde analysis, or by value iteration if it has `chance` moves or one player
/// who maximises a `measure`. Where there are several opponents, they are taken to play as one. A game with a
/// `payoff` is solved by backward induction, with each player for itself. A puzzle
/// (one player, no chance, and a way to win) is searched by a [`PuzzleStrategy`].
///
/// ```
/// use gatta::{Fact, Loader, Outcome, Position, Solver};
///
/// let game = Loader::new().set("pebbles", 7).game("pebbles")?;
/// let solution = Solver::new().solve(&Position::new(&game)?)?;
/// assert_eq!(solution.value, Some(Outcome::Win));
/// assert_eq!(solution.line[0], Fact::new("take", [2]));
/// # Ok::<(), gatta::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct Solver {
    strategy: Option<PuzzleStrategy>,
    estimate: Option<String>,
    cancel: Option<Cancel>,
}

/// What a [`Solver`] found. That type has an example.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Solution {
    /// The outcome for the player to move, with perfect play. Where there is an `expected` value, this is its
    /// sign. `None` if hill climbing got stuck, which proves nothing.
    pub value: Option<Outcome>,
    /// The expected `payoff` of the player to move, or the expected first `measure` of one player who maximises it.
    /// In any other game with `chance` moves, the expected result, where a win is 1 and a loss is -1.
    pub expected: Option<f64>,
    /// Each seat's expected `payoff`. It is empty if the game declares none.
    pub payoffs: Vec<f64>,
    /// Each player's best moves, and chance's likeliest. It stops early if a position repeats.
    pub line: Vec<Fact>,
    /// How many times the search tried all the moves of a position.
    pub expanded: u64,
}

impl Solver {
    /// A solver that searches puzzles breadth first.
    pub fn new() -> Self {
        Self::default()
    }

    /// How to search a puzzle. It is an error for any other game. [`PuzzleStrategy`] has an example.
    pub fn strategy(self, strategy: PuzzleStrategy) -> Self {
        Self { strategy: Some(strategy), ..self }
    }

    /// Names the puzzle's function that guesses how many moves are left, for hill climbing and A*.
    /// The default is `estimate`. [`PuzzleStrategy`] has an example.
    pub fn estimate(self, function: impl Into<String>) -> Self {
        Self { estimate: Some(function.into()), ..self }
    }

    /// Once `cancel` is set, solving stops with [`ErrorKind::Cancelled`].
    ///
    /// ```
    /// use gatta::{Cancel, ErrorKind, Loader, Position, Solver};
    ///
    /// let position = Position::new(&Loader::new().game("gomoku")?)?;
    /// let cancel = Cancel::new();
    /// let solver = Solver::new().cancel_by(&cancel);
    /// let worker = std::thread::spawn(move || solver.solve(&position));
    /// cancel.cancel();
    /// assert_eq!(worker.join().unwrap().unwrap_err().kind(), ErrorKind::Cancelled);
    /// # Ok::<(), gatta::Error>(())
    /// ```
    pub fn cancel_by(self, cancel: &Cancel) -> Self {
        Self { cancel: Some(cancel.clone()), ..self }
    }

    /// Solves a position. It fails if the game hides anything or its rules call `random`, or if it would have to try more
    /// moves than [`Limits::nodes`](crate::Limits::nodes).
    pub fn solve(&self, position: &Position) -> Result<Solution> {
        let referee = &position.referee;
        if referee.hides_anything() {
            let name = &referee.program.game().name;
            return Err(Diagnostic::error(format!(
                "`{name}` cannot be solved: it hides facts or moves from its players"
            ))
            .note("a solution of the whole position would have each player act on what it cannot see")
            .with_help("`mcts` plays such a game by guesses, and `gatta explain` shows them")
            .into_error(ErrorKind::Load));
        }
        let strategy = self.strategy_for(position)?;
        let is_informed = strategy.is_some_and(PuzzleStrategy::is_informed);
        let mut estimate = None;
        if is_informed || self.estimate.is_some() {
            // A wrong name is an error even if the strategy will not call the function.
            let function = self.estimate_in(&referee.program)?;
            if is_informed {
                estimate = Some(function);
            }
        }
        if referee.calls_random {
            let name = &referee.program.game().name;
            return Err(Diagnostic::error(format!("`{name}` cannot be solved: its rules call `random`"))
                .with_help("a `chance` move can be, since its odds are known")
                .into_error(ErrorKind::Load));
        }
        let solved = self.search(position, strategy, estimate)?;
        Ok(Solution {
            value: solved.value,
            expected: solved.expected,
            payoffs: solved.payoffs.to_vec(),
            line: read_moves(position, &solved.line)?,
            expanded: solved.expanded,
        })
    }

    /// `None` unless the game is a puzzle.
    fn strategy_for(&self, position: &Position) -> Result<Option<PuzzleStrategy>> {
        if position.is_puzzle() {
            return Ok(Some(self.strategy.unwrap_or(PuzzleStrategy::BreadthFirst)));
        }
        if self.strategy.is_some() || self.estimate.is_some() {
            return Err(Error::usage(
                "a strategy and an estimate are for a puzzle: one player, no chance, and a way to win",
            ));
        }
        Ok(None)
    }

    /// The game's function that guesses how many moves are left.
    pub(crate) fn estimate_in(&self, program: &Compiled) -> Result<FunctionId> {
        let model = &program.model;
        let name = self.estimate.as_deref().unwrap_or("estimate");
        if let Some(&Callable::Function(function)) = model.callable(name, Owner::Base)
            && model.functions[function.index()].parameters.is_empty()
        {
            return Ok(function);
        }
        let message = format!("`{}` has no function `{name}` that takes no arguments", program.game().name);
        let help = format!("write one that guesses how many moves are left: `fn {name}() -> int {{ ... }}`");
        Err(Diagnostic::error(message)
            .with_help(help)
            .maybe_help(did_you_mean(name, model.callable_names(Owner::Base)))
            .into_error(ErrorKind::Usage))
    }

    /// Searches on compiled code, or on the register machine if that declines.
    fn search(
        &self,
        position: &Position,
        strategy: Option<PuzzleStrategy>,
        estimate: Option<FunctionId>,
    ) -> Result<Solved> {
        let config = Config {
            has_chance: position.referee.has_chance(),
            maximises_measure: position.maximises_measure(),
            limits: position.machine.limits,
            cancel: self.cancel.clone().or_else(|| position.machine.cancel.clone()),
        };
        config.check_cancel()?;
        // Only the register machine has code for an estimate.
        if estimate.is_none() {
            let compiled = StateCache::default().attempt(&position.referee, |state| {
                state.load(&position.machine)?;
                run(Explorer::new(state, config.clone(), None), strategy)
            });
            if let Some(solved) = compiled {
                return Ok(solved);
            }
        }
        let mut machine = position.machine.clone();
        machine.cancel = config.cancel.clone();
        let mut state = MachineState::new(&position.referee, &mut machine);
        run(Explorer::new(&mut state, config, estimate.map(heuristic)), strategy)
    }
}

impl Position {
    /// Whether the game is for one player, who is to find a way to win, with no chance.
    pub(crate) fn is_puzzle(&self) -> bool {
        let game = self.referee.program.game();
        let is_plain = game.payoff.is_none() && !game.hides_anything() && !self.referee.has_chance();
        game.players.len() == 1 && is_plain && !self.maximises_measure()
    }

    /// Whether the game is for one player, whose aim is to maximise its first `measure`, rather than to win.
    pub fn maximises_measure(&self) -> bool {
        let program = &self.referee.program;
        let game = program.game();
        game.players.len() == 1
            && game.payoff.is_none()
            && !game.measures.is_empty()
            && (self.referee.has_chance() || !program.model.can_be_won())
    }
}

fn run(explorer: Explorer<impl GameState>, strategy: Option<PuzzleStrategy>) -> Result<Solved> {
    if let Some(strategy) = strategy {
        return strategy.search(explorer);
    }
    let needs_expectation = explorer.config.has_chance || explorer.config.maximises_measure;
    let seats_with_payoffs = explorer.seats_with_payoffs();
    let graph = Graph::new(explorer)?;
    if let Some(seats) = seats_with_payoffs {
        return induction::solve(graph, seats);
    }
    if needs_expectation { expectation::solve(graph) } else { retrograde::solve(graph) }
}

fn heuristic<'a>(function: FunctionId) -> Heuristic<MachineState<'a>> {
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

/// A [`GameState`] gives its moves only as text. This reads them back as facts.
fn read_moves(position: &Position, written: &[String]) -> Result<Vec<Fact>> {
    parse_facts(&position.referee.program, &Source::new("the solution", written.join("\n")))
}
