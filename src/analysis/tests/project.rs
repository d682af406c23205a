//! Checks the index against the compiler, on the project's own rule files.

use super::project_files;
use crate::analysis::built_in::FUNCTIONS;
use crate::analysis::{Analysis, Sort, Workspace};
use crate::compile::ir::{Expr, Node};
use crate::compile::lower::builtin_names;
use crate::compile::{Polarity, Visit, visit_all};
use crate::load::{Loader, Origin};
use crate::source::Span;

fn analyses() -> impl Iterator<Item = Analysis> {
    project_files()
        .into_iter()
        .map(|path| Workspace::new(Loader::new()).analyse(&Origin::Disk(path)).unwrap())
}

#[test]
fn every_built_in_function_is_described() {
    let mut names: Vec<_> = builtin_names().collect();
    names.sort();
    names.dedup();
    assert_eq!(names, FUNCTIONS.map(|(name, ..)| name));
}

#[test]
fn the_limits_for_an_editor_are_enough_for_every_bundled_constant() {
    for analysis in analyses() {
        assert!(
            !analysis.partial.resolution.errors.iter().any(|error| error.is_limit()),
            "{}",
            analysis.root
        );
    }
}

#[test]
fn two_variables_are_one_exactly_if_the_compiler_says_so() {
    let mut compared = 0;
    for analysis in analyses() {
        let definition_at =
            |span: Span| analysis.index.occurrence_at(span.file, span.start as usize).unwrap().definition;
        for rule in &analysis.partial.resolution.model.rules {
            let declarations = &analysis.partial.files[rule.span.file as usize].tree.declarations;
            let whole = declarations.iter().rfind(|one| one.span.start <= rule.span.start).unwrap().span;
            // What is inlined from a query or an action has that declaration's variables.
            let is_own =
                |span: Span| span.file == whole.file && whole.range().contains(&(span.start as usize));
            let mut uses = Vec::new();
            let mut note = |part: Visit, _: Polarity| {
                if let Visit::Expr(Expr { node: Node::Variable(slot), span, .. }) = part
                    && is_own(*span)
                    && is_own(rule.slots[slot.index()].span)
                    && analysis.text_of(*span) == rule.slots[slot.index()].name
                {
                    uses.push((*slot, definition_at(*span)));
                    assert_eq!(
                        definition_at(*span),
                        definition_at(rule.slots[slot.index()].span),
                        "{}",
                        rule.name
                    );
                }
            };
            visit_all(&rule.conditions, Polarity::Both, &mut note);
            for action in &rule.actions {
                action.visit(&mut note);
            }
            for (slot, definition) in &uses {
                assert!(
                    uses.iter().all(|other| (other.0 == *slot) == (other.1 == *definition)),
                    "{}",
                    rule.name
                );
            }
            compared += uses.len();
        }
    }
    assert!(compared > 2_000, "{compared}");
}

/// A name that the index missed would keep its old spelling, and the file would no longer load.
#[test]
fn a_file_still_loads_with_all_its_names_changed() {
    let mut renamed = 0;
    for analysis in analyses() {
        let root = analysis.root.to_string();
        let text = &analysis.own().source.text;
        // A hook knows the names in its rules.
        if text.contains("native ") || Loader::new().load_with_tests(&root).is_err() {
            continue;
        }
        let mut changed = text.clone();
        for occurrence in analysis.index.occurrences.iter().rev().filter(|one| one.span.file == analysis.file)
        {
            let definition = &analysis.index[occurrence.definition];
            let is_own = analysis
                .index
                .occurrences_of(occurrence.definition)
                .all(|one| one.span.file == analysis.file);
            let is_ambiguous =
                analysis.index.ambiguous_fields.iter().any(|field| field.text == definition.bare_name());
            if is_own && !is_ambiguous && definition.span.is_some() && definition.sort != Sort::Symbol {
                changed.insert_str(occurrence.span.end as usize, "_Z9");
                renamed += 1;
            }
        }
        if let Err(error) = Loader::new().file(&root, changed).load_with_tests(&root) {
            panic!("{error}");
        }
    }
    assert!(renamed > 5_000, "{renamed}");
}
