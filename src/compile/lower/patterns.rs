//! Lowers patterns.

use super::lowerer::Lowerer;
use crate::compile::ir::{Condition, Pattern, Shape, Slot, Test};
use crate::compile::{Class, Owner, SeenBy};
use crate::source::{Diagnostic, Span};
use crate::syntax::ast::{self, Call, Comparison, Name};
use crate::value::{KindId, Type};

impl Lowerer<'_, '_> {
    /// Appends a pattern to `out`, and then the tests that a scan cannot do: shapes with parts, and fields that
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
            compared += u32::from(matches!(shape, Shape::Equal(_) | Shape::List(_) | Shape::Parts(..)));
            let is_deferred = match &shape {
                Shape::Equal(value) => value.variables().iter().any(|slot| bound_here.contains(slot)),
                Shape::List(_) | Shape::Parts(..) => true,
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
}
