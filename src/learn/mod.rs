//! Policies that are learnt: by genetic programming, or as a value network. This layer knows no particular game.
//!
//! A [`LearnerSpec`] is a policy file that declares what a learner may use. The learners run its functions and queries
//! as they are written, or through a hook's twin, which gives the same results.

mod checksum;
pub(crate) mod evolve;
mod listing;
pub(crate) mod network;
mod player;
mod spec;

pub(crate) use spec::{LearnerSpec, Twins};
