//! A match, in which Python functions may take seats.

use std::sync::Arc;
use std::time::Duration;

use gatta::{Agent, Cancel, Decision, GameRecord, Match};
use pyo3::prelude::*;

use crate::errors::AnyError;
use crate::game::{Game, Position};
use crate::helper::{self, Caller};
use crate::player::Policy;
use crate::records;
use crate::schema::{Call, Schema};

/// The fields of a [`GameRecord`], in order.
type GameTuple<'a> = (u64, &'a [usize], Vec<&'static str>, &'a [f64], usize, &'a [f64], &'a [String]);

#[derive(FromPyObject)]
pub struct Settings {
    games: u64,
    seed: u64,
    threads: Option<usize>,
    fixed_seats: bool,
    random_openings: usize,
    draw_after: Option<usize>,
    time_ms: Option<u64>,
    rows: bool,
    moves: bool,
}

enum Entrant {
    Rules(Box<gatta::Policy>),
    Python(String, Py<PyAny>),
}

/// It calls a `_Seat` of `_match.py`.
#[derive(Clone)]
struct PythonAgent {
    seat: Arc<Py<PyAny>>,
    schema: Arc<Schema>,
    caller: Caller,
}

impl Agent for PythonAgent {
    fn decide(&mut self, position: &gatta::Position, seed: u64) -> Result<Decision, AnyError> {
        let position = Position::new(position.clone(), &self.schema);
        let seat = Arc::clone(&self.seat);
        let schema = Arc::clone(&self.schema);
        self.caller.call(move |py| {
            match seat.bind(py).call_method1("decide", (position, seed))?.extract::<Option<Call>>()? {
                Some(chosen) => Ok(Decision::Play(schema.fact(&chosen)?)),
                None => Ok(Decision::Resign),
            }
        })
    }

    fn finish_game(&mut self, position: &gatta::Position, number: usize) -> Result<(), AnyError> {
        let position = Position::new(position.clone(), &self.schema);
        let seat = Arc::clone(&self.seat);
        self.caller.call(move |py| seat.call_method1(py, "finish_game", (position, number)).map(drop))
    }
}

/// They stay in Rust until they are asked for, since a match may have millions.
#[pyclass(frozen, module = "gatta._native")]
pub struct Games(Vec<GameRecord>);

#[pymethods]
impl Games {
    fn records(&self) -> Vec<GameTuple<'_>> {
        let mut tuples: Vec<GameTuple> = Vec::new();
        for game in &self.0 {
            let outcomes = game.outcomes.iter().copied().map(records::outcome).collect();
            tuples.push((
                game.number,
                &game.players,
                outcomes,
                &game.payoffs,
                game.length,
                &game.measures,
                &game.moves,
            ));
        }
        tuples
    }
}

#[pyfunction]
pub fn play_match<'py>(
    py: Python<'py>,
    game: &Game,
    players: Vec<(String, Bound<'py, PyAny>)>,
    settings: Settings,
) -> PyResult<(Bound<'py, PyAny>, Games)> {
    let mut entrants = Vec::new();
    for (name, player) in players {
        entrants.push(match player.cast::<Policy>() {
            Ok(policy) => Entrant::Rules(Box::new(policy.get().policy.clone())),
            Err(_) => Entrant::Python(name, player.unbind()),
        });
    }
    let schema = Arc::clone(&game.schema);
    let game = game.game.clone();
    let cancel = Cancel::new();
    let flag = cancel.clone();
    let (report, games) = helper::run(py, &cancel, move || {
        let policies = entrants.into_iter().map(|entrant| match entrant {
            Entrant::Rules(policy) => *policy,
            Entrant::Python(name, seat) => {
                let agent = PythonAgent {
                    seat: Arc::new(seat),
                    schema: Arc::clone(&schema),
                    caller: Caller::current(),
                };
                gatta::Policy::from_agent(&name, &game, agent)
            }
        });
        let match_ = settings.apply(Match::new(&game, policies)).cancel_by(&flag);
        let mut games = Vec::new();
        let report =
            if settings.rows { match_.play_each(|record| games.push(record))? } else { match_.play()? };
        Ok((report, games))
    })?;
    Ok((records::report(py, &report)?, Games(games)))
}

impl Settings {
    fn apply(&self, mut match_: Match) -> Match {
        if let Some(threads) = self.threads {
            match_ = match_.threads(threads);
        }
        if let Some(moves) = self.draw_after {
            match_ = match_.draw_after(moves);
        }
        if let Some(milliseconds) = self.time_ms {
            match_ = match_.time(Duration::from_millis(milliseconds));
        }
        match_
            .games(self.games)
            .seed(self.seed)
            .fixed_seats(self.fixed_seats)
            .random_openings(self.random_openings)
            .keep_moves(self.moves)
    }
}
