//! The compiler: from a syntax tree to a program that can run, in four stages.
//!
//! | Stage | Does | Gives |
//! | --- | --- | --- |
//! | `resolve` | builds the symbol table, and evaluates constants and types | a [`Model`] |
//! | `lower` | checks the types in each rule and function, and numbers its variables | the model's [`ir`] |
//! | `analyse` | finds what code reads and writes, and stratifies the derived kinds | [`Summaries`], strata |
//! | `emit` | plans the joins and writes register code | a [`Compiled`] program |
//!
//! The files beside this one hold the data that passes between the stages.
//!
//! [`resolve()`] runs the first three stages, and [`emit()`] the last. The stages interleave in one case:
//! a type may depend on a constant, and a constant is evaluated by lowering it, emitting it and running it.

mod analyse;
mod emit;
pub(crate) mod lower;
mod resolve;

mod board;
mod choice;
mod compiled;
mod game;
mod ids;
pub(crate) mod ir;
mod kind;
mod learners;
mod matcher;
mod model;
mod plan;
mod policy;
mod question;
mod rule_profile;
mod search;
mod strategy;
mod triggers;
mod view;
mod visit;

pub(crate) use analyse::effects::{self, all_actions};
pub(crate) use analyse::{Reads, Summaries};
pub(crate) use board::{AxisModel, BoardModel, Colour, Play, Show};
pub(crate) use compiled::{Compiled, OrderPart, Rule};
pub(crate) use emit::{Probe, emit};
pub(crate) use game::{GameModel, Stuck};
pub(crate) use ids::{HoistedId, ModuleId, PlanId, RuleId, WatchId};
pub(crate) use kind::{Class, Kind, Lifetime, Owner, SeenBy};
pub(crate) use learners::{EvolveModel, NetworkModel, UNIT_BLOCK};
pub use matcher::MatcherKind;
#[cfg(feature = "cli")]
pub(crate) use model::Constant;
pub use model::Parameter;
pub(crate) use model::{Callable, Inheritance, Model};
pub(crate) use plan::{Plan, ResumePoint, Watch};
pub(crate) use policy::{PolicyModel, Ties};
pub(crate) use question::Question;
#[cfg(feature = "cli")]
pub(crate) use resolve::partial::{Resolution, resolve_partly};
#[cfg(feature = "cli")]
pub(crate) use resolve::{EVOLVE_OPTIONS, NAMED_TYPES, NETWORK_OPTIONS};
pub(crate) use resolve::{resolve, resolver};
#[cfg(feature = "cli")]
pub(crate) use rule_profile::Cost;
pub(crate) use rule_profile::RuleProfile;
pub(crate) use search::{
    BySearchFunction, MAX_SEARCH_DEPTH, Method, SearchArgument, SearchFunction, SearchModel,
};
pub use strategy::Strategy;
pub(crate) use triggers::{Trigger, Triggers, hash_all};
pub(crate) use view::{Affected, Hoisted, HoistedRead, Summary, Threshold, View};
pub(crate) use visit::{Polarity, Visit, visit_all};
