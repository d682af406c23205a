//! The `.psq` format, in which the manager Piskvork saves one game. A cell is a column and a row, both from 1.

use std::collections::HashSet;
use std::sync::Arc;

use super::board::{Cell, moves_text};
use super::variant::Variant;
use crate::game::Game;
use crate::source::{Diagnostic, Error, ErrorKind, Location, Result, Source};

/// How every such file begins.
pub(super) const PSQ_PREFIX: &str = "Piskvorky";

/// A record's last line says how its game ended.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum EndCode {
    /// The game ended on the board.
    Normal = -1,
    Resignation = 0,
    Timeout = 15,
    Error = -2,
}

/// A game as a file has it.
#[derive(Debug, PartialEq)]
pub(crate) struct Psq {
    pub size: usize,
    /// The moves, as `--moves` takes them.
    pub moves: String,
    /// The names of both players, or of neither.
    pub names: Vec<String>,
    pub end: EndCode,
}

impl Psq {
    /// Loads the game called `name` with this file's size of board. `load` is given the parameters to override.
    pub fn load_game(&self, name: &str, load: impl Fn(&[(String, String)]) -> Result<Game>) -> Result<Game> {
        let game = load(&[])?;
        let Some(default) = Variant::of(&game) else {
            return Err(Error::usage(format!("a .psq file holds Gomoku, and `{name}` is another game")));
        };
        if default.size == self.size {
            return Ok(game);
        }
        load(&Variant { size: self.size, ..default }.settings(default))
    }
}

/// The record of a game whose moves are given as `--moves` takes them. The first name is the first mover's.
pub(super) fn write_psq(size: usize, moves: &str, names: &[impl AsRef<str>], end: EndCode) -> String {
    let mut text = format!("{PSQ_PREFIX} {size}x{size}, 11:11, 0\n");
    let numbers: Vec<&str> =
        moves.split(|c: char| !c.is_ascii_digit()).filter(|part| !part.is_empty()).collect();
    for pair in numbers.chunks_exact(2) {
        let row = pair[0];
        let column = pair[1];
        text += &format!("{column},{row},0\n");
    }
    for name in names {
        text += &format!("{}\n", name.as_ref().replace(char::is_control, " "));
    }
    text + &format!("{}\n", end as i32)
}

pub(crate) fn read_psq(source: &Arc<Source>) -> Result<Psq> {
    let mut lines = source.text.lines().map(str::trim).filter(|line| !line.is_empty()).peekable();
    let header = lines.next().unwrap_or(&source.text[..0]);
    let Some((size, height)) = parse_dimensions(header) else {
        return Err(error_at(source, header, "a .psq record begins like `Piskvorky 15x15, 11:11, 0`"));
    };
    if height != size {
        return Err(error_at(
            source,
            header,
            &format!("this board is {size}x{height}, but Gomoku's is square"),
        ));
    }
    let mut cells = Vec::new();
    let mut taken = HashSet::new();
    while let Some(&line) = lines.peek()
        && let Some((x, y)) = parse_coordinates(line)
    {
        let Some(cell) = Cell::at(x.saturating_sub(1), y.saturating_sub(1), size) else {
            let message = format!("this move is off the board, whose cells run from 1 to {size}");
            return Err(error_at(source, line, &message));
        };
        if !taken.insert((x, y)) {
            return Err(error_at(source, line, "this move is on a cell that is taken"));
        }
        cells.push(cell);
        lines.next();
    }
    let (names, end) = read_trailer(lines);
    Ok(Psq { size, moves: moves_text(&cells), names, end })
}

/// Reads the lines after the moves: the names of two engines, and then a number, which is the end code.
fn read_trailer<'t>(mut lines: impl Iterator<Item = &'t str>) -> (Vec<String>, EndCode) {
    let mut names = Vec::new();
    while names.len() < 2 {
        match lines.next() {
            Some(line) if line.parse::<i64>().is_err() => names.push(line.to_owned()),
            // A person saved this game, perhaps half way through, so its end code means nothing.
            _ => return (Vec::new(), EndCode::Normal),
        }
    }
    let code = lines.next().and_then(|line| line.parse::<i64>().ok());
    let early_endings = [EndCode::Resignation, EndCode::Timeout, EndCode::Error];
    let end = early_endings.into_iter().find(|&known| Some(known as i64) == code);
    (names, end.unwrap_or(EndCode::Normal))
}

/// The width and the height, neither of which is 0.
fn parse_dimensions(header: &str) -> Option<(usize, usize)> {
    let (width, height) = header.strip_prefix(PSQ_PREFIX)?.split(',').next()?.split_once('x')?;
    let parse_length = |text: &str| text.trim().parse().ok().filter(|&length| length > 0);
    Some((parse_length(width)?, parse_length(height)?))
}

/// `x,y`, perhaps with a time after it.
fn parse_coordinates(line: &str) -> Option<(i64, i64)> {
    let mut parts = line.split(',');
    let x = parts.next()?.trim().parse().ok()?;
    let y = parts.next()?.trim().parse().ok()?;
    Some((x, y))
}

/// `line` must be a slice of the source's text.
fn error_at(source: &Arc<Source>, line: &str, message: &str) -> Error {
    let start = line.as_ptr().addr() - source.text.as_ptr().addr();
    Diagnostic::error(message)
        .at(Location::new(source, start..start + line.len()))
        .into_error(ErrorKind::Load)
}
