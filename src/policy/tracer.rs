//! Tracing of a whole game: a separate event sink for the game's rules and for each policy's.

use std::io;
use std::sync::Arc;

use super::player::Player;
use super::public::Policy;
use crate::engine::{EventSink, Options};
#[cfg(feature = "cli")]
use crate::game::Position;
#[cfg(feature = "cli")]
use crate::source::Result;

/// Makes the event sinks of a trace.
pub(crate) trait Observer: Send + Sync {
    /// The sink for the game's rules, or a plain program's.
    fn of_rules(&self) -> EventSink;

    /// The sink for a policy's rules. A policy has no seat while its `init` runs.
    fn of_policy(&self, policy: &Policy, seat: Option<usize>) -> EventSink;

    /// The events that follow belong to this game, counted from 0.
    fn begin_game(&self, number: u64);

    /// Writes out the events so far, or says why no more can be written.
    fn flush(&self) -> io::Result<()>;
}

/// An [`Observer`], if there is a trace. Without one, every method does nothing.
#[derive(Clone, Default)]
pub(crate) struct Tracer(pub Option<Arc<dyn Observer>>);

impl Tracer {
    pub fn of_rules(&self) -> EventSink {
        self.0.as_ref().map_or_else(EventSink::default, |observer| observer.of_rules())
    }

    pub fn of_policy(&self, policy: &Policy, seat: Option<usize>) -> EventSink {
        self.0.as_ref().map_or_else(EventSink::default, |observer| observer.of_policy(policy, seat))
    }

    /// A new player, whose `init` is traced.
    #[cfg(feature = "cli")]
    pub fn player(&self, policy: &Policy, start: &Position, seed: u64) -> Result<Player> {
        Player::with_options(policy, start, self.options(policy).seed(seed))
    }

    /// The options for a new player whose `init` is to be traced.
    pub fn options(&self, policy: &Policy) -> Options {
        Options { listener: self.of_policy(policy, None).listener, ..Options::new() }
    }

    /// Labels the player's later events with this seat.
    #[inline]
    pub fn seat(&self, player: &mut Player, seat: usize) {
        if self.0.is_some() {
            let printed = player.take_output();
            player.sink = EventSink { printed, ..self.of_policy(&player.policy, Some(seat)) };
        }
    }

    #[inline]
    pub fn begin_game(&self, number: u64) {
        if let Some(observer) = &self.0 {
            observer.begin_game(number);
        }
    }

    #[inline]
    pub fn flush(&self) -> io::Result<()> {
        self.0.as_ref().map_or(Ok(()), |observer| observer.flush())
    }
}
