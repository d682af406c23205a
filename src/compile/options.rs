//! The named options of `search`, `evolve` and `network`.

use super::Callable;
use super::ir::FunctionId;
use super::resolver::Resolver;
use crate::compile::Owner;
use crate::source::{Diagnostic, did_you_mean, listing};
use crate::syntax::ast::{Argument, Call, Expr, Form};
use crate::value::Type;

impl Resolver<'_> {
    /// A declaration's options, each with its name. Any that is not one of `known` is reported.
    pub fn options<'c>(&mut self, call: &'c Call, owner: &str, known: &[&str]) -> Vec<(&'c str, &'c Expr)> {
        self.check_distinct(call.arguments.iter().filter_map(|argument| argument.label.as_ref()));
        call.over
            .iter()
            .flatten()
            .take(1)
            .for_each(|over| self.error(over.span, format!("`{owner}` takes only options")));
        let mut options = Vec::new();
        for Argument { label, value } in &call.arguments {
            let (span, name) = label.as_ref().map_or((value.span, ""), |label| (label.span, &label.text));
            if known.contains(&name) {
                options.push((name, value));
                continue;
            }
            let help = did_you_mean(name, known.iter().copied())
                .unwrap_or_else(|| format!("name one of {}", listing(known, "or")));
            self.report(
                span,
                Diagnostic::error(format!("this is not an option of `{owner}`")).with_help(help),
            );
        }
        options
    }

    pub fn count(&mut self, name: &str, value: &Expr, least: i64, most: i64) -> Option<u64> {
        let word = self.constant_of(value, &Type::Int, &format!("`{name}`"), Owner::Policy)?;
        let count = self.model.heap.as_int(word)?;
        if !(least..=most).contains(&count) {
            let bound = if count < least { format!("at least {least}") } else { format!("at most {most}") };
            self.error(value.span, format!("`{name}` must be {bound}, but this is {count}"));
        }
        u64::try_from(count).ok()
    }

    pub fn function_named(&self, value: &Expr) -> Option<FunctionId> {
        let Form::Word(name) = &value.form else { return None };
        if let Callable::Function(function) = self.model.callable(name, Owner::Policy)? {
            Some(*function)
        } else {
            None
        }
    }

    pub fn function_of(&mut self, value: &Expr, what: &str) -> Option<FunctionId> {
        let Some(function) = self.function_named(value) else {
            let word = if let Form::Word(word) = &value.form { word.as_str() } else { "" };
            let help = did_you_mean(word, self.model.callable_names(Owner::Policy));
            self.report(
                value.span,
                Diagnostic::error(format!("this must be the name of a function of {what}, with no brackets"))
                    .maybe_help(help),
            );
            return None;
        };
        Some(function)
    }
}
