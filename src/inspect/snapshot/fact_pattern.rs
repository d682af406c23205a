//! A fact as the user types it, with `_` for any field.

use std::fmt;
use std::sync::Arc;

use super::Snapshot;
use super::evaluator::Evaluator;
use super::nearest::differing;
use crate::compile::{Class, Question};
use crate::memory::FactRef;
use crate::source::{Diagnostic, ErrorKind, Result, Source};
use crate::syntax::ast::{Call, Expr, Form, Name};
use crate::syntax::parse_expression;
use crate::value::{Fact, KindId, Word};

/// Its words are in the heap of the scene that read it.
pub(crate) struct FactPattern {
    pub kind: KindId,
    pub fields: Vec<Option<Word>>,
    pub class: Class,
    /// False if the pattern asked more than its fields here can say, as `pair(?a, ?a)` does.
    pub is_exact: bool,
    text: String,
}

impl FactPattern {
    pub fn is_whole(&self) -> bool {
        self.fields.iter().all(Option::is_some)
    }
}

impl fmt::Display for FactPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Snapshot {
    /// Reads a pattern. A kind's name alone stands for all its facts.
    pub fn fact_pattern(&mut self, text: &Arc<Source>) -> Result<FactPattern> {
        let question = self.pattern(text)?;
        let Some(pattern) = question.conditions.first().and_then(|first| first.pattern()) else {
            return Err(not_a_pattern(text));
        };
        let mut evaluator =
            Evaluator::new(&self.program, &question.model, &mut self.machine, question.slots.clone());
        let wanted = evaluator.wanted_by(&Vec::new(), pattern)?;
        if wanted.contains(&Some(Word::NOTHING)) {
            return Err(crate::Error::usage(format!("a field of `{}` has no value", text.text.trim())));
        }
        let declared = question.model.kind(pattern.kind);
        let heap = &mut self.machine.heap;
        let stored = |(word, field): (Option<Word>, &crate::memory::Field)| {
            word.map(|word| field.ty.store(word, heap).unwrap_or(word))
        };
        let fields: Vec<Option<Word>> = wanted.into_iter().zip(&declared.fields).map(stored).collect();
        let shown: Vec<String> = fields
            .iter()
            .map(|field| field.map_or("_".to_owned(), |word| heap.export(word).to_string()))
            .collect();
        Ok(FactPattern {
            kind: pattern.kind,
            fields,
            class: declared.class,
            is_exact: question.conditions.len() == 1,
            text: format!("{}({})", declared.name, shown.join(", ")),
        })
    }

    /// The facts that match a pattern, in the order of values.
    pub fn facts_matching(&mut self, text: &Arc<Source>) -> Result<Vec<Fact>> {
        let question = self.pattern(text)?;
        let pattern = question
            .conditions
            .first()
            .and_then(|first| first.pattern())
            .ok_or_else(|| not_a_pattern(text))?;
        let mut evaluator =
            Evaluator::new(&self.program, &question.model, &mut self.machine, question.slots.clone());
        let found = evaluator.matches(&[Vec::new()], &question.conditions, &[], usize::MAX)?;
        let mut facts: Vec<FactRef> =
            found.iter().map(|found| evaluator.fact(&found.slots, pattern.kind, pattern.row)).collect();
        facts.dedup();
        Ok(facts.into_iter().map(|fact| self.machine.export(&self.program.code, fact)).collect())
    }

    /// Whether some fact fits.
    pub fn has(&self, fact_pattern: &FactPattern) -> bool {
        let table = self.machine.memory.table(fact_pattern.kind);
        table.rows().any(|row| {
            differing(table.fields(row), &fact_pattern.fields, &self.machine.heap).next().is_none()
        })
    }

    fn pattern(&self, text: &Arc<Source>) -> Result<Question> {
        Question::new(&self.program, text, &[], |source, file| {
            Ok(vec![as_pattern(&self.program, parse_expression(source, file)?)])
        })
    }
}

/// Turns the bare name of a kind into a pattern that matches all its facts.
pub(crate) fn as_pattern(program: &crate::compile::Compiled, written: Expr) -> Expr {
    let (Form::Word(name), span) = (&written.form, written.span) else { return written };
    let width =
        program.model.kind_named(name, program.owner).map_or(0, |kind| program.model.kind(kind).fields.len());
    let any = crate::syntax::ast::Argument { label: None, value: Expr { span, form: Form::Wildcard } };
    Expr {
        span,
        form: Form::Call(Call {
            name: Name { text: name.clone(), span },
            arguments: vec![any; width],
            over: None,
            span,
        }),
    }
}

fn not_a_pattern(text: &Source) -> crate::Error {
    Diagnostic::error(format!("`{}` is not a fact", text.text.trim()))
        .with_help("write one such as `cell(1, 2, x)`, with `_` for any field; `query` takes any conditions")
        .into_error(ErrorKind::Usage)
}
