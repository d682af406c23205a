//! A game, and a position of it.

use std::sync::Arc;

use gatta::{Cancel, Options, PuzzleStrategy, Solver};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};

use crate::errors::{OrRaise, usage};
use crate::exclusive::{Exclusive, Loan};
use crate::helper;
use crate::records;
use crate::schema::{Call, Schema};
use crate::values::{export_all, export_facts, export_named, export_optional};

/// A kind's name, the values of each of its fields, and the indexes of its key.
type PossibleFacts<'py> = (String, Vec<Option<Bound<'py, PyTuple>>>, Vec<usize>);

#[pyclass(frozen, module = "gatta._native")]
pub struct Game {
    pub game: gatta::Game,
    pub schema: Arc<Schema>,
}

#[pymethods]
impl Game {
    fn name(&self) -> &str {
        self.game.name()
    }

    fn players(&self) -> Vec<&str> {
        self.game.players()
    }

    fn measures(&self) -> Vec<String> {
        self.game.measures()
    }

    fn parameters<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        records::parameters(py, self.game.parameters())
    }

    fn warnings<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        records::diagnostics(py, self.game.warnings())
    }

    fn parse<'py>(&self, py: Python<'py>, text: &str) -> PyResult<Vec<Bound<'py, PyAny>>> {
        export_facts(py, &self.game.parse_facts(text).or_raise(py)?)
    }

    fn write(&self, call: Call) -> PyResult<String> {
        self.schema.write(&call)
    }

    fn possible_moves<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let game = self.game.clone();
        export_facts(py, &helper::run(py, &Cancel::new(), move || game.possible_moves())?)
    }

    fn possible_facts<'py>(&self, py: Python<'py>) -> PyResult<Vec<PossibleFacts<'py>>> {
        let game = self.game.clone();
        let mut kinds = Vec::new();
        for possible in helper::run(py, &Cancel::new(), move || game.possible_facts())? {
            let mut columns = Vec::new();
            for values in &possible.values {
                columns.push(values.as_ref().map(|values| export_all(py, values)).transpose()?);
            }
            kinds.push((possible.kind, columns, possible.key));
        }
        Ok(kinds)
    }
}

#[pyclass(frozen, module = "gatta._native")]
pub struct Position {
    position: Exclusive<gatta::Position>,
    cancel: Cancel,
    schema: Arc<Schema>,
}

#[pymethods]
impl Position {
    #[new]
    fn start(
        py: Python,
        game: &Game,
        seed: u64,
        board: Option<String>,
        turn: Option<String>,
    ) -> PyResult<Self> {
        let cancel = Cancel::new();
        let options = Options::new().seed(seed).cancel_by(&cancel);
        let rules = game.game.clone();
        let position = helper::run(py, &cancel, move || match board {
            Some(picture) => gatta::Position::from_picture(&rules, &picture, turn.as_deref(), options),
            None => gatta::Position::with_options(&rules, options),
        })?;
        Ok(Self::new(position, &game.schema))
    }

    fn copy(&self, py: Python, seed: Option<u64>) -> PyResult<Self> {
        let mut copy = self.snapshot(py)?;
        if let Some(seed) = seed {
            copy.reseed(seed);
        }
        Ok(Self::new(copy, &self.schema))
    }

    fn seen_by(&self, py: Python, seat: usize) -> PyResult<Self> {
        let position = self.take(py)?;
        if !position.is_over() {
            return Ok(Self::new(position.seen_by(seat), &self.schema));
        }
        // This works out the payoffs and the measures, which may take long.
        let view = helper::run(py, &self.cancel, move || Ok(position.seen_by(seat)))?;
        Ok(Self::new(view, &self.schema))
    }

    fn turn(&self, py: Python) -> PyResult<usize> {
        Ok(self.position.take(py)?.turn())
    }

    fn is_over(&self, py: Python) -> PyResult<bool> {
        Ok(self.position.take(py)?.is_over())
    }

    fn is_chance_due(&self, py: Python) -> PyResult<bool> {
        Ok(self.position.take(py)?.is_chance_due())
    }

    fn maximises_measure(&self, py: Python) -> PyResult<bool> {
        Ok(self.position.take(py)?.maximises_measure())
    }

    fn legal_moves<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let moves = self.position.take(py)?.legal_moves();
        export_facts(py, &moves)
    }

    fn odds(&self, py: Python) -> PyResult<Vec<f64>> {
        Ok(self.position.take(py)?.odds())
    }

    fn moves<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let moves = self.position.take(py)?.moves();
        export_facts(py, &moves)
    }

    fn outcome(&self, py: Python, seat: usize) -> PyResult<Option<&'static str>> {
        Ok(self.position.take(py)?.outcome(seat).map(records::outcome))
    }

    fn payoff(&self, py: Python, seat: usize) -> PyResult<Option<f64>> {
        if !self.is_over(py)? {
            return Ok(None);
        }
        self.in_place(py, move |position| position.payoff(seat))
    }

    fn measures<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        export_named(py, &self.in_place(py, gatta::Position::measures)?)
    }

    fn board(&self, py: Python) -> PyResult<Option<String>> {
        self.in_place(py, gatta::Position::board)
    }

    fn take_output(&self, py: Python) -> PyResult<Vec<String>> {
        Ok(self.position.take(py)?.take_output())
    }

    fn play(&self, py: Python, call: Call) -> PyResult<()> {
        let chosen = self.schema.fact(&call)?;
        self.in_place(py, move |position| position.play(&chosen))
    }

    fn play_text(&self, py: Python, game: &Game, text: &str) -> PyResult<()> {
        let moves = game.game.parse_facts(text).or_raise(py)?;
        self.in_place(py, move |position| {
            if let [only] = &moves[..] {
                return position.play(only);
            }
            let mut ahead = position.clone();
            for chosen in &moves {
                ahead.play(chosen)?;
            }
            *position = ahead;
            Ok(())
        })
    }

    fn play_chance(&self, py: Python) -> PyResult<()> {
        if !self.is_chance_due(py)? {
            return Ok(());
        }
        self.in_place(py, gatta::Position::play_chance)
    }

    fn resign(&self, py: Python) -> PyResult<()> {
        self.in_place(py, gatta::Position::resign)
    }

    fn undo(&self, py: Python) -> PyResult<bool> {
        Ok(self.position.take(py)?.undo())
    }

    fn facts<'py>(&self, py: Python<'py>, call: Option<Call>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let facts = match call {
            Some(call) => {
                let pattern = self.schema.pattern(&call)?;
                self.position.take(py)?.find(&pattern).or_raise(py)?
            }
            None => self.position.take(py)?.facts(),
        };
        export_facts(py, &facts)
    }

    fn query<'py>(&self, py: Python<'py>, call: Call) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let pattern = self.schema.pattern(&call)?;
        export_facts(py, &self.on_a_copy(py, move |position| position.query(&pattern))?)
    }

    fn call<'py>(&self, py: Python<'py>, call: Call) -> PyResult<Option<Bound<'py, PyAny>>> {
        let arguments = self.schema.arguments(&call)?;
        let name = call.0;
        export_optional(py, self.on_a_copy(py, move |position| position.call(&name, &arguments))?)
    }

    fn whynot<'py>(&self, py: Python<'py>, subject: String) -> PyResult<Bound<'py, PyAny>> {
        records::why_not(py, &self.on_a_copy(py, move |position| position.why_not(&subject))?)
    }

    fn perft(&self, py: Python, depth: usize) -> PyResult<Vec<u64>> {
        self.on_a_copy(py, move |position| position.perft(depth))
    }

    fn solve<'py>(
        &self,
        py: Python<'py>,
        strategy: Option<&str>,
        estimate: Option<&str>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let mut solver = Solver::new();
        if let Some(strategy) = strategy {
            solver = solver.strategy(puzzle_strategy(py, strategy)?);
        }
        if let Some(estimate) = estimate {
            solver = solver.estimate(estimate);
        }
        records::solution(py, &self.on_a_copy(py, move |position| solver.solve(position))?)
    }
}

impl Position {
    pub fn new(position: gatta::Position, schema: &Arc<Schema>) -> Self {
        let cancel = Cancel::new();
        Self { position: Exclusive::new(position.cancel_by(&cancel)), cancel, schema: Arc::clone(schema) }
    }

    fn take(&self, py: Python) -> PyResult<Loan<gatta::Position>> {
        let position = self.position.take(py)?;
        self.cancel.reset();
        Ok(position)
    }

    pub fn snapshot(&self, py: Python) -> PyResult<gatta::Position> {
        Ok(self.position.take(py)?.clone())
    }

    /// Works on the position itself, on the helper thread.
    fn in_place<T: Send + 'static>(
        &self,
        py: Python,
        work: impl FnOnce(&mut gatta::Position) -> Result<T, gatta::Error> + Send + 'static,
    ) -> PyResult<T> {
        let mut position = self.take(py)?;
        helper::run(py, &self.cancel, move || work(&mut position))
    }

    /// Works on a copy, on the helper thread.
    fn on_a_copy<T: Send + 'static>(
        &self,
        py: Python,
        work: impl FnOnce(&gatta::Position) -> Result<T, gatta::Error> + Send + 'static,
    ) -> PyResult<T> {
        let cancel = Cancel::new();
        let position = self.snapshot(py)?.cancel_by(&cancel);
        helper::run(py, &cancel, move || work(&position))
    }
}

fn puzzle_strategy(py: Python, name: &str) -> PyResult<PuzzleStrategy> {
    Ok(match name {
        "breadth-first" => PuzzleStrategy::BreadthFirst,
        "backtracking" => PuzzleStrategy::Backtracking,
        "iterative-deepening" => PuzzleStrategy::IterativeDeepening,
        "hill-climbing" => PuzzleStrategy::HillClimbing,
        "a-star" => PuzzleStrategy::AStar,
        _ => {
            let help = "they are breadth-first, backtracking, iterative-deepening, hill-climbing and a-star";
            return Err(usage(py, &format!("there is no strategy `{name}`"), Some(help)));
        }
    })
}
