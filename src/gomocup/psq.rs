//! Piskvork's record of one game. Its cells are a column and a row, both from 1.

use std::collections::HashSet;
use std::sync::Arc;

use super::{Cell, moves_text};
use crate::source::{Diagnostic, ErrorKind, Location, Result, Source};

/// A record's last line says how its game ended.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum EndCode {
    /// On the board.
    Normal = -1,
    Resignation = 0,
    Timeout = 15,
    Error = -2,
}

/// A game as a file has it.
#[derive(Debug, PartialEq)]
pub(crate) struct Psq {
    pub size: usize,
    /// As `--moves` takes them.
    pub moves: String,
    /// Both players', or none.
    pub names: Vec<String>,
    pub end: EndCode,
}

/// The record of a game whose moves are given as `--moves` takes them. The first name is the first mover's.
pub(crate) fn write_psq(size: usize, moves: &str, names: &[impl AsRef<str>], end: EndCode) -> String {
    let numbers: Vec<&str> = moves.split(|c: char| !c.is_ascii_digit()).filter(|it| !it.is_empty()).collect();
    let mut lines = vec![format!("Piskvorky {size}x{size}, 11:11, 0")];
    lines.extend(numbers.chunks_exact(2).map(|place| format!("{},{},0", place[1], place[0])));
    lines.extend(names.iter().map(|name| name.as_ref().replace(char::is_control, " ")));
    format!("{}\n{}\n", lines.join("\n"), end as i32)
}

pub(crate) fn read_psq(source: &Arc<Source>) -> Result<Psq> {
    let refusal = |line: &str, message: String| {
        let start = line.as_ptr().addr() - source.text.as_ptr().addr();
        Diagnostic::error(message)
            .at(Location::new(source, start..start + line.len()))
            .into_error(ErrorKind::Load)
    };
    let mut lines = source.text.lines().map(str::trim).filter(|line| !line.is_empty()).peekable();
    let header = lines.next().unwrap_or(&source.text[..0]);
    let size = match dimensions(header) {
        Some((width, height)) if width == height => width,
        Some((width, height)) => {
            return Err(refusal(header, format!("this board is {width}x{height}, but Gomoku's is square")));
        }
        None => {
            return Err(refusal(header, "a .psq record begins like `Piskvorky 15x15, 11:11, 0`".to_owned()));
        }
    };
    let mut cells = Vec::new();
    let mut taken = HashSet::new();
    while let Some((line, (x, y))) = lines.peek().and_then(|&line| Some((line, coordinates(line)?))) {
        let cell = Cell::at(x.saturating_sub(1), y.saturating_sub(1), size).ok_or_else(|| {
            refusal(line, format!("this move is off the board, whose cells run from 1 to {size}"))
        })?;
        if !taken.insert((x, y)) {
            return Err(refusal(line, "this move is on a cell that is taken".to_owned()));
        }
        cells.push(cell);
        lines.next();
    }
    // A number is the end code, which comes at once in a game between people.
    let mut names = Vec::new();
    let mut end = EndCode::Normal;
    for line in lines.take(3) {
        let Ok(code) = line.parse::<i64>() else {
            names.push(line.to_owned());
            continue;
        };
        let forfeits = [EndCode::Resignation, EndCode::Timeout, EndCode::Error];
        // Without the engines' names it is a game that someone saved, perhaps half way.
        if names.len() == 2 {
            end = forfeits.into_iter().find(|&known| known as i64 == code).unwrap_or(end);
        }
        break;
    }
    names.truncate(if names.len() < 2 { 0 } else { 2 });
    Ok(Psq { size, moves: moves_text(&cells), names, end })
}

fn dimensions(header: &str) -> Option<(usize, usize)> {
    let (width, height) = header.strip_prefix("Piskvorky")?.split(',').next()?.split_once('x')?;
    let length = |text: &str| text.trim().parse().ok().filter(|&length| length > 0);
    length(width).zip(length(height))
}

/// `x,y`, perhaps with a time after it.
fn coordinates(line: &str) -> Option<(i64, i64)> {
    let mut numbers = line.split(',').map(|text| text.trim().parse().ok());
    numbers.next()?.zip(numbers.next()?)
}
