//! A policy's `search`, which picks among the moves that its rules left open.

use std::sync::Arc;

use web_time::Instant;

use super::decision::MoveScores;
use super::depth_first::DepthFirst;
use super::guide::MachineGuide;
use super::runner::PolicyRunner;
use crate::compile::{Method, SearchFunction, SearchModel, Ties};
use crate::engine::EventSink;
use crate::eval::Stream;
use crate::flat::{FlatState, declined};
use crate::game::{GameState, MachineState, Position};
use crate::search::alphabeta::{self, SearchGoal};
use crate::search::mcts::{self, Guide, OwnFunctions, RolloutPolicy};
use crate::search::{Budget, Objective, SearchResult};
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
        let mut start = None;
        if self.scores_every_move {
            // Compiling is no part of the search's time.
            if !self.plays_out_by_hook() {
                self.compiled.attempt(&referee, |_| Ok(()));
            }
            start = Some(Instant::now());
        }
        let kept = (self.kept_table.clone(), self.kept_tree.clone());
        let searched = self.search_among(model, position, &candidates, &move_scores.scores);
        // An only move is searched just to explain it, which must not change the later decisions.
        if candidates.len() == 1 {
            (self.kept_table, self.kept_tree) = kept;
        }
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
        self.check_audit(model)?;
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
        if model.method == Method::Mcts {
            return self.search_by_mcts(model, position, candidates, budget);
        }
        // The policy's own copy of the position is where its functions can read its facts.
        let config = self.alphabeta_config(model);
        // On a guess, `after` has nothing more to guess.
        let completion = self.machine.completion.take();
        let guesses = self.guesses.as_deref().map(|guesses| (guesses, self.machine.look_ahead_seed));
        let task = DepthFirst { model, candidates, rule_scores: scores, config, guesses };
        let mut state = MachineState::for_search(&self.referee, &mut self.machine);
        let searched = task.search(&mut state, budget, &mut self.kept_table);
        self.machine.completion = completion;
        searched
    }

    /// An audit must know every move that a policy might play in a position.
    fn check_audit(&self, model: &SearchModel) -> Result<()> {
        let reason = match model.method {
            _ if !self.is_audited() => return Ok(()),
            Method::Mcts => "`mcts` cannot be audited, since it might play any move",
            Method::Pvs if model.reuses || self.referee.policy().ties != Ties::First => {
                "`pvs` can be audited only with `reuse: false` and `ties first`"
            }
            _ => return Ok(()),
        };
        Err(Error::load(format!("a policy that searches by {reason}")))
    }

    /// Searches on a copy of the real position, or of what the player sees of it.
    fn search_by_mcts(
        &mut self,
        model: &SearchModel,
        real: &Position,
        candidates: &[usize],
        budget: Budget,
    ) -> Result<SearchResult> {
        let seed = self.machine.random.seed();
        let config = mcts::Config {
            objective: Objective::of(&real.referee.program),
            calls_random: real.referee.calls_random,
            scores_every_move: self.scores_every_move,
            length: real.length_so_far(),
        };
        let mut guide = None;
        if is_guided(model) {
            guide = Some(MachineGuide { runner: self.clone(), seat: real.turn() });
        }
        let kept = self.kept_tree.as_ref();
        let guesses = self.guesses.as_deref();
        let mut position = match guesses {
            Some(_) => real.for_guesses(),
            None => Position { sink: EventSink::default(), ..real.clone() },
        };
        let (search_result, kept) = if self.rollout_player.is_some() || guide.is_some() {
            // A policy reads the game's history, which only a `Position` keeps.
            let policy =
                self.rollout_player.as_deref_mut().map(|player| player as &mut dyn RolloutPolicy<Position>);
            let guide = guide.as_mut().map(|guide| guide as &mut dyn Guide<Position>);
            let task = mcts::Task { candidates, seed, policy, guide, kept, guesses };
            mcts::search(&mut position, model, task, budget, config)?
        } else {
            let mut state = MachineState::new(&real.referee, &mut position.machine);
            let task = mcts::Task { candidates, seed, policy: None, guide: None, kept, guesses };
            mcts::search(&mut state, model, task, budget, config)?
        };
        self.kept_tree = kept;
        Ok(search_result)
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
        if model.method != Method::Mcts {
            let config = self.alphabeta_config(model);
            let guesses = self.guesses.as_deref().map(|guesses| (guesses, state.decision_seed()));
            let task = DepthFirst { model, candidates, rule_scores: scores, config, guesses };
            return task.search(state, budget, &mut self.kept_table);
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
        let mut own_functions = OwnFunctions;
        let guide =
            if is_guided(model) { Some(&mut own_functions as &mut dyn Guide<FlatState>) } else { None };
        let guesses = self.guesses.as_deref();
        let task = mcts::Task { candidates, seed, policy, guide, kept: self.kept_tree.as_ref(), guesses };
        let (search_result, kept) = mcts::search(state, model, task, budget, config)?;
        self.kept_tree = kept;
        Ok(search_result)
    }

    fn alphabeta_config(&self, model: &SearchModel) -> alphabeta::Config {
        let referee = &*self.referee;
        let objective = match model.function(SearchFunction::Evaluate) {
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
        let Some(search) = &self.referee.policy().search else { return false };
        let is_plain_mcts = search.method == Method::Mcts && !is_guided(search);
        is_plain_mcts && self.rollout_player.is_none() && self.referee.twin.is_some()
    }

    pub(super) fn is_audited(&self) -> bool {
        self.machine.script.is_some()
    }
}

/// Whether MCTS calls any of the policy's functions.
fn is_guided(model: &SearchModel) -> bool {
    model.has(SearchFunction::Evaluate) || model.has(SearchFunction::Prior)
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
