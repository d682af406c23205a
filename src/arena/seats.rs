//! The players of one game of a match, and their clock.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use web_time::Instant;

use super::matches::Match;
use super::result::Details;
use crate::game::{Moves, Pick, Picker, Position};
use crate::policy::{Forfeit, Player};
use crate::source::Result;

/// How far a policy may overrun its time without forfeiting.
const GRACE: Duration = Duration::from_secs(1);

/// Long enough for a signal handler to have run.
const SIGNAL_DELAY: Duration = Duration::from_millis(50);

/// Asks the player whose turn it is, and records its time, its output and any forfeit in `details`.
pub(super) struct Seats<'a> {
    pub players: &'a mut [Player],
    /// The player in each seat.
    pub seating: &'a [usize],
    pub config: &'a Match,
    /// How many more moves the players may make before the game is drawn.
    pub moves_left: usize,
    pub should_stop: &'a AtomicBool,
    pub details: &'a mut Details,
}

impl Picker<Position> for Seats<'_> {
    #[inline]
    fn pick(&mut self, position: &mut Position, _: &Moves) -> Result<Pick> {
        if self.should_stop.load(Ordering::Relaxed) {
            return Ok(Pick::Abandon);
        }
        if self.moves_left == 0 {
            self.details.was_adjudicated = true;
            return Ok(Pick::Abandon);
        }
        self.moves_left -= 1;
        let mover = self.seating[position.turn()];
        let picked = match self.config.time {
            Some(allowance) => self.pick_in_time(position, mover, allowance)?,
            None => Player::pick(&mut self.players[mover], position)?,
        };
        let player = &mut self.players[mover];
        let details = &mut *self.details;
        details.printed.append(&mut position.sink.printed);
        details.printed.append(&mut player.sink.printed);
        let Some(index) = picked else {
            details.was_resigned = true;
            if let Some(forfeit) = player.forfeit.take() {
                details.was_late = forfeit.is_late;
                details.forfeit = Some((mover, forfeit.reason));
            }
            return Ok(Pick::Resign);
        };
        Ok(Pick::Move(index))
    }
}

impl Seats<'_> {
    fn pick_in_time(
        &mut self,
        position: &Position,
        mover: usize,
        allowance: Duration,
    ) -> Result<Option<usize>> {
        let player = &mut self.players[mover];
        if !player.get_ready(position) {
            return Ok(None);
        }
        let suspensions = self.config.suspensions.count();
        let start = Instant::now();
        let picked = Player::pick(player, position)?;
        let mut taken = start.elapsed();
        let longest_allowed = allowance.saturating_add(GRACE);
        if taken > longest_allowed {
            // The process may have been suspended, which is not the player's fault.
            std::thread::sleep(SIGNAL_DELAY);
        }
        if self.config.suspensions.count() != suspensions {
            taken = taken.min(allowance);
        }
        let milliseconds = taken.as_micros().div_ceil(1000) as u64;
        let longest = &mut self.details.longest[position.turn()];
        *longest = milliseconds.max(*longest);
        self.details.times.resize(position.history.len(), 0);
        self.details.times.push(milliseconds);
        // An external engine is timed by its manager.
        if player.policy.external.is_none() && taken > longest_allowed {
            player.forfeit = Some(Forfeit::late("it overran its time by more than a second"));
            return Ok(None);
        }
        Ok(picked)
    }
}
