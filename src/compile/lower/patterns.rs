//! Lowers patterns and list shapes: the places where a new variable binds.

use super::Lowerer;
use crate::compile::ir::{Condition, Expr, Pattern, Shape, Test};
use crate::compile::{Class, Owner};
use crate::source::Diagnostic;
use crate::syntax::ast::{self, Call, Comparison, Form, Name};
use crate::value::Type;

impl Lowerer<'_, '_> {
    /// Appends the pattern and the tests that finish it; returns how many fields it compares.
    pub(super) fn pattern(&mut self, call: &Call, fact: Option<&Name>, out: &mut Vec<Condition>) -> u32 {
        let span = fact.map_or(call.span, |variable| variable.span.to(call.span));
        let found = self.require_kind(call).and_then(|kind| Some((kind, self.field_arguments(kind, call)?)));
        let Some((kind, arguments)) = found else {
            self.bind_regardless(call);
            fact.map(|variable| self.bind(&variable.text, variable.span, Type::Any));
            return 0;
        };
        if self.resolver.model.kind(kind).class == Class::Move
            && self.viewer == Owner::Base
            && !self.is_question
        {
            self.error(
                call.span,
                format!("`{}` is a move, and only a policy can match moves", call.name.text),
            );
        }
        let row = self.hidden_slot(span, Type::Int);
        let mut written: Vec<(usize, &ast::Expr)> =
            arguments.iter().enumerate().filter_map(|(column, given)| Some((column, (*given)?))).collect();
        written.sort_by_key(|(_, field)| field.span.start);
        let mut fields = vec![Shape::Any; arguments.len()];
        let mut own = Vec::new();
        let mut tests = Vec::new();
        let mut compared = 0;
        for (column, field) in written {
            let ty = self.resolver.model.kind(kind).fields[column].ty.clone();
            let shape = self.shape(field, &ty);
            compared += u32::from(matches!(shape, Shape::Equal(_) | Shape::List(_)));
            let follows = match &shape {
                Shape::Equal(value) => value.variables().iter().any(|slot| own.contains(slot)),
                shape => matches!(shape, Shape::List(_)),
            };
            shape.add_bound(&mut own);
            fields[column] = if follows {
                let hidden = self.hidden_slot(field.span, ty);
                tests.push(Condition { test: Test::Let(shape, self.slot_value(hidden, field.span)), span });
                Shape::Bind(hidden)
            } else {
                shape
            };
        }
        let fact = fact.map(|variable| {
            let ty = Type::Fact(Some(kind));
            if self.scope.find(&variable.text).is_none() {
                let slot = self.bind(&variable.text, variable.span, ty);
                self.slots[slot.index()].row = Some((kind, row));
                return slot;
            }
            let slot = self.hidden_slot(variable.span, ty.clone());
            let earlier = self.variable(&variable.text, variable.span);
            self.export_slot(slot);
            self.check_comparable(&earlier.ty, &ty, variable.span);
            tests.push(Condition {
                test: Test::Compare(Comparison::Equal, earlier, self.slot_value(slot, span)),
                span,
            });
            slot
        });
        out.push(Condition { test: Test::Pattern(Pattern { kind, fields, row, fact }), span });
        out.append(&mut tests);
        compared
    }

    /// Binds the new variables of a pattern that is wrong, so that their uses are not errors too.
    pub(super) fn bind_regardless(&mut self, call: &Call) {
        for argument in &call.arguments {
            if self.is_open(&argument.value) {
                self.shape(&argument.value, &Type::Any);
            }
        }
    }

    /// Whether it has a `_` or a new variable, and so is a shape and not a value.
    pub(super) fn is_open(&self, written: &ast::Expr) -> bool {
        match &written.form {
            Form::Wildcard => true,
            Form::Variable(name) => self.scope.find(name).is_none(),
            Form::List(items) => items.iter().any(|item| self.is_open(item)),
            _ => false,
        }
    }

    /// What a value of type `ty` is matched against.
    pub(super) fn shape(&mut self, written: &ast::Expr, ty: &Type) -> Shape {
        match &written.form {
            Form::Wildcard => Shape::Any,
            Form::Variable(name) if self.is_open(written) => {
                Shape::Bind(self.bind(name, written.span, ty.clone()))
            }
            Form::List(items) if self.is_open(written) => {
                self.check_comparable(ty, &Type::list_of(Type::Any), written.span);
                Shape::List(items.iter().map(|item| self.shape(item, &ty.item())).collect())
            }
            _ => {
                let value = self.beside(written, ty);
                self.check_comparable(ty, &value.ty, written.span);
                self.check_passed_symbol(&value, ty);
                Shape::Equal(value)
            }
        }
    }

    /// `let shape = value`.
    pub(super) fn binding(&mut self, shape: &ast::Expr, value: &ast::Expr) -> (Shape, Expr) {
        let value = self.expression(value, &Type::Any);
        self.check_all_new(shape, &mut Vec::new());
        (self.shape(shape, &value.ty), value)
    }

    /// In a query, a `let` of a parameter that the caller gave compares instead.
    fn check_all_new<'w>(&mut self, shape: &'w ast::Expr, seen: &mut Vec<&'w str>) {
        match &shape.form {
            Form::List(items) => items.iter().for_each(|item| self.check_all_new(item, seen)),
            Form::Variable(name) => {
                if seen.contains(&name.as_str())
                    || self.scope.find(name).is_some_and(|slot| !self.scope.given.contains(&slot))
                {
                    let help = "to compare it, write `==`; a variable never changes, so a new value needs a new name";
                    self.report(
                        shape.span,
                        Diagnostic::error(format!("`{name}` is bound already")).with_help(help),
                    );
                }
                seen.push(name);
            }
            _ => {}
        }
    }
}
