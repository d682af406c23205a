//! `gatta solve`.

use crate::eval::FunctionId;
use clap::Args;
use serde_json::{Value, json};

use super::arguments::{Shared, Start};
use super::output::{Outcome, counted, grouped, print, print_json, table};
use crate::compile::{Callable, Owner};
use crate::search::{Control, Solution};
use crate::source::{Diagnostic, Error, ErrorKind, Result, did_you_mean, listing};
use crate::{Game, Position};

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

impl Solve {
    pub fn execute(self, shared: &Shared) -> Outcome {
        let game = shared.game(&self.game)?;
        let position = self.start.position(&game, shared.seed(), None)?;
        if !position.is_puzzle() {
            if !self.strategy.is_empty() || self.estimate.is_some() {
                return Err(Error::usage(
                    "`--strategy` and `--estimate` are for a puzzle: one player, no chance, and a way to win",
                )
                .into());
            }
            let solution = position.solve()?;
            return if shared.json {
                print_json(&as_json(&solution))
            } else {
                print(&of_game(&solution, &game, &position))
            };
        }
        let estimate = self.estimate_in(&game);
        let controls = self.controls(estimate.is_ok())?;
        let is_needed = self.estimate.is_some() || controls.iter().any(|control| control.is_informed());
        let estimate = if is_needed { Some(estimate?) } else { None };
        let solutions = controls
            .iter()
            .map(|&control| Ok((control, position.solve_puzzle(control, estimate)?)))
            .collect::<Result<Vec<_>>>()?;
        // The shortest solution; or else a proof that there is none.
        let (_, best) = solutions
            .iter()
            .min_by_key(|(_, one)| (one.value.is_none(), one.line.len()))
            .expect("there is a default");
        if !shared.json {
            return print(&of_puzzle(best, &solutions));
        }
        let mut report = as_json(best);
        let each = solutions.iter().map(|(control, one)| json!({ "strategy": control.name(), "value": word(one), "length": one.line.len(), "expanded": one.expanded }));
        report["strategies"] = each.collect();
        print_json(&report)
    }

    fn controls(&self, has_estimate: bool) -> Result<Vec<Control>> {
        let mut controls = Vec::new();
        let names = || Control::NAMED.iter().map(|(name, _)| *name).chain(["all"]);
        for name in &self.strategy {
            let is_meant = |&&(known, control): &&(&str, Control)| {
                known == name || name == "all" && (has_estimate || !control.is_informed())
            };
            let before = controls.len();
            controls.extend(Control::NAMED.iter().filter(is_meant).map(|&(_, control)| control));
            if controls.len() == before {
                let help = did_you_mean(name, names())
                    .unwrap_or_else(|| format!("choose {}", listing(names(), "or")));
                return Err(Diagnostic::error(format!("there is no strategy `{name}`"))
                    .with_help(help)
                    .into_error(ErrorKind::Usage));
            }
        }
        controls.extend(controls.is_empty().then_some(Control::BreadthFirst));
        Ok(controls)
    }

    fn estimate_in(&self, game: &Game) -> Result<FunctionId> {
        let model = &game.program().model;
        let name = self.estimate.as_deref().unwrap_or("estimate");
        match model.callable(name, Owner::Base) {
            Some(&Callable::Function(function))
                if model.functions[function.index()].parameters.is_empty() =>
            {
                Ok(function)
            }
            _ => Err(Diagnostic::error(format!(
                "`{}` has no function `{name}` that takes no arguments",
                game.name()
            ))
            .with_help(format!(
                "write one that guesses how many moves are left: `fn {name}() -> int {{ ... }}`"
            ))
            .maybe_help(did_you_mean(name, model.callable_names(Owner::Base)))
            .into_error(ErrorKind::Usage)),
        }
    }
}

fn word(solution: &Solution) -> Option<&'static str> {
    solution.value.map(|value| match value {
        crate::Outcome::Win => "win",
        crate::Outcome::Draw => "draw",
        crate::Outcome::Loss => "loss",
    })
}

fn as_json(solution: &Solution) -> Value {
    json!({ "value": word(solution), "line": solution.line, "expanded": solution.expanded, "expected": solution.expected })
}

fn of_game(solution: &Solution, game: &Game, position: &Position) -> String {
    let mover = game.players()[position.turn()];
    let length = counted(solution.line.len() as u64, "move");
    let verdict = match (solution.expected, word(solution).unwrap_or_default()) {
        (Some(expected), _) if position.aims_at_its_measure() => {
            format!("{mover} can expect {} to be {expected}", game.0.measure_names()[0])
        }
        (Some(expected), _) => format!("{mover} can expect {expected:+}, where a win is +1 and a loss is -1"),
        (None, "draw") => format!("a draw for {mover}"),
        (None, value) => format!("a {value} for {mover}, in {length}"),
    };
    format!(
        "with perfect play, {verdict} ({} expanded)\n{}",
        counted(solution.expanded, "position"),
        solution.line.join(" ")
    )
    .trim_end()
    .to_owned()
}

fn of_puzzle(best: &Solution, solutions: &[(Control, Solution)]) -> String {
    let result = |one: &Solution| match (word(one), counted(one.line.len() as u64, "move")) {
        (Some("win"), length) => format!("solved in {length}"),
        (Some(_), _) => "there is no solution".to_owned(),
        (None, length) => format!("stuck after {length}"),
    };
    let rows = solutions
        .iter()
        .map(|(control, one)| vec![control.name().to_owned(), result(one), grouped(one.expanded)]);
    let header = ["strategy", "result", "nodes expanded"].map(str::to_owned).to_vec();
    format!("{}\n\n{}", table([header].into_iter().chain(rows), 2), best.line.join(" ")).trim_end().to_owned()
}
