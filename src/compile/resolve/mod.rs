//! The first stage: name resolution, which turns declarations into a [`Model`].
//!
//! The first pass (`declare`) enters every name in the symbol table, so declarations may come in any order.
//! The second (`define`) works out what each name means, and has the rules and functions lowered.

mod board;
mod constants;
mod declare;
mod define;
mod evolve;
mod game;
mod hiding;
mod network;
mod options;
pub(crate) mod resolver;
mod search;
mod signatures;

use crate::compile::analyse::stratify;
use crate::compile::{Model, Owner};
use crate::source::Result;
use crate::syntax::ast::Declaration;
use resolver::Resolver;

/// Adds a file's declarations to `model`, which is empty, or for a policy is its game's.
/// `settings` gives values for parameters, as pairs of a name and a text.
pub(crate) fn resolve(
    mut model: Model,
    owner: Owner,
    declarations: &[Declaration],
    settings: &[(String, String)],
) -> Result<Model> {
    // A policy does not inherit these from its game.
    model.parameters = Vec::new();
    model.strategy = None;
    model.warnings = Vec::new();

    let mut resolver = Resolver::new(model, owner, settings);
    resolver.declare_all(declarations);
    for declaration in declarations {
        if resolver.has_given_up() {
            return resolver.finish();
        }
        resolver.define(declaration);
    }
    resolver.check_unused_actions(declarations);
    resolver.check_settings();
    if resolver.error_count > 0 {
        return resolver.finish();
    }

    // These steps need every rule and function to have been lowered without error.
    resolver.infer_move_types();
    resolver.define_boards(declarations);
    resolver.define_learners(declarations);
    resolver.define_search(declarations);
    resolver.note_need_of_guesses();
    match stratify(&resolver.model) {
        Ok(strata) => resolver.model.strata = strata,
        Err(errors) => {
            for (span, diagnostic) in errors {
                resolver.report(span, diagnostic);
            }
        }
    }
    resolver.finish()
}
