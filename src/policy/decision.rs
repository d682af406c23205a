//! What a policy's rules said about the legal moves, and the move that follows from it.

use rustc_hash::FxHashMap;

use crate::compile::{RuleId, Ties};
use crate::eval::{Machine, Stream, Verb};
use crate::flat::PolicyOutput;
use crate::search::SearchResult;
use crate::value::{Fact, Word};

/// What a player does on its turn. [`Player`](crate::Player) has an example.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Decision {
    /// It plays this move.
    Play(Fact),
    /// It gives up.
    Resign,
}

/// What one run of a policy's rules said about each move. A move is named by its index among the legal moves.
#[derive(Clone, Default)]
pub(crate) struct MoveScores {
    indexes: FxHashMap<Word, usize>,
    pub scores: Vec<f64>,
    pub is_avoided: Vec<bool>,
    /// The last `choose`, `resign` or `halt`, which ends the decision.
    pub verdict: Option<(Verb, Option<usize>)>,
    /// The rule that took a score past the largest float.
    pub overflowed_by: Option<RuleId>,
    /// What the policy's search found among the moves that were left.
    pub search_result: Option<SearchResult>,
}

impl From<PolicyOutput> for MoveScores {
    fn from(PolicyOutput { scores, is_avoided, verdict }: PolicyOutput) -> Self {
        Self { scores, is_avoided, verdict, ..Self::default() }
    }
}

impl MoveScores {
    pub fn new(moves: &[Word]) -> Self {
        Self {
            indexes: moves.iter().copied().zip(0..).collect(),
            scores: vec![0.0; moves.len()],
            is_avoided: vec![false; moves.len()],
            ..Self::default()
        }
    }

    pub fn index_of(&self, listed: Word) -> Option<usize> {
        self.indexes.get(&listed).copied()
    }

    /// Applies one firing's signals. They can name an illegal move only once the game is over.
    pub fn apply_signals(&mut self, machine: &Machine, rule: RuleId) {
        for signal in &machine.signals {
            let index = self.index_of(signal.subject);
            match (signal.verb, index) {
                (Verb::Score, Some(index)) => {
                    self.scores[index] += machine.heap.as_number(signal.amount).unwrap_or(0.0);
                    if self.scores[index].is_infinite() {
                        self.overflowed_by = Some(rule);
                    }
                }
                (Verb::Avoid, Some(index)) => self.is_avoided[index] = true,
                (Verb::Choose | Verb::Resign, _) => self.verdict = Some((signal.verb, index)),
                (Verb::Halt, _) => self.verdict = self.verdict.or(Some((Verb::Halt, None))),
                _ => {}
            }
        }
    }

    /// Each move's score, or its value where a search found one.
    pub fn final_scores(&self) -> Vec<f64> {
        let mut scores = self.scores.clone();
        let Some(search_result) = &self.search_result else { return scores };
        for (score, found) in scores.iter_mut().zip(&search_result.values) {
            if let Some((value, _)) = found {
                *score = *value;
            }
        }
        scores
    }

    /// Whether a rule has said `choose` or `resign`.
    pub fn is_decided(&self) -> bool {
        matches!(self.verdict, Some((Verb::Choose | Verb::Resign, _)))
    }

    /// The moves that are not avoided, or every move if all are avoided.
    pub fn candidates(&self) -> Vec<usize> {
        let avoids_all = self.is_avoided.iter().all(|&is_avoided| is_avoided);
        (0..self.scores.len()).filter(|&index| avoids_all || !self.is_avoided[index]).collect()
    }

    /// The moves that could be played: none for a resignation, and several if a random draw must decide.
    pub fn finalists(&self, ties: Ties) -> Vec<usize> {
        if let Some(search_result) = &self.search_result {
            return search_result.best.clone();
        }
        match self.verdict {
            Some((Verb::Resign, _)) => Vec::new(),
            Some((Verb::Choose, Some(index))) => vec![index],
            _ => {
                let mut best = self.candidates();
                let highest = best.iter().map(|&index| self.scores[index]).fold(f64::NEG_INFINITY, f64::max);
                best.retain(|&index| self.scores[index] >= highest);
                if ties == Ties::First {
                    best.truncate(1);
                }
                best
            }
        }
    }

    /// `None` is a resignation.
    pub fn pick(&self, ties: Ties, random: &mut Stream) -> Option<usize> {
        let finalists = self.finalists(ties);
        finalists.get(random.below(finalists.len())).copied()
    }
}
