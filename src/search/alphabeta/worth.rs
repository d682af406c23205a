//! What a position is worth to the player who is searching.

use crate::game::Outcome;
use crate::search::Aim;

/// The result is compared first, so a win beats whatever an evaluation can say.
#[derive(Debug, Clone, Copy, Default, PartialEq, PartialOrd)]
pub(super) struct Worth {
    /// 1 for a win and -1 for a loss. Under chance, their mean.
    pub result: f64,
    /// The evaluation.
    pub score: f64,
    /// For a win it is minus the moves that it takes, and for a loss plus them. It only breaks ties.
    pub haste: f64,
}

impl Worth {
    pub const LEAST: Self = Self { result: -2.0, score: 0.0, haste: 0.0 };
    pub const GREATEST: Self = Self { result: 2.0, score: 0.0, haste: 0.0 };

    #[inline]
    pub fn of(outcome: Outcome) -> Self {
        let result = match outcome {
            Outcome::Win => 1.0,
            Outcome::Draw => 0.0,
            Outcome::Loss => -1.0,
        };
        Self { result, score: 0.0, haste: 0.0 }
    }

    /// The same as `>`, in a third of the instructions.
    #[inline(always)]
    pub fn is_above(self, other: Self) -> bool {
        if self.result != other.result {
            return self.result > other.result;
        }
        if self.score != other.score {
            return self.score > other.score;
        }
        self.haste > other.haste
    }

    /// As it is seen from `moves` earlier: a win is further off, and so is a loss.
    #[inline]
    pub fn aged(self, moves: f64) -> Self {
        Self { haste: self.haste - moves * self.result, ..self }
    }

    /// A bound that lets a value equal to this one through.
    pub fn just_below(self) -> Self {
        Self { haste: self.haste - 1e-9 * self.haste.abs().max(1.0), ..self }
    }

    #[inline]
    pub fn add(&mut self, other: Self, weight: f64) {
        self.result += weight * other.result;
        self.score += weight * other.score;
        self.haste += weight * other.haste;
    }

    /// Results that differ only by the order of a sum must tie.
    #[inline]
    pub fn rounded(self) -> Self {
        // Most results are whole, and `round` is a call into libm.
        if self.result == f64::from(self.result as i32) {
            return self;
        }
        Self { result: (self.result * 1e12).round() / 1e12, ..self }
    }

    pub fn is_certain(self) -> bool {
        self.result.abs() == 1.0
    }

    /// As one number, in which a win counts a thousand million; and in words.
    pub fn described(self, aim: Aim) -> (f64, String) {
        let figure = |figure: f64| format!("{figure:.6e}").parse::<f64>().unwrap_or(figure) + 0.0;
        let words = match (self.result, aim) {
            (0.0, _) => figure(self.score).to_string(),
            (1.0, _) => format!("wins in {}", figure(-self.haste)),
            (-1.0, Aim::Winning) => format!("loses in {}", figure(self.haste)),
            (result, Aim::Winning) => format!("an expected result of {result:+.4}"),
            (result, _) => {
                format!("{}, with a {:.1}% chance that the game ends", figure(self.score), -100.0 * result)
            }
        };
        (self.result * 1e9 + self.score + if self.is_certain() { self.haste } else { 0.0 }, words)
    }
}

/// The value that is wanted lies between these. One that does not need only be shown not to.
#[derive(Clone, Copy)]
pub(super) struct Window {
    pub low: Worth,
    pub high: Worth,
}

pub(super) const WIDE_OPEN: Window = Window { low: Worth::LEAST, high: Worth::GREATEST };
