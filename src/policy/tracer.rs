//! Someone who follows a game's rules and its policies' at once, and must be told whose are whose.

use std::io;
use std::sync::Arc;

use super::{Player, Policy};
use crate::engine::{EventSink, Options};
use crate::game::Position;
use crate::source::Result;

pub(crate) trait Observer: Send + Sync {
    /// For the game's rules, or a plain program's.
    fn of_rules(&self) -> EventSink;

    /// A policy has no seat while its `init` runs.
    fn of_policy(&self, policy: &Policy, seat: Option<usize>) -> EventSink;

    /// What follows belongs to this game, counted from 0.
    fn begin_game(&self, number: u64);

    /// Passes on all that was heard so far, or says why nothing more can be.
    fn flush(&self) -> io::Result<()>;
}

/// A spectator, or nobody.
#[derive(Clone, Default)]
pub(crate) struct Tracer(pub Option<Arc<dyn Observer>>);

impl Tracer {
    pub fn of_rules(&self) -> EventSink {
        self.0.as_ref().map_or_else(EventSink::default, |observer| observer.of_rules())
    }

    pub fn of_policy(&self, policy: &Policy, seat: Option<usize>) -> EventSink {
        self.0.as_ref().map_or_else(EventSink::default, |observer| observer.of_policy(policy, seat))
    }

    /// A new player, whose `init` is heard.
    pub fn player(&self, policy: &Policy, start: &Position, seed: u64) -> Result<Player> {
        let listener = self.of_policy(policy, None).listener;
        Player::with_options(policy, start, Options { listener, ..Options::new().seed(seed) })
    }

    /// From now on the player is heard as that seat's.
    #[inline]
    pub fn seat(&self, player: &mut Player, seat: usize) {
        if self.0.is_some() {
            let printed = player.take_output();
            player.sink = EventSink { printed, ..self.of_policy(&player.policy, Some(seat)) };
        }
    }

    #[inline]
    pub fn begin_game(&self, number: u64) {
        self.0.iter().for_each(|observer| observer.begin_game(number));
    }

    #[inline]
    pub fn flush(&self) -> io::Result<()> {
        self.0.as_ref().map_or(Ok(()), |observer| observer.flush())
    }
}
