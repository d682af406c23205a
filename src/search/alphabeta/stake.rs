//! What a win counts for, where chance averages it with evaluations.

use super::worth::Worth;

/// A win counts 1 while the evaluations stay within ±1, as expected results do. Once one is
/// larger, a win counts twice that, so the search does not depend on their unit.
pub(super) struct Stake {
    win: f64,
    /// The size of the largest evaluation so far.
    largest: f64,
    /// Whether any value rests on `win`.
    is_used: bool,
}

impl Stake {
    pub fn new() -> Self {
        Self { win: 1.0, largest: 0.0, is_used: false }
    }

    #[inline]
    pub fn note(&mut self, evaluation: f64) {
        self.largest = self.largest.max(evaluation.abs());
    }

    /// Turns an uncertain result into an evaluation. A certain one still outranks them all.
    pub fn fold(&mut self, mean: Worth) -> Worth {
        if mean.result == 0.0 || mean.is_certain() {
            return mean;
        }
        self.is_used = true;
        Worth { result: 0.0, score: mean.score + mean.result * self.win, haste: mean.haste }
    }

    /// Raises it if an evaluation has passed it, and says whether that makes any value wrong.
    pub fn raise(&mut self) -> bool {
        if self.largest <= self.win {
            return false;
        }
        self.win = (2.0 * self.largest).min(f64::MAX);
        std::mem::take(&mut self.is_used)
    }
}
