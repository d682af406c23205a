//! The second stage: from the syntax of one rule, function or constant to the IR.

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
mod patterns;
mod queries;
mod scope;
mod typing;
mod variables;

pub(crate) use lowerer::Lowerer;
pub(super) use typing::type_of;
