//! A policy's `search`, which picks among the moves that its rules left open.

use super::{Mind, Opinions};
use crate::compile::{Method, Ties};
use crate::error::Result;
use crate::game::Position;
use crate::search::{Budget, Findings, deepening, mcts};

impl Mind {
    /// Runs the policy's search, if it has one and its rules have left the decision open.
    pub fn search(&mut self, position: &Position, opinions: &mut Opinions) -> Result<()> {
        let referee = std::sync::Arc::clone(&self.referee);
        let policy = referee.policy();
        let is_open = !position.is_over() && !opinions.is_decided();
        let Some(model) = policy.search.as_ref().filter(|_| is_open) else { return Ok(()) };
        // Of moves that are equally good, the one that is first here is played.
        let mut candidates = opinions.candidates();
        for place in (1..candidates.len()).rev().filter(|_| policy.ties == Ties::Random) {
            candidates.swap(place, self.machine.random.below(place + 1));
        }
        let budget = Budget::new(model, &self.machine);
        let findings = match model.method {
            _ if candidates.len() == 1 && !self.is_thorough => Ok(Findings::of(model.method, candidates[0])),
            Method::Mcts => mcts::search(self, model, position, &candidates, budget),
            Method::AlphaBeta | Method::Expectimax => {
                deepening::search(self, model, &candidates, &opinions.scores, budget)
            }
        };
        let place = referee.program.code.sources.locate(model.span);
        opinions.findings =
            Some(findings.map_err(|error| error.with_note(format!("in the search at {place}")))?);
        Ok(())
    }
}
