//! `gatta play`: a [`Session`], shown on a full screen or as a dialogue of lines.

mod dialogue;
mod screen;

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::Args;

use super::arguments::{Shared, Start};
use super::html::Html;
use super::inputs::InputObserver;
use super::memory::{self, MemoryFile};
use super::output::Outcome;
use super::trace::Trace;
use crate::inspect::RunConfig;
use crate::load::replay::Replay;
use crate::play::{Lineup, PolicyLoader, ReplayedGame, Session};
use crate::policy::Tracer;
use crate::source::{Error, Result};
use crate::{Game, Policy};

#[derive(Args)]
pub(super) struct Play {
    /// A bundled game, or a `.rules` file
    #[arg(required_unless_present = "replay")]
    game: Option<String>,
    /// `human` or a policy for each seat [default: `human`, then one of the game's bundled policies]
    #[arg(value_name = "PLAYER")]
    players: Vec<String>,
    /// The policy behind hints and the heat map [default: a seated policy, or a bundled one]
    #[arg(long, value_name = "POLICY")]
    adviser: Option<String>,
    /// Keep what the policies learn in this `.facts` file, which is saved after every game
    #[arg(long, value_name = "FILE")]
    memory: Option<PathBuf>,
    /// Step through a game of this record, or a `.psq` file; the game and the players default to its own
    #[arg(long, value_name = "FILE", conflicts_with_all = ["facts", "board", "turn", "moves", "memory"])]
    replay: Option<PathBuf>,
    /// Which game of the record, counted from 1 [default: its first]
    #[arg(long = "game", value_name = "N", requires = "replay", value_parser = clap::value_parser!(u64).range(1..))]
    number: Option<u64>,
    /// Use the line dialogue, even on a terminal
    #[arg(long)]
    plain: bool,
    #[command(flatten)]
    html: Html,
    #[command(flatten)]
    start: Start,
    #[command(flatten)]
    trace: Trace,
}

impl Play {
    pub fn execute(self, shared: &Shared) -> Outcome {
        if shared.json {
            return Err(Error::usage("`play` has no JSON form; `match --json` reports on games").into());
        }
        if self.html.is_wanted() {
            return self.write_html(shared);
        }
        let mut session = self.session(shared)?;
        let memory =
            MemoryFile::open_all(self.memory.as_slice(), session.players_mut(), &InputObserver)?.pop();
        let has_screen = io::stdin().is_terminal()
            && io::stdout().is_terminal()
            && std::env::var_os("TERM").is_none_or(|name| name != "dumb");
        let tracer = session.tracer.clone();
        tracer.flush()?;
        // A trace would be written all over a full screen.
        let is_plain = self.plain || !has_screen || self.trace.goes_to_terminal();
        if is_plain {
            dialogue::run(session, memory)?;
        } else {
            screen::run(session, memory)?;
        }
        Ok(tracer.flush()?)
    }

    fn write_html(&self, shared: &Shared) -> Outcome {
        let Some(path) = &self.replay else {
            return Err(Error::usage("`--html` needs a recorded game: give `--replay FILE`").into());
        };
        let Replay { game, seats, setup, seed, number, replay_setup, .. } = self.open_replay(path, shared)?;
        let seats = seats.into_iter().map(Some).collect();
        let config = RunConfig::Game { game, seats, setup, number, replay_setup, prepare: None };
        self.html.write_replay(path, number, &config, seed, self.trace.view())
    }

    fn open_replay(&self, path: &Path, shared: &Shared) -> Result<Replay> {
        shared.replay_loader(self.game.as_deref(), &self.players).open(path, self.number)
    }

    fn session(&self, shared: &Shared) -> Result<Session> {
        if let Some(path) = &self.replay {
            let Replay { game, seats, setup, seed, number, replay_setup, .. } =
                self.open_replay(path, shared)?;
            let seats = seats.into_iter().map(Some).collect();
            let lineup = Lineup::with_seats(shared, &game, seats, self.adviser.as_deref())?;
            let tracer = self.tracer(&game, &lineup)?;
            let replayed = ReplayedGame { number, script: replay_setup.script };
            return self.with_view(Session::new(game, &lineup, setup, seed, tracer, Some(replayed))?);
        }
        let game = shared.game(self.game.as_deref().unwrap_or_default())?;
        let seed = shared.seed();
        let lineup = Lineup::new(shared, &game, &self.players, self.adviser.as_deref())?;
        let setup = self.start.setup()?;
        memory::claim_all(self.memory.as_slice())?;
        let tracer = self.tracer(&game, &lineup)?;
        let session = Session::new(game, &lineup, setup, seed.value, tracer, None)?;
        seed.report_if(session.may_draw());
        self.with_view(session)
    }

    /// A human is always shown that human's own view, so then `--view` can only be for the trace.
    fn tracer(&self, game: &Game, lineup: &Lineup) -> Result<Tracer> {
        let policies = lineup.seats.iter().flatten();
        if lineup.seats.iter().all(Option::is_some) {
            self.trace.of_shown_game(game, policies)
        } else {
            self.trace.of_game(game, policies)
        }
    }

    fn with_view(&self, mut session: Session) -> Result<Session> {
        if let Some(seat) = self.trace.viewer(&session.game)? {
            session.watch_from(seat);
        }
        Ok(session)
    }
}

impl PolicyLoader for Shared {
    fn load_player(&self, written: &str, game: &Game) -> Result<Policy> {
        self.policy(written, game)
    }

    fn load_adviser(&self, written: &str, game: &Game) -> Result<Policy> {
        self.policy_in_rules(written, game)
    }

    fn default_policy(&self, game: &Game) -> Option<Policy> {
        self.policy_loader().default_policy(game)
    }
}
