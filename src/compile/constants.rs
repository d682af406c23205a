//! Constants and parameters, which are evaluated at load.

use super::ir::{Expr, FunctionId, Node, SlotInfo};
use super::lower::Lowerer;
use super::model::Constant;
use super::resolver::{Resolver, Task};
use super::visit::{Polarity, Visit};
use super::{Parameter, emit};
use crate::compile::Owner;
use crate::eval::{Machine, misfit};
use crate::memory::Memory;
use crate::source::{Diagnostic, ErrorKind, Source, Span, did_you_mean, listing};
use crate::syntax::{ast, parse_expression};
use crate::value::{Heap, Type, View, Word};

impl Resolver<'_> {
    /// It is still `Pending` only if resolving it failed.
    pub fn constant(&mut self, name: &str, span: Span, viewer: Owner) -> Option<Constant> {
        if matches!(self.model.constant(name, viewer)?, Constant::Pending) {
            self.need(Task::Constant(name.to_owned()), name, span);
        }
        self.model.constant(name, viewer).cloned()
    }

    pub fn resolve_constant(&mut self, declared: &ast::Constant) {
        let name = &declared.name.text;
        let annotated = self.annotation(declared.annotation.as_ref(), self.owner);
        let Some(mut word) = self.constant_of(&declared.value, &annotated, &format!("`{name}`"), self.owner)
        else {
            return;
        };
        if let Some((_, text)) =
            self.settings.iter().rfind(|(set, _)| declared.is_param && is_same_name(set, name))
        {
            word = self.setting(name, text, &annotated, declared.name.span).unwrap_or(word);
        }
        let ty = if annotated == Type::Any { type_of(word, &self.model.heap) } else { annotated };
        self.model.names_mut(self.owner).constants[name.as_str()].meaning = Constant::Value(word, ty);
    }

    /// The value of `--set name=text`. A string needs no quotes.
    fn setting(&mut self, name: &str, text: &str, ty: &Type, declared_at: Span) -> Option<Word> {
        if *ty == Type::String && !text.starts_with('"') {
            return self.model.heap.string(text).ok();
        }
        let mut apart = Resolver::new(self.model.clone(), self.owner, &[]);
        let source = Source::new(format!("the value of {name}"), text);
        let file = apart.model.sources.add(source.clone());
        let word = parse_expression(&source, file)
            .map_err(|error| apart.record(declared_at, ErrorKind::Usage, error))
            .ok()
            .and_then(|written| apart.constant_of(&written, ty, &format!("`{name}`"), self.owner));
        match apart.finish() {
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

    pub fn check_settings(&mut self) {
        let known: Vec<String> =
            self.model.parameters.iter().map(|parameter| parameter.name.clone()).collect();
        for (name, _) in
            self.settings.iter().filter(|(set, _)| !known.iter().any(|name| is_same_name(set, name)))
        {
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
        let faults = self.faults;
        let mut lowerer = Lowerer::new(self, viewer);
        let expr = lowerer.converted(written, ty, target);
        let slots = lowerer.into_slots();
        if self.faults > faults { None } else { self.evaluate(&expr, &slots) }
    }

    pub fn evaluate(&mut self, expr: &Expr, slots: &[SlotInfo]) -> Option<Word> {
        let word = match expr.constant() {
            Some(word) => word,
            None => self.run(expr, slots)?,
        };
        if word == Word::NOTHING && self.faults == 0 {
            self.report(expr.span, misfit("", &Type::Any, word, &self.model.heap));
        }
        (word != Word::NOTHING).then_some(word)
    }

    fn run(&mut self, expr: &Expr, slots: &[SlotInfo]) -> Option<Word> {
        let functions = self.lower_callees(expr)?;
        let (code, routine) = emit::constant(&self.model, expr, slots, &functions);
        let heap = std::mem::replace(&mut self.model.heap, Heap::new(0));
        let mut machine = Machine::new(heap, Memory::new(Vec::new()), self.model.limits);
        let result = machine.evaluate(&code, routine, &[]);
        self.model.heap = machine.heap;
        result
            .map_err(|error| {
                let kind = if error.kind() == ErrorKind::Limit { ErrorKind::Limit } else { ErrorKind::Load };
                self.record(expr.span, kind, error.diagnostics()[0].clone());
            })
            .ok()
    }

    /// Every function that `expr` can reach, lowered; or `None` if one is wrong or reads facts.
    fn lower_callees(&mut self, expr: &Expr) -> Option<Vec<FunctionId>> {
        let mut functions: Vec<FunctionId> = Vec::new();
        let mut reads_facts = note_callees(expr, &mut functions);
        let mut done = 0;
        while let Some(&function) = functions.get(done) {
            let name = self.model.functions[function.index()].name.clone();
            self.need(Task::Body(function), &name, expr.span);
            reads_facts |=
                note_callees(self.model.functions[function.index()].body.as_ref()?, &mut functions);
            done += 1;
        }
        if reads_facts {
            let help = "to mean the fact itself, give it the type: `const CENTRE: fact = ...`";
            self.report(
                expr.span,
                Diagnostic::error("this is worked out at load, so it cannot read facts").with_help(help),
            );
        }
        (self.faults == 0).then_some(functions)
    }
}

/// Adds the functions that `expr` calls, and says whether it reads facts itself.
fn note_callees(expr: &Expr, functions: &mut Vec<FunctionId>) -> bool {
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

fn is_same_name(a: &str, b: &str) -> bool {
    a.to_lowercase() == b.to_lowercase()
}

pub(super) fn type_of(word: Word, heap: &Heap) -> Type {
    match heap.view(word) {
        View::Int(_) => Type::Int,
        View::Float(_) => Type::Float,
        View::Bool(_) => Type::Bool,
        View::Symbol(_) => Type::Symbol,
        View::String(_) => Type::String,
        View::Fact(kind, ..) => Type::Fact(Some(kind)),
        View::List(items) => Type::list_of(
            items.iter().map(|&item| type_of(item, heap)).reduce(|a, b| a.join(&b)).unwrap_or(Type::Any),
        ),
        View::Nothing => Type::Any,
    }
}
