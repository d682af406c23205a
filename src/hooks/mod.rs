//! Hooks: Rust twins of functions, games and learners, which `native "name"` asks for.
//!
//! The rules are the definition, and a twin only gives their results sooner. So each [`Hook`] names the rules that
//! its Rust follows, its *reference*, and is used only if the loaded rules say the same.
//!
//! - `binding` finds the hook that each `native` names, and attaches its twin or explains why it cannot.
//! - `check` compares the loaded rules with a reference.
//! - `public` has the hooks that an embedding program writes, and `host` its functions and actions that are no twins.
//! - `drop7` and `gomoku` have the bundled ones.

mod binding;
mod bundled;
mod check;
mod drop7;
mod gomoku;
mod hook;
mod host;
mod public;
#[cfg(all(test, feature = "cli"))]
mod tests;

pub(crate) use binding::{Hooks, slow_under_limit};
pub(crate) use check::canonical_texts;
pub use hook::Hook;
pub(crate) use host::Host;
pub use public::{Context, GameHook, Turn};
