//! Tunes the numbers in a policy by play.
//!
//! `request.rs` reads what is to be varied, and `space.rs` finds those numbers in the policy. `strategy.rs` proposes
//! values for them, `listing.rs` writes each set of values as a policy, and `trials.rs` has those play. `tuning.rs`
//! puts the steps together, and `unseen.rs` judges the result.

mod checkpoint;
mod listing;
mod plan;
mod request;
mod space;
mod strategy;
mod trials;
mod tuning;
mod unseen;

pub(crate) use request::Request;
pub(crate) use space::Space;
pub(crate) use trials::Trials;
pub(crate) use tuning::{Generation, Tuning};
pub(crate) use unseen::Comparison;
