//! Whether a test's conditions hold, and if not, why not.

use super::Snapshot;
use super::evaluator::{Evaluator, PartialMatch};
use super::fact_pattern::FactPattern;
use super::why_not::RunHistory;
use crate::compile::ir::Condition;
use crate::compile::{Class, Question};
use crate::inspect::finding::diagnostics_of;
use crate::source::{Diagnostic, Result, Source};
use crate::value::Word;

impl Snapshot {
    /// Empty if the conditions hold. Otherwise the condition that fails, and then why no rule made the fact that it needs.
    pub fn unmet(
        &mut self,
        question: &Question,
        headline: &str,
        past: &dyn RunHistory,
    ) -> Result<Vec<Diagnostic>> {
        let mut evaluator = self.evaluator_of(question);
        if evaluator.first_match(&[], &question.conditions)?.is_some() {
            return Ok(Vec::new());
        }
        let diagnosis = evaluator.diagnose(&[], PartialMatch::new(), &question.conditions)?;
        let mut findings = vec![diagnosis.describe("").reworded_as_error(headline)];
        if let Some(text) = evaluator.needed_fact(&question.conditions)?
            && let Ok(pattern) = self.fact_pattern(&Source::new("the missing fact", text))
        {
            findings.extend(self.why_missing(&pattern, past)?);
        }
        Ok(findings)
    }

    fn why_missing(&mut self, pattern: &FactPattern, past: &dyn RunHistory) -> Result<Vec<Diagnostic>> {
        if pattern.class == Class::Move {
            return Ok(diagnostics_of(self.legality(pattern)?.reasons()));
        }
        // No fact is missing, so the condition failed on the shape of a field.
        if self.has(pattern) {
            return Ok(Vec::new());
        }
        let mut reasons = diagnostics_of(self.why_not_made(pattern, past)?);
        if reasons.is_empty() && matches!(pattern.class, Class::Declared(_)) {
            reasons.push(Diagnostic::finding(format!("no rule can make `{pattern}`")));
        }
        Ok(reasons)
    }
}

impl Evaluator<'_> {
    /// If the first condition that fails is a pattern: the fact that the first match to reach it needed, as text.
    fn needed_fact(&mut self, conditions: &[Condition]) -> Result<Option<String>> {
        let mut reached = PartialMatch::new();
        for (index, condition) in conditions.iter().enumerate() {
            if let Some(found) = self.first_match(&[], &conditions[..=index])? {
                reached = found;
                continue;
            }
            let Some(pattern) = condition.pattern() else { break };
            let mut fields = Vec::new();
            for wanted in self.wanted_by(&reached, pattern)? {
                fields.push(match wanted {
                    None | Some(Word::NOTHING) => "_".to_owned(),
                    Some(word) => self.machine.heap.export(word).to_string(),
                });
            }
            return Ok(Some(format!("{}({})", self.model.kind(pattern.kind).name, fields.join(", "))));
        }
        Ok(None)
    }
}
