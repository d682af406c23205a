//! Warnings about programs that load, but probably do not say what was meant.
//!
//! A false alarm costs more than a miss, so a lint says nothing about code that it cannot fully analyse.

mod actions;
mod allow;
mod answers;
mod contents;
mod context;
mod data;
mod finding;
mod joins;
mod loops;
mod modules;
mod never_fires;
mod never_made;
mod shadows;
mod symbols;
mod text;
mod unmarked;
mod unused_actions;
mod variables;

use rustc_hash::FxHashSet;

use crate::compile::{Model, Owner};
use crate::source::Diagnostic;
use allow::AllowedLints;
use context::Context;
pub(crate) use data::Data;
use finding::Finding;
pub(crate) use finding::Lint;
use text::ProgramText;

/// Of two findings with the same span only the first is kept, so causes come before their effects here.
const CHECKS: [fn(&Context) -> Vec<Finding>; 11] = [
    variables::check,
    actions::check,
    answers::check,
    unused_actions::check,
    symbols::check,
    never_made::check,
    loops::check,
    never_fires::check,
    shadows::check,
    joins::check,
    modules::check,
];

/// The warnings about `owner`'s files, which are those from `first_file` on, in the order of the source.
/// The files that a policy inherits are analysed with it, but get no warnings.
pub(crate) fn lint(model: &Model, owner: Owner, first_file: u32, data: &Data) -> Vec<(Lint, Diagnostic)> {
    let text = ProgramText::new(model, owner, first_file);
    let context = Context::new(model, owner, &text, data);
    let (allowed_lints, mut findings) = AllowedLints::read(&text);
    for check in CHECKS {
        findings.extend(check(&context));
    }
    // The sort is stable, so it keeps the order of `CHECKS` within a span.
    findings.sort_by_key(|finding| finding.span);

    let mut seen = FxHashSet::default();
    let mut warnings = Vec::new();
    for Finding { lint, span, warning } in findings {
        let is_first = seen.insert(span);
        let is_own = (first_file..model.own_file_count()).contains(&span.file);
        if !is_own || !is_first || allowed_lints.allows(lint, span) {
            continue;
        }
        let mut warning = warning.at(context.locate(span));
        if lint != Lint::Unknown {
            warning = warning.note(format!("if this is meant, write `// allow({})` above it", lint.name()));
        }
        warnings.push((lint, warning));
    }
    warnings
}
