//! A match's results by seat, which show how much it is worth to move first.

use serde::Serialize;

use super::mean::Mean;
use crate::arena::RunningMean;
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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub payoff: Option<Mean>,
}

/// For each seat, the results of `player`, or else of all the players. Empty in a game for one.
pub(super) fn by_seat(header: &Header, report: &Report, player: Option<usize>) -> Vec<SeatResults> {
    if !header.has_scores() {
        return Vec::new();
    }
    let players = match player {
        Some(player) => player..player + 1,
        None => 0..report.players.len(),
    };
    let mut results = Vec::new();
    for (seat, name) in header.game.seats.iter().enumerate() {
        let total = |count: fn(&Tally) -> u64| {
            report.seats[players.clone()].iter().map(|seats| count(&seats[seat])).sum::<u64>()
        };
        let wins = total(|tally| tally.wins);
        let losses = total(|tally| tally.losses);
        let draws = total(|tally| tally.draws);
        let games = wins + losses + draws;
        let score = (games > 0).then(|| (wins as f64 + draws as f64 / 2.0) / games as f64);
        let mut payoff = None;
        if games > 0
            && let Some(payoffs) = report.payoffs_by_seat.get(players.clone())
        {
            payoff = payoffs.iter().map(|seats| seats[seat]).reduce(RunningMean::merged).map(Mean::from);
        }
        results.push(SeatResults { name: name.clone(), wins, losses, draws, score, payoff });
    }
    results
}
