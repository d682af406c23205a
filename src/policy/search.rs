//! A policy's `search`, which picks among the moves that its rules left open.

use std::sync::Arc;
use std::time::Instant;

use super::decision::MoveScores;
use super::runner::PolicyRunner;
use crate::compile::{Method, SearchModel, Ties};
use crate::engine::EventSink;
use crate::eval::Stream;
use crate::flat::{FlatState, declined};
use crate::game::{GameState, MachineState, Position};
use crate::search::alphabeta::{self, SearchGoal};
use crate::search::mcts::{self, RolloutPolicy};
use crate::search::{Budget, Objective, SearchResult, selective};
use crate::source::{Error, Result};

impl PolicyRunner {
    /// Runs the policy's search, if it has one and its rules have left the decision open.
    pub fn search(&mut self, position: &Position, move_scores: &mut MoveScores) -> Result<()> {
        let referee = Arc::clone(&self.referee);
        let policy = referee.policy();
        let Some(model) = &policy.search else { return Ok(()) };
        if position.is_over() || move_scores.is_decided() {
            return Ok(());
        }
        let candidates = shuffled_candidates(move_scores, policy.ties, &mut self.machine.random);
        let start = if self.scores_every_move { Some(Instant::now()) } else { None };
        let searched = self.search_among(model, position, &candidates, &move_scores.scores);
        let mut search_result = searched.map_err(|error| {
            let location = referee.program.code.sources.locate(model.span);
            error.with_note(format!("in the search at {location}"))
        })?;
        if let Some(start) = start {
            search_result.elapsed = start.elapsed();
        }
        move_scores.search_result = Some(search_result);
        Ok(())
    }

    /// Searches on compiled code, or on the register machine if that declines.
    fn search_among(
        &mut self,
        model: &SearchModel,
        position: &Position,
        candidates: &[usize],
        scores: &[f64],
    ) -> Result<SearchResult> {
        if candidates.len() == 1 && !self.scores_every_move {
            return Ok(SearchResult::new(model.method, candidates[0]));
        }
        let budget = Budget::new(model, &self.machine);
        if let Some(twin) = &self.search_twin
            && !self.scores_every_move
            && !self.is_audited()
            && let Some(searched) = twin.search(&self.machine, model, candidates, &budget)
        {
            return searched;
        }
        if let Some(search_result) = self.search_compiled(model, position, candidates, scores, &budget) {
            return Ok(search_result);
        }
        match model.method {
            Method::Mcts => self.search_by_mcts(model, position, candidates, budget),
            Method::AlphaBeta | Method::Expectimax | Method::Selective => {
                self.search_by_alphabeta(model, candidates, scores, budget)
            }
        }
    }

    /// Searches on the policy's own copy of the position, where its functions can read its facts.
    fn search_by_alphabeta(
        &mut self,
        model: &SearchModel,
        candidates: &[usize],
        scores: &[f64],
        budget: Budget,
    ) -> Result<SearchResult> {
        let config = self.alphabeta_config(model);
        let mut state = MachineState::for_search(&self.referee, &mut self.machine);
        if model.method == Method::Selective {
            return selective::search(&mut state, model, candidates, budget, config);
        }
        alphabeta::search(&mut state, model, candidates, scores, budget, config)
    }

    /// Searches on a copy of the real position, since MCTS calls none of the policy's functions.
    fn search_by_mcts(
        &mut self,
        model: &SearchModel,
        real: &Position,
        candidates: &[usize],
        budget: Budget,
    ) -> Result<SearchResult> {
        if self.is_audited() {
            return Err(Error::load(
                "a policy that searches by `mcts` cannot be audited, since it might play any move",
            ));
        }
        let seed = self.machine.random.seed();
        let config = mcts::Config {
            objective: Objective::of(&real.referee.program),
            calls_random: real.referee.calls_random,
            scores_every_move: self.scores_every_move,
            length: real.length_so_far(),
        };
        if let Some(player) = self.rollout_player.as_deref_mut() {
            // A policy reads the game's history, which only a `Position` keeps.
            let mut position = Position { sink: EventSink::default(), ..real.clone() };
            let policy: &mut dyn RolloutPolicy<Position> = player;
            return mcts::search(&mut position, model, candidates, seed, Some(policy), budget, config);
        }
        let mut machine = real.machine.clone();
        let mut state = MachineState::new(&real.referee, &mut machine);
        mcts::search(&mut state, model, candidates, seed, None, budget, config)
    }

    /// Searches on compiled code, from the position on the register machine where the rules have just run.
    fn search_compiled(
        &mut self,
        model: &SearchModel,
        real: &Position,
        candidates: &[usize],
        scores: &[f64],
        budget: &Budget,
    ) -> Option<SearchResult> {
        // An audit dictates the random draws, which only the register machine allows.
        let is_random = self.referee.calls_random || model.method == Method::Mcts;
        if self.plays_out_by_hook() || self.is_audited() && is_random {
            return None;
        }
        let referee = Arc::clone(&self.referee);
        let mut cache = std::mem::take(&mut self.compiled);
        let search_result = cache.attempt(&referee, |state| {
            if !state.has_search() {
                return Err(declined());
            }
            state.load_with_policy(&self.machine, real.history.len())?;
            state.begin_decision(real.turn(), self.machine.random.clone(), self.machine.look_ahead_seed);
            self.search_flat_state(state, model, candidates, scores, budget.clone())
        });
        self.compiled = cache;
        search_result
    }

    pub(super) fn search_flat_state(
        &mut self,
        state: &mut FlatState,
        model: &SearchModel,
        candidates: &[usize],
        scores: &[f64],
        budget: Budget,
    ) -> Result<SearchResult> {
        if model.method == Method::Selective {
            return selective::search(state, model, candidates, budget, self.alphabeta_config(model));
        }
        if model.method != Method::Mcts {
            return alphabeta::search(state, model, candidates, scores, budget, self.alphabeta_config(model));
        }
        let config = mcts::Config {
            objective: Objective::of(&self.referee.program),
            calls_random: self.referee.calls_random,
            scores_every_move: self.scores_every_move,
            length: state.length_so_far(),
        };
        let seed = state.random().seed();
        let policy =
            self.rollout_player.as_deref_mut().map(|player| player as &mut dyn RolloutPolicy<FlatState>);
        mcts::search(state, model, candidates, seed, policy, budget, config)
    }

    fn alphabeta_config(&self, model: &SearchModel) -> alphabeta::Config {
        let referee = &*self.referee;
        let objective = match model.evaluate {
            Some(_) => Objective::with_evaluation(&referee.program),
            None => Objective::of(&referee.program),
        };
        let wanted = if self.is_audited() && referee.policy().ties != Ties::First {
            SearchGoal::EveryTie
        } else if self.scores_every_move {
            SearchGoal::Values
        } else {
            SearchGoal::Move
        };
        alphabeta::Config {
            objective,
            calls_random: referee.calls_random,
            has_chance: referee.has_chance(),
            wanted,
        }
    }

    /// Whether its search plays random games with a game's hook, which is faster than compiled rules.
    pub(super) fn plays_out_by_hook(&self) -> bool {
        let is_mcts =
            self.referee.policy().search.as_ref().is_some_and(|search| search.method == Method::Mcts);
        is_mcts && self.rollout_player.is_none() && self.referee.twin.is_some()
    }

    pub(super) fn is_audited(&self) -> bool {
        self.machine.script.is_some()
    }
}

/// The moves to search, in the order that breaks ties: of equally good moves, the first here is played.
pub(super) fn shuffled_candidates(move_scores: &MoveScores, ties: Ties, random: &mut Stream) -> Vec<usize> {
    let mut candidates = move_scores.candidates();
    if ties == Ties::Random {
        for index in (1..candidates.len()).rev() {
            candidates.swap(index, random.below(index + 1));
        }
    }
    candidates
}
