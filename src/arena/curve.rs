//! A learner's results as a match goes on.

use super::{GameResult, Tally};
use crate::game::Outcome;

/// A learning curve: results, summed over stretches of games.
///
/// The stretches end at games 5, 10, 20, 50, 100, 200 and so on, since learning is fastest at first.
#[derive(Debug, Clone, Default)]
pub(crate) struct Curve {
    pub stretches: Vec<Stretch>,
    /// The number of the last game that was lost, from 1.
    pub last_loss: Option<u64>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Stretch {
    pub first_game: u64,
    pub last_game: u64,
    pub tally: Tally,
    measure_total: Option<f64>,
}

impl Curve {
    /// Adds a game to the curves of its players. `curves` is by player, with `None` for one that does not learn.
    pub fn add_game(curves: &mut [Option<Self>], result: &GameResult) {
        for (seat, &(player, outcome)) in result.seats.iter().enumerate() {
            if let Some(curve) = &mut curves[player] {
                curve.add(outcome, result.payoffs.get(seat).or(result.measures.first()).copied());
            }
        }
    }

    /// Adds the next game's outcome, and its payoff or else its first measure, if the game has one.
    pub fn add(&mut self, outcome: Outcome, measure: Option<f64>) {
        let played = self.stretches.last().map_or(0, |stretch| stretch.last_game);
        if played == 0 || ends_a_stretch(played) {
            self.stretches.push(Stretch { first_game: played + 1, ..Stretch::default() });
        }
        let stretch = self.stretches.last_mut().expect("the first game starts one");
        stretch.last_game = played + 1;
        stretch.tally.add(outcome);
        stretch.measure_total = measure.map(|measure| stretch.measure_total.unwrap_or(0.0) + measure);
        if outcome == Outcome::Loss {
            self.last_loss = Some(played + 1);
        }
    }
}

impl Stretch {
    pub fn games(&self) -> u64 {
        self.last_game - self.first_game + 1
    }

    pub fn mean_measure(&self) -> Option<f64> {
        self.measure_total.map(|total| total / self.games() as f64)
    }
}

fn ends_a_stretch(game: u64) -> bool {
    let power = 10_u64.pow(game.ilog10());
    game >= 5 && [power, 2 * power, 5 * power].contains(&game)
}
