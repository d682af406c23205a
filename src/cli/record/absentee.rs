//! Takes the seat of a recorded player that cannot be loaded, or must not be.

use std::time::Duration;

use crate::policy::{Forfeit, Outsider};
use crate::{Game, Policy, Position};

/// It has a name, and no moves but the record's.
struct Absentee;

pub(super) fn named(name: &str, game: &Game) -> Policy {
    let name = name.replace(char::is_control, "\u{fffd}");
    Policy { outsider: Some(Box::new(Absentee)), ..Policy::new(&name, game, None) }
}

impl Outsider for Absentee {
    fn pick(&mut self, _: &Position, _: Option<Duration>) -> Result<usize, Forfeit> {
        Err("it is only a name in a record".to_owned().into())
    }

    fn finish_game(&mut self) {}

    fn another(&self) -> Box<dyn Outsider> {
        Box::new(Self)
    }
}
