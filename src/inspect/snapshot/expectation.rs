//! Whether a test's conditions hold, and if not, why not.

use super::evaluator::Evaluator;
use super::{FactPattern, Past, Snapshot};
use crate::compile::{Class, Question};
use crate::source::{Diagnostic, Result, Source};
use crate::value::{Fact, Word};

impl Snapshot {
    /// Empty if the conditions hold. Else the one that fails, and then why no rule made the fact that it lacks.
    pub fn unmet(&mut self, question: &Question, headline: &str, past: &dyn Past) -> Result<Vec<Diagnostic>> {
        let mut evaluator =
            Evaluator::new(&self.program, &question.model, &mut self.machine, question.slots.clone());
        if !evaluator.matches(&[Vec::new()], &question.conditions, &[], 1)?.is_empty() {
            return Ok(Vec::new());
        }
        let mut findings =
            vec![evaluator.diagnose(&[], Vec::new(), &question.conditions)?.describe("").recast(headline)];
        let lacking = evaluator
            .lacking(question)?
            .and_then(|text| self.fact_pattern(&Source::new("the missing fact", text)).ok());
        if let Some(fact_pattern) = lacking {
            let mut reasons = match fact_pattern.class {
                Class::Move => self.why_illegal(&fact_pattern)?.unwrap_or_default(),
                // Then it is the pattern's shape that fails, and no fact is lacking.
                _ if self.has(&fact_pattern) => return Ok(findings),
                _ => self.why_not_made(&fact_pattern, past)?,
            };
            if reasons.is_empty() && matches!(fact_pattern.class, Class::Declared(_)) {
                reasons.push(Diagnostic::finding(format!("no rule can make `{fact_pattern}`")));
            }
            findings.extend(reasons);
        }
        Ok(findings)
    }

    /// Whether a sketch fits a fact or a move, which need not be in this scene.
    pub fn fits(&self, fact_pattern: &FactPattern, fact: &Fact) -> bool {
        let mut fields = fact_pattern.fields.iter().zip(fact.fields());
        self.program.model.kind(fact_pattern.kind).name == fact.kind()
            && fields
                .all(|(wanted, value)| wanted.is_none_or(|word| self.machine.heap.export(word) == *value))
    }
}

impl Evaluator<'_> {
    /// If the condition that fails is a pattern: what the first match to reach it needed.
    fn lacking(&mut self, question: &Question) -> Result<Option<String>> {
        let conditions = &question.conditions;
        let mut reached = Vec::new();
        for (place, condition) in conditions.iter().enumerate() {
            if let Some(found) = self.matches(&[Vec::new()], &conditions[..=place], &[], 1)?.pop() {
                reached = found.slots;
                continue;
            }
            let Some(pattern) = condition.pattern() else { break };
            let wanted = self.wanted_by(&reached, pattern)?.into_iter();
            let text = |field: Option<Word>| match field {
                None | Some(Word::NOTHING) => "_".to_owned(),
                Some(word) => self.machine.heap.export(word).to_string(),
            };
            let fields: Vec<String> = wanted.map(text).collect();
            return Ok(Some(format!("{}({})", self.model.kind(pattern.kind).name, fields.join(", "))));
        }
        Ok(None)
    }
}
