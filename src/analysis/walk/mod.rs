//! The second pass over the trees: finds the definition of every name that is used.
//!
//! The compiler resolves names too, but it skips whatever is inside a faulty call, and it sees no test. So this walk
//! keeps the scope of variables by itself. `analysis/tests` checks that the two agree.

mod declarations;
mod expressions;
mod walker;

use super::cursor::Cursor;
use super::declare::declare_all;
use super::index::Index;
use crate::compile::Owner;
use crate::load::{Partial, game_named};
use crate::syntax::ast::Item;
use walker::Walker;

/// Also gives what was found at the marker, if a file has it.
pub(super) fn index(partial: &Partial) -> (Index, Option<Cursor>) {
    let mut walker = Walker::new(partial, declare_all(partial));
    for file in &partial.files {
        walker.viewer = file.owner;
        for declaration in &file.tree.declarations {
            walker.sees_game = match &declaration.item {
                Item::Test(test) if let Some(target) = &test.game => {
                    let game =
                        game_named(&partial.resolution.model.sources, target, &file.origin).unwrap_or(None);
                    game.map(|game| game.canonical()) == partial.game
                }
                _ => file.owner == Owner::Base || !partial.is_for_any_game,
            };
            walker.in_scope(|walker| walker.declaration(&declaration.item));
        }
    }
    walker.index.occurrences.sort_by_key(|occurrence| occurrence.span);
    (walker.index, walker.cursor)
}
