//! Starts any search but `mcts`.

use crate::compile::{Method, SearchModel};
use crate::game::{Guesses, SearchState};
use crate::search::alphabeta::{self, SearchGoal};
use crate::search::{Budget, SearchResult, determinised, pvs, selective};
use crate::source::Result;

pub(super) struct DepthFirst<'a> {
    pub model: &'a SearchModel,
    pub candidates: &'a [usize],
    pub rule_scores: &'a [f64],
    pub config: alphabeta::Config,
    /// In a game that hides anything: the guesses, and the seed that draws from them.
    pub guesses: Option<(&'a Guesses, u64)>,
}

impl DepthFirst<'_> {
    /// `kept` changes only if the search succeeds.
    pub fn search<S: SearchState>(
        &self,
        state: &mut S,
        budget: Budget,
        kept: &mut Option<pvs::KeptTable>,
    ) -> Result<SearchResult> {
        let Self { model, candidates, .. } = *self;
        let Some((guesses, decision_seed)) = self.guesses else {
            return self.search_position(state, candidates, budget, kept);
        };
        let task = determinised::Task { model, candidates, guesses, decision_seed };
        determinised::search(state, &task, &budget, |state, candidates, budget| {
            self.search_position(state, candidates, budget, &mut None)
        })
    }

    fn search_position<S: SearchState>(
        &self,
        state: &mut S,
        candidates: &[usize],
        budget: Budget,
        kept: &mut Option<pvs::KeptTable>,
    ) -> Result<SearchResult> {
        let Self { model, rule_scores, config, .. } = *self;
        if model.method == Method::Selective {
            return selective::search(state, model, candidates, budget, config);
        }
        if model.method != Method::Pvs {
            return alphabeta::search(state, model, candidates, rule_scores, budget, config);
        }
        let scores_every_move = config.wanted == SearchGoal::Values;
        let task = pvs::Task { candidates, rule_scores, kept: kept.as_ref(), scores_every_move };
        let (search_result, table) = pvs::search(state, model, &task, budget)?;
        *kept = table;
        Ok(search_result)
    }
}
