//! The lazy matcher, which finds only as many matches as it needs to know the best.
//!
//! `matcher` has the algorithm. `join` runs join plans, `support` does truth maintenance, and `hoisted`,
//! `views` and `view` follow aggregates. The other files are their data structures.

mod agenda;
mod agendas;
mod entry;
mod fired_set;
mod groups;
mod hoisted;
mod join;
mod known_values;
mod matcher;
mod random_agenda;
mod rank;
mod restore;
mod store;
mod support;
mod support_ranks;
mod view;
mod views;
mod work_list;

pub(super) use matcher::LazyMatcher;
