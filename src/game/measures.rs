//! A game's `measure`s as numbers.

use super::Position;
use crate::error::{Diagnostic, ErrorKind, Result};
use crate::value::{Heap, View, Word};

/// `true` counts as 1, so that the mean of a test is its rate.
pub(super) fn measure_number(word: Word, heap: &Heap) -> Option<f64> {
    match heap.view(word) {
        View::Bool(bool) => Some(f64::from(bool)),
        _ => heap.as_number(word),
    }
}

pub(crate) fn numeric_measures(position: &mut Position) -> Result<Vec<f64>> {
    let words = position.measure_words()?;
    let (heap, program) = (&position.machine.heap, &position.referee.program);
    let number = |(word, &measure): (Word, &u32)| {
        measure_number(word, heap).ok_or_else(|| {
            let declared = &program.model.functions[measure as usize];
            let diagnostic = Diagnostic::error(format!(
                "the measure `{}` must be a number, but it is {}",
                declared.name,
                heap.show(word)
            ));
            declared
                .body
                .iter()
                .fold(diagnostic, |diagnostic, body| diagnostic.at(program.code.sources.locate(body.span)))
                .into_error(ErrorKind::Run)
        })
    };
    words.into_iter().zip(&program.game().measures).map(number).collect()
}
