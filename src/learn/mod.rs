//! Policies that are learnt: by genetic programming, as a value network, or by tuning. This layer knows no particular game.
//!
//! A `LearnerSpec` is a policy file that declares what a learner may use. The learners run its functions and queries
//! as they are written, or through a hook's twin, which gives the same results.
//! Only the command line learns. Without it, all that is left is what a trained network needs to play.

#[cfg(feature = "cli")]
mod checkpoint;
#[cfg(feature = "cli")]
pub(crate) mod evolve;
#[cfg(feature = "cli")]
mod listing;
pub(crate) mod network;
#[cfg(feature = "cli")]
mod parallel;
#[cfg(feature = "cli")]
mod player;
#[cfg(feature = "cli")]
mod spec;
#[cfg(feature = "cli")]
pub(crate) mod tune;
mod twins;

#[cfg(feature = "cli")]
pub(crate) use spec::LearnerSpec;
pub(crate) use twins::Twins;
