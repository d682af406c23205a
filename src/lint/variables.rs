//! `unused_variable`: a misspelt variable is silently a new one, and shows by being used only once.
//! `unmarked_variable`: one that has lost its `?` or its braces is silently a symbol or text.

use indexmap::IndexMap;

use super::marks::{known_symbols, slips};
use super::{Finding, Lint, Subject};
use crate::compile::Owner;
use crate::source::{Diagnostic, Span, did_you_mean};
use crate::syntax::ast::{Expr, Field, Form, Infix, Item, Role, Rule};
use crate::syntax::walk::Part;

pub(super) fn check(subject: &Subject) -> Vec<Finding> {
    let mut findings = Vec::new();
    let symbols = known_symbols(subject);
    for declaration in &subject.text.own {
        let parameters: &[Field] = match &declaration.item {
            Item::Function(function) if function.body.is_some() => &function.parameters,
            Item::Query(query) => &query.parameters,
            Item::Rule(Rule { role: Role::Move { parameters, .. }, .. }) => parameters,
            Item::Rule(_) | Item::Init(_) | Item::Game(_) | Item::Constant(_) => &[],
            _ => continue,
        };
        let mut uses: IndexMap<&str, Vec<Span>> = IndexMap::new();
        // `for ?i in 1..=3` is how to say "three times".
        let mut counters = Vec::new();
        for Field { name, .. } in parameters {
            uses.entry(&name.text).or_default().push(name.span);
        }
        declaration.item.walk(&mut |part| match part {
            Part::Expr(Expr { form: Form::Variable(name), span }) => {
                uses.entry(name).or_default().push(*span)
            }
            Part::Expr(Expr { form: Form::BindFact(name, _), .. }) => {
                uses.entry(&name.text).or_default().push(name.span)
            }
            Part::Expr(Expr { form: Form::Infix(Infix::In, item, list), .. })
                if matches!(list.form, Form::Infix(Infix::Range { .. }, ..)) =>
            {
                counters.push(item.span)
            }
            _ => {}
        });
        let names: Vec<&str> = uses.keys().copied().collect();
        let slips = slips(subject, declaration, &names, &symbols);
        for slip in &slips {
            if uses[slip.variable.as_str()].len() > 1 {
                let warning = Diagnostic::warning(&slip.message).with_help(&slip.help);
                findings.push(Finding::new(Lint::UnmarkedVariable, slip.span, warning));
            }
        }
        for (name, places) in &uses {
            let (&[span], false) = (&places[..], name.starts_with("?_")) else { continue };
            let warning = Diagnostic::warning(format!("`{name}` is used only once"));
            if let Some(slip) = slips.iter().find(|slip| slip.variable == *name) {
                let warning = warning.related(subject.locate(slip.span), &slip.message).with_help(&slip.help);
                findings.push(Finding::new(Lint::UnusedVariable, span, warning));
                continue;
            }
            let bare = &name[1..];
            let others = uses.keys().map(|other| &other[1..]).filter(|other| !are_of_a_series(bare, other));
            let plain = format!("if its value does not matter, write `_` or `?_{bare}`");
            let help = match did_you_mean(bare, others) {
                Some(guess) => guess.replacen('`', "`?", 1),
                None if counters.contains(&span) => continue,
                None if parameters.iter().any(|parameter| parameter.name.span == span) => {
                    format!("remove the parameter, or call it `?_{bare}`")
                }
                None if subject.locate(span).source.text[span.end as usize..]
                    .trim_start()
                    .starts_with("<-") =>
                {
                    let verbs = if subject.owner == Owner::Policy {
                        "`choose`, `score`, `retract` or `modify`"
                    } else {
                        "`retract` or `modify`"
                    };
                    format!("was {verbs} forgotten? If not, leave out `{name} <-`")
                }
                None => plain,
            };
            findings.push(Finding::new(Lint::UnusedVariable, span, warning.with_help(help)));
        }
    }
    findings
}

/// Whether two names differ on purpose: `row1` and `row2`, or `peg_a` and `peg_b`.
pub(super) fn are_of_a_series(a: &str, b: &str) -> bool {
    let unnumbered = |name: &str| name.replace(char::is_numeric, "");
    fn stem(name: &str) -> Option<&str> {
        let (at, last) = name.char_indices().last()?;
        let stem = &name[..at];
        (stem.ends_with('_') || at > 0 && last.is_uppercase()).then_some(stem)
    }
    unnumbered(a) == unnumbered(b) || stem(a).is_some() && stem(a) == stem(b)
}
