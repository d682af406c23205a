//! `gatta solve`.

use clap::Args;
use serde::Serialize;

use super::arguments::{Shared, Start};
use super::output::{Outcome, counted, grouped, print, print_json, table};
use crate::game::{self, Game, Position};
use crate::search::{PuzzleStrategy, Solution, Solver};
use crate::source::{Diagnostic, Error, ErrorKind, Result, did_you_mean, listing};

/// The first is the default.
const STRATEGIES: [NamedStrategy; 5] = [
    ("breadth-first", PuzzleStrategy::BreadthFirst),
    ("backtracking", PuzzleStrategy::Backtracking),
    ("iterative-deepening", PuzzleStrategy::IterativeDeepening),
    ("hill-climbing", PuzzleStrategy::HillClimbing),
    ("a-star", PuzzleStrategy::AStar),
];

type NamedStrategy = (&'static str, PuzzleStrategy);

#[derive(Args)]
pub(super) struct Solve {
    /// A bundled game, or a `.rules` file
    game: String,
    /// For a puzzle: breadth-first, backtracking, iterative-deepening, hill-climbing or a-star; several, or `all`, are compared [default: breadth-first]
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    strategy: Vec<String>,
    /// The game's function that guesses how many moves are left, for hill-climbing and a-star [default: estimate]
    #[arg(long, value_name = "FUNCTION")]
    estimate: Option<String>,
    #[command(flatten)]
    start: Start,
}

/// What one strategy made of a puzzle.
struct Attempt {
    strategy: &'static str,
    solution: Solution,
}

#[derive(Serialize)]
struct SolutionJson {
    value: Option<&'static str>,
    line: Vec<String>,
    expanded: u64,
    expected: Option<f64>,
    /// By seat, and only for a game with a `payoff`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    payoffs: Vec<f64>,
    /// Only for a puzzle.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    strategies: Vec<AttemptJson>,
}

#[derive(Serialize)]
struct AttemptJson {
    strategy: &'static str,
    value: Option<&'static str>,
    length: usize,
    expanded: u64,
}

impl Solve {
    pub fn execute(self, shared: &Shared) -> Outcome {
        let game = shared.game(&self.game)?;
        let position = self.start.position(&game, shared.seed(), None)?;
        if position.is_puzzle() {
            return self.solve_puzzle(&game, &position, shared);
        }
        if !self.strategy.is_empty() || self.estimate.is_some() {
            let message =
                "`--strategy` and `--estimate` are for a puzzle: one player, no chance, and a way to win";
            return Err(Error::usage(message).into());
        }
        let solution = Solver::new().solve(&position)?;
        if shared.json {
            return print_as_json(&game, &solution, &[]);
        }
        print(&describe_game(&game, &position, &solution))
    }

    fn solve_puzzle(&self, game: &Game, position: &Position, shared: &Shared) -> Outcome {
        let mut solver = Solver::new();
        if let Some(function) = &self.estimate {
            solver = solver.estimate(function);
        }
        let estimate = solver.estimate_in(game.program());
        let strategies = self.strategies(estimate.is_ok())?;
        // A missing estimate is reported before any search begins.
        if strategies.iter().any(|(_, strategy)| strategy.is_informed()) {
            estimate?;
        }
        let mut attempts = Vec::new();
        for (name, strategy) in strategies {
            let solution = solver.clone().strategy(strategy).solve(position)?;
            attempts.push(Attempt { strategy: name, solution });
        }
        // The shortest solution, or else a proof that there is none.
        let solutions = attempts.iter().map(|attempt| &attempt.solution);
        let best = solutions.min_by_key(|solution| (solution.value.is_none(), solution.line.len()));
        let best = best.expect("there is a default strategy");
        if shared.json {
            return print_as_json(game, best, &attempts);
        }
        print(&describe_puzzle(game, best, &attempts))
    }

    /// If the game has no estimate, `all` leaves out the strategies that need one.
    fn strategies(&self, has_estimate: bool) -> Result<Vec<NamedStrategy>> {
        if self.strategy.is_empty() {
            return Ok(vec![STRATEGIES[0]]);
        }
        let mut strategies = Vec::new();
        for name in &self.strategy {
            if name == "all" {
                let usable =
                    STRATEGIES.iter().filter(|(_, strategy)| has_estimate || !strategy.is_informed());
                strategies.extend(usable);
            } else if let Some(&named) = STRATEGIES.iter().find(|(known, _)| known == name) {
                strategies.push(named);
            } else {
                return Err(unknown_strategy(name));
            }
        }
        Ok(strategies)
    }
}

fn unknown_strategy(name: &str) -> Error {
    let names = || STRATEGIES.iter().map(|(name, _)| *name).chain(["all"]);
    let help = did_you_mean(name, names()).unwrap_or_else(|| format!("choose {}", listing(names(), "or")));
    Diagnostic::error(format!("there is no strategy `{name}`")).with_help(help).into_error(ErrorKind::Usage)
}

fn value_name(solution: &Solution) -> Option<&'static str> {
    solution.value.map(|value| match value {
        game::Outcome::Win => "win",
        game::Outcome::Draw => "draw",
        game::Outcome::Loss => "loss",
    })
}

fn print_as_json(game: &Game, solution: &Solution, attempts: &[Attempt]) -> Outcome {
    let strategies = attempts.iter().map(|Attempt { strategy, solution }| AttemptJson {
        strategy,
        value: value_name(solution),
        length: solution.line.len(),
        expanded: solution.expanded,
    });
    let json = SolutionJson {
        value: value_name(solution),
        line: game.program().literals(&solution.line),
        expanded: solution.expanded,
        expected: solution.expected,
        payoffs: solution.payoffs.clone(),
        strategies: strategies.collect(),
    };
    print_json(&json)
}

fn describe_game(game: &Game, position: &Position, solution: &Solution) -> String {
    let mover = game.players()[position.turn()];
    let length = counted(solution.line.len() as u64, "move");
    let verdict = match (solution.expected, value_name(solution).unwrap_or_default()) {
        _ if !solution.payoffs.is_empty() => {
            let payoffs = game.players().into_iter().zip(&solution.payoffs);
            let payoffs: Vec<String> =
                payoffs.map(|(player, payoff)| format!("{payoff} for {player}")).collect();
            format!("the expected payoff is {}", payoffs.join(" and "))
        }
        (Some(expected), _) if position.maximises_measure() => {
            format!("{mover} can expect {} to be {expected}", game.0.measure_names()[0])
        }
        (Some(expected), _) => format!("{mover} can expect {expected:+}, where a win is +1 and a loss is -1"),
        (None, "draw") => format!("a draw for {mover}"),
        (None, value) => format!("a {value} for {mover}, in {length}"),
    };
    let positions = counted(solution.expanded, "position");
    let line = game.program().literals(&solution.line).join(" ");
    format!("with perfect play, {verdict} ({positions} expanded)\n{line}").trim_end().to_owned()
}

fn describe_puzzle(game: &Game, best: &Solution, attempts: &[Attempt]) -> String {
    let mut rows = vec![vec!["strategy".to_owned(), "result".to_owned(), "nodes expanded".to_owned()]];
    for Attempt { strategy, solution } in attempts {
        let length = counted(solution.line.len() as u64, "move");
        let result = match solution.value {
            Some(game::Outcome::Win) => format!("solved in {length}"),
            Some(_) => "there is no solution".to_owned(),
            None => format!("stuck after {length}"),
        };
        rows.push(vec![strategy.to_string(), result, grouped(solution.expanded)]);
    }
    let line = game.program().literals(&best.line).join(" ");
    format!("{}\n\n{line}", table(rows, 2)).trim_end().to_owned()
}
