//! Who sits where, and who advises.

use crate::game::Game;
use crate::load::HUMAN;
use crate::policy::Policy;
use crate::source::{Error, Result, listing, plural};

/// Loads the policies of a lineup.
pub(crate) trait PolicyLoader {
    /// A player as the user wrote it, which may be an outside engine.
    fn load_player(&self, written: &str, game: &Game) -> Result<Policy>;

    /// An adviser must explain its moves, so it cannot be an outside engine.
    fn load_adviser(&self, written: &str, game: &Game) -> Result<Policy>;

    /// The bundled policy that plays and advises when the user names none.
    fn default_policy(&self, game: &Game) -> Option<Policy>;
}

pub(crate) struct Lineup {
    /// `None` is a human.
    pub seats: Vec<Option<Policy>>,
    /// `None` leaves advice to a seated policy, which may have learnt something.
    pub adviser: Option<Policy>,
}

impl Lineup {
    /// Of the seats that are not given, a human takes the first seat, and the default policy takes the others.
    pub fn new(
        loader: &impl PolicyLoader,
        game: &Game,
        written: &[String],
        adviser: Option<&str>,
    ) -> Result<Self> {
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
        let mut seats = Vec::new();
        for seat in 0..players.len() {
            let policy = match written.get(seat).map(String::as_str) {
                Some(HUMAN) => None,
                Some(name) => Some(loader.load_player(name, game)?),
                None if seat == 0 => None,
                None => match loader.default_policy(game) {
                    Some(policy) => Some(policy),
                    None => Some(loader.load_player("random", game)?),
                },
            };
            seats.push(policy);
        }
        Self::with_seats(loader, game, seats, adviser)
    }

    pub fn with_seats(
        loader: &impl PolicyLoader,
        game: &Game,
        seats: Vec<Option<Policy>>,
        adviser: Option<&str>,
    ) -> Result<Self> {
        let adviser = match adviser {
            Some(name) => Some(loader.load_adviser(name, game)?),
            None if seats.iter().flatten().any(|policy| policy.rules.is_some()) => None,
            None => loader.default_policy(game),
        };
        Ok(Self { seats, adviser })
    }
}
