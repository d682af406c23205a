//! `unused_variable`: a misspelt variable is silently a new one, and shows by being used only once.
//! `unmarked_variable`: one that has lost its `?` or its braces is silently a symbol or text.

use indexmap::IndexMap;

use super::context::Context;
use super::finding::{Finding, Lint};
use super::unmarked::{find_unmarked, known_symbols};
use crate::compile::Owner;
use crate::source::{Diagnostic, Span, closest};
use crate::syntax::ast::{Declaration, Expr, Field, Form, Function, Infix, Item, Role, Rule};
use crate::syntax::walk::Part;

pub(super) fn check(context: &Context) -> Vec<Finding> {
    let mut findings = Vec::new();
    let symbols = known_symbols(context);
    for declaration in &context.text.own {
        let parameters: &[Field] = match &declaration.item {
            Item::Function(function) if function.body.is_some() => &function.parameters,
            Item::Query(query) => &query.parameters,
            Item::Action(action) => &action.parameters,
            Item::Rule(Rule { role: Role::Move { parameters, .. }, .. }) => parameters,
            Item::Game(game)
                if let Some(payoff) = &game.payoff
                    && is_used(payoff) =>
            {
                &payoff.parameters
            }
            Item::Rule(_) | Item::Init(_) | Item::Game(_) | Item::Constant(_) => &[],
            _ => continue,
        };
        let variables = Variables::of(declaration, parameters);
        let names: Vec<&str> = variables.uses.keys().copied().collect();
        let unmarked = find_unmarked(context, declaration, &names, &symbols);
        // If the variable is used only once, the warning about that mentions the unmarked use.
        for found in &unmarked {
            if variables.uses[found.variable.as_str()].len() > 1 {
                let warning = Diagnostic::warning(&found.message)
                    .with_help(&found.help)
                    .with_fix(&found.written, &found.meant);
                findings.push(Finding::new(Lint::UnmarkedVariable, found.span, warning));
            }
        }
        for (&name, spans) in &variables.uses {
            let [span] = spans[..] else { continue };
            if name.starts_with("?_") {
                continue;
            }
            let warning = Diagnostic::warning(format!("`{name}` is used only once"));
            if let Some(found) = unmarked.iter().find(|found| found.variable == name) {
                let warning = warning
                    .related(context.locate(found.span), &found.message)
                    .with_help(&found.help)
                    .with_fix_at(context.locate(found.span), &found.written, &found.meant);
                findings.push(Finding::new(Lint::UnusedVariable, span, warning));
            } else if let Some(warning) = variables.with_help_for_single_use(warning, context, name, span) {
                findings.push(Finding::new(Lint::UnusedVariable, span, warning));
            }
        }
    }
    findings
}

/// Whether a payoff reads its player. One that is the same for all need not.
fn is_used(payoff: &Function) -> bool {
    let mut is_used = false;
    if let Some(body) = &payoff.body {
        body.walk(&mut |part| {
            is_used |= matches!(part, Part::Expr(Expr { form: Form::Variable(name), .. }) if *name == payoff.parameters[0].name.text);
        });
    }
    is_used
}

/// The variables of one declaration.
struct Variables<'a> {
    parameters: &'a [Field],
    /// By name, with its `?`.
    uses: IndexMap<&'a str, Vec<Span>>,
    /// The uses that count through a range, as in `for ?i in 1..=3`.
    counters: Vec<Span>,
}

impl<'a> Variables<'a> {
    fn of(declaration: &'a Declaration, parameters: &'a [Field]) -> Self {
        let mut uses: IndexMap<&str, Vec<Span>> = IndexMap::new();
        let mut counters = Vec::new();
        for Field { name, .. } in parameters {
            uses.entry(&name.text).or_default().push(name.span);
        }
        declaration.item.walk(&mut |part| {
            let Part::Expr(Expr { form, span }) = part else { return };
            match form {
                Form::Variable(name) => uses.entry(name).or_default().push(*span),
                Form::BindFact(name, _) => uses.entry(&name.text).or_default().push(name.span),
                Form::Infix(Infix::In, item, list)
                    if matches!(list.form, Form::Infix(Infix::Range { .. }, ..)) =>
                {
                    counters.push(item.span);
                }
                _ => {}
            }
        });
        Self { parameters, uses, counters }
    }

    /// `None` if the single use needs no warning.
    fn with_help_for_single_use(
        &self,
        warning: Diagnostic,
        context: &Context,
        name: &str,
        span: Span,
    ) -> Option<Diagnostic> {
        let bare = &name[1..];
        let others = self.uses.keys().map(|other| &other[1..]).filter(|other| !are_of_a_series(bare, other));
        if let Some(meant) = closest(bare, others) {
            return Some(warning.correcting(name, &format!("?{meant}")));
        }
        // `for ?i in 1..=3` is how to say "three times".
        if self.counters.contains(&span) {
            return None;
        }
        if self.parameters.iter().any(|parameter| parameter.name.span == span) {
            // It has no fix, since a call may name the parameter.
            return Some(warning.with_help(format!("remove the parameter, or call it `?_{bare}`")));
        }
        let source = context.locate(span).source;
        if let Some(pattern) = source.text[span.end as usize..].trim_start().strip_prefix("<-") {
            let binding = &source.text[span.start as usize..source.text.len() - pattern.trim_start().len()];
            let verbs = match context.owner {
                Owner::Policy => "`choose`, `score`, `retract` or `modify`",
                Owner::Base => "`retract` or `modify`",
            };
            let help = format!("was {verbs} forgotten? If not, leave out `{name} <-`");
            return Some(warning.with_help(help).with_fix(binding, ""));
        }
        let help = format!("if its value does not matter, write `_` or `?_{bare}`");
        Some(warning.with_help(help).with_fix(name, "_").with_fix(name, format!("?_{bare}")))
    }
}

/// Whether two names differ on purpose: `row1` and `row2`, or `peg_a` and `peg_b`.
pub(super) fn are_of_a_series(a: &str, b: &str) -> bool {
    let unnumbered = |name: &str| name.replace(char::is_numeric, "");
    unnumbered(a) == unnumbered(b) || stem(a).is_some() && stem(a) == stem(b)
}

/// The name without its last letter, if that letter is set apart, as in `peg_a` and `pegA`.
fn stem(name: &str) -> Option<&str> {
    let (offset, last) = name.char_indices().last()?;
    let stem = &name[..offset];
    if stem.ends_with('_') || offset > 0 && last.is_uppercase() { Some(stem) } else { None }
}
