//! Walks conditions, shapes and values. They share one syntax, and differ in which of their variables stay in scope.

use super::walker::Walker;
use crate::analysis::cursor::{MARKER, Wanted};
use crate::analysis::index::{DefinitionId, Namespace, Sort};
use crate::syntax::ast::{Argument, Call, Expr, Form, Infix, Name};

impl Walker<'_> {
    pub fn conditions(&mut self, conditions: &[Expr]) {
        for condition in conditions {
            self.condition(condition);
        }
    }

    /// What a condition binds stays in scope.
    pub fn condition(&mut self, written: &Expr) {
        match &written.form {
            Form::Group(items) => self.conditions(items),
            Form::Infix(Infix::And, a, b) => {
                self.condition(a);
                self.condition(b);
            }
            Form::Infix(Infix::Or, a, b) => self.disjunction(a, b),
            Form::Infix(Infix::In, shape, value) | Form::Let(shape, value) => {
                self.value(value);
                self.shape(shape);
            }
            Form::Call(call) => {
                self.call(call, Wanted::Expression);
            }
            Form::BindFact(name, call) => {
                let kind = self.call(call, Wanted::Facts);
                if let Some(variable) = self.variable(&name.text, name.span)
                    && let Some(kind) = kind
                {
                    self.matched_kinds.insert(variable, kind);
                }
            }
            Form::Not(inner) | Form::Exists(inner) => self.in_scope(|walker| walker.condition(inner)),
            Form::Forall(each, goal) => self.in_scope(|walker| {
                walker.conditions(each);
                walker.condition(goal);
            }),
            _ => self.value(written),
        }
    }

    /// Only what both branches bind stays in scope.
    fn disjunction(&mut self, left: &Expr, right: &Expr) {
        let outer_count = self.scope.len();
        self.condition(left);
        let bound_by_left = self.scope.split_off(outer_count);
        let shared_count = self.shared.len();
        self.shared.extend(&bound_by_left);
        self.condition(right);
        self.shared.truncate(shared_count);
        let bound_by_right = self.scope.split_off(outer_count);
        self.scope.extend(bound_by_left.into_iter().filter(|variable| bound_by_right.contains(variable)));
    }

    /// A field of a pattern, or what stands before `in` or the `=` of a `let`.
    pub fn shape(&mut self, written: &Expr) {
        match &written.form {
            Form::List(items) => {
                for item in items {
                    self.shape(item);
                }
            }
            Form::Rest(inner) => self.shape(inner),
            Form::Call(call) => {
                self.call(call, Wanted::Expression);
            }
            _ => self.value(written),
        }
    }

    pub fn value(&mut self, written: &Expr) {
        match &written.form {
            Form::Int(_) | Form::Float(_) | Form::Bool(_) | Form::Text(_) | Form::Wildcard => {}
            Form::Word(word) => self.word(word, written.span, &[Namespace::Constant], Wanted::Expression),
            Form::Variable(name) => {
                self.variable(name, written.span);
            }
            Form::Format(items) | Form::List(items) => {
                for item in items {
                    self.value(item);
                }
            }
            Form::Formatted(inner, _) | Form::Rest(inner) | Form::Negate(inner) => self.value(inner),
            Form::Member(fact, field) => {
                self.value(fact);
                self.field(self.kind_of(fact), field);
            }
            Form::If(test, then, otherwise) => {
                self.in_scope(|walker| {
                    walker.conditions(test);
                    walker.value(then);
                });
                self.value(otherwise);
            }
            Form::Infix(Infix::And | Infix::Or | Infix::In, ..)
            | Form::Call(_)
            | Form::BindFact(..)
            | Form::Not(_)
            | Form::Exists(_)
            | Form::Group(_)
            | Form::Let(..)
            | Form::Forall(..) => self.in_scope(|walker| walker.condition(written)),
            Form::Index(a, b) | Form::Infix(_, a, b) => {
                self.value(a);
                self.value(b);
            }
        }
    }

    /// Gives what is called.
    pub fn call(&mut self, call: &Call, wanted: Wanted) -> Option<DefinitionId> {
        // Only the built-in aggregates take `for`.
        if let Some(over) = &call.over {
            let callee = self.name(&call.name, &[Namespace::BuiltIn], wanted);
            self.in_scope(|walker| {
                walker.conditions(over);
                walker.arguments(&call.arguments, None, Self::value);
            });
            return callee;
        }
        let callee = self.name(&call.name, &[Namespace::Callable, Namespace::BuiltIn], wanted);
        let arguments = &call.arguments;
        match (callee.map(|callee| self.index[callee].sort), call.name.text.as_str(), &arguments[..]) {
            (Some(Sort::BuiltIn), "count", _) => {
                self.in_scope(|walker| walker.arguments(arguments, None, Self::condition))
            }
            (Some(Sort::BuiltIn), "ask", [question, choices])
                if matches!(choices.value.form, Form::Word(_)) =>
            {
                self.value(&question.value);
                self.annotation(&choices.value);
            }
            (Some(Sort::BuiltIn), ..) => self.arguments(arguments, None, Self::value),
            (Some(Sort::Function), ..) => self.arguments(arguments, callee, Self::value),
            _ => self.arguments(arguments, callee, Self::shape),
        }
        callee
    }

    /// The labels name the fields or the parameters of `callee`.
    pub fn arguments(
        &mut self,
        arguments: &[Argument],
        callee: Option<DefinitionId>,
        walk: fn(&mut Self, &Expr),
    ) {
        for (place, argument) in arguments.iter().enumerate() {
            if let Some(label) = &argument.label
                && let Some(callee) = callee
            {
                self.part(callee, label);
            }
            walk(self, &argument.value);
            if let Some(callee) = callee
                && is_bare_marker(argument)
            {
                let mut parts = self.index[callee].parts.clone();
                let unnamed = arguments[..place].iter().take_while(|earlier| earlier.label.is_none()).count();
                parts.drain(..unnamed.min(parts.len()));
                for label in arguments.iter().filter_map(|other| other.label.as_ref()) {
                    parts.retain(|&part| self.index[part].bare_name() != label.text);
                }
                self.offer_labels(Wanted::Parts(parts));
            }
        }
    }

    pub fn offer_labels(&mut self, labels: Wanted) {
        if let Some(cursor) = &mut self.cursor {
            cursor.labels = labels;
        }
    }

    /// A type.
    pub fn annotation(&mut self, written: &Expr) {
        match &written.form {
            Form::Word(word) => {
                let name = Name { text: word.clone(), span: written.span };
                self.name(&name, &[Namespace::Type, Namespace::Constant], Wanted::Type);
            }
            Form::List(items) if items.len() == 1 => self.annotation(&items[0]),
            _ => self.value(written),
        }
    }
}

/// Whether the cursor is at the start of an argument, where a label could be typed.
pub(super) fn is_bare_marker(argument: &Argument) -> bool {
    argument.label.is_none() && matches!(&argument.value.form, Form::Word(word) if word == MARKER)
}
