//! The Gomocup protocol, both ways: `gatta pbrain` is an engine, and `pbrain:COMMAND` seats one.

mod brain;
mod clock;
mod engine;
mod inbox;
mod lines;
mod manager;
mod process;

use std::env;
use std::ffi::OsString;
use std::path::Path;

pub(super) use manager::{PREFIX, seat};

use super::arguments::Shared;
use super::output::{Outcome, take_notes};
use crate::load::bundled_policies;
use crate::source::Error;
use brain::Brain;
use engine::Engine;
use inbox::Inbox;

const GAME: &str = "gomoku";
const STRONGEST: &str = "threats";

#[derive(clap::Args)]
pub(super) struct Pbrain {
    /// A Gomoku policy: a bundled one, or a `.rules` file [default: threats]
    policy: Option<String>,
    /// An edited copy of Gomoku to play by
    #[arg(long, value_name = "GAME", default_value = GAME)]
    game: String,
}

impl Pbrain {
    pub fn execute(self, shared: &Shared) -> Outcome {
        if shared.json {
            return Err(Error::usage("`pbrain` has no JSON form; it speaks only the Gomocup protocol").into());
        }
        // Some managers read standard error as part of the protocol.
        take_notes();
        let policy = self.policy.or_else(namesake).unwrap_or_else(|| STRONGEST.to_owned());
        let brain = Brain::new(shared, &self.game, &policy)?;
        Engine::new(brain, Inbox::of_standard_input()?).serve()
    }
}

/// The command line. Managers pass no arguments, so a binary named `pbrain-*` implies its command.
pub(super) fn arguments() -> Vec<OsString> {
    let mut arguments: Vec<OsString> = env::args_os().collect();
    if engine_name().is_some() {
        arguments.insert(1, "pbrain".into());
    }
    arguments
}

/// NAME, if the binary was called as `pbrain-NAME` or `pbrain-NAME.exe`.
fn engine_name() -> Option<String> {
    let called = env::args_os().next()?;
    let file = Path::new(&called).file_name()?.to_string_lossy();
    let small = file.to_ascii_lowercase();
    let end = small.strip_suffix(".exe").unwrap_or(&small).len();
    small.starts_with("pbrain-").then(|| file["pbrain-".len()..end].to_owned())
}

/// The policy that the binary is named after: `NAME.rules` beside it, or else a bundled one. The
/// working folder is the manager's choice, so it is not searched.
fn namesake() -> Option<String> {
    let name = engine_name()?;
    // Gomocup's name for a 64-bit build.
    let shorter = name.strip_suffix("64").map(|rest| rest.trim_end_matches(['-', '_']));
    policy_named(&name).or_else(|| policy_named(shorter?))
}

fn policy_named(name: &str) -> Option<String> {
    // A link has its rules beside itself, and not beside the binary that it leads to.
    let called =
        env::args_os().next().map(std::path::PathBuf::from).filter(|path| path.components().count() > 1);
    let mut files =
        called.into_iter().chain(env::current_exe()).map(|path| path.with_file_name(format!("{name}.rules")));
    let file = files.find(|file| file.is_file()).map(|file| file.display().to_string());
    let name = name.to_ascii_lowercase();
    file.or_else(|| bundled_policies(GAME).contains(&&*name).then_some(name))
}
