//! Runs pieces of one rule, function or question against the facts.

use crate::compile::ir::{Condition, Expr, Node, Pattern, Shape, Slot, SlotInfo, Test};
use crate::compile::{Compiled, Model, Probe};
use crate::eval::{FunctionId, Machine};
use crate::memory::{FactRef, Row};
use crate::source::{Location, Result, Span};
use crate::value::{KindId, Word};

/// Evaluates any conditions and expressions that share one list of slots.
///
/// Each request is compiled to a [`Probe`] and run on the machine, so it means exactly what it would in a rule.
pub(super) struct Evaluator<'a> {
    pub program: &'a Compiled,
    pub model: &'a Model,
    pub machine: &'a mut Machine,
    pub slots: Vec<SlotInfo>,
    /// How many calls lie between what was asked about and these slots.
    pub depth: usize,
}

/// The values of the slots that are bound so far. A slot past its end has no value yet.
pub(super) type PartialMatch = Vec<Word>;

#[derive(Clone)]
pub(super) struct Match {
    pub slots: PartialMatch,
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

    /// The first `max` matches that extend any of `starts`, each with the values of `outputs`.
    pub fn matches(
        &mut self,
        starts: &[PartialMatch],
        conditions: &[Condition],
        outputs: &[Expr],
        max: usize,
    ) -> Result<Vec<Match>> {
        let mut probe = self.probe(conditions, outputs);
        let mut found = Vec::new();
        for start in starts {
            if found.len() >= max {
                break;
            }
            probe.run(self.machine, start, |slots, outputs| {
                found.push(Match { slots: slots.to_vec(), outputs: outputs.to_vec() });
                found.len() < max
            })?;
        }
        Ok(found)
    }

    pub fn first_match(&mut self, start: &[Word], conditions: &[Condition]) -> Result<Option<PartialMatch>> {
        let found = self.matches(&[start.to_vec()], conditions, &[], 1)?.pop();
        Ok(found.map(|found| found.slots))
    }

    /// For each of `starts`, how many matches extend it, up to `max`.
    pub fn counts(
        &mut self,
        starts: &[PartialMatch],
        conditions: &[Condition],
        max: usize,
    ) -> Result<Vec<usize>> {
        let mut probe = self.probe(conditions, &[]);
        let mut counts = Vec::new();
        for start in starts {
            let mut count = 0;
            probe.run(self.machine, start, |_, _| {
                count += 1;
                count < max
            })?;
            counts.push(count);
        }
        Ok(counts)
    }

    /// What each field of a pattern must be in one partial match. `None` is any value.
    pub fn wanted_by(&mut self, start: &[Word], pattern: &Pattern) -> Result<Vec<Option<Word>>> {
        let found = self.matches(&[start.to_vec()], &[], &compared(pattern), 1)?.pop();
        let values = found.map(|found| found.outputs).unwrap_or_default();
        Ok(in_columns(pattern, &values))
    }

    fn probe(&self, conditions: &[Condition], outputs: &[Expr]) -> Probe {
        Probe::new(self.program, self.model, &self.slots, conditions, outputs)
    }

    /// An evaluator for a function's slots, and the function's body. `None` if it has no body, or is too deep.
    pub fn enter(&mut self, function: FunctionId, max_depth: usize) -> Option<(Evaluator<'_>, &'a Expr)> {
        let depth = self.depth + 1;
        if depth > max_depth {
            return None;
        }
        let declared = &self.model.functions[function.index()];
        let mut body = declared.body.as_ref()?;
        while let Node::Convert(inner, _) = &body.node {
            body = inner;
        }
        let slots = declared.slots.clone();
        let inside =
            Evaluator { program: self.program, model: self.model, machine: self.machine, slots, depth };
        Some((inside, body))
    }

    /// Rewrites conditions to compare with a variable where they would have bound it.
    pub fn pin(&self, conditions: &mut [Condition], slot: Slot) {
        for condition in conditions {
            let value = Expr {
                node: Node::Variable(slot),
                ty: self.slots[slot.index()].ty.clone(),
                span: condition.span,
            };
            match &mut condition.test {
                Test::Pattern(pattern) => {
                    for field in &mut pattern.fields {
                        pin_shape(field, &value);
                    }
                }
                Test::Let(shape, _) | Test::Each { shape, .. } => pin_shape(shape, &value),
                Test::Distinct { branches, outputs } => {
                    outputs.retain(|&output| output != slot);
                    for branch in branches {
                        self.pin(branch, slot);
                    }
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
    pattern
        .fields
        .iter()
        .map(|field| if let Shape::Equal(_) = field { values.next() } else { None })
        .collect()
}

fn pin_shape(shape: &mut Shape, value: &Expr) {
    match shape {
        Shape::Bind(slot) if value.variable() == Some(*slot) => *shape = Shape::Equal(value.clone()),
        Shape::List(items) | Shape::Parts(_, items) => {
            for item in items {
                pin_shape(item, value);
            }
        }
        _ => {}
    }
}

/// The expressions that a pattern compares its fields with. A field that binds, or is `_`, has none.
pub(super) fn compared(pattern: &Pattern) -> Vec<Expr> {
    let value = |field: &Shape| if let Shape::Equal(value) = field { Some(value.clone()) } else { None };
    pattern.fields.iter().filter_map(value).collect()
}

pub(super) fn set(start: &mut PartialMatch, slot: Slot, word: Word) {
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
