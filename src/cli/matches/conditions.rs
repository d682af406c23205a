//! The flags for how each game is played, which `match` and `tune` share.

use std::time::Duration;

use clap::Args;

use crate::Match;
use crate::source::{Diagnostic, ErrorKind, Result};

#[derive(Args)]
pub(in crate::cli) struct Conditions {
    /// Begin each pair of games with N random moves, after any other opening
    #[arg(long, value_name = "N")]
    pub random_openings: Option<u16>,
    /// Milliseconds for each move, in place of a search's own budget. The seed then no longer repeats the games
    #[arg(long, value_name = "MS", value_parser = clap::value_parser!(u32).range(1..))]
    pub time: Option<u32>,
    /// Draw a game once the players have made N moves in it
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub draw_after: Option<u32>,
}

impl Conditions {
    /// Refuses random openings that would leave the players no move.
    pub fn apply(&self, match_: &mut Match) -> Result<()> {
        match_.random_moves = self.random_openings.map_or(0, usize::from);
        match_.time = self.time.map(|time| Duration::from_millis(time.into()));
        match_.draw_after = self.draw_after.map(|moves| moves as usize);
        if let Some(limit) = match_.draw_after
            && match_.random_moves >= limit
        {
            let message = format!("`--draw-after {limit}` would end every game within its random opening");
            let help = "the opening's moves count, so make it more than `--random-openings`";
            return Err(Diagnostic::error(message).with_help(help).into_error(ErrorKind::Usage));
        }
        Ok(())
    }
}
