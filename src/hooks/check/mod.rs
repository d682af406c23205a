//! Decides whether the loaded rules are those that a hook's Rust follows.
//!
//! `dependencies` collects the declarations that a game or a function can reach, and `canonical` writes each of
//! them in a form that comments, layout and the names of variables do not change. `reference` compares two such sets.

mod canonical;
mod canonical_texts;
mod dependencies;
mod reference;
mod rule_set;
#[cfg(test)]
mod tests;

pub(crate) use canonical_texts::canonical_texts;
pub(super) use dependencies::Subject;
pub(super) use reference::{Mismatch, Reference};
pub(super) use rule_set::RuleSet;
