//! From a syntax tree to a program that can run.
//!
//! 1. `declare` and `lower` resolve names and check types, giving a [`Model`].
//! 2. `reads` and `strata` work out what depends on what.
//! 3. `emit` plans the joins and writes the code, giving a [`Compiled`] program.

mod board;
mod compiled;
mod constants;
mod declare;
pub(crate) mod effects;
mod emit;
mod feeds;
mod game;
pub(crate) mod ir;
mod kind;
mod learners;
pub(crate) mod lower;
mod model;
mod options;
mod question;
mod reads;
pub(crate) mod resolver;
mod rule_profile;
mod search;
mod signatures;
mod strata;
mod strategy;
mod triggers;
mod visit;

pub(crate) use board::{AxisModel, BoardModel, Colour, Play, Show};
pub use compiled::Matcher;
pub(crate) use compiled::{Compiled, OrderPart, Plan, PlanId, Rule, RuleId, Stop, Watch, WatchId};
pub(crate) use effects::all_actions;
pub(crate) use emit::{Probe, program as emit};
pub(crate) use kind::{Class, Kind, Lasts, Owner};
pub(crate) use learners::{EvolveModel, NetworkModel, UNIT_BLOCK};
pub use model::Parameter;
pub(crate) use model::{Callable, GameModel, Model, PolicyModel, Stuck, Ties};
pub(crate) use question::Question;
pub(crate) use reads::{Reads, Summaries};
pub(crate) use rule_profile::{Cost, RuleProfile};
pub(crate) use search::{DEEPEST_SEARCH, Method, SearchModel, Width};
pub use strategy::Strategy;
pub(crate) use triggers::{Trigger, hash_all};
pub(crate) use visit::{Polarity, Visit, visit_all};

use crate::source::Result;
use crate::syntax::ast::Declaration;

/// Adds a file's declarations to `model`, which is empty, or for a policy is its game's.
pub(crate) fn resolve(
    model: Model,
    owner: Owner,
    declarations: &[Declaration],
    settings: &[(String, String)],
) -> Result<Model> {
    let mut resolver = resolver::Resolver::new(model, owner, settings);
    resolver.resolve(declarations);
    resolver.finish()
}
