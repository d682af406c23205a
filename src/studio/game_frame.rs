//! The part of a frame that only a game has: its board and its legal moves.

use serde::Serialize;

use crate::compile::Colour;
use crate::game;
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
struct Drawing {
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
        Ok(Self {
            situation: view.situation,
            mover: view.mover,
            viewer: view.viewer,
            is_over: view.is_over,
            board: position.drawing()?.map(Drawing::new),
            policy_boards: view.policy_boards.into_iter().map(Drawing::new).collect(),
            moves,
        })
    }
}

impl Drawing {
    fn new(drawing: game::Drawing) -> Self {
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
