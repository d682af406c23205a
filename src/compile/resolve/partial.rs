//! Name resolution for an editor, which wants the model and the types even if there are errors.

use rustc_hash::FxHashMap;

use super::resolver::Resolver;
use crate::compile::{Model, Owner};
use crate::source::{Diagnostic, Span};
use crate::syntax::ast::Declaration;
use crate::value::Type;

pub(crate) struct Resolution {
    /// It must not be run if there are errors.
    pub model: Model,
    /// The types of variables, constants and what stands before a `.`; and for a symbol, the type that was expected.
    pub types: FxHashMap<Span, Type>,
    pub errors: Vec<Diagnostic>,
}

impl Resolution {
    pub fn new(model: Model) -> Self {
        Self { model, types: FxHashMap::default(), errors: Vec::new() }
    }
}

/// Adds a file's declarations to `earlier`, which is empty, or for a policy is its game's.
pub(crate) fn resolve_partly(earlier: Resolution, owner: Owner, declarations: &[Declaration]) -> Resolution {
    let Resolution { model, types, mut errors } = earlier;
    let mut resolver = Resolver::new(model, owner, &[]);
    resolver.types = Some(types);
    // No code is run after an error, and that must hold for the errors of the game too.
    resolver.error_count = errors.len();
    resolver.resolve_all(declarations);
    errors.extend(resolver.errors.into_iter().map(|(_, _, error)| error));
    Resolution { model: resolver.model, types: resolver.types.unwrap_or_default(), errors }
}
