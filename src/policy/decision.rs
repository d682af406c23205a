//! What a policy's rules said about the legal moves, and the move that follows from it.

use rustc_hash::FxHashMap;

use crate::compile::{RuleId, Ties};
use crate::eval::{Machine, Stream, Verb};
use crate::flat::Said;
use crate::search::Findings;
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

/// Moves are named by their places among the legal ones.
#[derive(Clone, Default)]
pub(crate) struct MoveScores {
    places: FxHashMap<Word, usize>,
    pub scores: Vec<f64>,
    pub is_avoided: Vec<bool>,
    /// The last `choose`, `resign` or `halt`, which ends the decision.
    pub verdict: Option<(Verb, Option<usize>)>,
    /// The rule that took a score past the largest float.
    pub overflowed_by: Option<RuleId>,
    /// What the policy's search made of the moves that were left.
    pub findings: Option<Findings>,
}

impl From<Said> for MoveScores {
    fn from(Said { scores, is_avoided, verdict }: Said) -> Self {
        Self { scores, is_avoided, verdict, ..Self::default() }
    }
}

impl MoveScores {
    pub fn new(moves: &[Word]) -> Self {
        Self {
            places: moves.iter().copied().zip(0..).collect(),
            scores: vec![0.0; moves.len()],
            is_avoided: vec![false; moves.len()],
            ..Self::default()
        }
    }

    pub fn place_of(&self, listed: Word) -> Option<usize> {
        self.places.get(&listed).copied()
    }

    /// Reads a firing's signals. Only once the game is over can they name a move that is not legal.
    pub fn hear(&mut self, machine: &Machine, rule: RuleId) {
        for signal in &machine.signals {
            let place = self.place_of(signal.subject);
            match (signal.verb, place) {
                (Verb::Score, Some(place)) => {
                    self.scores[place] += machine.heap.as_number(signal.amount).unwrap_or(0.0);
                    if self.scores[place].is_infinite() {
                        self.overflowed_by = Some(rule);
                    }
                }
                (Verb::Avoid, Some(place)) => self.is_avoided[place] = true,
                (Verb::Choose | Verb::Resign, _) => self.verdict = Some((signal.verb, place)),
                (Verb::Halt, _) => self.verdict = self.verdict.or(Some((Verb::Halt, None))),
                _ => {}
            }
        }
    }

    /// Each move's score, or its value where a search found one.
    pub fn final_scores(&self) -> Vec<f64> {
        let value = |place: usize| Some(self.findings.as_ref()?.values.get(place)?.as_ref()?.0);
        self.scores.iter().enumerate().map(|(place, &score)| value(place).unwrap_or(score)).collect()
    }

    /// Whether a rule has said `choose` or `resign`.
    pub fn is_decided(&self) -> bool {
        matches!(self.verdict, Some((Verb::Choose | Verb::Resign, _)))
    }

    /// The moves that are not avoided, or all if all are.
    pub fn candidates(&self) -> Vec<usize> {
        let avoids_all = self.is_avoided.iter().all(|&is_avoided| is_avoided);
        (0..self.scores.len()).filter(|&place| avoids_all || !self.is_avoided[place]).collect()
    }

    /// The moves that could be played: none for a resignation, and several if a draw must decide.
    pub fn finalists(&self, ties: Ties) -> Vec<usize> {
        if let Some(findings) = &self.findings {
            return findings.best.clone();
        }
        match self.verdict {
            Some((Verb::Resign, _)) => Vec::new(),
            Some((Verb::Choose, Some(place))) => vec![place],
            _ => {
                let mut best = self.candidates();
                let highest = best.iter().map(|&place| self.scores[place]).fold(f64::NEG_INFINITY, f64::max);
                best.retain(|&place| self.scores[place] >= highest);
                best.truncate(if ties == Ties::First { 1 } else { usize::MAX });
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
