//! Takes the seat of a recorded player that cannot be loaded, or must not be.

use std::time::Duration;

use crate::policy::{ExternalPlayer, Forfeit};
use crate::{Game, Policy, Position};

/// It has a name, and no moves but the record's.
struct RecordedPlayer;

pub(super) fn named(name: &str, game: &Game) -> Policy {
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
