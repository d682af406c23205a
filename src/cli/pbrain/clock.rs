//! Shares out the time that a manager gives.

use std::time::Duration;

/// A move takes this part of what is left for the game, so that it never runs out.
const SHARES: u32 = 20;
/// Held back from each move for the pipes, and for a busy machine.
const MARGIN: Duration = Duration::from_millis(30);

#[derive(Default)]
pub(super) struct Clock {
    turn: Option<Duration>,
    game: Option<Duration>,
    /// Whether the manager has said that a game has no limit.
    is_unlimited: bool,
    /// What was left when the manager last said.
    left: Option<Duration>,
    /// Since then, or since the game began.
    spent: Duration,
}

impl Clock {
    /// Takes note of an `INFO` line, if it is about time.
    pub fn hear(&mut self, key: &str, milliseconds: i64) {
        let time = Duration::from_millis(milliseconds.clamp(0, i32::MAX.into()) as u64);
        let is_finite = milliseconds < i32::MAX.into();
        match key {
            "TIMEOUT_TURN" => self.turn = Some(time),
            "TIMEOUT_MATCH" => {
                self.is_unlimited = time.is_zero();
                self.game = (is_finite && !self.is_unlimited).then_some(time);
            }
            // Some managers count down from an unlimited game's 0.
            "TIME_LEFT" if self.is_unlimited && time.is_zero() => self.left = None,
            "TIME_LEFT" => (self.left, self.spent) = (is_finite.then_some(time), Duration::ZERO),
            _ => {}
        }
    }

    pub fn start_game(&mut self) {
        // If no move has been made since, what the manager said was meant for this game.
        if !std::mem::take(&mut self.spent).is_zero() {
            self.left = None;
        }
    }

    pub fn spend(&mut self, time: Duration) {
        self.spent += time;
    }

    /// The time left for the game, if it has a limit.
    pub fn left(&self) -> Option<Duration> {
        self.left.or(self.game).map(|left| left.saturating_sub(self.spent))
    }

    /// The time to take over the next move, loading included. `None` if no clock has been set.
    pub fn allowance(&self) -> Option<Duration> {
        let limit = self.turn.into_iter().chain(self.left().map(|left| left / SHARES)).min()?;
        Some(limit - MARGIN.min(limit / 2))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn clock(infos: &[(&str, i64)]) -> Clock {
        let mut clock = Clock::default();
        infos.iter().for_each(|&(key, value)| clock.hear(key, value));
        clock
    }

    fn allowance(clock: &Clock) -> Option<u128> {
        clock.allowance().map(|time| time.as_millis())
    }

    #[test]
    fn the_tighter_clock_decides() {
        let turn = ("TIMEOUT_TURN", 1000);
        for (infos, expected) in [
            (&[][..], None),
            (&[turn], Some(970)),
            (&[("TIMEOUT_TURN", 0)], Some(0)),
            (&[turn, ("TIMEOUT_MATCH", 0), ("TIME_LEFT", i32::MAX.into())], Some(970)),
            (&[turn, ("TIMEOUT_MATCH", 0), ("TIME_LEFT", -40)], Some(970)),
            (&[turn, ("TIMEOUT_MATCH", 4000)], Some(170)),
            (&[turn, ("TIMEOUT_MATCH", 90_000), ("TIME_LEFT", 400)], Some(10)),
            (&[turn, ("TIMEOUT_MATCH", 90_000), ("TIME_LEFT", -5)], Some(0)),
        ] {
            assert_eq!(allowance(&clock(infos)), expected, "{infos:?}");
        }
    }

    #[test]
    fn it_keeps_count_for_a_manager_that_does_not() {
        let mut clock = clock(&[("TIMEOUT_MATCH", 4000)]);
        clock.spend(Duration::from_secs(2));
        assert_eq!(allowance(&clock), Some(70));
        clock.start_game();
        assert_eq!(allowance(&clock), Some(170));
    }
}
