//! The part of a frame that only a game has: its board and its legal moves.

use serde::Serialize;

use crate::compile::Colour;
use crate::game::{self, Outcome, Position};
use crate::inspect::GameView;
use crate::source::Result;

const MAX_MOVES: usize = 2_000;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct GameFrame {
    situation: String,
    /// The seat that is to move.
    pub mover: Option<usize>,
    /// The seat whose view this is. `None` if everything is shown.
    viewer: Option<usize>,
    is_over: bool,
    board: Option<Drawing>,
    policy_boards: Vec<Drawing>,
    moves: Vec<LegalMove>,
    /// By seat, once the game is over.
    results: Vec<SeatResult>,
    /// Each measure's name and value, once a game for one is over.
    measures: Vec<(String, String)>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct SeatResult {
    /// 0 for a win, 1 for a draw and 2 for a loss.
    outcome: usize,
    payoff: Option<f64>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct LegalMove {
    text: String,
    /// For each click that the move takes, the squares that will do, as a row and a column from 0.
    clicks: Vec<Vec<(usize, usize)>>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Drawing {
    title: String,
    rows: Vec<String>,
    columns: Vec<String>,
    squares: Vec<Vec<Square>>,
    captions: Vec<String>,
}

/// Its text and its colour.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Square(String, Option<&'static str>);

impl GameFrame {
    pub fn new(mut view: GameView) -> Result<Self> {
        let position = &mut view.position;
        let legal = if view.mover.is_some() { position.legal_moves() } else { Vec::new() };
        let mut moves = Vec::new();
        for (fact, clicks) in legal.iter().zip(position.clicks()?).take(MAX_MOVES) {
            moves.push(LegalMove { text: fact.to_string(), clicks });
        }
        let mut results = Vec::new();
        let mut measures = Vec::new();
        if let Some(ended) = &mut view.ended {
            results = seat_results(ended);
            if results.len() == 1 {
                // A faulty measure is a match's error to report. The board is still worth showing.
                for (name, value) in ended.measures().unwrap_or_default() {
                    measures.push((name, value.to_string()));
                }
            }
        }
        Ok(Self {
            results,
            measures,
            situation: view.situation,
            mover: view.mover,
            viewer: view.viewer,
            is_over: view.ended.is_some(),
            board: position.drawing()?.map(Drawing::new),
            policy_boards: view.policy_boards.into_iter().map(Drawing::new).collect(),
            moves,
        })
    }
}

fn seat_results(ended: &mut Position) -> Vec<SeatResult> {
    let mut results = Vec::new();
    while let Some(outcome) = ended.outcome(results.len()) {
        let outcome = match outcome {
            Outcome::Win => 0,
            Outcome::Draw => 1,
            Outcome::Loss => 2,
        };
        results.push(SeatResult { outcome, payoff: ended.payoff(results.len()).unwrap_or_default() });
    }
    results
}

impl Drawing {
    pub fn new(drawing: game::Drawing) -> Self {
        let mut squares = Vec::new();
        for row in drawing.squares {
            squares.push(
                row.into_iter()
                    .map(|square| Square(square.text, square.colour.and_then(colour_name)))
                    .collect(),
            );
        }
        Self {
            title: drawing.title,
            rows: drawing.rows.labels,
            columns: drawing.columns.labels,
            squares,
            captions: drawing.captions,
        }
    }
}

fn colour_name(colour: Colour) -> Option<&'static str> {
    let (name, _) = Colour::NAMED.into_iter().find(|&(_, named)| named == colour)?;
    Some(name)
}
