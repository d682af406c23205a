//! The payoffs of a finished game, as the tools state them.

use super::figures::figure;
use crate::game::Position;
use crate::source::Result;

/// Each player's name and payoff, by seat. It is empty unless the game is over, and declares a `payoff`.
pub(crate) fn payoffs(position: &Position) -> Result<Vec<(String, f64)>> {
    let program = &position.referee.program;
    let mut payoffs = Vec::new();
    if program.game().payoff.is_none() || !position.is_over() {
        return Ok(payoffs);
    }
    let mut machine = position.machine.clone();
    for (seat, &player) in program.game().players.iter().enumerate() {
        let name = program.model.heap.text(player).to_owned();
        payoffs.push((name, position.referee.payoff(&mut machine, seat)?));
    }
    Ok(payoffs)
}

/// As in "first 2, second -2".
pub(crate) fn payoffs_in_words(payoffs: &[(String, f64)]) -> String {
    let each: Vec<String> =
        payoffs.iter().map(|(name, payoff)| format!("{name} {}", figure(*payoff))).collect();
    each.join(", ")
}
