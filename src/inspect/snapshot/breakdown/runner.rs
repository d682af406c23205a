//! Runs the parts of a function's body one at a time.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::scope::{Origin, Scope, Site};
use super::wording::Wording;
use crate::compile::ir::{Condition, Expr, FunctionDef, Shape, Slot, Test};
use crate::compile::{Compiled, Probe, Summaries};
use crate::eval::Machine;
use crate::memory::{FactRef, Row};
use crate::source::Result;
use crate::value::{Fact, Word};

/// Evaluates expressions and conditions, and extends scopes with what they bind.
///
/// Each part is compiled to a [`Probe`] once and run on the machine, so it means exactly what it does in
/// its function.
pub(super) struct Runner<'m, 'a> {
    pub program: &'m Compiled,
    pub machine: &'a mut Machine,
    summaries: Summaries,
    probes: FxHashMap<Part, Probe>,
}

/// What a probe runs, by the address of the IR.
#[derive(PartialEq, Eq, Hash)]
enum Part {
    Value(*const Expr),
    Matches(*const Expr),
    Let(*const Shape),
}

impl<'m, 'a> Runner<'m, 'a> {
    pub fn new(program: &'m Compiled, machine: &'a mut Machine) -> Self {
        Self { program, machine, summaries: Summaries::new(&program.model), probes: FxHashMap::default() }
    }

    pub fn wording(&self) -> Wording<'_> {
        Wording { model: &self.program.model, heap: &self.machine.heap }
    }

    /// Whether an expression reads facts, by itself or through a variable that was worked out from them.
    pub fn reads_facts(&self, site: &Site) -> bool {
        !self.summaries.of_expr(site.expr).is_pure()
            || site.expr.variables().into_iter().any(|slot| site.scope.source(slot).is_some())
    }

    pub fn value(&mut self, site: &Site) -> Result<Word> {
        if let Some(word) = site.expr.constant() {
            return Ok(word);
        }
        if let Some(slot) = site.expr.variable() {
            return Ok(site.scope.slots[slot.index()]);
        }
        let mut value = Word::NOTHING;
        self.run(Part::Value(site.expr), &site.scope, &[], std::slice::from_ref(site.expr), |_, outputs| {
            value = outputs[0];
            false
        })?;
        Ok(value)
    }

    pub fn number(&mut self, site: &Site) -> Result<Option<f64>> {
        let word = self.value(site)?;
        Ok(self.machine.heap.as_number(word))
    }

    /// The first `max` matches of the conditions of an `if` or an aggregate, each with the value of `item`.
    pub fn matches(
        &mut self,
        whole: &Site<'m>,
        conditions: &'m [Condition],
        item: &Expr,
        max: usize,
    ) -> Result<Vec<(Vec<Word>, Word)>> {
        let mut found = Vec::new();
        let outputs = std::slice::from_ref(item);
        self.run(Part::Matches(whole.expr), &whole.scope, conditions, outputs, |slots, outputs| {
            found.push((slots.to_vec(), outputs[0]));
            found.len() < max
        })?;
        Ok(found)
    }

    /// The scope inside an `if` or an aggregate, for the match that has these slots.
    pub fn scope_of_match(
        &self,
        whole: &Site<'m>,
        conditions: &'m [Condition],
        slots: Vec<Word>,
    ) -> Rc<Scope<'m>> {
        let mut scope = Scope { slots, ..Scope::clone(&whole.scope) };
        for condition in conditions {
            if let Test::Let(shape, bound) = &condition.test {
                self.record_let(&mut scope, shape, bound);
            } else {
                scope.bindings.extend(condition.bound().into_iter().map(|slot| (slot, Origin::Given)));
            }
        }
        Rc::new(scope)
    }

    /// The scope after the `let`s of a block.
    pub fn scope_of_block(&mut self, block: &Site<'m>, lets: &'m [(Shape, Expr)]) -> Result<Rc<Scope<'m>>> {
        let mut scope = Scope::clone(&block.scope);
        for (shape, bound) in lets {
            if let Shape::Bind(slot) = shape {
                scope.slots[slot.index()] =
                    self.value(&Site { expr: bound, scope: Rc::new(scope.clone()) })?;
            } else {
                let condition = Condition { test: Test::Let(shape.clone(), bound.clone()), span: bound.span };
                let mut matched = scope.slots.clone();
                self.run(Part::Let(shape), &scope, &[condition], &[], |slots, _| {
                    matched = slots.to_vec();
                    false
                })?;
                scope.slots = matched;
            }
            self.record_let(&mut scope, shape, bound);
        }
        Ok(Rc::new(scope))
    }

    /// The scope at the start of a function that is called with these arguments.
    pub fn scope_of_call(
        &mut self,
        call: &Site<'m>,
        function: &'m FunctionDef,
        arguments: &'m [Expr],
    ) -> Result<Rc<Scope<'m>>> {
        let mut scope = Scope::new(function);
        for (index, argument) in arguments.iter().enumerate() {
            let site = call.with(argument);
            let word = self.value(&site)?;
            let origin = if self.reads_facts(&site) { Origin::Value(site) } else { Origin::Given };
            scope.bind(Slot::new(index), word, origin);
        }
        Ok(Rc::new(scope))
    }

    /// Notes where the variables of a `let` came from. Their values are already in the slots.
    fn record_let(&self, scope: &mut Scope<'m>, shape: &Shape, bound: &'m Expr) {
        let site = Site { expr: bound, scope: Rc::new(scope.clone()) };
        let origin = match shape {
            _ if !self.reads_facts(&site) => Origin::Given,
            Shape::Bind(_) => Origin::Value(site),
            _ => Origin::Item(site),
        };
        let mut slots = Vec::new();
        shape.add_bound(&mut slots);
        scope.bindings.extend(slots.into_iter().map(|slot| (slot, origin.clone())));
    }

    /// The facts that the patterns among some conditions have matched.
    pub fn matched(&self, conditions: &[Condition], scope: &Scope) -> Vec<Fact> {
        let mut facts = Vec::new();
        for pattern in conditions.iter().filter_map(Condition::pattern) {
            let row = Row::new(scope.slots[pattern.row.index()].as_index());
            facts.push(self.machine.export(&self.program.code, FactRef { kind: pattern.kind, row }));
        }
        facts
    }

    fn run(
        &mut self,
        part: Part,
        scope: &Scope,
        conditions: &[Condition],
        outputs: &[Expr],
        found: impl FnMut(&[Word], &[Word]) -> bool,
    ) -> Result<()> {
        let program = self.program;
        let compile = || Probe::new(program, &program.model, &scope.function.slots, conditions, outputs);
        self.machine.reset_step_budget();
        self.probes.entry(part).or_insert_with(compile).run(self.machine, &scope.slots, found)
    }
}
