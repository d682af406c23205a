//! `gatta play`: one [`Session`], which does no input or output, under a full screen or a dialogue.

mod advice;
mod command;
mod dialogue;
mod lineup;
mod screen;
mod session;
mod view;

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use clap::Args;

use super::arguments::{Shared, Start};
use super::memory::MemoryFile;
use super::output::Outcome;
use crate::error::{Error, Result};
use lineup::Lineup;
use session::Session;

#[derive(Args)]
pub(super) struct Play {
    /// A bundled game, or a `.rules` file
    game: String,
    /// `human` or a policy for each seat [default: `human`, then one of the game's bundled policies]
    #[arg(value_name = "PLAYER")]
    players: Vec<String>,
    /// The policy behind hints and the heat map [default: a seated policy, or a bundled one]
    #[arg(long, value_name = "POLICY")]
    adviser: Option<String>,
    /// Keep what the policies learn in this `.facts` file, which is saved after every game
    #[arg(long, value_name = "FILE")]
    memory: Option<PathBuf>,
    /// Use the line dialogue, even on a terminal
    #[arg(long)]
    plain: bool,
    #[command(flatten)]
    start: Start,
}

impl Play {
    pub fn execute(self, shared: &Shared) -> Outcome {
        if shared.json {
            return Err(Error::usage("`play` has no JSON form; `match --json` reports on games").into());
        }
        let mut session = self.session(shared)?;
        let memory =
            self.memory.as_ref().map(|path| MemoryFile::open(path, session.players_mut())).transpose()?;
        let has_screen = io::stdin().is_terminal()
            && io::stdout().is_terminal()
            && std::env::var_os("TERM").is_none_or(|name| name != "dumb");
        if has_screen && !self.plain { screen::run(session, memory) } else { dialogue::run(session, memory) }
    }

    fn session(&self, shared: &Shared) -> Result<Session> {
        let (game, seed) = (shared.game(&self.game)?, shared.seed());
        let lineup = Lineup::new(shared, &game, &self.players, self.adviser.as_deref())?;
        let session = Session::new(game, &lineup, self.start.setup()?, seed.value)?;
        seed.report_if(session.may_draw());
        Ok(session)
    }
}
