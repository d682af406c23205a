//! Writes a value in a format such as `>8.2`.

use std::iter::repeat_n;

use super::Fault;
use crate::syntax::format::{Alignment, Format};
use crate::value::{Heap, View, Word};

pub(super) fn formatted(value: Word, format: Word, heap: &mut Heap) -> Result<Word, Fault> {
    let format = Format::parse(heap.text(format)).map_err(Fault::new)?;
    // An int takes a precision too, since a field with no type stores `2.0` as `2`.
    let mut text = match (heap.view(value), format.precision) {
        (View::Float(float), Some(places)) => format!("{float:.places$}"),
        (View::Int(int), Some(0)) => int.to_string(),
        (View::Int(int), Some(places)) => format!("{int}.{}", "0".repeat(places)),
        (_, Some(length)) => heap.printed(value).chars().take(length).collect(),
        (_, None) => heap.printed(value),
    };
    let is_number = heap.as_number(value).is_some();
    if is_number && format.shows_plus && !text.starts_with('-') {
        text.insert(0, '+');
    }
    let missing = format.width.saturating_sub(text.chars().count());
    if is_number && format.pads_with_zeros {
        text.insert_str(usize::from(text.starts_with(['+', '-'])), &"0".repeat(missing));
        return Ok(heap.string(&text)?);
    }
    let before = match format.alignment.unwrap_or(if is_number { Alignment::Right } else { Alignment::Left })
    {
        Alignment::Left => 0,
        Alignment::Centre => missing / 2,
        Alignment::Right => missing,
    };
    let mut padded: String = repeat_n(format.fill, before).collect();
    padded.push_str(&text);
    padded.extend(repeat_n(format.fill, missing - before));
    Ok(heap.string(&padded)?)
}
