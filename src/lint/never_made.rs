//! `never_made`: a kind of fact that conditions look for, and nothing asserts.

use std::collections::BTreeSet;

use super::context::Context;
use super::finding::{Finding, Lint};
use crate::compile::Class;
use crate::source::Diagnostic;

pub(super) fn check(context: &Context) -> Vec<Finding> {
    if context.contents.awaits_data {
        return Vec::new();
    }
    let mut kinds_read = BTreeSet::new();
    context.for_each_pattern(|pattern| {
        kinds_read.insert(pattern.kind);
    });
    let help = match context.model.policy {
        Some(_) => "assert it in `init` or in a rule",
        None => "assert it in `init` or in a rule; if it comes from a data file, check with `--facts FILE`",
    };
    let mut findings = Vec::new();
    for id in kinds_read {
        let kind = context.model.kind(id);
        if kind.class == Class::Declared(context.owner)
            && !context.contents.is_made(id)
            && let Some(span) = kind.span
        {
            let warning = Diagnostic::warning(format!("`{}` is read, but nothing ever makes one", kind.name));
            findings.push(Finding::new(Lint::NeverMade, span, warning.with_help(help)));
        }
    }
    findings
}
