//! A position as the protocol has it: stones that are one's own or the opponent's, of no colour.

use std::fmt;

use crate::compile::Owner;
use crate::engine::EventSink;
use crate::eval::Stream;
use crate::game::{Game, Position, Setup};
use crate::source::{Result, Source};
use crate::value::{Fact, Value, Word};

/// The parameters that a manager chooses.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Variant {
    pub size: usize,
    pub exactly_five: bool,
}

/// A column and a row, both from 0. It displays as `x,y`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Cell {
    pub x: usize,
    pub y: usize,
}

/// Whose a stone is, for the player to move. The numbers are the protocol's.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Side {
    Own = 1,
    Opponent = 2,
}

pub(crate) type Stone = (Cell, Side);

#[derive(Clone)]
pub(crate) struct Board {
    pub size: usize,
    /// Oldest first, as far as that is known.
    pub stones: Vec<Stone>,
}

impl Variant {
    /// `None` unless the game is Gomoku, or a copy that has kept its cells and its move.
    pub fn of(game: &Game) -> Option<Self> {
        let model = &game.program().model;
        let exactly_five = model.constant_value("EXACTLY_FIVE", Owner::Base);
        let is_gomoku = (game.name() == "gomoku" || exactly_five.is_some())
            && game.players().len() == 2
            && !game.0.has_chance()
            && ["cell", "place"].iter().all(|kind| model.kind_named(kind, Owner::Base).is_some());
        let size = model.constant_value("SIZE", Owner::Base)?.as_small()?.try_into().ok()?;
        is_gomoku.then_some(Self { size, exactly_five: exactly_five == Some(Word::TRUE) })
    }

    /// The parameters that differ from `usual`. A copy of the game may have made the others constants.
    pub fn settings(self, usual: Self) -> impl Iterator<Item = (&'static str, String)> {
        let all = |it: Self| [("SIZE", it.size.to_string()), ("EXACTLY_FIVE", it.exactly_five.to_string())];
        all(self).into_iter().filter(move |setting| !all(usual).contains(setting))
    }
}

impl Cell {
    /// `None` if it is off the board.
    pub fn at(x: i64, y: i64, size: usize) -> Option<Self> {
        let within = |number: i64| usize::try_from(number).ok().filter(|&number| number < size);
        Some(Self { x: within(x)?, y: within(y)? })
    }

    /// The cell that a `place` or a `cell` fact is about.
    pub fn of(fact: &Fact) -> Option<Self> {
        let &[Value::Int(row), Value::Int(col), ..] = fact.fields() else { return None };
        Self::at(col.checked_sub(1)?, row.checked_sub(1)?, usize::MAX)
    }

    pub fn as_move(self) -> Fact {
        Fact::new("place", [self.y as i64 + 1, self.x as i64 + 1])
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{},{}", self.x, self.y)
    }
}

impl Board {
    pub fn empty(size: usize) -> Self {
        Self { size, stones: Vec::new() }
    }

    /// The stones as the player to move sees them. Those that no move placed come first.
    pub fn of(position: &Position, size: usize) -> Self {
        let game = Game(position.referee.clone());
        let players = game.players();
        let stone = |fact: &Fact| {
            let mark = fact.fields().get(2).filter(|_| fact.kind() == "cell")?.to_string();
            let seat = players.iter().position(|player| *player == mark)?;
            Some((Cell::of(fact)?, if seat == position.turn() { Side::Own } else { Side::Opponent }))
        };
        let played: Vec<Cell> = position.moves().iter().filter_map(Cell::of).collect();
        let mut stones: Vec<Stone> = position.facts().iter().filter_map(stone).collect();
        stones.sort_by_cached_key(|(cell, _)| played.iter().rposition(|other| other == cell));
        Self { size, stones }
    }

    /// Reads `x,y`, or says what is wrong with it.
    pub fn cell(&self, text: &str) -> Result<Cell, String> {
        let number = |text: &str| text.trim().parse().ok();
        let (x, y) = text
            .split_once(',')
            .and_then(|(x, y)| number(x).zip(number(y)))
            .ok_or_else(|| format!("`{text}` is not a cell, written x,y"))?;
        Cell::at(x, y, self.size).ok_or_else(|| format!("{x},{y} is off the {0}x{0} board", self.size))
    }

    /// Puts a stone on the cell `x,y`, or says why not.
    pub fn add(&mut self, text: &str, side: Side) -> Result<Cell, String> {
        let cell = self.cell(text)?;
        if self.stones.iter().any(|stone| stone.0 == cell) {
            return Err(format!("{cell} is taken"));
        }
        self.stones.push((cell, side));
        Ok(cell)
    }

    /// The empty cell nearest to the newest stone, or to the middle.
    pub fn nearest_vacancy(&self) -> Option<Cell> {
        let mut is_taken = vec![false; self.size * self.size];
        self.stones.iter().for_each(|(cell, _)| is_taken[cell.y * self.size + cell.x] = true);
        let aim = self.stones.last().map_or(Cell { x: self.size / 2, y: self.size / 2 }, |stone| stone.0);
        (0..is_taken.len())
            .filter(|&place| !is_taken[place])
            .map(|place| Cell { x: place % self.size, y: place / self.size })
            .min_by_key(|cell| cell.x.abs_diff(aim.x).pow(2) + cell.y.abs_diff(aim.y).pow(2))
    }

    /// The game's position with these stones, and their owner to move. `known` is an earlier position
    /// of the same game and its board, which spares playing the first stones again.
    pub fn position(&self, start: &Position, known: Option<(Self, Position)>) -> Result<Position> {
        let (played, mut position) = known
            .filter(|(board, _)| self.stones.starts_with(&board.stones) && board.seat() == self.seat())
            .map_or_else(|| (0, start.clone()), |(board, position)| (board.stones.len(), position));
        let give_turn = |position: &mut Position, side| match self.seat_of(side) {
            seat if seat == position.turn() => Ok(()),
            seat => position.give_turn(seat),
        };
        for &(cell, side) in &self.stones[played..] {
            give_turn(&mut position, side)?;
            // In the order given, a row of six may have been a five on the way.
            if position.play(&cell.as_move()).is_err() || position.is_over() {
                return self.laid_out(&Game(start.referee.clone()));
            }
        }
        give_turn(&mut position, Side::Own).map(|()| position)
    }

    /// The position with all the stones put down at once.
    fn laid_out(&self, game: &Game) -> Result<Position> {
        let players = game.players();
        let mut marks = vec!["empty"; self.size * self.size];
        for &(cell, side) in &self.stones {
            marks[cell.y * self.size + cell.x] = players[self.seat_of(side)];
        }
        let fact =
            |(place, mark)| format!("cell({}, {}, {mark})\n", place / self.size + 1, place % self.size + 1);
        let setup = Setup {
            facts: vec![Source::new("BOARD", marks.iter().enumerate().map(fact).collect::<String>())],
            turn: Some(players[self.seat()].to_owned()),
            ..Setup::default()
        };
        Position::arranged(game, Stream::new(&[]), EventSink::new(None), &setup)
    }

    /// Whoever has fewer stones moved second.
    fn seat(&self) -> usize {
        let own = self.stones.iter().filter(|stone| stone.1 == Side::Own).count();
        usize::from(2 * own < self.stones.len())
    }

    fn seat_of(&self, side: Side) -> usize {
        if side == Side::Own { self.seat() } else { 1 - self.seat() }
    }
}
