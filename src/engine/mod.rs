//! The recognise-act cycle.
//!
//! A [`Cycle`] asks a [`Matcher`](matcher::Matcher) for the best activation, fires it, and tells the
//! matcher what changed. `naive` is the definition of matching, and `lazy` is the fast way to the same firings.

mod activation;
mod any_matcher;
mod asking;
mod bindings;
mod births;
mod conflict;
mod cycle;
mod event;
mod event_sink;
mod firing;
mod firing_limit;
mod focus;
mod lazy;
mod match_history;
mod matcher;
mod naive;
mod options;
mod pattern;
mod profiler;
mod prompt;
mod public;
mod queries;
mod reading;
#[cfg(feature = "cli")]
mod signal;
mod signature;
mod sort_key;

pub(crate) use activation::{Activation, Identity, Registers};
pub(crate) use bindings::bindings;
pub(crate) use births::Births;
pub(crate) use conflict::{AgendaEntry, ConflictSet, Waiting};
pub(crate) use cycle::Cycle;
pub use event::{Change, Event, Firing};
pub(crate) use event_sink::{EventSink, Listener, LookAheadSinks};
pub(crate) use firing::{act, all_matches, first_match, run_init, search, too_many_matches};
pub(crate) use firing_limit::FiringLimit;
#[cfg(feature = "cli")]
pub(crate) use firing_limit::LONG_RUN;
pub(crate) use focus::FocusStack;
pub(crate) use match_history::{Fired, MatchHistory};
pub use options::Options;
pub use pattern::Pattern;
pub(crate) use profiler::run_profiled;
pub use prompt::Prompt;
pub use public::{Engine, Program, Stop};
pub(crate) use queries::{Queries, call_function};
#[cfg(feature = "cli")]
pub(crate) use signal::Signal;
pub use signature::{Field, Signature, ValueType};
pub(crate) use sort_key::Criterion;
