//! `never_made`: a kind of fact that conditions look for, and nothing asserts.

use std::collections::BTreeSet;

use super::{Finding, Lint, Subject};
use crate::compile::{Class, Polarity, Visit, visit_all};
use crate::source::Diagnostic;

pub(super) fn check(subject: &Subject) -> Vec<Finding> {
    let model = subject.model;
    let mut read = BTreeSet::new();
    if subject.contents.awaits_data {
        return Vec::new();
    }
    let mut note = |part: Visit, _| {
        if let Visit::Pattern(pattern) = part {
            read.insert(pattern.kind);
        }
    };
    for rule in &model.rules {
        visit_all(&rule.conditions, Polarity::Both, &mut note);
        rule.actions.iter().for_each(|action| action.visit(&mut note));
    }
    for body in model.functions.iter().filter_map(|function| function.body.as_ref()) {
        body.visit(Polarity::Both, &mut note);
    }
    let finding = |id| {
        let kind = model.kind(id);
        if kind.class != Class::Declared(subject.owner) || subject.contents.is_made(id) {
            return None;
        }
        let help = match model.policy {
            Some(_) => "assert it in `init` or in a rule",
            None => {
                "assert it in `init` or in a rule; if it comes from a data file, check with `--facts FILE`"
            }
        };
        let warning = Diagnostic::warning(format!("`{}` is read, but nothing ever makes one", kind.name));
        Some(Finding::new(Lint::NeverMade, kind.span?, warning.with_help(help)))
    };
    read.into_iter().filter_map(finding).collect()
}
