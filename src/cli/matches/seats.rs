//! A match's results by seat, which show how much it is worth to move first.

use serde::Serialize;

use crate::arena::record::Header;
use crate::{Report, Tally};

/// The results from one seat, of one player or of all.
#[derive(Serialize)]
pub(super) struct SeatResults {
    pub name: String,
    pub wins: u64,
    pub losses: u64,
    pub draws: u64,
    /// The share of the points. `None` if there was no game.
    pub score: Option<f64>,
}

/// For each seat, the results of `player`, or else of all the players. Empty in a game for one.
pub(super) fn by_seat(header: &Header, report: &Report, player: Option<usize>) -> Vec<SeatResults> {
    if !header.has_scores() {
        return Vec::new();
    }
    let players = match player {
        Some(player) => &report.seats[player..=player],
        None => &report.seats[..],
    };
    let mut results = Vec::new();
    for (seat, name) in header.game.seats.iter().enumerate() {
        let total = |count: fn(&Tally) -> u64| players.iter().map(|seats| count(&seats[seat])).sum::<u64>();
        let wins = total(|tally| tally.wins);
        let losses = total(|tally| tally.losses);
        let draws = total(|tally| tally.draws);
        let games = wins + losses + draws;
        let score = (games > 0).then(|| (wins as f64 + draws as f64 / 2.0) / games as f64);
        results.push(SeatResults { name: name.clone(), wins, losses, draws, score });
    }
    results
}
