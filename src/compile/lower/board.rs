//! Lowers a board's lines, and turns a `show` inside out so that a picture can be read.

use std::sync::Arc;

use super::Lowerer;
use crate::compile::ir::{Condition, Expr, FunctionDef, FunctionId, Node, Pattern, Shape, Slot, Test};
use crate::compile::{BoardModel, Class, Colour, Owner, Play, Show};
use crate::eval::{Aggregate, Builtin};
use crate::source::Span;
use crate::syntax::ast::{self, Call, Form, Name};
use crate::value::{Enum, Type, Word};

/// The third parameter of a board's functions.
const GIVEN: Slot = Slot(2);
const MOST_VALUES_TRIED: usize = 256;

impl Lowerer<'_, '_> {
    pub fn on_square(mut self, board: &BoardModel, span: Span) -> Self {
        for axis in [&board.rows, &board.columns] {
            self.bind(&axis.name, span, axis.ty.clone());
        }
        self.hidden_slot(span, Type::Any);
        Self { hidden_parameters: self.slots.len(), ..self }
    }

    pub fn show(
        mut self,
        text: &ast::Expr,
        colour: Option<&ast::Expr>,
        times: Option<&Name>,
        written: &[ast::Expr],
    ) -> Show {
        let span = text.span;
        let conditions = self.conditions(written);
        let text = self.expression(text, &Type::Any);
        let absent = self.constant(Word::FALSE, span);
        let colours = Colour::NAMED.iter().map(|(name, _)| self.heap().symbol(name)).collect();
        let colours = Type::Enum(Arc::new(Enum::new("colour".to_owned(), colours)));
        let colour = colour.map_or(absent.clone(), |colour| self.converted(colour, &colours, "a colour"));
        let count = times.map(|name| {
            let written = ast::Expr { span: name.span, form: Form::Variable(name.text.clone()) };
            self.converted(&written, &Type::Int, "what follows `times`")
        });
        let counter = times.and_then(|name| self.scope.find(&name.text));
        let inverse = self.inverse(&text, &conditions, counter);
        let parts = vec![text, colour, count.unwrap_or(absent)];
        Show {
            draw: self.hidden_function("show", Aggregate::First, parts, conditions, span),
            is_pile: times.is_some(),
            inverse,
        }
    }

    pub fn play(mut self, call: &Call, written: &[ast::Expr]) -> Option<Play> {
        let conditions = self.conditions(written);
        let kind = self.require_kind(call)?;
        if self.resolver.model.kind(kind).class != Class::Move || self.viewer != Owner::Base {
            self.error(
                call.name.span,
                format!("a game's board plays its moves, and `{}` is not one here", call.name.text),
            );
        }
        let mut fields = Vec::new();
        let mut values = Vec::new();
        for (column, given) in self.field_arguments(kind, call)?.into_iter().enumerate() {
            if let Some(given) = given.filter(|given| given.form != Form::Wildcard) {
                let declared = self.resolver.model.kind(kind);
                let ty = declared.fields[column].ty.clone();
                let target = declared.describe_field(column);
                fields.push(column);
                values.push(self.checked(given, &ty, &target));
            }
        }
        Some(Play {
            kind,
            fields,
            values: self.hidden_function("play", Aggregate::Collect, values, conditions, call.span),
        })
    }

    pub fn caption(mut self, text: &ast::Expr, written: &[ast::Expr]) -> FunctionId {
        for _ in 0..=GIVEN.index() {
            self.hidden_slot(text.span, Type::Any);
        }
        self.hidden_parameters = self.slots.len();
        let conditions = self.conditions(written);
        let parts = vec![self.expression(text, &Type::Any)];
        self.hidden_function("caption", Aggregate::Collect, parts, conditions, text.span)
    }

    /// `aggregate([parts] for conditions)`, as a function that has no name in the program.
    pub(super) fn hidden_function(
        &mut self,
        name: &str,
        aggregate: Aggregate,
        parts: Vec<Expr>,
        conditions: Vec<Condition>,
        span: Span,
    ) -> FunctionId {
        let item = Box::new(self.builtin(Builtin::List, parts, Type::list_of(Type::Any), span));
        let parameters =
            self.slots[..self.hidden_parameters].iter().map(|slot| (slot.name.clone(), slot.ty.clone()));
        let functions = &mut self.resolver.model.functions;
        functions.push(FunctionDef {
            name: name.to_owned(),
            is_memo: false,
            parameters: parameters.collect(),
            result: Type::Any,
            slots: self.slots.clone(),
            body: Some(Expr { node: Node::Aggregate(aggregate, item, conditions), ty: Type::Any, span }),
            native: None,
        });
        FunctionId::new(functions.len() - 1)
    }

    /// `None` if a pattern is of a kind that cannot be asserted, or leaves a field unknown.
    fn inverse(
        &mut self,
        text: &Expr,
        conditions: &[Condition],
        counter: Option<Slot>,
    ) -> Option<[FunctionId; 2]> {
        let mut present = (vec![text.clone()], Vec::new());
        let mut possible = (vec![text.clone()], Vec::new());
        for condition in conditions {
            let Some(pattern) = condition.pattern() else {
                [&mut present.1, &mut possible.1].into_iter().for_each(|list| list.push(condition.clone()));
                continue;
            };
            let span = condition.span;
            let kind = self.resolver.model.kind(pattern.kind).clone();
            if kind.protection(Owner::Base).is_some() || pattern.fact.is_some() {
                return None;
            }
            let mut named = pattern.clone();
            let mut found = Vec::new();
            let mut guessed = Vec::new();
            for (shape, field) in named.fields.iter_mut().zip(&kind.fields) {
                guessed.push(match &*shape {
                    Shape::Equal(value) => value.clone(),
                    Shape::Bind(slot) => {
                        possible.1.push(self.guess(*slot, Some(*slot) == counter, span));
                        self.slot_value(*slot, span)
                    }
                    _ => self.constant(field.default?, span),
                });
                if matches!(shape, Shape::Any) {
                    *shape = Shape::Bind(self.hidden_slot(span, field.ty.clone()));
                }
                found.push(match shape {
                    Shape::Bind(slot) => self.slot_value(*slot, span),
                    _ => guessed[found.len()].clone(),
                });
            }
            let fact = |pattern: &Pattern, fields| Expr {
                node: Node::Fact(pattern.kind, fields),
                ty: Type::Fact(Some(pattern.kind)),
                span,
            };
            present.0.push(fact(pattern, found));
            possible.0.push(fact(pattern, guessed));
            present.1.push(Condition { test: Test::Pattern(named), span });
        }
        Some([present, possible].map(|(parts, conditions)| {
            self.hidden_function("show", Aggregate::Collect, parts, conditions, text.span)
        }))
    }

    /// Binds a variable to each value of its type, or else to the given one.
    fn guess(&mut self, slot: Slot, is_counter: bool, span: Span) -> Condition {
        let ty = self.slots[slot.index()].ty.clone();
        let words: Vec<Word> = match &ty {
            _ if is_counter || ty.size().is_none_or(|size| size > MOST_VALUES_TRIED) => Vec::new(),
            Type::Range(low, high) => (*low..=*high).filter_map(Word::small).collect(),
            Type::Enum(declared) => declared.members.clone(),
            _ => vec![Word::FALSE, Word::TRUE],
        };
        let mut values: Vec<Expr> = words.into_iter().map(|word| self.constant(word, span)).collect();
        if values.is_empty() {
            values.push(self.slot_value(GIVEN, span));
        }
        let source = self.builtin(Builtin::List, values, Type::list_of(Type::Any), span);
        let place = self.hidden_slot(span, Type::Int);
        Condition { test: Test::Each { shape: Shape::Bind(slot), source, place }, span }
    }
}
