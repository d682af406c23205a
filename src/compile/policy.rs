//! What a policy declares, besides its facts, functions and rules.

use super::learners::{EvolveModel, NetworkModel};
use super::search::SearchModel;
use crate::value::KindId;

/// A `policy for` declaration. The fields from `me` on are the kinds of its built-in facts.
#[derive(Clone)]
pub(crate) struct PolicyModel {
    pub doc: String,
    pub is_for_any: bool,
    pub ties: Ties,
    pub search: Option<SearchModel>,
    pub evolve: Option<EvolveModel>,
    pub network: Option<NetworkModel>,
    /// Whether it looks ahead in a game that hides anything, and so needs guesses.
    pub needs_guesses: bool,
    pub me: KindId,
    pub legal: KindId,
    pub played: KindId,
    pub odds: KindId,
}

/// How a policy picks among moves that have the same score.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ties {
    First,
    Random,
}
