//! A fact as the user types it, with `_` for any field.

use std::fmt;
use std::sync::Arc;

use super::Snapshot;
use super::nearest::differences;
use crate::compile::ir::Pattern;
use crate::compile::{Class, Compiled, Question};
#[cfg(feature = "cli")]
use crate::memory::FactRef;
use crate::source::{Diagnostic, Error, ErrorKind, Result, Source};
use crate::syntax::ast::{Argument, Call, Expr, Form, Name};
use crate::syntax::parse_expression;
use crate::value::{Fact, KindId, Word};

/// Its words are in the heap of the snapshot that read it.
pub(crate) struct FactPattern {
    pub kind: KindId,
    /// `None` is any value.
    pub fields: Vec<Option<Word>>,
    pub class: Class,
    /// False if the text tests more than `fields` can express, as `pair(?a, ?a)` does.
    pub is_exact: bool,
    text: String,
}

#[cfg(feature = "cli")]
impl FactPattern {
    /// Whether it gives every field.
    pub fn is_ground(&self) -> bool {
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
        let question = self.compile_pattern(text)?;
        let pattern = first_pattern(&question, text)?;
        let mut fields = self.evaluator_of(&question).wanted_by(&[], pattern)?;
        if fields.contains(&Some(Word::NOTHING)) {
            return Err(Error::usage(format!("a field of `{}` has no value", text.text.trim())));
        }
        let declared = question.model.kind(pattern.kind);
        let heap = &mut self.machine.heap;
        let mut shown = Vec::new();
        for (wanted, field) in fields.iter_mut().zip(&declared.fields) {
            match wanted {
                Some(word) => {
                    *word = field.ty.store(*word, heap).unwrap_or(*word);
                    shown.push(heap.export(*word).to_string());
                }
                None => shown.push("_".to_owned()),
            }
        }
        Ok(FactPattern {
            kind: pattern.kind,
            fields,
            class: declared.class,
            is_exact: question.conditions.len() == 1,
            text: format!("{}({})", declared.name, shown.join(", ")),
        })
    }

    /// The facts that match a pattern, in the order of values.
    #[cfg(feature = "cli")]
    pub fn facts_matching(&mut self, text: &Arc<Source>) -> Result<Vec<Fact>> {
        let question = self.compile_pattern(text)?;
        let pattern = first_pattern(&question, text)?;
        let mut evaluator = self.evaluator_of(&question);
        let matches = evaluator.matches(&[Vec::new()], &question.conditions, &[], usize::MAX)?;
        let mut facts: Vec<FactRef> =
            matches.iter().map(|found| evaluator.fact(&found.slots, pattern.kind, pattern.row)).collect();
        facts.dedup();
        Ok(facts.into_iter().map(|fact| self.machine.export(&self.program.code, fact)).collect())
    }

    /// Whether some fact matches.
    pub fn has(&self, pattern: &FactPattern) -> bool {
        let table = self.machine.memory.table(pattern.kind);
        table
            .rows()
            .any(|row| differences(table.fields(row), &pattern.fields, &self.machine.heap).next().is_none())
    }

    /// Whether a pattern matches a fact or a move, which need not be in this snapshot.
    pub fn fits(&self, pattern: &FactPattern, fact: &Fact) -> bool {
        if self.program.model.kind(pattern.kind).name != fact.kind() {
            return false;
        }
        let mut fields = pattern.fields.iter().zip(fact.fields());
        fields.all(|(wanted, value)| wanted.is_none_or(|word| self.machine.heap.export(word) == *value))
    }

    fn compile_pattern(&self, text: &Arc<Source>) -> Result<Question> {
        Question::new(&self.program, text, &[], |source, file| {
            Ok(vec![as_pattern(&self.program, parse_expression(source, file)?)])
        })
    }
}

/// Turns the bare name of a kind into a pattern that matches all its facts. Anything else is left as it is.
pub(crate) fn as_pattern(program: &Compiled, written: Expr) -> Expr {
    let Form::Word(name) = &written.form else { return written };
    let span = written.span;
    let kind = program.model.kind_named(name, program.owner);
    let field_count = kind.map_or(0, |kind| program.model.kind(kind).fields.len());
    let wildcard = Argument { label: None, value: Expr { span, form: Form::Wildcard } };
    let name = Name { text: name.clone(), span };
    Expr { span, form: Form::Call(Call { name, arguments: vec![wildcard; field_count], over: None, span }) }
}

fn first_pattern<'a>(question: &'a Question, text: &Source) -> Result<&'a Pattern> {
    question.conditions.first().and_then(|first| first.pattern()).ok_or_else(|| {
        Diagnostic::error(format!("`{}` is not a fact", text.text.trim()))
            .with_help(
                "write one such as `cell(1, 2, x)`, with `_` for any field; `query` takes any conditions",
            )
            .into_error(ErrorKind::Usage)
    })
}
