//! Decisions on compiled code. Whenever compiled code declines, the register machine decides afresh.

use std::sync::Arc;
#[cfg(feature = "cli")]
use std::time::Duration;

use super::decision::MoveScores;
use super::player::Player;
#[cfg(feature = "cli")]
use super::public::Policy;
use super::search::shuffled_candidates;
use crate::compile::Strategy;
use crate::flat::{FlatState, declined};
use crate::game::seeds::decision_streams;
use crate::game::{GameState, Guesses, Nature, Pick, Position};
use crate::search::{Budget, SearchResult};
use crate::source::Result;

/// Where a decision gets its position from.
enum Origin<'s> {
    Position(&'s Position),
    State(&'s mut FlatState),
}

impl Player {
    /// Whether compiled code may stand in for its rules, so far as can be told without compiling them.
    fn may_be_compiled(&self) -> bool {
        let is_traced = self.sink.is_watching() || self.sink.ahead.is_some();
        if is_traced || self.policy.external.is_some() || self.policy.agent.is_some() {
            return false;
        }
        let Some(runner) = &self.runner else { return true };
        runner.strategy == Strategy::Order
            && !runner.scores_every_move
            && !runner.is_audited()
            && !runner.plays_out_by_hook()
    }

    /// Whether each of its decisions is sure to need a position on the register machine.
    pub(crate) fn needs_machine(&mut self) -> bool {
        if !self.may_be_compiled() {
            return true;
        }
        let Some(runner) = self.runner.as_deref_mut() else { return false };
        // Guesses come from the game's history, which only a `Position` keeps.
        if runner.referee.policy().needs_guesses {
            return true;
        }
        let has_code =
            runner.compiled.attempt(&runner.referee, |state| Ok(state.has_rules() && state.has_search()));
        has_code != Some(true)
    }

    /// One run of its rules and its search. `None` if compiled code declines, which leaves the player as it was.
    pub(super) fn score_moves_compiled(&mut self, position: &Position, seat: usize) -> Option<MoveScores> {
        self.score_moves_from(Origin::Position(position), seat, position.legal.list.len())
    }

    /// Decides at a compiled position with `count` legal moves. An error only means that compiled code declines.
    #[inline]
    pub(crate) fn pick_compiled(&mut self, state: &mut FlatState, count: usize) -> Result<Pick> {
        let Some(runner) = &self.runner else { return Ok(Pick::Move(self.random.below(count))) };
        let ties = runner.referee.policy().ties;
        let seat = state.turn();
        let move_scores = self.score_moves_from(Origin::State(state), seat, count).ok_or_else(declined)?;
        Ok(move_scores.pick(ties, &mut self.random).map_or(Pick::Resign, Pick::Move))
    }

    /// Runs the rules on a compiled final position. An error only means that compiled code declines.
    pub(crate) fn finish_compiled(&mut self, state: &mut FlatState, seat: usize) -> Result<()> {
        if self.runner.is_some() {
            self.score_moves_from(Origin::State(state), seat, 0).ok_or_else(declined)?;
        }
        Ok(())
    }

    /// `count` is the number of legal moves. A cancelled player declines, and the register machine reports why.
    fn score_moves_from(&mut self, mut origin: Origin, seat: usize, count: usize) -> Option<MoveScores> {
        if !self.may_be_compiled() || self.is_cancelled() {
            return None;
        }
        let runner = self.runner.as_deref_mut()?;
        runner.start_clock();
        let referee = Arc::clone(&runner.referee);
        match origin {
            Origin::Position(position) if position.nature == Nature::View => return None,
            Origin::Position(position) => runner.update_guesses(position, Some(seat)).ok()?,
            Origin::State(_) if referee.policy().needs_guesses => return None,
            Origin::State(_) if referee.hides_anything() => runner.guesses = Some(Guesses::none()),
            Origin::State(_) => {}
        }
        let mut random = self.random.clone();
        let (rules_stream, look_ahead_seed) = decision_streams(&mut random);
        let mut cache = std::mem::take(&mut runner.compiled);
        let move_scores = cache.attempt(&referee, |state| {
            if !state.has_rules() || !state.has_search() {
                return Err(declined());
            }
            match &mut origin {
                Origin::Position(position) => state.load_position(position)?,
                Origin::State(other) => state.load_state(other)?,
            }
            state.load_own_facts(&runner.machine)?;
            state.begin_decision(seat, rules_stream.clone(), look_ahead_seed);
            let mut move_scores = MoveScores::from(state.run_rules(seat, count, runner.guesses.clone())?);
            let mut printed = std::mem::take(state.printed());
            let policy = referee.policy();
            if let Some(model) = &policy.search
                && count > 0
                && !move_scores.is_decided()
            {
                let candidates = shuffled_candidates(&move_scores, policy.ties, state.random());
                let search_result = if let [only] = candidates[..] {
                    SearchResult::new(model.method, only)
                } else {
                    let budget = Budget::new(model, &runner.machine);
                    runner.search_flat_state(state, model, &candidates, &move_scores.scores, budget)?
                };
                move_scores.search_result = Some(search_result);
            }
            self.sink.printed.append(&mut printed);
            Ok(move_scores)
        });
        runner.compiled = cache;
        if move_scores.is_some() {
            self.random = random;
        }
        runner.is_clock_running = move_scores.is_none();
        move_scores
    }
}

#[cfg(feature = "cli")]
impl Policy {
    /// Whether compiled code runs out of fuel, stack or memory in a short decision at this position.
    pub(crate) fn meets_a_limit_at(&self, position: &Position) -> bool {
        let Ok(mut player) = Player::new(self, position) else { return false };
        player.set_time(Some(Duration::from_millis(20)));
        let has_declined = player.score_moves_compiled(position, position.turn()).is_none();
        has_declined && player.runner.is_some_and(|runner| runner.compiled.has_met_a_limit())
    }
}
