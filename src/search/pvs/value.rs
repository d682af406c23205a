//! The value of a position, as one integer.

use std::ops::Neg;

/// A value for the side that is to move: an evaluation, or a win or a loss at a known ply.
///
/// An evaluation is kept as the bits of its float, with the sign outside. That orders and negates it
/// exactly, and gives each value a next one, as a null window needs. Wins lie above every float.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Value(i64);

/// A win at the root. Each ply takes 1 from it.
const WIN: i64 = i64::MAX - 1;
const MAX_EVALUATION: i64 = f64::INFINITY.to_bits() as i64;

impl Value {
    pub const MAX: Self = Self(i64::MAX);
    pub const MIN: Self = Self(-i64::MAX);
    pub const DRAW: Self = Self(0);

    #[inline]
    pub fn of(evaluation: f64) -> Self {
        let size = evaluation.abs().to_bits() as i64;
        Self(if evaluation < 0.0 { -size } else { size })
    }

    pub fn win_at(ply: usize) -> Self {
        Self(WIN - ply as i64)
    }

    /// The least value that is greater.
    #[inline]
    pub fn next(self) -> Self {
        Self(self.0 + 1)
    }

    #[inline]
    pub fn is_win(self) -> bool {
        self.0 > MAX_EVALUATION
    }

    #[inline]
    pub fn is_loss(self) -> bool {
        self.0 < -MAX_EVALUATION
    }

    /// The ply at which the game ends, if this is a win or a loss.
    #[inline]
    pub fn final_ply(self) -> Option<i64> {
        if self.is_win() || self.is_loss() { Some(WIN - self.0.abs()) } else { None }
    }

    /// The same value, with its win or loss `plies` later.
    #[inline]
    pub fn delayed(self, plies: i64) -> Self {
        if self.final_ply().is_some() { Self(self.0 - self.0.signum() * plies) } else { self }
    }

    /// The evaluation. It must not be a win or a loss.
    pub fn evaluation(self) -> f64 {
        f64::from_bits(self.0.unsigned_abs()) * self.0.signum() as f64
    }
}

impl Neg for Value {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

/// The alpha-beta window. A value inside it must be exact. For a value outside it, a bound is enough.
#[derive(Clone, Copy)]
pub(super) struct Window {
    pub alpha: Value,
    pub beta: Value,
}

impl Window {
    pub const FULL: Self = Self { alpha: Value::MIN, beta: Value::MAX };

    /// The null window, which only tells whether a value is above `alpha`.
    #[inline]
    pub fn above(alpha: Value) -> Self {
        Self { alpha, beta: alpha.next() }
    }

    #[inline]
    pub fn is_null(self) -> bool {
        self.beta == self.alpha.next()
    }

    /// The same window, as the other side sees it.
    #[inline]
    pub fn negated(self) -> Self {
        Self { alpha: -self.beta, beta: -self.alpha }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_keep_their_order_and_their_floats() {
        let evaluations = [f64::MIN, -2.5, -1e-300, 0.0, 1e-300, 3.0, f64::MAX];
        let mut values = vec![Value::MIN, -Value::win_at(1), -Value::win_at(9)];
        values.extend(evaluations.map(Value::of));
        values.extend([Value::win_at(9), Value::win_at(1), Value::MAX]);
        assert!(values.windows(2).all(|pair| pair[0] < pair[1]));
        for evaluation in evaluations {
            assert_eq!((-Value::of(evaluation)).evaluation(), -evaluation);
        }
        assert_eq!((-Value::win_at(3)).delayed(2).final_ply(), Some(5));
    }
}
