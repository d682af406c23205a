//! A player outside this process, such as another program.

use std::time::Duration;

use crate::game::Position;

/// Why a player loses a game that it has not lost by the rules.
#[derive(Clone)]
pub(crate) struct Forfeit {
    pub reason: String,
    /// Whether it is a loss on time.
    pub is_late: bool,
}

impl Forfeit {
    pub fn late(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), is_late: true }
    }
}

impl From<String> for Forfeit {
    fn from(reason: String) -> Self {
        Self { reason, is_late: false }
    }
}

/// Plays in place of a policy's rules. Unlike an [`Agent`](super::Agent), it forfeits the game when it fails.
pub(crate) trait ExternalPlayer: Send + Sync {
    /// Does what must not count as time for a move, such as starting a process.
    fn get_ready(&mut self, _: &Position, _allowance: Option<Duration>) -> Result<(), Forfeit> {
        Ok(())
    }

    /// The index of its move among the legal ones, or why it forfeits this game.
    fn pick(&mut self, position: &Position, allowance: Option<Duration>) -> Result<usize, Forfeit>;

    /// The next position that it is given will be of another game.
    fn finish_game(&mut self);

    /// A player with the same settings, which has played nothing yet. Each thread of a match has its own.
    fn another(&self) -> Box<dyn ExternalPlayer>;
}

impl Clone for Box<dyn ExternalPlayer> {
    fn clone(&self) -> Self {
        self.another()
    }
}
