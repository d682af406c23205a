//! `gatta pbrain`: plays as a Gomocup engine on standard input and output.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use super::arguments::Shared;
use super::invocation;
use super::output::{Out, Outcome, start_diverting_notes, take_diverted_notes};
use crate::gomocup::{DEFAULT_GAME, DEFAULT_POLICY, Engine, PolicyHost, RulesLoader};
use crate::load::bundled_policies;
use crate::source::{Error, Result, STACK_BYTES};
use crate::{Game, Policy};

const BINARY_PREFIX: &str = "pbrain-";

#[derive(clap::Args)]
pub(super) struct Pbrain {
    /// A Gomoku policy: a bundled one, or a `.rules` file [default: threats]
    policy: Option<String>,
    /// An edited copy of Gomoku to play by
    #[arg(long, value_name = "GAME", default_value = DEFAULT_GAME)]
    game: String,
}

/// Loads the game and the policy that the command line names.
struct NamedRules<'a> {
    shared: &'a Shared,
    game: String,
    policy: String,
}

impl Pbrain {
    pub fn execute(self, shared: &Shared) -> Outcome {
        if shared.json {
            return Err(Error::usage("`pbrain` has no JSON form; it speaks only the Gomocup protocol").into());
        }
        // Some managers read standard error as part of the protocol.
        start_diverting_notes();
        let policy = self.policy.or_else(policy_of_binary).unwrap_or_else(|| DEFAULT_POLICY.to_owned());
        let rules = NamedRules { shared, game: self.game, policy };
        let host = PolicyHost::new(&rules, shared.seed().value, STACK_BYTES)?;
        let mut engine = Engine::new(host, io::stdin())?;
        let mut out = Out::new();
        while let Some(lines) = engine.next_response() {
            for line in &lines {
                out.line(line)?;
            }
            out.flush()?;
        }
        Ok(())
    }
}

impl RulesLoader for NamedRules<'_> {
    /// The game's warnings are shown for its default variant only.
    fn game(&self, settings: &[(String, String)]) -> Result<Game> {
        if settings.is_empty() {
            return self.shared.game(&self.game);
        }
        self.shared.loader().with_overrides(settings).game(&self.game)
    }

    fn policy(&self, game: &Game) -> Result<Policy> {
        self.shared.policy(&self.policy, game)
    }

    fn take_notes(&self) -> Vec<String> {
        take_diverted_notes()
    }
}

/// The command line. Managers pass no arguments, so a binary named `pbrain-*` implies its command.
pub(super) fn arguments() -> Vec<OsString> {
    let mut arguments = invocation::arguments();
    if engine_name().is_some() {
        arguments.insert(1, "pbrain".into());
    }
    arguments
}

/// NAME, if the binary was called as `pbrain-NAME` or `pbrain-NAME.exe`.
fn engine_name() -> Option<String> {
    let called_as = invocation::arguments().into_iter().next()?;
    let file_name = Path::new(&called_as).file_name()?.to_string_lossy();
    let lowercase = file_name.to_ascii_lowercase();
    if !lowercase.starts_with(BINARY_PREFIX) {
        return None;
    }
    let end = lowercase.strip_suffix(".exe").unwrap_or(&lowercase).len();
    Some(file_name[BINARY_PREFIX.len()..end].to_owned())
}

/// The policy that the binary is named after.
fn policy_of_binary() -> Option<String> {
    let name = engine_name()?;
    if let Some(policy) = find_policy(&name) {
        return Some(policy);
    }
    // In Gomocup, the name of a 64-bit build ends in `64`.
    find_policy(name.strip_suffix("64")?.trim_end_matches(['-', '_']))
}

/// `NAME.rules` beside the binary, or else a bundled policy. The working folder is the manager's choice,
/// so it is not searched.
fn find_policy(name: &str) -> Option<String> {
    let mut binaries = Vec::new();
    // A link has its rules beside itself, and not beside the binary that it leads to.
    if let Some(called_as) = invocation::arguments().first().map(PathBuf::from)
        && called_as.components().count() > 1
    {
        binaries.push(called_as);
    }
    if let Ok(binary) = invocation::executable() {
        binaries.push(binary);
    }
    for binary in binaries {
        let file = binary.with_file_name(format!("{name}.rules"));
        if file.is_file() {
            return Some(file.display().to_string());
        }
    }
    let name = name.to_ascii_lowercase();
    bundled_policies(DEFAULT_GAME).contains(&name.as_str()).then_some(name)
}
