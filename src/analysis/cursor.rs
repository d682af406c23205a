//! What could stand at the cursor, as the walk over a tree finds it.

use super::index::DefinitionId;
use crate::compile::Owner;
use crate::source::Span;

/// Stands in for the word that is being typed, so that the tree has a name at the cursor even if that word is empty.
pub(super) const MARKER: &str = "at_the_cursor";

#[derive(Clone, PartialEq)]
pub(super) enum Wanted {
    /// A value or a condition.
    Expression,
    Type,
    Facts,
    Moves,
    Actions,
    Rules,
    Modules,
    Parameters,
    Symbols,
    /// An option of a search or a learner, which may name a function or a query with no brackets.
    OptionValue,
    Parts(Vec<DefinitionId>),
    Words(Vec<&'static str>),
    /// A new name is being declared.
    Nothing,
}

pub(super) struct Cursor {
    pub span: Span,
    pub viewer: Owner,
    pub sees_game: bool,
    pub wanted: Wanted,
    /// Those that are in scope, innermost last.
    pub variables: Vec<DefinitionId>,
    /// What could start a named argument here.
    pub labels: Wanted,
}
