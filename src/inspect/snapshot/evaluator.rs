//! Runs pieces of one rule, function or question against the facts.

use crate::compile::ir::{Condition, Expr, Node, Pattern, Shape, Slot, SlotInfo, Test};
use crate::compile::{Compiled, Model, Probe};
use crate::eval::{FunctionId, Machine};
use crate::memory::{FactRef, Row};
use crate::source::{Location, Result, Span};
use crate::value::{KindId, Word};

pub(super) struct Evaluator<'a> {
    pub program: &'a Compiled,
    pub model: &'a Model,
    pub machine: &'a mut Machine,
    pub slots: Vec<SlotInfo>,
    /// How many calls deep this is in what was asked about.
    pub depth: usize,
}

/// The values of slots. Those past its end have none yet.
pub(super) type Start = Vec<Word>;

#[derive(Clone)]
pub(super) struct Match {
    pub slots: Start,
    pub outputs: Vec<Word>,
}

impl<'a> Evaluator<'a> {
    pub fn new(
        program: &'a Compiled,
        model: &'a Model,
        machine: &'a mut Machine,
        slots: Vec<SlotInfo>,
    ) -> Self {
        machine.reset_step_budget();
        Self { program, model, machine, slots, depth: 0 }
    }

    /// The first `most` matches that extend any of `starts`.
    pub fn matches(
        &mut self,
        starts: &[Start],
        conditions: &[Condition],
        outputs: &[Expr],
        most: usize,
    ) -> Result<Vec<Match>> {
        let mut probe = self.probe(conditions, outputs);
        let mut found = Vec::new();
        for start in starts {
            if found.len() < most {
                probe.run(self.machine, start, |slots, outputs| {
                    found.push(Match { slots: slots.to_vec(), outputs: outputs.to_vec() });
                    found.len() < most
                })?;
            }
        }
        Ok(found)
    }

    /// For each of `starts`, how many matches extend it, up to `most`.
    pub fn counts(&mut self, starts: &[Start], conditions: &[Condition], most: usize) -> Result<Vec<usize>> {
        let mut probe = self.probe(conditions, &[]);
        let count = |start: &Start| {
            let mut count = 0;
            let counted = probe.run(self.machine, start, |_, _| {
                count += 1;
                count < most
            });
            counted.map(|()| count)
        };
        starts.iter().map(count).collect()
    }

    /// What each field of a pattern must be in one partial match. `None` is anything.
    pub fn wanted_by(&mut self, start: &Start, pattern: &Pattern) -> Result<Vec<Option<Word>>> {
        let found = self.matches(std::slice::from_ref(start), &[], &compared(pattern), 1)?.pop();
        Ok(in_columns(pattern, &found.map(|found| found.outputs).unwrap_or_default()))
    }

    fn probe(&self, conditions: &[Condition], outputs: &[Expr]) -> Probe {
        Probe::new(self.program, self.model, &self.slots, conditions, outputs)
    }

    /// A lens on a function's body, with that body, unless the calls are too deep to be worth following.
    pub fn enter(&mut self, function: FunctionId, deepest: usize) -> Option<(Evaluator<'_>, &'a Expr)> {
        let declared = &self.model.functions[function.index()];
        let depth = self.depth + 1;
        let mut body = declared.body.as_ref().filter(|_| depth <= deepest)?;
        while let Node::Convert(inner, _) = &body.node {
            body = inner;
        }
        let slots = declared.slots.clone();
        Some((
            Evaluator { program: self.program, model: self.model, machine: self.machine, slots, depth },
            body,
        ))
    }

    /// Makes conditions compare a variable that they would have bound.
    pub fn pin(&self, conditions: &mut [Condition], slot: Slot) {
        for condition in conditions {
            let value = Expr {
                node: Node::Variable(slot),
                ty: self.slots[slot.index()].ty.clone(),
                span: condition.span,
            };
            match &mut condition.test {
                Test::Pattern(pattern) => {
                    pattern.fields.iter_mut().for_each(|field| pin_shape(field, &value))
                }
                Test::Let(shape, _) | Test::Each { shape, .. } => pin_shape(shape, &value),
                Test::Distinct { branches, outputs } => {
                    outputs.retain(|&output| output != slot);
                    branches.iter_mut().for_each(|branch| self.pin(branch, slot));
                }
                _ => {}
            }
        }
    }

    pub fn locate(&self, span: Span) -> Location {
        self.model.sources.locate(span)
    }

    pub fn show(&self, word: Word) -> String {
        self.machine.heap.show(word)
    }

    /// The fact whose row is in a slot.
    pub fn fact(&self, slots: &[Word], kind: KindId, row: Slot) -> FactRef {
        FactRef { kind, row: Row::new(slots[row.index()].as_index()) }
    }
}

/// Puts the values of the [`compared`] fields back in their columns.
pub(super) fn in_columns(pattern: &Pattern, values: &[Word]) -> Vec<Option<Word>> {
    let mut values = values.iter().copied();
    pattern.fields.iter().map(|field| matches!(field, Shape::Equal(_)).then(|| values.next())?).collect()
}

fn pin_shape(shape: &mut Shape, value: &Expr) {
    match shape {
        Shape::Bind(slot) if value.variable() == Some(*slot) => *shape = Shape::Equal(value.clone()),
        Shape::List(items) => items.iter_mut().for_each(|item| pin_shape(item, value)),
        _ => {}
    }
}

/// What a pattern's fields are compared with, for those that are.
pub(super) fn compared(pattern: &Pattern) -> Vec<Expr> {
    let value = |field: &Shape| if let Shape::Equal(value) = field { Some(value.clone()) } else { None };
    pattern.fields.iter().filter_map(value).collect()
}

pub(super) fn set(start: &mut Start, slot: Slot, word: Word) {
    start.resize(start.len().max(slot.index() + 1), Word::NOTHING);
    start[slot.index()] = word;
}

/// The `A` and the `C` of `forall A => C`, from the conditions under its `not`.
pub(super) fn as_forall(negated: &[Condition]) -> Option<(&[Condition], &[Condition])> {
    match negated.split_last()? {
        (Condition { test: Test::Not(goal), .. }, each) if !each.is_empty() => Some((each, goal)),
        _ => None,
    }
}
