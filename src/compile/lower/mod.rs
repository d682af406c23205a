//! The second stage: from the syntax of one rule, function or constant to the IR.

mod action_calls;
mod actions;
mod aggregates;
mod arguments;
mod board;
mod builtins;
mod calls;
mod conditions;
mod declarations;
mod expressions;
mod focus;
mod lowerer;
mod named_actions;
mod patterns;
mod queries;
mod scope;
mod shapes;
mod text;
mod typing;
mod variables;

#[cfg(all(test, feature = "cli"))]
pub(crate) use builtins::builtin_names;
pub(crate) use lowerer::Lowerer;
pub(super) use typing::type_of;
