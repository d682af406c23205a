//! `gatta studio`.

use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;
use std::time::Duration;

use clap::Args;
use serde::Serialize;

use super::arguments::{Shared, Start, named};
use super::invocation::same_command;
use super::output::{Outcome, note, print, print_json};
use crate::compile::Strategy;
use crate::load::Sandbox;
use crate::source::{Diagnostic, ErrorKind, Result, reason};
use crate::studio::{Server, Setup, Supervisor, load_setup, serve_requests, studio_loader};

/// Is set in the environment of the worker process, which runs this same command.
const IS_WORKER: &str = "GATTA_STUDIO_WORKER";

#[derive(Args)]
pub(super) struct Studio {
    /// A program, a policy or a game, or the name of a new `.rules` file [default: the first lesson]
    #[arg(value_name = "FILE|GAME")]
    file: Option<String>,
    /// For a game: `human` or a policy for each seat [default: `human`, then one of the game's policies]
    #[arg(value_name = "PLAYER")]
    players: Vec<String>,
    /// The port on 127.0.0.1 [default: the same each time in one folder, or else any that is free]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Only print the address, and open no browser
    #[arg(long)]
    no_open: bool,
    /// Stop anything that the page asks for after this long
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    max_seconds: u32,
    /// Override a program's strategy
    #[arg(long, value_name = "NAME", value_parser = named::<Strategy>)]
    strategy: Option<Strategy>,
    #[command(flatten)]
    start: Start,
}

/// What `--json` prints.
#[derive(Serialize)]
struct Listening {
    address: String,
}

impl Studio {
    pub fn execute(self, shared: &Shared) -> Outcome {
        if self.file.is_none() && !shared.set.is_empty() {
            note("note: `--set` is for one file, and none was given. Use Parameters in the page");
        }
        // The settings go in the setup, so that they stay with the file that they were given for.
        let loader = studio_loader(shared.loader().with_settings(Vec::new()))?;
        let given = self.start.setup()?;
        let start = Setup {
            main: self.file.clone().unwrap_or_default(),
            facts: self.start.facts.iter().map(|path| path.display().to_string()).collect(),
            strategy: self.strategy.map(|strategy| strategy.to_string()),
            seed: shared.seed().value.to_string(),
            seats: self.players,
            settings: shared.set.iter().cloned().collect(),
            picture: given.picture.map(|picture| picture.text.clone()),
            turn: given.turn,
            moves: given.moves.map(|moves| moves.text.clone()),
            ..Setup::default()
        };
        let timeout = Duration::from_secs(self.max_seconds.into());
        if std::env::var_os(IS_WORKER).is_some() {
            return Ok(serve_requests(loader, start, timeout)?);
        }
        // The user can correct an error in the page only if it points into a file. Any other ends the command.
        if self.file.is_some()
            && !is_new_file(&start)?
            && let Err(error) = load_setup(&loader, start.clone())
            && error.diagnostics().iter().all(|diagnostic| diagnostic.location().is_none())
        {
            return Err(error.into());
        }
        let mut worker = same_command()?;
        worker.env(IS_WORKER, "1");
        let port = self.port.unwrap_or_else(usual_port);
        let server =
            Server::bind(port, Supervisor::new(worker, loader, start, timeout)).map_err(|cause| {
                Diagnostic::error(format!("cannot listen on port {port}: {}", reason(&cause)))
                    .with_help("give another `--port`, or none")
                    .into_error(ErrorKind::Load)
            })?;
        if shared.json {
            let listening = Listening { address: server.address() };
            print_json(&listening)?;
        } else {
            print(&server.address())?;
        }
        note("the studio is at that address until Ctrl-C");
        if !self.no_open && open::that_detached(server.launch_address()).is_err() {
            note("no browser could be started; paste the address into one");
        }
        Ok(server.serve()?)
    }
}

/// Whether the page is to start the file from a template. With players or facts, a missing file is a slip.
fn is_new_file(start: &Setup) -> Result<bool> {
    if !start.main.ends_with(".rules") || !start.seats.is_empty() || !start.facts.is_empty() {
        return Ok(false);
    }
    let path = Sandbox::around_current_folder()?.admit(Path::new(&start.main))?;
    Ok(!path.exists())
}

/// A browser keeps drafts by port, so a folder gets the same one each time. 0, for any, if that one is taken.
fn usual_port() -> u16 {
    let folder = std::env::current_dir().unwrap_or_default();
    let mut hash: u16 = 0;
    for byte in folder.to_string_lossy().bytes() {
        hash = hash.wrapping_mul(31).wrapping_add(byte.into());
    }
    // Below the range from which systems pick a free port.
    let port = 20_000 + hash % 10_000;
    if TcpListener::bind((Ipv4Addr::LOCALHOST, port)).is_ok() { port } else { 0 }
}
