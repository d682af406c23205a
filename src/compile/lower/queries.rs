//! Puts a query's body in the place of each use, so that the planner sees through it.

use super::scope::Scope;
use super::{Lowerer, unknown};
use crate::compile::Owner;
use crate::compile::ir::{Condition, Expr, Shape, Slot, Test};
use crate::eval::{FunctionId, misfit};
use crate::source::{Diagnostic, Span};
use crate::syntax::ast::{self, Call, Form, Query};
use crate::value::{Type, Word};

/// Queries that use each other twice over would double a rule's size at each step.
const MOST_EXPANSIONS: usize = 2_000;
const DEEPEST_EXPANSION: usize = 40;

/// What the caller says of one parameter.
enum Passed<'w> {
    Given(Expr),
    Open(&'w ast::Expr),
}

impl Lowerer<'_, '_> {
    /// Lowers a query by itself, to report its errors even if nothing uses it.
    pub fn check_query(&mut self, query: &Query) {
        self.resolver.check_distinct(query.parameters.iter().map(|parameter| &parameter.name));
        let passed: Vec<Passed> =
            query.parameters.iter().map(|parameter| Passed::Given(unknown(parameter.name.span))).collect();
        self.expand(query, self.viewer, &passed, query.name.span);
    }

    /// A function that lists the values of a query's parameters, as `types`, for every match of its body.
    pub fn every_match(mut self, query: &Query, types: &[crate::value::Type]) -> Option<FunctionId> {
        let conditions = self.conditions([&query.body]);
        let value = |(parameter, ty): (&ast::Field, _)| {
            let written =
                ast::Expr { span: parameter.name.span, form: Form::Variable(parameter.name.text.clone()) };
            self.converted(&written, ty, &format!("`{}` of `{}`", parameter.name.text, query.name.text))
        };
        let values = query.parameters.iter().zip(types).map(value).collect();
        let function = self.hidden_function(
            &query.name.text,
            crate::eval::Aggregate::Collect,
            values,
            conditions,
            query.name.span,
        );
        (self.resolver.faults == 0).then_some(function)
    }

    pub(super) fn query(&mut self, query: &Query, owner: Owner, call: &Call, out: &mut Vec<Condition>) {
        let names: Vec<&str> = query.parameters.iter().map(|parameter| &parameter.name.text[1..]).collect();
        let Some(arguments) = self.arguments(call, &names, "argument") else {
            return self.bind_regardless(call);
        };
        let left_out = ast::Expr { span: call.span, form: Form::Wildcard };
        let mut opened: Vec<&str> = Vec::new();
        let mut passed = Vec::new();
        for (argument, parameter) in arguments.into_iter().zip(&query.parameters) {
            let written = argument.unwrap_or(&left_out);
            passed.push(if self.is_open(written) || mentions(written, &opened) {
                opened.extend(variable_name(written));
                Passed::Open(written)
            } else {
                let ty = self.resolver.annotation(parameter.annotation.as_ref(), owner);
                let value = self.beside(written, &ty);
                self.check_comparable(&ty, &value.ty, written.span);
                Passed::Given(value)
            });
        }
        let Some((body, slots)) = self.expand(query, owner, &passed, call.span) else {
            return self.bind_regardless(call);
        };
        let mut results: Vec<(&ast::Expr, Slot)> = passed
            .iter()
            .zip(slots)
            .filter_map(|(passed, slot)| match passed {
                Passed::Open(written) if !matches!(written.form, Form::Wildcard) => Some((*written, slot)),
                _ => None,
            })
            .collect();
        results.sort_by_key(|(written, _)| written.span.start);
        let outputs = results.iter().map(|&(_, slot)| slot).collect();
        out.push(Condition { test: Test::Distinct { branches: vec![body], outputs }, span: call.span });
        for (written, slot) in results {
            self.export_slot(slot);
            match variable_name(written) {
                // The body's own slot serves, unless a branch of `or` must share another's.
                Some(name)
                    if self.is_open(written) && self.scope.shared.iter().all(|(known, _)| known != name) =>
                {
                    self.slots[slot.index()].span = written.span;
                    self.name_slot(name, written.span, slot);
                }
                _ => {
                    let value = self.slot_value(slot, written.span);
                    out.push(Condition {
                        test: Test::Let(self.shape(written, &value.ty), value),
                        span: call.span,
                    });
                }
            }
        }
    }

    /// The body, and each parameter's slot. `None` means that an error was reported.
    fn expand(
        &mut self,
        query: &Query,
        owner: Owner,
        passed: &[Passed],
        span: Span,
    ) -> Option<(Vec<Condition>, Vec<Slot>)> {
        self.expanded_queries += 1;
        if self.open_queries.contains(&query.name.span) {
            let help = "a function may recurse, and so may rules that `derive`";
            self.report(
                span,
                Diagnostic::error(format!("query `{}` uses itself", query.name.text)).with_help(help),
            );
            return None;
        }
        if self.expanded_queries > MOST_EXPANSIONS || self.open_queries.len() > DEEPEST_EXPANSION {
            self.report(
                *self.open_queries.first().unwrap_or(&span),
                Diagnostic::fixed_limit("too many queries are used within each other here"),
            );
            return None;
        }
        let outer = (std::mem::take(&mut self.scope), self.viewer, self.is_in_action);
        self.viewer = owner;
        self.is_in_action = false;
        self.open_queries.push(query.name.span);
        let faults = self.resolver.faults;
        let mut body = self.pass_arguments(query, passed, span);
        body.extend(self.conditions([&query.body]));
        let inner: Scope = std::mem::replace(&mut self.scope, outer.0);
        self.viewer = outer.1;
        self.is_in_action = outer.2;
        self.open_queries.pop();
        let slots = query.parameters.iter().zip(passed).map(|(parameter, passed)| {
            let slot = inner.find(&parameter.name.text);
            if let (None, Passed::Open(written)) = (slot, passed)
                && self.resolver.faults == faults
            {
                self.must_be_given(&parameter.name.text, written.span);
            }
            slot
        });
        Some((body, slots.collect::<Option<_>>()?))
    }

    fn pass_arguments(&mut self, query: &Query, passed: &[Passed], span: Span) -> Vec<Condition> {
        let mut lets = Vec::new();
        for (parameter, passed) in query.parameters.iter().zip(passed) {
            let name = &parameter.name.text;
            let declared = self.resolver.annotation(parameter.annotation.as_ref(), self.viewer);
            match passed {
                Passed::Open(written) => self.scope.open.push((name.clone(), written.span)),
                Passed::Given(value) => {
                    let slot = value.variable().unwrap_or_else(|| {
                        let is_stand_in = value.constant() == Some(Word::NOTHING);
                        let slot = self
                            .hidden_slot(value.span, if is_stand_in { declared } else { value.ty.clone() });
                        lets.push(Condition { test: Test::Let(Shape::Bind(slot), value.clone()), span });
                        slot
                    });
                    self.scope.alias(name, slot);
                    self.scope.given.push(slot);
                    self.note_symbol(slot, value);
                }
            }
        }
        lets
    }

    /// Remembers a symbol that was passed, so that the body can find it misspelt.
    fn note_symbol(&mut self, slot: Slot, value: &Expr) {
        if let Some(symbol) = value.constant().filter(|_| value.ty == Type::Symbol) {
            self.scope.symbols.push((slot, symbol, value.span));
        }
    }

    pub(super) fn check_passed_symbol(&mut self, value: &Expr, ty: &Type) {
        if let Type::Enum(declared) = ty
            && let Some(&(_, symbol, span)) =
                self.scope.symbols.iter().find(|(slot, ..)| value.variable() == Some(*slot))
            && declared.ordinal(symbol).is_none()
            && self.scope.is_outermost()
        {
            let diagnostic = misfit("the symbol here", ty, symbol, self.heap());
            self.report(span, diagnostic);
        }
    }

    pub(super) fn must_be_given(&mut self, parameter: &str, argument: Span) {
        let message = format!("the query only reads its `{parameter}`, so a value must be given here");
        self.report(argument, Diagnostic::error(message).with_help("bind it above the query"));
    }
}

fn variable_name(written: &ast::Expr) -> Option<&str> {
    match &written.form {
        Form::Variable(name) => Some(name),
        _ => None,
    }
}

/// Whether arithmetic such as `?a + 1` leans on a variable that an earlier argument binds.
fn mentions(written: &ast::Expr, names: &[&str]) -> bool {
    match &written.form {
        Form::Variable(name) => names.contains(&name.as_str()),
        Form::Infix(_, a, b) | Form::Index(a, b) => mentions(a, names) || mentions(b, names),
        Form::Negate(inner) | Form::Member(inner, _) => mentions(inner, names),
        Form::List(items) | Form::Format(items) => items.iter().any(|item| mentions(item, names)),
        Form::Call(call) => call.arguments.iter().any(|argument| mentions(&argument.value, names)),
        _ => false,
    }
}
