//! From a syntax tree to a program that can run.
//!
//! 1. `declare` and `lower` resolve names and check types, giving a [`Model`].
//! 2. `reads` and `strata` work out what depends on what.
//! 3. `emit` plans the joins and writes the code, giving a [`Compiled`] program.

mod board;
mod compiled;
mod constants;
mod data;
mod declare;
mod effects;
mod emit;
mod feeds;
mod game;
mod gauge;
pub(crate) mod ir;
mod learners;
pub(crate) mod lint;
mod lower;
mod model;
mod options;
mod question;
mod reads;
mod resolver;
mod search;
mod signatures;
mod strata;
mod strategy;
mod test;
mod triggers;
mod visit;

pub(crate) use board::{AxisModel, BoardModel, Colour, Play, Show};
pub use compiled::Matcher;
pub(crate) use compiled::{Compiled, OrderPart, Plan, PlanId, Rule, RuleId, Stop, Watch, WatchId};
pub(crate) use data::{Export, as_facts, import_fact, import_value, read_facts, read_placed_facts};
pub(crate) use effects::all_actions;
pub(crate) use emit::Probe;
pub(crate) use emit::program as emit;
pub(crate) use gauge::{Cost, Gauge};
pub(crate) use learners::{EvolveModel, NetworkModel, UNIT_BLOCK};
pub use model::Parameter;
pub(crate) use model::{Callable, GameModel, Model, PolicyModel, Stuck, Ties};
pub(crate) use question::Question;
pub(crate) use reads::{Reads, Summaries};
pub(crate) use search::{DEEPEST_SEARCH, Method, SearchModel, Width};
pub use strategy::Strategy;
pub(crate) use test::{Claim, Expectation, Score, Test};
pub(crate) use triggers::{Trigger, hash_all};
pub(crate) use visit::{Polarity, Visit, visit_all};

use crate::error::Result;
use crate::memory::Owner;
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
