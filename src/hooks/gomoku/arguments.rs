//! Reads the tables and limits that `threats` hands to its hooks, and says what is wrong with them.

use std::ops::RangeInclusive;

use web_time::Instant;

use super::engine::{Budget, ScoreRow, ScoreTable, Shape};
use crate::eval::{Fault, Machine};
use crate::value::{Heap, Word};

/// The names of [`Shape::ALL`] in the rules.
pub(super) const SHAPE_NAMES: [&str; Shape::ALL.len()] = [
    "dead",
    "one",
    "open_one",
    "two",
    "open_two",
    "wide_two",
    "three",
    "open_three",
    "wide_three",
    "four",
    "open_four",
    "five",
];

/// With each row given once, values within this cannot overflow a sum over the largest board.
pub(super) const MAX_VALUE: i64 = 10_000;

/// An int in a range. `what` names it in the error.
pub(super) fn number(heap: &Heap, word: Word, what: &str, range: RangeInclusive<i64>) -> Result<i64, Fault> {
    if let Some(number) = heap.as_int(word)
        && range.contains(&number)
    {
        return Ok(number);
    }
    let wanted = match range.into_inner() {
        (min, i64::MAX) => format!("{min} or more"),
        (min, max) => format!("from {min} to {max}"),
    };
    Err(Fault::new(format!("{what} must be {wanted}, but is {}", heap.show(word))))
}

pub(super) fn depth(heap: &Heap, word: Word) -> Result<i32, Fault> {
    Ok(number(heap, word, "the depth", 0..=i64::MAX)?.try_into().unwrap_or(i32::MAX))
}

pub(super) fn widths(heap: &Heap, list: Word) -> Result<Vec<usize>, Fault> {
    let width = |&word| Ok(number(heap, word, "a width", 1..=i64::MAX)?.try_into().unwrap_or(usize::MAX));
    match heap.parts(list) {
        [] => Err(Fault::new("the list of widths is empty")),
        widths => widths.iter().map(width).collect(),
    }
}

/// A share of the time that is left, or if the decision is not timed, of the nodes.
pub(super) fn budget(machine: &Machine, nodes: Word, share: Word) -> Result<Budget, Fault> {
    let heap = &machine.heap;
    let nodes = number(heap, nodes, "the number of nodes", 0..=i64::MAX)?;
    let Some(share) = heap.as_number(share).filter(|share| (0.0..=1.0).contains(share)) else {
        return Err(Fault::new(format!("a share must be from 0 to 1, but is {}", heap.show(share))));
    };
    let mut budget = match machine.deadline {
        Some(deadline) => {
            let now = Instant::now();
            Budget::until(now + deadline.saturating_duration_since(now).mul_f64(share))
        }
        None => Budget::nodes((nodes as f64 * share) as u64),
    };
    budget.max_table_bytes = machine.limits.room_for_a_cache();
    Ok(budget)
}

/// Reads a list of rows such as `[[three, open_two], 9, 8]`. `shapes` are the symbols of [`SHAPE_NAMES`].
pub(super) fn table(heap: &Heap, shapes: &[Word], list: Word) -> Result<ScoreTable, Fault> {
    let mut rows: Vec<ScoreRow> = Vec::new();
    for &word in heap.parts(list) {
        let Some(row) = read_row(heap, shapes, word) else {
            return Err(Fault::new(format!(
                "{} is not a row of a table: it needs a list of one or two shapes, \
                 and two ints from -{MAX_VALUE} to {MAX_VALUE}",
                heap.show(word)
            )));
        };
        if rows.iter().any(|earlier| earlier.shape == row.shape && earlier.second == row.second) {
            return Err(Fault::new(format!("a table has two rows for {}", heap.show(heap.parts(word)[0]))));
        }
        rows.push(row);
    }
    Ok(ScoreTable::new(&rows))
}

fn read_row(heap: &Heap, shapes: &[Word], row: Word) -> Option<ScoreRow> {
    let shape = |word| shapes.iter().position(|&shape| shape == word).map(|index| Shape::ALL[index]);
    let value =
        |word: Word| word.as_small().filter(|value| value.abs() <= MAX_VALUE).map(|value| value as i32);
    let &[named, attack, defence] = heap.parts(row) else { return None };
    let values = [value(attack)?, value(defence)?];
    match *heap.parts(named) {
        [only] => Some(ScoreRow { shape: shape(only)?, second: None, values }),
        [a, b] => {
            let a = shape(a)?;
            let b = shape(b)?;
            Some(ScoreRow { shape: a.max(b), second: Some(a.min(b)), values })
        }
        _ => None,
    }
}
