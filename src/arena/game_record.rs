//! One game of a match, as the library gives it.

use super::result::GameResult;
use crate::game::Outcome;

/// One finished game of a match. [`Match::play_each`](crate::Match::play_each) has an example.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct GameRecord {
    /// Its number, from 1, as errors and `--record` give it.
    pub number: u64,
    /// For each seat, the index of its player among those of the match.
    pub players: Vec<usize>,
    /// For each seat, how the game ended.
    pub outcomes: Vec<Outcome>,
    /// For each seat, its `payoff`. It is empty if the game declares none.
    pub payoffs: Vec<f64>,
    /// How many moves the players made. Chance's do not count.
    pub length: usize,
    /// The value of each of [`Game::measures`](crate::Game::measures) at the end.
    pub measures: Vec<f64>,
    /// The moves as they are written, chance's included, if the match [keeps them](crate::Match::keep_moves).
    pub moves: Vec<String>,
}

impl GameRecord {
    pub(super) fn new(result: GameResult) -> Self {
        Self {
            number: result.number + 1,
            players: result.seats.iter().map(|&(player, _)| player).collect(),
            outcomes: result.seats.iter().map(|&(_, outcome)| outcome).collect(),
            payoffs: result.payoffs.to_vec(),
            length: result.length,
            measures: result.measures.to_vec(),
            moves: result.details.map_or_else(Vec::new, |details| details.moves),
        }
    }
}
