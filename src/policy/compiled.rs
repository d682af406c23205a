//! Decisions on compiled code. Wherever that declines, the register machine decides afresh.

use std::sync::Arc;
use std::time::Duration;

use super::search::{alphabeta_flags, shuffled_candidates};
use super::{MoveScores, Player, Policy, PolicyRunner};
use crate::compile::{Method, SearchModel, Strategy};
use crate::eval::Stream;
use crate::flat::{FlatState, declined};
use crate::game::seeds::decision_streams;
use crate::game::{GameState, Moves, Pick, Picker, Position};
use crate::search::mcts::{self, Guide};
use crate::search::{Aim, Budget, Findings, alphabeta};
use crate::source::Result;

/// Where a decision gets its position.
pub(super) enum Source<'s> {
    Position(&'s Position),
    State(&'s mut FlatState),
}

impl Player {
    /// Whether compiled code may stand in for its rules, so far as can be told without compiling them.
    pub(crate) fn may_be_compiled(&self) -> bool {
        let is_heard = self.sink.is_watching() || self.sink.ahead.is_some();
        let is_plain = |runner: &PolicyRunner| {
            runner.strategy == Strategy::Order
                && !runner.is_thorough
                && !runner.is_audited()
                && !runner.plays_out_by_hook()
        };
        self.policy.external.is_none() && !is_heard && self.runner.as_deref().is_none_or(is_plain)
    }

    /// One run of its rules and its search, at a position with `count` legal moves.
    /// `None` declines, and leaves the player as it was.
    pub(super) fn think_compiled(
        &mut self,
        mut source: Source,
        seat: usize,
        count: usize,
    ) -> Option<MoveScores> {
        if !self.may_be_compiled() {
            return None;
        }
        let runner = self.runner.as_deref_mut()?;
        runner.start_clock();
        let referee = Arc::clone(&runner.referee);
        let mut random = self.random.clone();
        let (for_rules, decision_seed) = decision_streams(&mut random);
        let mut cache = std::mem::take(&mut runner.compiled);
        let move_scores = cache.attempt(&referee, |state| {
            if !state.has_rules() || !state.has_search() {
                return Err(declined());
            }
            match &mut source {
                Source::Position(position) => state.load_position(position)?,
                Source::State(other) => state.load_state(other)?,
            }
            state.load_own_facts(&runner.machine)?;
            state.begin_decision(seat, for_rules.clone(), decision_seed);
            let mut move_scores = MoveScores::from(state.run_rules(count)?);
            let mut printed = std::mem::take(state.printed());
            if let Some(model) =
                referee.policy().search.as_ref().filter(|_| count > 0 && !move_scores.is_decided())
            {
                let candidates = shuffled_candidates(&move_scores, referee.policy().ties, state.random());
                move_scores.findings = Some(match candidates[..] {
                    [only] => Findings::of(model.method, only),
                    _ => runner.search_on(
                        state,
                        model,
                        &candidates,
                        &move_scores.scores,
                        Budget::new(model, &runner.machine),
                    )?,
                });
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

    /// Decides at a compiled position. An error only means that it declines.
    #[inline]
    pub(crate) fn pick_compiled(&mut self, state: &mut FlatState, count: usize) -> Result<Pick> {
        let Some(ties) = self.runner.as_ref().map(|runner| runner.referee.policy().ties) else {
            return Ok(Pick::Move(self.random.below(count)));
        };
        let seat = state.turn();
        let move_scores = self.think_compiled(Source::State(state), seat, count).ok_or_else(declined)?;
        Ok(move_scores.pick(ties, &mut self.random).map_or(Pick::Resign, Pick::Move))
    }

    /// Runs the rules on a final position that is compiled. An error only means that it declines.
    pub(crate) fn finish_compiled(&mut self, state: &mut FlatState, seat: usize) -> Result<()> {
        if self.runner.is_some() {
            self.think_compiled(Source::State(state), seat, 0).ok_or_else(declined)?;
        }
        Ok(())
    }

    /// Whether every decision of its own is sure to need the register machine.
    pub(crate) fn needs_machine(&mut self) -> bool {
        let is_compiled = |runner: &mut PolicyRunner| {
            runner.compiled.attempt(&runner.referee, |state| Ok(state.has_rules() && state.has_search()))
                == Some(true)
        };
        !self.may_be_compiled() || !self.runner.as_deref_mut().is_none_or(is_compiled)
    }
}

impl Policy {
    /// Whether compiled code runs out of fuel, stack or room in a short decision here.
    pub(crate) fn meets_a_limit_at(&self, position: &Position) -> bool {
        let Ok(mut player) = Player::new(self, position) else { return false };
        player.set_time(Some(Duration::from_millis(20)));
        let move_scores =
            player.think_compiled(Source::Position(position), position.turn(), position.legal.list.len());
        move_scores.is_none() && player.runner.is_some_and(|runner| runner.compiled.has_met_a_limit())
    }
}

impl PolicyRunner {
    /// A game's hook plays random games faster than compiled rules do.
    fn plays_out_by_hook(&self) -> bool {
        let is_mcts =
            self.referee.policy().search.as_ref().is_some_and(|search| search.method == Method::Mcts);
        is_mcts && self.guide.is_none() && self.referee.twin.is_some()
    }

    /// Compiles now, so that no timed decision has to.
    pub(super) fn prepare(&mut self) {
        self.compiled.attempt(&self.referee, |state| {
            state.make_machine_code();
            Ok(())
        });
        if let Some(guide) = self.guide.as_mut().and_then(|guide| guide.runner.as_mut()) {
            guide.prepare();
        }
    }

    /// Searches from the position on its machine, where its rules have just run.
    pub(super) fn search_compiled(
        &mut self,
        model: &SearchModel,
        real: &Position,
        candidates: &[usize],
        scores: &[f64],
        budget: &Budget,
    ) -> Option<Findings> {
        if self.plays_out_by_hook()
            || self.is_audited() && (self.referee.draws || model.method == Method::Mcts)
        {
            return None;
        }
        let referee = Arc::clone(&self.referee);
        let mut cache = std::mem::take(&mut self.compiled);
        let findings = cache.attempt(&referee, |state| {
            if !state.has_search() {
                return Err(declined());
            }
            state.load_with_policy(&self.machine, real.history.len())?;
            state.begin_decision(real.turn(), self.machine.random.clone(), self.machine.look_ahead_seed);
            self.search_on(state, model, candidates, scores, budget.clone())
        });
        self.compiled = cache;
        findings
    }

    fn search_on(
        &mut self,
        state: &mut FlatState,
        model: &SearchModel,
        candidates: &[usize],
        scores: &[f64],
        budget: Budget,
    ) -> Result<Findings> {
        if model.method != Method::Mcts {
            return alphabeta::search(state, model, candidates, scores, budget, alphabeta_flags(self, model));
        }
        let flags = mcts::Flags {
            aim: Aim::of(&self.referee.program, false),
            draws: self.referee.draws,
            is_thorough: self.is_thorough,
            length: state.length_so_far(),
        };
        let seed = state.random().seed();
        let guide = self.guide.as_deref_mut().map(|guide| guide as &mut dyn Guide<FlatState>);
        mcts::search(state, model, candidates, seed, guide, budget, flags)
    }
}

/// As a guide, a player plays every seat, and what it prints is dropped.
impl Picker<FlatState> for Player {
    fn pick(&mut self, state: &mut FlatState, moves: &Moves<i64>) -> Result<Pick> {
        let pick = self.pick_compiled(state, moves.list.len())?;
        self.sink.printed.clear();
        Ok(pick)
    }
}

impl Guide<FlatState> for Player {
    fn begin(&mut self, _: &mut FlatState, random: Stream) -> Result<()> {
        self.random = random;
        Ok(())
    }
}
