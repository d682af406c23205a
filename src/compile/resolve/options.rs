//! The named options of `search`, `evolve` and `network`.

use std::ops::RangeInclusive;

use super::resolver::Resolver;
use crate::compile::ir::FunctionId;
use crate::compile::{Callable, Owner};
use crate::source::{Diagnostic, listing};
use crate::syntax::ast::{Argument, Call, Expr, Form};
use crate::value::Type;

/// The limit on a list of names. It is low because a gene stores the number of its primitive in a byte.
const MAX_NAMES: usize = 200;

impl Resolver<'_> {
    /// A declaration's options, each with its name. Any that is not one of `known` is reported.
    pub fn options<'c>(&mut self, call: &'c Call, keyword: &str, known: &[&str]) -> Vec<(&'c str, &'c Expr)> {
        self.check_distinct(call.arguments.iter().filter_map(|argument| argument.label.as_ref()));
        if let Some(conditions) = &call.over
            && let Some(first) = conditions.first()
        {
            self.error(first.span, format!("`{keyword}` takes only options"));
        }
        let mut options = Vec::new();
        for Argument { label, value } in &call.arguments {
            let name = label.as_ref().map_or("", |label| &label.text);
            if known.contains(&name) {
                options.push((name, value));
                continue;
            }
            let span = label.as_ref().map_or(value.span, |label| label.span);
            let error = Diagnostic::error(format!("this is not an option of `{keyword}`"))
                .with_help(format!("name one of {}", listing(known, "or")))
                .suggesting(name, known.iter().copied());
            self.report(span, error);
        }
        options
    }

    /// The value of an option that is a count. A value outside `allowed` is reported.
    pub fn count(&mut self, name: &str, value: &Expr, allowed: RangeInclusive<i64>) -> Option<u64> {
        let word = self.constant_of(value, &Type::Int, &format!("`{name}`"), Owner::Policy)?;
        let count = self.model.heap.as_int(word)?;
        let (min, max) = allowed.into_inner();
        if count < min {
            self.error(value.span, format!("`{name}` must be at least {min}, but this is {count}"));
        } else if count > max {
            self.error(value.span, format!("`{name}` must be at most {max}, but this is {count}"));
        }
        u64::try_from(count).ok()
    }

    /// An option that is a float, and not negative.
    pub fn amount(&mut self, name: &str, value: &Expr) -> Option<f64> {
        let word = self.constant_of(value, &Type::Float, &format!("`{name}`"), Owner::Policy)?;
        let amount = self.model.heap.as_number(word)?;
        if amount < 0.0 {
            self.error(value.span, format!("`{name}` must be at least 0, but this is {amount}"));
        }
        Some(amount)
    }

    /// The items of an option that is a list of names.
    pub fn name_list<'c>(&mut self, value: &'c Expr) -> Option<&'c [Expr]> {
        if let Form::List(items) = &value.form
            && items.len() <= MAX_NAMES
        {
            return Some(items);
        }
        let message = format!("this must be a list of at most {MAX_NAMES} names, in square brackets");
        self.error(value.span, message);
        None
    }

    /// The function that `value` names, if it names one.
    pub fn function_named(&self, value: &Expr) -> Option<FunctionId> {
        let Form::Word(name) = &value.form else { return None };
        match self.model.callable(name, Owner::Policy) {
            Some(Callable::Function(function)) => Some(*function),
            None if name == "payoff" => self.model.game.as_ref()?.payoff,
            _ => None,
        }
    }

    /// Like [`Resolver::function_named`], but reports an error. `takes` describes the function's parameters.
    pub fn require_function(&mut self, value: &Expr, takes: &str) -> Option<FunctionId> {
        if let Some(function) = self.function_named(value) {
            return Some(function);
        }
        let word = if let Form::Word(word) = &value.form { word.as_str() } else { "" };
        let error =
            Diagnostic::error(format!("this must be the name of a function of {takes}, with no brackets"));
        self.report(value.span, error.suggesting(word, self.model.callable_names(Owner::Policy)));
        None
    }
}
