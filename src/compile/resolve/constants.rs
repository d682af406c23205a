//! Constants and parameters, which are evaluated at load.
//!
//! There is no separate evaluator for them. An expression that does not fold to a constant is compiled
//! like any other, and run on a machine that has no facts.

use super::resolver::{Resolver, Task};
use crate::compile::emit::emit_constant;
use crate::compile::ir::{Expr, FunctionId, Node, SlotInfo};
use crate::compile::lower::{Lowerer, type_of};
use crate::compile::model::Constant;
use crate::compile::{Owner, Parameter, Polarity, Visit};
use crate::eval::{Machine, type_mismatch};
use crate::memory::Memory;
use crate::source::{Diagnostic, ErrorKind, Source, Span, did_you_mean, listing};
use crate::syntax::{ast, parse_expression};
use crate::value::{Heap, Type, Value, Word};

impl Resolver<'_> {
    /// Looks a constant up, and evaluates it if need be. The result is `Pending` only if that failed.
    pub fn constant(&mut self, name: &str, span: Span, viewer: Owner) -> Option<Constant> {
        if matches!(self.model.constant(name, viewer)?, Constant::Pending) {
            self.need(Task::Constant(name.to_owned()), name, span);
        }
        self.model.constant(name, viewer).cloned()
    }

    pub fn resolve_constant(&mut self, declared: &ast::Constant) {
        let name = &declared.name.text;
        let annotated = self.annotation(declared.annotation.as_ref(), self.owner);
        let target = format!("`{name}`");
        let Some(mut word) = self.constant_of(&declared.value, &annotated, &target, self.owner) else {
            return;
        };
        if declared.is_param
            && let Some((_, text)) = self.settings.iter().rfind(|(set, _)| is_same_name(set, name))
        {
            word = self.setting(name, text, &annotated, declared.name.span).unwrap_or(word);
        }
        let ty = if annotated == Type::Any { type_of(word, &self.model.heap) } else { annotated };
        self.model.names_mut(self.owner).constants[name.as_str()].meaning = Constant::Value(word, ty);
    }

    /// The value of `--set name=text`. A string needs no quotes, and where strings are declared a symbol stands for its name.
    fn setting(&mut self, name: &str, text: &str, ty: &Type, declared_at: Span) -> Option<Word> {
        if *ty == Type::String && !text.starts_with('"') && !text.starts_with("symbol(\"") {
            return self.model.heap.string(text).ok();
        }
        if !holds_strings(ty) {
            return self.written_setting(name, text, ty, declared_at);
        }
        let word = self.written_setting(name, text, &Type::Any, declared_at)?;
        let quoted = symbols_as_strings(self.model.heap.export(word)).to_string();
        self.written_setting(name, &quoted, ty, declared_at)
    }

    fn written_setting(&mut self, name: &str, text: &str, ty: &Type, declared_at: Span) -> Option<Word> {
        // A resolver of its own keeps the setting's errors apart, to be reported as errors of usage.
        let mut scratch = Resolver::new(self.model.clone(), self.owner, &[]);
        let source = Source::new(format!("the value of {name}"), text);
        let file = scratch.model.sources.add(source.clone());
        let word = match parse_expression(&source, file) {
            Ok(written) => scratch.constant_of(&written, ty, &format!("`{name}`"), self.owner),
            Err(error) => {
                scratch.record(declared_at, ErrorKind::Usage, error);
                None
            }
        };
        match scratch.finish() {
            Ok(model) => self.model.heap = model.heap,
            Err(error) => {
                self.record(Span::default(), ErrorKind::Usage, error.diagnostics()[0].clone());
                return None;
            }
        }
        word
    }

    pub fn note_parameter(&mut self, declared: &ast::Constant, doc: &str) {
        if declared.is_param {
            let word = self.model.constant_value(&declared.name.text, self.owner).unwrap_or(Word::NOTHING);
            let parameter = Parameter {
                name: declared.name.text.clone(),
                value: self.model.heap.export(word),
                doc: doc.to_owned(),
            };
            self.model.parameters.push(parameter);
        }
    }

    /// Reports each setting that names no parameter.
    pub fn check_settings(&mut self) {
        let known: Vec<String> =
            self.model.parameters.iter().map(|parameter| parameter.name.clone()).collect();
        for (name, _) in self.settings {
            if known.iter().any(|parameter| is_same_name(name, parameter)) {
                continue;
            }
            let help = did_you_mean(name, known.iter().map(String::as_str))
                .unwrap_or_else(|| format!("the parameters are: {}", listing(&known, "and")));
            let unknown = Diagnostic::error(format!("there is no parameter `{name}`")).with_help(help);
            self.record(Span::default(), ErrorKind::Usage, unknown);
        }
    }

    /// Evaluates an expression that may not read facts. `None` means that an error was reported.
    pub fn constant_of(
        &mut self,
        written: &ast::Expr,
        ty: &Type,
        target: &str,
        viewer: Owner,
    ) -> Option<Word> {
        let error_count = self.error_count;
        let mut lowerer = Lowerer::new(self, viewer);
        let expr = lowerer.converted(written, ty, target);
        let slots = lowerer.into_slots();
        if self.error_count > error_count { None } else { self.evaluate(&expr, &slots) }
    }

    /// Evaluates a lowered expression. Having no value is an error.
    pub fn evaluate(&mut self, expr: &Expr, slots: &[SlotInfo]) -> Option<Word> {
        let word = match expr.constant() {
            Some(word) => word,
            None => self.run(expr, slots)?,
        };
        if word != Word::NOTHING {
            return Some(word);
        }
        // After an error, "no value" may be just the placeholder for the faulty expression.
        if self.error_count == 0 {
            self.report(expr.span, type_mismatch("", &Type::Any, word, &self.model.heap));
        }
        None
    }

    fn run(&mut self, expr: &Expr, slots: &[SlotInfo]) -> Option<Word> {
        let functions = self.lower_callees(expr)?;
        let (code, routine) = emit_constant(&self.model, expr, slots, &functions);
        let heap = std::mem::replace(&mut self.model.heap, Heap::new(0));
        let mut machine = Machine::new(heap, Memory::new(Vec::new()), self.model.limits);
        machine.cancel = self.model.cancel.clone();
        let result = machine.evaluate(&code, routine, &[]);
        self.model.heap = machine.heap;
        match result {
            Ok(word) => Some(word),
            Err(error) => {
                let kind = if error.kind() == ErrorKind::Limit { ErrorKind::Limit } else { ErrorKind::Load };
                self.record(expr.span, kind, error.diagnostics()[0].clone());
                None
            }
        }
    }

    /// Lowers every function that `expr` can reach, and lists them. Reading facts is an error.
    /// Returns `None` if there has been any error.
    fn lower_callees(&mut self, expr: &Expr) -> Option<Vec<FunctionId>> {
        let mut functions: Vec<FunctionId> = Vec::new();
        let mut reads_facts = add_callees(expr, &mut functions);
        let mut done = 0;
        while let Some(&function) = functions.get(done) {
            let name = self.model.functions[function.index()].name.clone();
            self.need(Task::Body(function), &name, expr.span);
            let body = self.model.functions[function.index()].body.as_ref()?;
            reads_facts |= add_callees(body, &mut functions);
            done += 1;
        }
        if reads_facts {
            let help = "to mean the fact itself, give it the type: `const CENTRE: fact = ...`";
            self.report(
                expr.span,
                Diagnostic::error("this is worked out at load, so it cannot read facts").with_help(help),
            );
        }
        if self.error_count == 0 { Some(functions) } else { None }
    }
}

/// Adds the functions that `expr` calls, and returns whether `expr` reads facts directly.
fn add_callees(expr: &Expr, functions: &mut Vec<FunctionId>) -> bool {
    let mut reads_facts = false;
    expr.visit(Polarity::Both, &mut |part, _| match part {
        Visit::Expr(Expr { node: Node::Call(function, _), .. }) if !functions.contains(function) => {
            functions.push(*function)
        }
        Visit::Pattern(_)
        | Visit::Expr(Expr { node: Node::Position | Node::Native | Node::After { .. }, .. }) => {
            reads_facts = true
        }
        Visit::Expr(_) => {}
    });
    reads_facts
}

fn holds_strings(ty: &Type) -> bool {
    match ty {
        Type::List(item) => holds_strings(item),
        other => *other == Type::String,
    }
}

fn symbols_as_strings(value: Value) -> Value {
    match value {
        Value::Symbol(name) => Value::String(name),
        Value::List(items) => Value::List(items.into_iter().map(symbols_as_strings).collect()),
        other => other,
    }
}

fn is_same_name(a: &str, b: &str) -> bool {
    a.to_lowercase() == b.to_lowercase()
}
