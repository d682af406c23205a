//! `never_focused`: a module whose rules cannot fire, because no `focus` names it.

use super::context::Context;
use super::finding::{Finding, Lint};
use crate::source::Diagnostic;

pub(super) fn check(context: &Context) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (&symbol, module) in &context.model.modules {
        if module.may_be_focused {
            continue;
        }
        let name = context.model.heap.text(symbol);
        let warning =
            Diagnostic::warning(format!("module `{name}` is never focused, so its rules cannot fire"))
                .with_help(format!("write `focus {name}` in `init`, or among a rule's actions"));
        findings.push(Finding::new(Lint::NeverFocused, module.span, warning));
    }
    findings
}
