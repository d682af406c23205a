//! A game's `measure`s and its `payoff`.

use smallvec::SmallVec;

use super::Referee;
use crate::compile::Summaries;
use crate::eval::{FunctionId, Machine};
use crate::source::{Diagnostic, Error, ErrorKind, Result};
use crate::value::{Heap, View, Word};

impl Referee {
    pub fn measure_names(&self) -> Vec<String> {
        let name = |&measure: &FunctionId| self.program.code.functions[measure.index()].name.clone();
        self.program.game().measures.iter().map(name).collect()
    }

    pub(super) fn measure_words(&self, machine: &mut Machine) -> Result<Vec<Word>> {
        machine.reset_step_budget();
        let value = |&measure: &FunctionId| machine.apply(&self.program.code, measure, &[]);
        self.program.game().measures.iter().map(value).collect()
    }

    pub(super) fn check_measures_are_public(&self) -> Result<()> {
        let game = self.program.game();
        let summaries = Summaries::new(&self.program.model);
        for (&measure, name) in game.measures.iter().zip(self.measure_names()) {
            let reads = summaries.function(measure);
            if reads.whole_position || reads.kind_list().iter().any(|kind| game.hidden_kinds.contains(kind)) {
                return Err(Error::usage(format!(
                    "the measure `{name}` can read hidden facts, and this position is only what one player sees"
                )));
            }
        }
        Ok(())
    }

    pub(super) fn numeric_measures(&self, machine: &mut Machine) -> Result<SmallVec<[f64; 4]>> {
        let words = self.measure_words(machine)?;
        let mut numbers: SmallVec<[f64; 4]> = SmallVec::new();
        for (word, &measure) in words.into_iter().zip(&self.program.game().measures) {
            let Some(number) = measure_number(word, &machine.heap) else {
                return Err(self.not_a_number(measure, word, &machine.heap));
            };
            numbers.push(number);
        }
        Ok(numbers)
    }

    /// What the position is worth to a seat. The game must declare a `payoff`.
    pub fn payoff(&self, machine: &mut Machine, seat: usize) -> Result<f64> {
        let game = self.program.game();
        let function = game.payoff.expect("only a declared payoff is asked for");
        machine.reset_step_budget();
        let value = machine.apply(&self.program.code, function, &[game.players[seat]])?;
        machine.heap.as_number(value).ok_or_else(|| {
            let message = format!("the payoff of `{}` has no value", machine.heap.show(game.players[seat]));
            let help = "every ending needs one, a resignation too; say what to use then: `... otherwise 0`";
            self.at_function(function, Diagnostic::error(message).with_help(help))
        })
    }

    #[cold]
    fn not_a_number(&self, measure: FunctionId, value: Word, heap: &Heap) -> Error {
        let declared = &self.program.model.functions[measure.index()];
        let message =
            format!("the measure `{}` must be a number, but it is {}", declared.name, heap.show(value));
        self.at_function(measure, Diagnostic::error(message))
    }

    fn at_function(&self, function: FunctionId, mut diagnostic: Diagnostic) -> Error {
        if let Some(body) = &self.program.model.functions[function.index()].body {
            diagnostic = diagnostic.at(self.program.code.sources.locate(body.span));
        }
        diagnostic.into_error(ErrorKind::Run)
    }
}

/// `true` counts as 1, so that the mean of a Boolean measure is how often it holds.
fn measure_number(word: Word, heap: &Heap) -> Option<f64> {
    match heap.view(word) {
        View::Bool(bool) => Some(f64::from(bool)),
        _ => heap.as_number(word),
    }
}
