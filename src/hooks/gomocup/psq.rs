//! Piskvork's record of one game. Its cells are a column and a row, both from 1.

use std::collections::HashSet;
use std::sync::Arc;

use super::{Cell, moves_text};
use crate::error::{Diagnostic, ErrorKind, Location, Result, Source};

/// The record of a game whose moves are given as `--moves` takes them. The first name is the first mover's.
pub(crate) fn write_psq(size: usize, moves: &str, names: &[impl AsRef<str>]) -> String {
    let numbers: Vec<&str> = moves.split(|c: char| !c.is_ascii_digit()).filter(|it| !it.is_empty()).collect();
    let mut lines = vec![format!("Piskvorky {size}x{size}, 11:11, 0")];
    lines.extend(numbers.chunks_exact(2).map(|place| format!("{},{},0", place[1], place[0])));
    lines.extend(names.iter().map(|name| name.as_ref().replace(char::is_control, " ")));
    lines.join("\n") + "\n-1\n"
}

/// The board's size, the moves as `--moves` takes them, and the two players' names or none.
pub(crate) fn read_psq(source: &Arc<Source>) -> Result<(usize, String, Vec<String>)> {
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
    let (mut cells, mut taken) = (Vec::new(), HashSet::new());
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
    let names: Vec<String> =
        lines.take(2).take_while(|line| line.parse::<i64>().is_err()).map(str::to_owned).collect();
    Ok((size, moves_text(&cells), if names.len() == 2 { names } else { Vec::new() }))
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
