//! A player that is not a policy, such as another program.

use std::time::Duration;

use crate::game::Position;

pub(crate) trait Outsider: Send + Sync {
    /// The place of its move among the legal ones; or why it forfeits this game.
    fn pick(&mut self, position: &Position, allowance: Option<Duration>) -> Result<usize, String>;

    /// The next position that it is given will be of another game.
    fn finish_game(&mut self);

    /// Another like it, which has played nothing yet. Each thread of a match has its own.
    fn another(&self) -> Box<dyn Outsider>;
}

impl Clone for Box<dyn Outsider> {
    fn clone(&self) -> Self {
        self.another()
    }
}
