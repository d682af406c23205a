//! The score of a position, for the player who is searching.

use super::objective::Objective;
use crate::game::Outcome;

/// Scores are compared field by field, so a win beats any evaluation, and a quick win beats a slow one.
#[derive(Debug, Clone, Copy, Default, PartialEq, PartialOrd)]
pub(super) struct Score {
    /// 1 for a win and -1 for a loss. Under chance, their mean.
    pub result: f64,
    pub evaluation: f64,
    /// The number of moves to the end of the game. It is negated for a win, so that greater is always better.
    pub distance: f64,
}

impl Score {
    pub const MIN: Self = Self { result: -2.0, evaluation: 0.0, distance: 0.0 };
    pub const MAX: Self = Self { result: 2.0, evaluation: 0.0, distance: 0.0 };

    #[inline]
    pub fn of(outcome: Outcome) -> Self {
        let result = match outcome {
            Outcome::Win => 1.0,
            Outcome::Draw => 0.0,
            Outcome::Loss => -1.0,
        };
        Self { result, evaluation: 0.0, distance: 0.0 }
    }

    /// The same as `>`, in a third of the instructions.
    #[inline(always)]
    pub fn is_above(self, other: Self) -> bool {
        if self.result != other.result {
            return self.result > other.result;
        }
        if self.evaluation != other.evaluation {
            return self.evaluation > other.evaluation;
        }
        self.distance > other.distance
    }

    /// The same score, with its win or loss `moves` further off.
    #[inline]
    pub fn delayed(self, moves: f64) -> Self {
        Self { distance: self.distance - moves * self.result, ..self }
    }

    /// An alpha that does not prune a score equal to this one.
    pub fn just_below(self) -> Self {
        Self { distance: self.distance - 1e-9 * self.distance.abs().max(1.0), ..self }
    }

    /// A beta that does not prune a score equal to this one.
    pub fn just_above(self) -> Self {
        Self { distance: self.distance + 1e-9 * self.distance.abs().max(1.0), ..self }
    }

    #[inline]
    pub fn add_weighted(&mut self, other: Self, weight: f64) {
        self.result += weight * other.result;
        self.evaluation += weight * other.evaluation;
        self.distance += weight * other.distance;
    }

    /// Rounds the result, so that results which differ only by the order of a sum tie.
    #[inline]
    pub fn rounded(self) -> Self {
        // Most results are whole, and `round` is a call into libm.
        if self.result == f64::from(self.result as i32) {
            return self;
        }
        Self { result: (self.result * 1e12).round() / 1e12, ..self }
    }

    pub fn is_win(self) -> bool {
        self.result == 1.0
    }

    /// Whether it is a sure win or a sure loss.
    pub fn is_certain(self) -> bool {
        self.result.abs() == 1.0
    }

    /// One number, in which a win counts a thousand million.
    pub fn as_number(self) -> f64 {
        let distance = if self.is_certain() { self.distance } else { 0.0 };
        self.result * 1e9 + self.evaluation + distance
    }

    pub fn in_words(self, objective: Objective) -> String {
        let evaluation = for_display(self.evaluation);
        match (self.result, objective) {
            (0.0, _) => evaluation.to_string(),
            (1.0, _) => format!("wins in {}", for_display(-self.distance)),
            (-1.0, Objective::Win) => format!("loses in {}", for_display(self.distance)),
            (result, Objective::Win) => format!("an expected result of {result:+.4}"),
            (result, _) => format!("{evaluation}, with a {:.1}% chance that the game ends", -100.0 * result),
        }
    }
}

/// Rounds to seven significant digits. Adding 0 turns -0 into 0.
pub(super) fn for_display(number: f64) -> f64 {
    format!("{number:.6e}").parse::<f64>().unwrap_or(number) + 0.0
}

/// The alpha-beta window. A score inside it must be exact. For a score outside it, a bound is enough.
#[derive(Clone, Copy)]
pub(super) struct Window {
    pub alpha: Score,
    pub beta: Score,
}

pub(super) const FULL_WINDOW: Window = Window { alpha: Score::MIN, beta: Score::MAX };
