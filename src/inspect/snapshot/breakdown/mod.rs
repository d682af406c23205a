//! Breaks the value of a function into the terms and the facts behind it.
//!
//! `splitter.rs` makes the whole tree of terms, `difference.rs` subtracts one such tree from another, and
//! `summary.rs` cuts a tree down to a few rows and finds the facts behind those.

mod branch;
mod difference;
mod operations;
mod runner;
mod scope;
mod splitter;
mod summary;
mod wording;

use crate::compile::Compiled;
use crate::compile::ir::FunctionId;
use crate::eval::Machine;
use crate::inspect::term::Term;
use crate::source::Result;
use crate::value::Word;
use branch::Branch;
use splitter::Splitter;
use summary::Summariser;

/// A call of a function that gives a number, such as a search's `evaluate`.
pub(in crate::inspect) struct Evaluation {
    pub function: FunctionId,
    pub arguments: Vec<Word>,
    /// Whether its result counts against the player who is searching.
    pub is_negated: bool,
}

impl Evaluation {
    /// Its result, which is `None` unless that is a number or a bool.
    pub fn result(&self, program: &Compiled, machine: &mut Machine) -> Result<Option<f64>> {
        machine.reset_step_budget();
        let word = machine.apply(&program.code, self.function, &self.arguments)?;
        if word == Word::TRUE || word == Word::FALSE {
            return Ok(Some(f64::from(word == Word::TRUE)));
        }
        Ok(machine.heap.as_number(word))
    }

    /// What multiplies its result.
    pub fn sign(&self) -> f64 {
        if self.is_negated { -1.0 } else { 1.0 }
    }

    /// As in `worth(x)`, or `-worth(o)`.
    pub fn text(&self, program: &Compiled) -> String {
        let name = &program.model.functions[self.function.index()].name;
        let arguments: Vec<String> =
            self.arguments.iter().map(|&word| program.model.heap.show(word)).collect();
        format!("{}{name}({})", if self.is_negated { "-" } else { "" }, arguments.join(", "))
    }
}

/// Every term of one evaluation, and the position that it was made in.
pub(in crate::inspect) struct Breakdown<'m> {
    program: &'m Compiled,
    machine: Machine,
    root: Branch<'m>,
}

impl<'m> Breakdown<'m> {
    /// `result` is what the evaluation gives on this machine.
    pub fn new(program: &'m Compiled, mut machine: Machine, call: &Evaluation, result: f64) -> Result<Self> {
        let mut splitter = Splitter::new(program, &mut machine);
        let mut root = splitter.split_call(call.function, &call.arguments, result, call.sign())?;
        root.text = call.text(program);
        Ok(Self { program, machine, root })
    }

    /// The evaluation, with at most `max_terms` terms below it.
    pub fn terms(&mut self, max_terms: usize) -> Result<Term> {
        Summariser::new(self.program, &mut self.machine).term(&self.root, max_terms)
    }

    /// This evaluation less another, term by term. `None` if they are different calls.
    pub fn differences(&mut self, other: &Self, max_terms: usize) -> Result<Option<Term>> {
        if self.root.text != other.root.text {
            return Ok(None);
        }
        let difference = difference::subtract(&self.root, &other.root);
        Summariser::new(self.program, &mut self.machine).term(&difference, max_terms).map(Some)
    }
}
