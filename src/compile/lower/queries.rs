//! Inlines a query's body at each use.
//!
//! Each use has its own binding pattern (an *adornment*, in Datalog's terms): an argument is either an
//! input, whose value the caller gives, or an output, which the body must bind. So one query can serve
//! as a test, as a look-up or as a generator.

use super::lowerer::{Lowerer, placeholder};
use crate::compile::Owner;
use crate::compile::ir::{Condition, Expr, Shape, Slot, Test};
use crate::eval::{Aggregate, FunctionId, type_mismatch};
use crate::source::{Diagnostic, Span};
use crate::syntax::ast::{self, Call, Form, Query};
use crate::value::{Type, Word};

/// A chain of queries that each use the next twice would double the size of a rule at each step.
const MAX_INLINED_QUERIES: usize = 2_000;
const MAX_QUERY_DEPTH: usize = 40;

/// The argument for one parameter.
enum Argument<'w> {
    Input(Expr),
    Output(&'w ast::Expr),
}

impl Lowerer<'_, '_> {
    /// Lowers a query by itself, to report its errors even if nothing uses it.
    pub fn check_query(&mut self, query: &Query) {
        self.resolver.check_distinct(query.parameters.iter().map(|parameter| &parameter.name));
        let passed: Vec<Argument> = query
            .parameters
            .iter()
            .map(|parameter| Argument::Input(placeholder(parameter.name.span)))
            .collect();
        self.inline(query, self.viewer, &passed, query.name.span);
    }

    /// A function that lists the values of a query's parameters, as `types`, for every match of its body.
    pub fn every_match(mut self, query: &Query, types: &[Type]) -> Option<FunctionId> {
        let conditions = self.conditions([&query.body]);
        let mut values = Vec::new();
        for (parameter, ty) in query.parameters.iter().zip(types) {
            let name = &parameter.name;
            let written = ast::Expr { span: name.span, form: Form::Variable(name.text.clone()) };
            values.push(self.converted(&written, ty, &format!("`{}` of `{}`", name.text, query.name.text)));
        }
        let name = &query.name;
        let function = self.hidden_function(&name.text, Aggregate::Collect, values, conditions, name.span);
        if self.resolver.error_count == 0 { Some(function) } else { None }
    }

    /// Appends one use of a query to `out`.
    pub(super) fn query(&mut self, query: &Query, owner: Owner, call: &Call, out: &mut Vec<Condition>) {
        let names: Vec<&str> = query.parameters.iter().map(|parameter| &parameter.name.text[1..]).collect();
        let Some(arguments) = self.arguments(call, &names, "argument") else {
            self.bind_after_error(call);
            return;
        };
        let wildcard = ast::Expr { span: call.span, form: Form::Wildcard };
        let arguments: Vec<&ast::Expr> =
            arguments.into_iter().map(|given| given.unwrap_or(&wildcard)).collect();
        let passed = self.classify_arguments(query, owner, &arguments);
        let Some((body, slots)) = self.inline(query, owner, &passed, call.span) else {
            self.bind_after_error(call);
            return;
        };
        let mut results: Vec<(&ast::Expr, Slot)> = Vec::new();
        for (argument, slot) in passed.iter().zip(slots) {
            if let Argument::Output(written) = argument
                && !matches!(written.form, Form::Wildcard)
            {
                results.push((written, slot));
            }
        }
        results.sort_by_key(|(written, _)| written.span.start);
        let outputs = results.iter().map(|&(_, slot)| slot).collect();
        out.push(Condition { test: Test::Distinct { branches: vec![body], outputs }, span: call.span });
        for (written, slot) in results {
            self.export_slot(slot);
            // A new variable takes over the body's slot, unless an earlier branch of an `or` gave it another.
            if let Form::Variable(name) = &written.form
                && self.is_open(written)
                && self.scope.find_shared(name).is_none()
            {
                self.slots[slot.index()].span = written.span;
                self.name_slot(name, written.span, slot);
            } else {
                let value = self.slot_value(slot, written.span);
                let shape = self.shape(written, &value.ty);
                out.push(Condition { test: Test::Let(shape, value), span: call.span });
            }
        }
    }

    /// Sorts the arguments into inputs, which are lowered here, and outputs.
    fn classify_arguments<'w>(
        &mut self,
        query: &Query,
        owner: Owner,
        arguments: &[&'w ast::Expr],
    ) -> Vec<Argument<'w>> {
        let mut output_variables: Vec<&str> = Vec::new();
        let mut passed = Vec::new();
        for (&written, parameter) in arguments.iter().zip(&query.parameters) {
            // An argument such as `?a + 1` has no value yet if an earlier argument is the output `?a`.
            if self.is_open(written) || mentions(written, &output_variables) {
                if let Form::Variable(name) = &written.form {
                    output_variables.push(name);
                }
                passed.push(Argument::Output(written));
            } else {
                let ty = self.resolver.annotation(parameter.annotation.as_ref(), owner);
                let value = self.comparand(written, &ty);
                self.check_comparable(&ty, &value.ty, written.span);
                passed.push(Argument::Input(value));
            }
        }
        passed
    }

    /// Lowers the body in a scope of its own, and returns it with each parameter's slot.
    /// `None` means that an error was reported.
    fn inline(
        &mut self,
        query: &Query,
        owner: Owner,
        passed: &[Argument],
        span: Span,
    ) -> Option<(Vec<Condition>, Vec<Slot>)> {
        self.inlined_queries += 1;
        if self.query_stack.contains(&query.name.span) {
            let help = "a function may recurse, and so may rules that `derive`";
            let message = format!("query `{}` uses itself", query.name.text);
            self.report(span, Diagnostic::error(message).with_help(help));
            return None;
        }
        if self.inlined_queries > MAX_INLINED_QUERIES || self.query_stack.len() > MAX_QUERY_DEPTH {
            let outermost = *self.query_stack.first().unwrap_or(&span);
            self.report(
                outermost,
                Diagnostic::fixed_limit("too many queries are used within each other here"),
            );
            return None;
        }

        let outer_scope = std::mem::take(&mut self.scope);
        let outer_viewer = std::mem::replace(&mut self.viewer, owner);
        let was_in_action = std::mem::replace(&mut self.is_in_action, false);
        self.query_stack.push(query.name.span);
        let error_count = self.resolver.error_count;
        let mut body = self.pass_arguments(query, passed, span);
        body.extend(self.conditions([&query.body]));
        let inner_scope = std::mem::replace(&mut self.scope, outer_scope);
        self.viewer = outer_viewer;
        self.is_in_action = was_in_action;
        self.query_stack.pop();

        let mut slots = Vec::new();
        for (parameter, argument) in query.parameters.iter().zip(passed) {
            let Some(slot) = inner_scope.find(&parameter.name.text) else {
                if let Argument::Output(written) = argument
                    && self.resolver.error_count == error_count
                {
                    self.report_unbound_output(&parameter.name.text, written.span);
                }
                return None;
            };
            slots.push(slot);
        }
        Some((body, slots))
    }

    /// Brings the inputs into scope, and returns a `let` for each one that is not a plain variable.
    fn pass_arguments(&mut self, query: &Query, passed: &[Argument], span: Span) -> Vec<Condition> {
        let mut lets = Vec::new();
        for (parameter, argument) in query.parameters.iter().zip(passed) {
            let name = &parameter.name.text;
            let declared = self.resolver.annotation(parameter.annotation.as_ref(), self.viewer);
            let value = match argument {
                Argument::Input(value) => value,
                Argument::Output(written) => {
                    self.scope.outputs.push((name.clone(), written.span));
                    continue;
                }
            };
            let slot = match value.variable() {
                Some(slot) => slot,
                None => {
                    let is_placeholder = value.constant() == Some(Word::NOTHING);
                    let ty = if is_placeholder { declared } else { value.ty.clone() };
                    let slot = self.hidden_slot(value.span, ty);
                    lets.push(Condition { test: Test::Let(Shape::Bind(slot), value.clone()), span });
                    slot
                }
            };
            self.scope.insert(name, slot);
            self.scope.inputs.push(slot);
            if value.ty == Type::Symbol
                && let Some(symbol) = value.constant()
            {
                self.scope.symbols.push((slot, symbol, value.span));
            }
        }
        lets
    }

    /// Reports a symbol that the caller passed, if the query's body compares it with an enum that lacks it.
    pub(super) fn check_passed_symbol(&mut self, value: &Expr, ty: &Type) {
        if let Type::Enum(declared) = ty
            && let Some(&(_, symbol, span)) =
                self.scope.symbols.iter().find(|(slot, ..)| value.variable() == Some(*slot))
            && declared.ordinal(symbol).is_none()
            && self.scope.is_outermost()
        {
            let diagnostic = type_mismatch("the symbol here", ty, symbol, self.heap());
            self.report(span, diagnostic);
        }
    }

    pub(super) fn report_unbound_output(&mut self, parameter: &str, argument: Span) {
        let message = format!("the query only reads its `{parameter}`, so a value must be given here");
        self.report(argument, Diagnostic::error(message).with_help("bind it above the query"));
    }
}

/// Whether an expression uses any of these variables.
fn mentions(written: &ast::Expr, names: &[&str]) -> bool {
    match &written.form {
        Form::Variable(name) => names.contains(&name.as_str()),
        Form::Infix(_, a, b) | Form::Index(a, b) => mentions(a, names) || mentions(b, names),
        Form::Negate(inner) | Form::Member(inner, _) | Form::Rest(inner) | Form::Formatted(inner, _) => {
            mentions(inner, names)
        }
        Form::List(items) | Form::Format(items) => items.iter().any(|item| mentions(item, names)),
        Form::Call(call) => call.arguments.iter().any(|argument| mentions(&argument.value, names)),
        _ => false,
    }
}
