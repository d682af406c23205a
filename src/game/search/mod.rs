//! `search`: look-ahead for any game, which picks among the moves that a policy's rules left open.

mod budget;
mod deepening;
mod mcts;
mod minimax;
mod rollout;
mod worth;

pub(super) use rollout::LONGEST_ROLLOUT;

use super::{Mind, Opinions, Position};
use crate::compile::{Method, Ties};
use crate::error::Result;
use budget::Budget;

/// What a search found. Moves are named by their places among the legal ones.
#[derive(Debug, Clone)]
pub(crate) struct Findings {
    pub method: Method,
    /// The move to play. For an audit, every move that is as good.
    pub best: Vec<usize>,
    /// Positions visited, or playouts made.
    pub work: u64,
    /// The deepest search that was finished.
    pub depth: Option<u32>,
    /// For each move that was searched, its value as a number and in words. Only a thorough search has these.
    pub values: Vec<Option<(f64, String)>>,
    /// The moves that it expects, likewise.
    pub line: Vec<String>,
}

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

impl Findings {
    fn of(method: Method, best: usize) -> Self {
        Self { method, best: vec![best], work: 0, depth: None, values: Vec::new(), line: Vec::new() }
    }
}
