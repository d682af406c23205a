//! Time management: how much of the time that a manager gives is spent on each move.

use std::time::Duration;

/// A move gets the time that is left for the game, divided by this. So that time never runs out.
const MOVES_TO_GO: u32 = 20;
/// Held back from each move for the pipes, and for a busy machine.
const MARGIN: Duration = Duration::from_millis(30);

#[derive(Default)]
pub(super) struct Clock {
    turn_limit: Option<Duration>,
    game_limit: Option<Duration>,
    /// Whether the manager has said that a game has no limit.
    is_unlimited: bool,
    /// The time that the manager last said was left for the game.
    reported_left: Option<Duration>,
    /// The time spent since that report, or since the game began.
    spent: Duration,
}

impl Clock {
    /// Takes note of an `INFO` line, if it is about time.
    pub fn read_info(&mut self, key: &str, milliseconds: i64) {
        let time = Duration::from_millis(milliseconds.clamp(0, i32::MAX.into()) as u64);
        // The protocol writes an endless time as the largest 32-bit integer.
        let finite_time = if milliseconds < i32::MAX.into() { Some(time) } else { None };
        match key {
            "TIMEOUT_TURN" => self.turn_limit = Some(time),
            "TIMEOUT_MATCH" => {
                self.is_unlimited = time.is_zero();
                self.game_limit = if self.is_unlimited { None } else { finite_time };
            }
            // Some managers count down from an unlimited game's 0.
            "TIME_LEFT" if self.is_unlimited && time.is_zero() => self.reported_left = None,
            "TIME_LEFT" => {
                self.reported_left = finite_time;
                self.spent = Duration::ZERO;
            }
            _ => {}
        }
    }

    pub fn start_game(&mut self) {
        // If no move has been made since the manager's last report, that report was meant for this game.
        if !self.spent.is_zero() {
            self.reported_left = None;
        }
        self.spent = Duration::ZERO;
    }

    pub fn spend(&mut self, time: Duration) {
        self.spent += time;
    }

    /// The time left for the game, if it has a limit.
    pub fn time_left(&self) -> Option<Duration> {
        let left = self.reported_left.or(self.game_limit)?;
        Some(left.saturating_sub(self.spent))
    }

    /// The time to take over the next move, loading included. `None` if no clock has been set.
    pub fn allowance(&self) -> Option<Duration> {
        let limit = earlier(self.turn_limit, self.time_left().map(|left| left / MOVES_TO_GO))?;
        Some(limit - MARGIN.min(limit / 2))
    }
}

/// The earlier of two limits on time, where `None` is no limit.
pub(super) fn earlier<T: Ord>(a: Option<T>, b: Option<T>) -> Option<T> {
    match (a, b) {
        (Some(a), Some(b)) => Some(a.min(b)),
        (a, b) => a.or(b),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn clock(infos: &[(&str, i64)]) -> Clock {
        let mut clock = Clock::default();
        for &(key, value) in infos {
            clock.read_info(key, value);
        }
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
    fn the_clock_runs_down_though_the_manager_reports_no_time() {
        let mut clock = clock(&[("TIMEOUT_MATCH", 4000)]);
        clock.spend(Duration::from_secs(2));
        assert_eq!(allowance(&clock), Some(70));
        clock.start_game();
        assert_eq!(allowance(&clock), Some(170));
    }
}
