//! The debugger's questions about a snapshot's facts.

use std::sync::Arc;

use super::Snapshot;
use crate::compile::Class;
use crate::compile::ir::Condition;
use crate::data::read_facts;
use crate::engine::bindings;
use crate::inspect::bindings::Bindings;
use crate::source::{Diagnostic, Result, Source};
use crate::value::Fact;

/// The answer to a query.
pub(crate) enum Answer {
    Matches(Vec<Bindings>),
    /// With the reason.
    NoMatch(Diagnostic),
}

impl Snapshot {
    /// Every fact but the legal moves, in the order of values.
    pub fn facts(&self) -> Vec<Fact> {
        self.program.export_all(&self.machine, |kind| kind.class != Class::Move)
    }

    /// Reads facts from text, and does not assert them.
    pub fn read_facts(&mut self, source: &Arc<Source>) -> Result<Vec<Fact>> {
        let program = &*self.program;
        let mut facts = Vec::new();
        read_facts(program, &mut self.machine, source, |machine, kind, fields| {
            facts.push(machine.heap.export_fact(program.model.kind(kind).symbol, fields));
            Ok(())
        })?;
        Ok(facts)
    }

    /// The first `max` matches of some conditions.
    pub fn query(&mut self, text: &Arc<Source>, max: usize) -> Result<Answer> {
        let question = self.question(text)?;
        let mut evaluator = self.evaluator_of(&question);
        let matches = evaluator.matches(&[Vec::new()], &question.conditions, &[], max)?;
        if matches.is_empty() {
            let diagnosis = evaluator.diagnose(&[], Vec::new(), &question.conditions)?;
            return Ok(Answer::NoMatch(diagnosis.describe("no match")));
        }
        let mut all = Vec::new();
        for found in matches {
            all.push(bindings(
                &self.program,
                &self.machine,
                &question.slots,
                &question.variables,
                &found.slots,
            ));
        }
        Ok(Answer::Matches(all))
    }

    /// Whether the game is over, and the rule of this name needs a legal move to match.
    pub fn is_too_late_for(&self, name: &str) -> bool {
        if !self.referee.as_ref().is_some_and(|referee| referee.is_over(&self.machine)) {
            return false;
        }
        let model = &self.program.model;
        let is_move = |kind| {
            model.kind(kind).class == Class::Move
                || model.policy.as_ref().is_some_and(|policy| policy.legal == kind)
        };
        let conditions =
            model.rules.iter().filter(|rule| rule.name == name).flat_map(|rule| &rule.conditions);
        conditions.filter_map(Condition::pattern).any(|pattern| is_move(pattern.kind))
    }
}
