//! The two notations for an opening: offsets from the middle, `0,0, 1,-1`, and squares, `h8i7`.

use super::board::{Cell, moves_text};
use super::variant::Variant;
use crate::game::Game;
use crate::source::{Error, Result};

/// A stone of an opening, which may turn out to be off the board.
struct WrittenStone {
    text: String,
    /// The column and the row count from 0.
    x: i64,
    y: i64,
}

/// The opening as `--moves` takes it. `None` if it is in neither notation, or the game is not Gomoku.
pub(crate) fn opening_moves(line: &str, game: &Game) -> Option<Result<String>> {
    let line = line.trim();
    let size = Variant::of(game)?.size;
    let stones = match parse_numbers(line) {
        Some(numbers) if numbers.len() % 2 == 1 => {
            return Some(Err(Error::load(
                "this opening has an odd count of numbers, but each stone takes two",
            )));
        }
        Some(numbers) => stones_at_offsets(&numbers, size),
        None => parse_squares(line)?,
    };
    Some(to_moves(&stones, size))
}

fn parse_numbers(line: &str) -> Option<Vec<i64>> {
    let line = line.strip_suffix(',').unwrap_or(line);
    line.split(',').map(|text| text.trim().parse().ok()).collect()
}

fn stones_at_offsets(numbers: &[i64], size: usize) -> Vec<WrittenStone> {
    let middle = size as i64 / 2;
    let mut stones = Vec::new();
    for pair in numbers.chunks(2) {
        stones.push(WrittenStone {
            text: format!("{},{}", pair[0], pair[1]),
            x: pair[0].saturating_add(middle),
            y: pair[1].saturating_add(middle),
        });
    }
    stones
}

fn parse_squares(mut rest: &str) -> Option<Vec<WrittenStone>> {
    let mut stones = Vec::new();
    while let Some(letter) = rest.chars().next() {
        rest = rest.strip_prefix(|c: char| c.is_ascii_alphabetic())?;
        let digit_count = rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len());
        let (digits, after) = rest.split_at(digit_count);
        stones.push(WrittenStone {
            text: format!("{letter}{digits}"),
            x: letter.to_ascii_lowercase() as i64 - 'a' as i64,
            y: digits.parse::<i64>().ok()? - 1,
        });
        rest = after.trim_start();
    }
    if stones.is_empty() { None } else { Some(stones) }
}

fn to_moves(stones: &[WrittenStone], size: usize) -> Result<String> {
    let mut cells = Vec::new();
    for (stone, number) in stones.iter().zip(1..) {
        let error = |cause: &str| {
            Error::load(format!("stone {number} of this opening, `{}`, is {cause}", stone.text))
        };
        let Some(cell) = Cell::at(stone.x, stone.y, size) else {
            return Err(error(&format!("off the {size}x{size} board")));
        };
        if cells.contains(&cell) {
            return Err(error("on a cell that is taken"));
        }
        cells.push(cell);
    }
    Ok(moves_text(&cells))
}
