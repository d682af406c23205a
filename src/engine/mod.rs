//! The recognise-act cycle. This layer knows no game.
//!
//! A [`Cycle`] asks a matcher for the best activation, fires it, and tells the matcher what
//! changed. `naive` is the definition of matching, and `lazy` is the fast way to the same firings.

mod activation;
mod audience;
mod conflict;
mod cycle;
mod event;
mod firing;
mod lazy;
mod meter;
mod naive;
mod options;
mod prompt;
mod public;
mod runaway;
mod standing;

pub(crate) use activation::{Activation, Registers};
pub(crate) use audience::{Audience, AudienceAhead, Listener};
pub(crate) use conflict::{ConflictSet, Contender, Waiting};
pub(crate) use cycle::Cycle;
pub(crate) use event::Utterance;
pub use event::{Change, Event, Firing};
pub(crate) use firing::{act, all_matches, bindings, first_match, run_init, search, too_many_matches};
pub(crate) use meter::run_metered;
pub use options::Options;
pub use prompt::Prompt;
pub use public::{Engine, Program, Stop};
pub(crate) use runaway::{LONG_RUN, Runaway};
pub(crate) use standing::Ground;
