//! The lazy matcher, which finds only as many matches as it needs to know the best.
//!
//! `matcher` has the algorithm. `join` runs join plans, `support` does truth maintenance, and the
//! other files are their data structures.

mod agenda;
mod agendas;
mod entry;
mod fired_set;
mod join;
mod matcher;
mod random_agenda;
mod rank;
mod restore;
mod store;
mod support;

pub(super) use matcher::LazyMatcher;
