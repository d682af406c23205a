//! Compiles games and policies to flat code: integer instructions over one array.
//!
//! `layout` decides where each fact is kept, `lower` turns the rules into `code` by partial evaluation,
//! and `run` interprets that or makes machine code of it. A [`FlatState`] is a position that runs it.
//!
//! Flat code never reports an error. At an error, a limit or a failed guess it *declines*, and its caller
//! does the whole job again on the register machine, which is the definition of what the rules mean.

mod backend;
mod code;
mod compiler;
mod digest;
mod graph;
mod guesses;
mod hash;
mod layout;
mod lower;
mod program;
mod run;
mod search_state;
mod service;
mod state;
#[cfg(all(test, feature = "cli"))]
mod tests;
mod transfer;
#[cfg(feature = "cli")]
mod trial;
mod twin;
mod visibility;

pub(crate) use backend::Backend;
pub(crate) use compiler::{Compiler, StateCache};
pub(crate) use state::{FlatState, PolicyOutput, declined};
#[cfg(feature = "cli")]
pub(crate) use trial::{game_meets_a_limit, trial_start};
