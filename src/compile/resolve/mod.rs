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
#[cfg(feature = "cli")]
pub(super) mod partial;
mod passes;
pub(crate) mod resolver;
mod search;
mod signatures;

use crate::compile::{Model, Owner};
use crate::source::Result;
use crate::syntax::ast::Declaration;
use resolver::Resolver;
#[cfg(feature = "cli")]
pub(crate) use {
    evolve::OPTIONS as EVOLVE_OPTIONS, network::OPTIONS as NETWORK_OPTIONS, signatures::NAMED_TYPES,
};

/// Adds a file's declarations to `model`, which is empty, or for a policy is its game's.
/// `settings` gives values for parameters, as pairs of a name and a text.
pub(crate) fn resolve(
    model: Model,
    owner: Owner,
    declarations: &[Declaration],
    settings: &[(String, String)],
) -> Result<Model> {
    let mut resolver = Resolver::new(model, owner, settings);
    resolver.resolve_all(declarations);
    resolver.finish()
}
