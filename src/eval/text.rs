//! The built-in functions on text. They count in characters, never in bytes.

use super::Fault;
use super::arithmetic::whole_number;
use crate::value::{Heap, TooLarge, View, Word};

/// A function whose arguments are strings or symbols.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum TextFunction {
    Lower,
    Upper,
    Trim,
    Split,
    Replace,
    Contains,
    StartsWith,
    EndsWith,
    Number,
}

impl TextFunction {
    pub fn arity(self) -> usize {
        match self {
            Self::Lower | Self::Upper | Self::Trim | Self::Number => 1,
            Self::Split | Self::Contains | Self::StartsWith | Self::EndsWith => 2,
            Self::Replace => 3,
        }
    }

    /// `name` is for messages.
    pub(super) fn apply(self, name: &str, args: &[Word], heap: &mut Heap) -> Result<Word, Fault> {
        if self == Self::Number && heap.as_number(args[0]).is_some() {
            return Ok(args[0]);
        }
        let mut texts = [""; 3];
        for (text, &arg) in texts.iter_mut().zip(args) {
            let (View::String(given) | View::Symbol(given)) = heap.view(arg) else {
                return Err(Fault::new(format!("`{name}` needs a string, but this is {}", heap.show(arg))));
            };
            *text = given;
        }
        let [text, part, replacement] = texts;
        let result = match self {
            Self::Lower => text.to_lowercase(),
            Self::Upper => text.to_uppercase(),
            Self::Trim => text.trim().to_owned(),
            Self::Replace => {
                // The result can be as long as the product of two lengths, so it is measured first.
                let growth = replacement.len().saturating_sub(part.len());
                if growth.saturating_mul(text.matches(part).count()) > heap.max_length {
                    return Err(TooLarge::Long(heap.max_length).into());
                }
                text.replace(part, replacement)
            }
            Self::Contains => return Ok(Word::bool(text.contains(part))),
            Self::StartsWith => return Ok(Word::bool(text.starts_with(part))),
            Self::EndsWith => return Ok(Word::bool(text.ends_with(part))),
            Self::Split => return split(&String::from(text), &String::from(part), heap),
            Self::Number => {
                return Ok(match text.trim().parse() {
                    Ok(int) => heap.int(int),
                    Err(_) => parse_float(text).and_then(Word::float).unwrap_or(Word::NOTHING),
                });
            }
        };
        Ok(heap.string(&result)?)
    }
}

/// Rust also reads `inf` and `NaN`, which are not numbers here.
pub(super) fn parse_float(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|float: &f64| float.is_finite())
}

/// An empty separator gives the characters.
fn split(text: &str, separator: &str, heap: &mut Heap) -> Result<Word, Fault> {
    let mut items = Vec::new();
    for piece in text.split(separator) {
        if !piece.is_empty() || !separator.is_empty() {
            items.push(heap.string(piece)?);
        }
    }
    Ok(heap.list(&items)?)
}

/// `slice(whole, from)` or `slice(whole, from, to)`. A position past the end counts as the end.
pub(super) fn slice(args: &[Word], heap: &mut Heap) -> Result<Word, Fault> {
    let from = position(args[1], heap)?;
    let to = match args.get(2) {
        Some(&to) => position(to, heap)?,
        None => usize::MAX,
    };
    let length = to.saturating_sub(from);
    match heap.view(args[0]) {
        View::String(text) | View::Symbol(text) => {
            let part: String = text.chars().skip(from).take(length).collect();
            Ok(heap.string(&part)?)
        }
        View::List(items) => {
            let part: Vec<Word> = items.iter().skip(from).take(length).copied().collect();
            Ok(heap.list(&part)?)
        }
        _ => Err(Fault::new(format!("`slice` needs a string or a list, but this is {}", heap.show(args[0])))),
    }
}

fn position(word: Word, heap: &Heap) -> Result<usize, Fault> {
    let position = whole_number(word, "`slice`", heap)?;
    if position < 0 {
        return Err(Fault::new(format!("`slice` counts from 0, but this position is {position}")));
    }
    Ok(usize::try_from(position).unwrap_or(usize::MAX))
}
