//! Lowers shapes, which are where new variables are bound.

use super::expressions::is_rest;
use super::lowerer::Lowerer;
use crate::compile::ir::{Expr, Shape, Whole};
use crate::source::{Diagnostic, Span};
use crate::syntax::ast::{self, Call, Form};
use crate::value::Type;

/// What `kind(...)` means in a shape.
#[derive(Clone, Copy, PartialEq)]
enum Facts {
    /// It always takes a fact apart, as in a `let`.
    AreShapes,
    /// It may also be a test, whose result is compared. [`Lowerer::takes_fact_apart`] decides.
    MayBeTests,
}

impl Lowerer<'_, '_> {
    /// Whether an expression has a `_` or a new variable, and so is a shape and not a value.
    pub(super) fn is_open(&self, written: &ast::Expr) -> bool {
        match &written.form {
            Form::Wildcard => true,
            Form::Variable(name) => self.scope.find(name).is_none(),
            Form::List(items) => items.iter().any(|item| self.is_open(item)),
            Form::Rest(inner) => self.is_open(inner),
            _ => false,
        }
    }

    /// Whether an expression is, or has as an item, a `kind(...)` with a `_` or a new variable.
    pub(super) fn has_open_fact(&self, written: &ast::Expr) -> bool {
        match &written.form {
            Form::Call(call) if self.is_fact(call) => call
                .arguments
                .iter()
                .any(|field| self.is_open(&field.value) || self.has_open_fact(&field.value)),
            Form::List(items) => items.iter().any(|item| self.has_open_fact(item)),
            _ => false,
        }
    }

    fn is_fact(&self, call: &Call) -> bool {
        call.over.is_none() && self.resolver.model.kind_named(&call.name.text, self.viewer).is_some()
    }

    /// Whether such a `kind(...)` stands where a fact is expected, and so cannot be a test.
    pub(super) fn takes_fact_apart(&mut self, written: &ast::Expr, ty: &Type) -> bool {
        match &written.form {
            Form::List(items) => items.iter().any(|item| self.takes_fact_apart(item, &ty.item())),
            _ if !self.has_open_fact(written) => false,
            _ => matches!(ty, Type::Fact(_)) || *ty == Type::Any && self.is_full_pattern(written),
        }
    }

    /// Lowers a shape that a value of type `ty` is matched against.
    pub(super) fn shape(&mut self, written: &ast::Expr, ty: &Type) -> Shape {
        self.shape_where(Facts::MayBeTests, written, ty)
    }

    fn shape_where(&mut self, facts: Facts, written: &ast::Expr, ty: &Type) -> Shape {
        match &written.form {
            Form::Wildcard => Shape::Any,
            Form::Variable(name) if self.is_open(written) => {
                Shape::Bind(self.bind(name, written.span, ty.clone()))
            }
            Form::List(items)
                if self.is_open(written)
                    || facts == Facts::AreShapes && items.iter().any(has_call)
                    || self.takes_fact_apart(written, ty) =>
            {
                self.list_shape(facts, items, ty, written.span)
            }
            Form::Call(call)
                if facts == Facts::AreShapes && self.is_fact(call) || self.takes_fact_apart(written, ty) =>
            {
                self.fact_shape(call, ty)
            }
            _ => {
                let value = self.comparand(written, ty);
                self.check_comparable(ty, &value.ty, written.span);
                self.check_passed_symbol(&value, ty);
                Shape::Equal(value)
            }
        }
    }

    fn list_shape(&mut self, facts: Facts, items: &[ast::Expr], ty: &Type, span: Span) -> Shape {
        self.check_comparable(ty, &Type::list_of(Type::Any), span);
        let mut shapes = Vec::new();
        for (index, item) in items.iter().enumerate() {
            let Form::Rest(rest) = &item.form else {
                shapes.push(self.shape_where(facts, item, &ty.item()));
                continue;
            };
            if index + 1 < items.len() {
                let diagnostic = Diagnostic::error("`..` takes the rest of a list, so it must come last");
                self.report(
                    item.span,
                    diagnostic.with_help("for the last items, match `reverse(...)` of the list"),
                );
            }
            shapes.push(self.shape_where(facts, rest, &Type::list_of(ty.item())));
        }
        if items.last().is_some_and(is_rest) {
            return Shape::Parts(Whole::ListFrom(items.len() - 1), shapes);
        }
        Shape::List(shapes)
    }

    fn fact_shape(&mut self, call: &Call, ty: &Type) -> Shape {
        let found = self.require_kind(call).and_then(|kind| Some((kind, self.field_arguments(kind, call)?)));
        let Some((kind, arguments)) = found else {
            self.bind_after_error(call);
            return Shape::Any;
        };
        self.check_comparable(ty, &Type::Fact(Some(kind)), call.span);
        // Fields are matched by column, so a variable that two of them share is bound by the earlier column.
        let mut fields = Vec::new();
        for (column, written) in arguments.into_iter().enumerate() {
            let ty = self.resolver.model.kind(kind).fields[column].ty.clone();
            fields
                .push(written.map_or(Shape::Any, |written| self.shape_where(Facts::AreShapes, written, &ty)));
        }
        Shape::Parts(Whole::Fact(kind), fields)
    }

    /// `let shape = value`.
    pub(super) fn binding(&mut self, shape: &ast::Expr, value: &ast::Expr) -> (Shape, Expr) {
        let value = self.expression(value, &type_of_shape(shape));
        self.check_all_new(shape, &mut Vec::new());
        let shape = match &shape.form {
            Form::Call(call) => self.fact_shape(call, &value.ty),
            _ => self.shape_where(Facts::AreShapes, shape, &value.ty),
        };
        (shape, value)
    }

    /// Reports each variable of a `let` that is bound already. A query's input is the exception:
    /// a `let` compares it, so that the query works whether or not the caller gives that parameter.
    fn check_all_new<'w>(&mut self, shape: &'w ast::Expr, seen: &mut Vec<&'w str>) {
        match &shape.form {
            Form::List(items) => {
                for item in items {
                    self.check_all_new(item, seen);
                }
            }
            Form::Rest(inner) => self.check_all_new(inner, seen),
            Form::Call(call) if self.is_fact(call) => {
                for field in &call.arguments {
                    self.check_all_new(&field.value, seen);
                }
            }
            Form::Variable(name) => {
                let is_bound = self.scope.find(name).is_some_and(|slot| !self.scope.inputs.contains(&slot));
                if is_bound || seen.contains(&name.as_str()) {
                    let help = "to compare it, write `==`; a variable never changes, so a new value needs a new name";
                    let message = format!("`{name}` is bound already");
                    self.report(shape.span, Diagnostic::error(message).with_help(help));
                }
                seen.push(name);
            }
            _ => {}
        }
    }
}

/// The hint for the value of a `let`, by which `kind(...)` there is a fact if the shape takes one apart.
fn type_of_shape(shape: &ast::Expr) -> Type {
    match &shape.form {
        Form::Call(_) => Type::Fact(None),
        Form::List(items) => match items.iter().find(|item| has_call(item)) {
            Some(item) => Type::list_of(type_of_shape(item)),
            None => Type::Any,
        },
        _ => Type::Any,
    }
}

fn has_call(written: &ast::Expr) -> bool {
    match &written.form {
        Form::List(items) => items.iter().any(has_call),
        Form::Rest(inner) => has_call(inner),
        form => matches!(form, Form::Call(_)),
    }
}
