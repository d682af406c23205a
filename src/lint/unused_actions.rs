//! `unused_action`: no rule, move or `init` runs an action, directly or through others.

use rustc_hash::FxHashSet;

use super::context::Context;
use super::finding::{Finding, Lint};
use crate::compile::all_actions;
use crate::source::Diagnostic;
use crate::syntax::ast::Item;

pub(super) fn check(context: &Context) -> Vec<Finding> {
    let mut used = FxHashSet::default();
    for rule in context.model.rules.iter().filter(|rule| rule.owner == context.owner) {
        for (effect, _) in all_actions(&rule.actions) {
            if let Some(body) = effect.action_body() {
                used.insert(body.name.as_str());
            }
        }
    }
    // A file that others `use` offers its actions, and each user takes what it needs.
    let Some(&(main_file, _)) = context.text.files.first() else { return Vec::new() };
    if !context.model.rules.iter().any(|rule| rule.owner == context.owner) {
        return Vec::new();
    }
    let mut findings = Vec::new();
    for declaration in &context.text.own {
        if let Item::Action(action) = &declaration.item
            && declaration.span.file == main_file
            && !used.contains(action.name.text.as_str())
        {
            let name = &action.name.text;
            let warning = Diagnostic::warning(format!("action `{name}` is never run"))
                .with_help(format!("run it from a rule with `do {name}(...)`, or remove it"));
            findings.push(Finding::new(Lint::UnusedAction, action.name.span, warning));
        }
    }
    findings
}
