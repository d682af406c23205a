//! The players of one game of a match, and their clock.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::Details;
use crate::error::Result;
use crate::game::{Moves, Pick, Picker, Position};
use crate::policy::Player;

/// How far a policy may overrun its time without forfeiting.
const GRACE: Duration = Duration::from_secs(1);

/// Asks the player who is due, and notes its time, its output and any forfeit in `details`.
pub(super) struct Seats<'a> {
    pub players: &'a mut [Player],
    /// The player in each seat.
    pub seating: &'a [usize],
    /// For each move.
    pub time: Option<Duration>,
    pub is_called_off: &'a AtomicBool,
    pub details: &'a mut Details,
}

impl Picker<Position> for Seats<'_> {
    #[inline]
    fn pick(&mut self, position: &mut Position, _: &Moves) -> Result<Pick> {
        if self.is_called_off.load(Ordering::Relaxed) {
            return Ok(Pick::CallOff);
        }
        let seat = position.turn();
        let mover = self.seating[seat];
        let player = &mut self.players[mover];
        let details = &mut *self.details;
        let clock = self.time.map(|allowance| (allowance, Instant::now()));
        let mut picked: Option<usize> = Player::pick(player, position)?;
        if let Some((allowance, start)) = clock {
            let taken = start.elapsed();
            let milliseconds = taken.as_micros().div_ceil(1000) as u64;
            details.longest[seat] = details.longest[seat].max(milliseconds);
            details.times.resize(position.history.len(), 0);
            details.times.push(milliseconds);
            // An outside engine's own clock leaves out the time that it takes to start.
            if player.policy.outsider.is_none() && taken > allowance.saturating_add(GRACE) {
                picked = None;
                player.forfeit = Some("it overran its time by more than a second".to_owned());
            }
        }
        details.printed.append(&mut position.audience.printed);
        details.printed.append(&mut player.audience.printed);
        let Some(place) = picked else {
            details.was_resigned = true;
            details.forfeit = player.forfeit.take().map(|reason| (mover, reason));
            return Ok(Pick::Resign);
        };
        Ok(Pick::Move(place))
    }
}
