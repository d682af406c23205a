//! Plays a trial game, to find out whether compiled code meets a limit that only running it can show.

use super::layout::MAX_TRIAL_FIRINGS;
use super::{StateCache, declined};
use crate::engine::EventSink;
use crate::game::seeds::{game_streams, lone_game_stream};
use crate::game::{Game, GameState, Position, Setup};

const MAX_TRIAL_PLIES: usize = 200;

/// The first position where a player is due. `None` after an error, which a real run will report.
pub(crate) fn trial_start(game: &Game) -> Option<Position> {
    let mut start = Position::blank(game, lone_game_stream(0), EventSink::default());
    start.machine.limits.firings = MAX_TRIAL_FIRINGS;
    start.machine.limits.moves = MAX_TRIAL_PLIES;
    start.arrange(&Setup::default()).ok()?;
    start.play_chance().ok()?;
    Some(start)
}

/// Whether compiled code runs out of fuel, stack or room in a random game from this position.
pub(crate) fn game_meets_a_limit(start: &Position) -> bool {
    let mut cache = StateCache::default();
    let completed = cache.attempt(&start.referee, |state| {
        state.firings = MAX_TRIAL_FIRINGS as i64;
        state.load_position(start)?;
        let mut streams = game_streams(0, 0, state.seats());
        let ending = state.play_out(&mut streams, MAX_TRIAL_PLIES, None);
        // The trial's own limit on firings says nothing about a real game.
        if ending.is_some() || state.has_run_out_of_firings() { Ok(()) } else { Err(declined()) }
    });
    completed.is_none() && cache.has_met_a_limit()
}
