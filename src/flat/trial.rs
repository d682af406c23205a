//! A trial game, which finds out whether compiled code declines where the compiler could not tell.

use super::layout::FIRINGS_OF_A_TRIAL;
use super::{StateCache, declined};
use crate::engine::EventSink;
use crate::game::seeds::{game_draws, lone_game_stream};
use crate::game::{Game, GameState, Position, Setup};

const LONGEST_TRIAL: usize = 200;

/// A position where a player is due. `None` after an error, which is for a run to report.
pub(crate) fn trial_start(game: &Game) -> Option<Position> {
    let mut start = Position::blank(game, lone_game_stream(0), EventSink::default());
    start.machine.limits.firings = FIRINGS_OF_A_TRIAL;
    start.machine.limits.moves = LONGEST_TRIAL;
    start.arrange(&Setup::default()).ok()?;
    start.play_chance().ok()?;
    Some(start)
}

/// Whether compiled code runs out of fuel, stack or room in a random game from this position.
pub(crate) fn game_meets_a_limit(start: &Position) -> bool {
    let mut cache = StateCache::default();
    let ending = cache.attempt(&start.referee, |state| {
        state.firings = FIRINGS_OF_A_TRIAL as i64;
        state.load_position(start)?;
        let mut draws = game_draws(0, 0, state.seats());
        let ending = state.play_out(&mut draws, LONGEST_TRIAL, None);
        if state.has_spent_its_firings() { Ok(None) } else { ending.map(Some).ok_or_else(declined) }
    });
    ending.is_none() && cache.has_met_a_limit()
}
