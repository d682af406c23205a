//! Every move and fact that a game can have, which a learner needs in order to number them. Start with `analysis.rs`.

mod analysis;
mod public;
mod value_set;

pub use public::PossibleFacts;
