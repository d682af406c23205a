//! Takes the seat of a recorded player that cannot be loaded, or must not be.

use std::time::Duration;

use crate::game::{Game, Position};
use crate::policy::{ExternalPlayer, Forfeit, Policy};

/// Forfeits if it is asked for a move. A replay takes its moves from the record instead.
struct RecordedPlayer;

pub(crate) fn recorded_player(name: &str, game: &Game) -> Policy {
    let name = name.replace(char::is_control, "\u{fffd}");
    Policy { external: Some(Box::new(RecordedPlayer)), ..Policy::new(&name, game, None) }
}

impl ExternalPlayer for RecordedPlayer {
    fn pick(&mut self, _: &Position, _: Option<Duration>) -> Result<usize, Forfeit> {
        Err("it is only a name in a record".to_owned().into())
    }

    fn finish_game(&mut self) {}

    fn another(&self) -> Box<dyn ExternalPlayer> {
        Box::new(Self)
    }
}
