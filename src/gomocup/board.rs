//! A position as the protocol has it: a stone has no colour, but is one's own or the opponent's.

use std::fmt;

use crate::engine::EventSink;
use crate::eval::Stream;
use crate::game::{Game, Position, Setup};
use crate::source::{Result, Source};
use crate::value::{Fact, Value};

/// A column and a row, both from 0. It displays as `x,y`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Cell {
    pub x: usize,
    pub y: usize,
}

/// Whose a stone is, for the player to move. The numbers are the protocol's.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Own = 1,
    Opponent = 2,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Stone {
    pub cell: Cell,
    pub side: Side,
}

#[derive(Clone)]
pub(super) struct Board {
    pub size: usize,
    /// Oldest first, as far as that is known.
    pub stones: Vec<Stone>,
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

/// The moves that fill these cells, as `--moves` takes them.
pub(super) fn moves_text(cells: &[Cell]) -> String {
    let moves: Vec<String> = cells.iter().map(|cell| cell.as_move().to_string()).collect();
    moves.join(" ")
}

impl Board {
    pub fn empty(size: usize) -> Self {
        Self { size, stones: Vec::new() }
    }

    /// The stones as the player to move sees them. Those that no move placed come first.
    pub fn of(position: &Position, size: usize) -> Self {
        let game = Game(position.referee.clone());
        let players = game.players();
        let mut stones = Vec::new();
        for fact in &position.facts() {
            if fact.kind() == "cell"
                && let Some(cell) = Cell::of(fact)
                && let Some(mark) = fact.fields().get(2).map(Value::to_string)
                && let Some(seat) = players.iter().position(|player| *player == mark)
            {
                let side = if seat == position.turn() { Side::Own } else { Side::Opponent };
                stones.push(Stone { cell, side });
            }
        }
        let played: Vec<Cell> = position.moves().iter().filter_map(Cell::of).collect();
        stones.sort_by_cached_key(|stone| played.iter().rposition(|&cell| cell == stone.cell));
        Self { size, stones }
    }

    /// Reads `x,y`, or says what is wrong with it.
    pub fn parse_cell(&self, text: &str) -> Result<Cell, String> {
        let Some((x, y)) = parse_pair(text) else {
            return Err(format!("`{text}` is not a cell, written x,y"));
        };
        Cell::at(x, y, self.size).ok_or_else(|| format!("{x},{y} is off the {0}x{0} board", self.size))
    }

    /// Puts a stone on the cell `x,y`, or says why not.
    pub fn add(&mut self, text: &str, side: Side) -> Result<Cell, String> {
        let cell = self.parse_cell(text)?;
        if self.stones.iter().any(|stone| stone.cell == cell) {
            return Err(format!("{cell} is taken"));
        }
        self.stones.push(Stone { cell, side });
        Ok(cell)
    }

    /// The empty cell nearest to the newest stone, or to the middle of an empty board.
    pub fn nearest_empty_cell(&self) -> Option<Cell> {
        let mut is_taken = vec![false; self.size * self.size];
        for stone in &self.stones {
            is_taken[self.index_of(stone.cell)] = true;
        }
        let middle = Cell { x: self.size / 2, y: self.size / 2 };
        let target = self.stones.last().map_or(middle, |stone| stone.cell);
        let empty_cells =
            (0..is_taken.len()).filter(|&index| !is_taken[index]).map(|index| self.cell_at(index));
        empty_cells.min_by_key(|cell| cell.x.abs_diff(target.x).pow(2) + cell.y.abs_diff(target.y).pow(2))
    }

    /// The game's position with these stones, and with [`Side::Own`] to move. `earlier` is another board and its
    /// position. If this board only adds stones to that one, only the added stones are played.
    pub fn to_position(&self, start: &Position, earlier: Option<(Self, Position)>) -> Result<Position> {
        let (mut position, played) = match earlier {
            Some((board, position)) if self.continues(&board) => (position, board.stones.len()),
            _ => (start.clone(), 0),
        };
        for stone in &self.stones[played..] {
            self.give_turn(&mut position, stone.side)?;
            // The stones may come in any order, so replaying them can make a five that later becomes a harmless
            // six. If the game ends early, place them all at once.
            if position.play(&stone.cell.as_move()).is_err() || position.is_over() {
                return self.to_position_at_once(&Game(start.referee.clone()));
            }
        }
        self.give_turn(&mut position, Side::Own)?;
        Ok(position)
    }

    fn continues(&self, earlier: &Self) -> bool {
        self.stones.starts_with(&earlier.stones) && self.own_seat() == earlier.own_seat()
    }

    fn give_turn(&self, position: &mut Position, side: Side) -> Result<()> {
        let seat = self.seat_of(side);
        if seat != position.turn() {
            position.give_turn(seat)?;
        }
        Ok(())
    }

    /// Puts all the stones down as facts, and plays no move.
    fn to_position_at_once(&self, game: &Game) -> Result<Position> {
        let players = game.players();
        let mut marks = vec!["empty"; self.size * self.size];
        for stone in &self.stones {
            marks[self.index_of(stone.cell)] = players[self.seat_of(stone.side)];
        }
        let mut facts = String::new();
        for (index, mark) in marks.iter().enumerate() {
            let cell = self.cell_at(index);
            facts += &format!("cell({}, {}, {mark})\n", cell.y + 1, cell.x + 1);
        }
        let setup = Setup {
            facts: vec![Source::new("BOARD", facts)],
            turn: Some(players[self.own_seat()].to_owned()),
            ..Setup::default()
        };
        Position::arranged(game, Stream::new(&[]), EventSink::new(None), &setup)
    }

    /// The player to move has the second seat if it has fewer stones than its opponent.
    fn own_seat(&self) -> usize {
        let own = self.stones.iter().filter(|stone| stone.side == Side::Own).count();
        let opponents = self.stones.len() - own;
        if own < opponents { 1 } else { 0 }
    }

    fn seat_of(&self, side: Side) -> usize {
        if side == Side::Own { self.own_seat() } else { 1 - self.own_seat() }
    }

    /// Cells are numbered row by row.
    fn index_of(&self, cell: Cell) -> usize {
        cell.y * self.size + cell.x
    }

    fn cell_at(&self, index: usize) -> Cell {
        Cell { x: index % self.size, y: index / self.size }
    }
}

fn parse_pair(text: &str) -> Option<(i64, i64)> {
    let (x, y) = text.split_once(',')?;
    Some((x.trim().parse().ok()?, y.trim().parse().ok()?))
}
