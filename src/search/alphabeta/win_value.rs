//! What a win counts for, where chance averages it with evaluations.

use crate::search::score::Score;

/// The value of a win, in the unit of the evaluation function.
///
/// A win counts 1 while the evaluations stay within ±1, as expected results do. Once an evaluation is
/// larger, a win counts twice that evaluation, so the search does not depend on the unit.
pub(super) struct WinValue {
    value: f64,
    /// The largest absolute value of an evaluation so far.
    max_evaluation: f64,
    /// Whether any score depends on `value`.
    is_used: bool,
}

impl WinValue {
    pub fn new() -> Self {
        Self { value: 1.0, max_evaluation: 0.0, is_used: false }
    }

    #[inline]
    pub fn record(&mut self, evaluation: f64) {
        self.max_evaluation = self.max_evaluation.max(evaluation.abs());
    }

    /// Turns an uncertain result into an evaluation. A certain win or loss still outranks every evaluation.
    pub fn fold(&mut self, mean: Score) -> Score {
        if mean.result == 0.0 || mean.is_certain() {
            return mean;
        }
        self.is_used = true;
        Score { result: 0.0, evaluation: mean.evaluation + mean.result * self.value, distance: mean.distance }
    }

    /// Raises the value if an evaluation has passed it, and says whether that makes any earlier score wrong.
    pub fn raise(&mut self) -> bool {
        if self.max_evaluation <= self.value {
            return false;
        }
        self.value = (2.0 * self.max_evaluation).min(f64::MAX);
        std::mem::take(&mut self.is_used)
    }
}
