//! A game's `measure`s.

use crate::eval::FunctionId;
use smallvec::SmallVec;

use super::Referee;
use crate::eval::Machine;
use crate::source::{Diagnostic, ErrorKind, Result};
use crate::value::{Heap, View, Word};

impl Referee {
    pub fn measure_names(&self) -> Vec<String> {
        let name = |&measure: &FunctionId| self.program.code.functions[measure.index()].name.clone();
        self.program.game().measures.iter().map(name).collect()
    }

    pub fn measure_words(&self, machine: &mut Machine) -> Result<Vec<Word>> {
        machine.reset_step_budget();
        let value = |&measure: &FunctionId| machine.apply(&self.program.code, measure, &[]);
        self.program.game().measures.iter().map(value).collect()
    }

    pub fn numeric_measures(&self, machine: &mut Machine) -> Result<SmallVec<[f64; 4]>> {
        let words = self.measure_words(machine)?;
        let mut numbers: SmallVec<[f64; 4]> = SmallVec::new();
        for (word, &measure) in words.into_iter().zip(&self.program.game().measures) {
            let Some(number) = measure_number(word, &machine.heap) else {
                let declared = &self.program.model.functions[measure.index()];
                let mut diagnostic = Diagnostic::error(format!(
                    "the measure `{}` must be a number, but it is {}",
                    declared.name,
                    machine.heap.show(word)
                ));
                if let Some(body) = &declared.body {
                    diagnostic = diagnostic.at(self.program.code.sources.locate(body.span));
                }
                return Err(diagnostic.into_error(ErrorKind::Run));
            };
            numbers.push(number);
        }
        Ok(numbers)
    }
}

/// `true` counts as 1, so that the mean of a test is its rate.
pub(super) fn measure_number(word: Word, heap: &Heap) -> Option<f64> {
    match heap.view(word) {
        View::Bool(bool) => Some(f64::from(bool)),
        _ => heap.as_number(word),
    }
}
