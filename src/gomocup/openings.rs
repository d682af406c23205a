//! The two notations for an opening: offsets from the middle, `0,0, 1,-1`, and squares, `h8i7`.

use super::{Cell, moves_text, size_of};
use crate::game::Game;
use crate::source::{Error, Result};

/// A stone as it was written, and its column and row from 0.
type Written = (String, i64, i64);

/// The opening as `--moves` takes it. `None` if it is in neither notation, or the game is not Gomoku.
pub(crate) fn opening_moves(line: &str, game: &Game) -> Option<Result<String>> {
    let line = line.trim();
    let size = size_of(game)?;
    let stones = offsets(line, size).or_else(|| squares(line).map(Ok))?;
    Some(stones.and_then(|stones| on_board(stones, size)).map_err(Error::load))
}

fn offsets(line: &str, size: usize) -> Option<Result<Vec<Written>, String>> {
    let numbers = line.strip_suffix(',').unwrap_or(line).split(',').map(|text| text.trim().parse().ok());
    let numbers: Vec<i64> = numbers.collect::<Option<_>>()?;
    if numbers.len() % 2 == 1 {
        return Some(Err("this opening has an odd count of numbers, but each stone takes two".to_owned()));
    }
    let from_corner = |offset: i64| offset.saturating_add(size as i64 / 2);
    let stone =
        |pair: &[i64]| (format!("{},{}", pair[0], pair[1]), from_corner(pair[0]), from_corner(pair[1]));
    Some(Ok(numbers.chunks(2).map(stone).collect()))
}

fn squares(mut rest: &str) -> Option<Vec<Written>> {
    let mut stones = Vec::new();
    while let Some(letter) = rest.chars().next() {
        let after = rest.strip_prefix(|c: char| c.is_ascii_alphabetic())?;
        let (row, after) = after.split_at(after.find(|c: char| !c.is_ascii_digit()).unwrap_or(after.len()));
        let column = letter.to_ascii_lowercase() as i64 - 'a' as i64;
        stones.push((format!("{letter}{row}"), column, row.parse::<i64>().ok()? - 1));
        rest = after.trim_start();
    }
    (!stones.is_empty()).then_some(stones)
}

fn on_board(stones: Vec<Written>, size: usize) -> Result<String, String> {
    let mut cells = Vec::new();
    for ((written, x, y), number) in stones.into_iter().zip(1..) {
        let complaint = |fault: &str| format!("stone {number} of this opening, `{written}`, is {fault}");
        let cell = Cell::at(x, y, size).ok_or_else(|| complaint(&format!("off the {size}x{size} board")))?;
        if cells.contains(&cell) {
            return Err(complaint("on a cell that is taken"));
        }
        cells.push(cell);
    }
    Ok(moves_text(&cells))
}
