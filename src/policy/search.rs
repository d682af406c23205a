//! A policy's `search`, which picks among the moves that its rules left open.

use std::sync::Arc;
use std::time::Instant;

use super::{MoveScores, Player, PolicyRunner};
use crate::compile::{Method, SearchModel, Ties};
use crate::engine::EventSink;
use crate::eval::Stream;
use crate::game::{MachineState, Moves, Pick, Picker, Position};
use crate::search::alphabeta::{self, Wanted};
use crate::search::mcts::{self, Guide};
use crate::search::{Aim, Budget, Findings};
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
        let budget = Budget::new(model, &self.machine);
        let start: Option<Instant> = self.is_thorough.then(Instant::now);
        let findings = match model.method {
            _ if candidates.len() == 1 && !self.is_thorough => Ok(Findings::of(model.method, candidates[0])),
            _ if let Some(findings) =
                self.search_compiled(model, position, &candidates, &move_scores.scores, &budget) =>
            {
                Ok(findings)
            }
            Method::Mcts => self.search_by_mcts(model, position, &candidates, budget),
            Method::AlphaBeta | Method::Expectimax => {
                self.search_by_alphabeta(model, &candidates, &move_scores.scores, budget)
            }
        };
        let mut findings = findings.map_err(|error| {
            let place = referee.program.code.sources.locate(model.span);
            error.with_note(format!("in the search at {place}"))
        })?;
        if let Some(start) = start {
            findings.elapsed = start.elapsed();
        }
        move_scores.findings = Some(findings);
        Ok(())
    }

    /// Searches on the policy's own copy of the position, where its functions can read its facts.
    fn search_by_alphabeta(
        &mut self,
        model: &SearchModel,
        candidates: &[usize],
        scores: &[f64],
        budget: Budget,
    ) -> Result<Findings> {
        let flags = alphabeta_flags(self, model);
        let mut state = MachineState::for_search(&self.referee, &mut self.machine);
        alphabeta::search(&mut state, model, candidates, scores, budget, flags)
    }

    /// Searches on a copy of the real position, since it calls none of the policy's functions.
    fn search_by_mcts(
        &mut self,
        model: &SearchModel,
        real: &Position,
        candidates: &[usize],
        budget: Budget,
    ) -> Result<Findings> {
        if self.is_audited() {
            return Err(Error::load(
                "a policy that searches by `mcts` cannot be audited, since it might play any move",
            ));
        }
        let seed = self.machine.random.seed();
        let flags = mcts::Flags {
            aim: Aim::of(&real.referee.program, false),
            draws: real.referee.draws,
            is_thorough: self.is_thorough,
            length: real.length_so_far(),
        };
        if let Some(guide) = self.guide.as_deref_mut() {
            // A policy reads the game's history, which only a `Position` keeps.
            let mut position = Position { sink: EventSink::default(), ..real.clone() };
            return mcts::search(&mut position, model, candidates, seed, Some(guide), budget, flags);
        }
        let mut machine = real.machine.clone();
        let mut state = MachineState::new(&real.referee, &mut machine);
        mcts::search(&mut state, model, candidates, seed, None, budget, flags)
    }

    pub(super) fn is_audited(&self) -> bool {
        self.machine.script.is_some()
    }
}

/// Of moves that are equally good, the one that is first here is played.
pub(super) fn shuffled_candidates(move_scores: &MoveScores, ties: Ties, random: &mut Stream) -> Vec<usize> {
    let mut candidates = move_scores.candidates();
    if ties == Ties::Random {
        for place in (1..candidates.len()).rev() {
            candidates.swap(place, random.below(place + 1));
        }
    }
    candidates
}

pub(super) fn alphabeta_flags(runner: &PolicyRunner, model: &SearchModel) -> alphabeta::Flags {
    let referee = &*runner.referee;
    let wanted = if runner.is_audited() && referee.policy().ties != Ties::First {
        Wanted::EveryTie
    } else if runner.is_thorough {
        Wanted::Values
    } else {
        Wanted::Move
    };
    alphabeta::Flags {
        aim: Aim::of(&referee.program, model.evaluate.is_some()),
        draws: referee.draws,
        has_chance: referee.has_chance(),
        wanted,
    }
}

/// As a guide, a player plays every seat, and what it or the game prints is dropped.
impl Picker<Position> for Player {
    fn pick(&mut self, position: &mut Position, _: &Moves) -> Result<Pick> {
        let place = Player::pick(self, position)?;
        self.sink.printed.clear();
        Ok(place.map_or(Pick::Resign, Pick::Move))
    }
}

impl Guide<Position> for Player {
    fn begin(&mut self, position: &mut Position, random: Stream) -> Result<()> {
        position.sink.printed.clear();
        self.random = random;
        self.forget_game()
    }
}
