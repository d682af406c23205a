//! Who sits where, and who advises.

use crate::cli::arguments::Shared;
use crate::load::HUMAN;
use crate::source::{Error, Result, listing, plural};
use crate::{Game, Policy};

pub(super) struct Lineup {
    /// `None` is a human.
    pub seats: Vec<Option<Policy>>,
    /// `None` leaves advice to a seated policy, which may have learnt something.
    pub adviser: Option<Policy>,
}

impl Lineup {
    pub fn new(shared: &Shared, game: &Game, written: &[String], adviser: Option<&str>) -> Result<Self> {
        let players = game.players();
        if written.len() > players.len() {
            return Err(Error::usage(format!(
                "`{}` has {}, {}, but {} players were given",
                game.name(),
                plural(players.len(), "seat"),
                listing(&players, "and"),
                written.len()
            )));
        }
        let seat = |seat: usize| match written.get(seat).map(String::as_str) {
            Some(HUMAN) => Ok(None),
            Some(name) => shared.policy(name, game).map(Some),
            None if seat == 0 => Ok(None),
            None => shared
                .policy_loader()
                .house_policy(game)
                .map_or_else(|| shared.policy("random", game), Ok)
                .map(Some),
        };
        Self::advised(shared, game, (0..players.len()).map(seat).collect::<Result<_>>()?, adviser)
    }

    pub fn advised(
        shared: &Shared,
        game: &Game,
        seats: Vec<Option<Policy>>,
        adviser: Option<&str>,
    ) -> Result<Self> {
        let adviser = match adviser {
            Some(name) => Some(shared.policy_in_rules(name, game)?),
            None if seats.iter().flatten().any(|policy| policy.rules.is_some()) => None,
            None => shared.policy_loader().house_policy(game),
        };
        Ok(Self { seats, adviser })
    }
}
