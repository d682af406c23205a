//! Lowers patterns and shapes, which are where new variables are bound.

use super::lowerer::Lowerer;
use crate::compile::ir::{Condition, Expr, Pattern, Shape, Slot, Test};
use crate::compile::{Class, Owner, SeenBy};
use crate::source::{Diagnostic, Span};
use crate::syntax::ast::{self, Call, Comparison, Form, Name};
use crate::value::{KindId, Type};

impl Lowerer<'_, '_> {
    /// Appends a pattern to `out`, and then the tests that a scan cannot do: list shapes, and fields that
    /// depend on other fields. `fact` is the `?f` of `?f <- pattern`. Returns how many fields are compared.
    pub(super) fn pattern(&mut self, call: &Call, fact: Option<&Name>, out: &mut Vec<Condition>) -> u32 {
        let span = fact.map_or(call.span, |variable| variable.span.to(call.span));
        let found = self.require_kind(call).and_then(|kind| Some((kind, self.field_arguments(kind, call)?)));
        let Some((kind, arguments)) = found else {
            self.bind_after_error(call);
            if let Some(variable) = fact {
                self.bind(&variable.text, variable.span, Type::Any);
            }
            return 0;
        };
        if self.resolver.model.kind(kind).class == Class::Move
            && self.viewer == Owner::Base
            && !self.is_question
        {
            let message = format!("`{}` is a move, and only a policy can match moves", call.name.text);
            self.error(call.span, message);
        }
        if self.resolver.model.kind(kind).seen_by == SeenBy::Nobody
            && self.viewer == Owner::Policy
            && !self.is_question
        {
            let message = format!("`{}` is seen by nobody, so a policy cannot match it", call.name.text);
            let help = "use the facts that the player sees; inside `after`, the game's own functions read a guess at the rest";
            self.report(call.span, Diagnostic::error(message).with_help(help));
        }
        let row = self.hidden_slot(span, Type::Int);
        // Variables are bound from left to right in the text, which need not be the order of the columns.
        let mut written: Vec<(usize, &ast::Expr)> =
            arguments.iter().enumerate().filter_map(|(column, given)| Some((column, (*given)?))).collect();
        written.sort_by_key(|(_, field)| field.span.start);
        let mut fields = vec![Shape::Any; arguments.len()];
        let mut bound_here = Vec::new();
        let mut tests = Vec::new();
        let mut compared = 0;
        for (column, field) in written {
            let ty = self.resolver.model.kind(kind).fields[column].ty.clone();
            let shape = self.shape(field, &ty);
            compared += u32::from(matches!(shape, Shape::Equal(_) | Shape::List(_)));
            let is_deferred = match &shape {
                Shape::Equal(value) => value.variables().iter().any(|slot| bound_here.contains(slot)),
                Shape::List(_) => true,
                Shape::Any | Shape::Bind(_) => false,
            };
            shape.add_bound(&mut bound_here);
            fields[column] = if is_deferred {
                let hidden = self.hidden_slot(field.span, ty);
                tests.push(Condition { test: Test::Let(shape, self.slot_value(hidden, field.span)), span });
                Shape::Bind(hidden)
            } else {
                shape
            };
        }
        let fact = fact.map(|variable| self.fact_variable(variable, kind, row, span, &mut tests));
        out.push(Condition { test: Test::Pattern(Pattern { kind, fields, row, fact }), span });
        out.append(&mut tests);
        compared
    }

    /// The slot for the `?f` of `?f <- pattern`. If `?f` is bound already, the slot is a hidden one,
    /// and a test that compares the two is appended to `tests`.
    fn fact_variable(
        &mut self,
        variable: &Name,
        kind: KindId,
        row: Slot,
        span: Span,
        tests: &mut Vec<Condition>,
    ) -> Slot {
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
        let test = Test::Compare(Comparison::Equal, earlier, self.slot_value(slot, span));
        tests.push(Condition { test, span });
        slot
    }

    /// Binds the new variables of a faulty pattern, so that their uses are not errors too.
    pub(super) fn bind_after_error(&mut self, call: &Call) {
        for argument in &call.arguments {
            if self.is_open(&argument.value) {
                self.shape(&argument.value, &Type::Any);
            }
        }
    }

    /// Whether an expression has a `_` or a new variable, and so is a shape and not a value.
    pub(super) fn is_open(&self, written: &ast::Expr) -> bool {
        match &written.form {
            Form::Wildcard => true,
            Form::Variable(name) => self.scope.find(name).is_none(),
            Form::List(items) => items.iter().any(|item| self.is_open(item)),
            _ => false,
        }
    }

    /// Lowers a shape that a value of type `ty` is matched against.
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
                let value = self.comparand(written, ty);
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

    /// Reports each variable of a `let` that is bound already. A query's input is the exception:
    /// a `let` compares it, so that the query works whether or not the caller gives that parameter.
    fn check_all_new<'w>(&mut self, shape: &'w ast::Expr, seen: &mut Vec<&'w str>) {
        match &shape.form {
            Form::List(items) => {
                for item in items {
                    self.check_all_new(item, seen);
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
