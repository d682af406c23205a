//! Wins, losses and draws.

use crate::game::Outcome;

/// One player's results. [`Report`](crate::Report) has an example.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Tally {
    /// Its policy's name.
    pub name: String,
    /// Games that it won.
    pub wins: u64,
    /// Games that it lost.
    pub losses: u64,
    /// Games that it drew.
    pub draws: u64,
}

impl Tally {
    pub(crate) fn add(&mut self, outcome: Outcome) {
        match outcome {
            Outcome::Win => self.wins += 1,
            Outcome::Loss => self.losses += 1,
            Outcome::Draw => self.draws += 1,
        }
    }
}
