//! The lazy matcher, which finds only as many matches as it needs to know the best.
//!
//! `matcher` has the algorithm. `search` runs join plans, `support` does truth maintenance, and the
//! other files are their data structures.

mod agenda;
mod entry;
mod matcher;
mod random_agenda;
mod rank;
mod search;
mod store;
mod support;

pub(super) use matcher::LazyMatcher;
