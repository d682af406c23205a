//! The flags that both learners take.

use std::path::{Path, PathBuf};

use clap::Args;

use crate::cli::arguments::Shared;
use crate::cli::output::warn;
use crate::learn::LearnerSpec;
use crate::load::bundle::is_path;
use crate::source::Result;
use crate::value::Value;

/// The flags that both learners take.
#[derive(Args)]
pub(super) struct LearnerFlags {
    /// A bundled game, or a `.rules` file
    game: String,
    /// The policy file that declares what the learner may use, or a bundled name [default: the game's own]
    #[arg(long, value_name = "FILE")]
    with: Option<String>,
    /// The policy to write. Its curve and its checkpoint go beside it
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    /// Start again, in place of going on from the checkpoint
    #[arg(long)]
    pub fresh: bool,
    /// How many unseen games the result is reported on
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u64).range(2..=10_000_000))]
    pub test_games: u64,
}

impl LearnerFlags {
    /// Loads the file that `--with` names, or the game's bundled one of the default name.
    pub fn spec(&self, shared: &Shared, default_name: &str) -> Result<LearnerSpec> {
        let name = self.with.as_deref().unwrap_or(default_name);
        let spec = shared.policy_loader().spec(name, &shared.game(&self.game)?)?;
        warn(spec.policy.warnings());
        Ok(spec)
    }

    /// What is to follow `policy for` in a file at `out`.
    pub fn target(&self, out: &Path) -> String {
        name_from(out, &self.game)
    }

    /// The command, as far as these flags go.
    pub fn command(&self, verb: &str, shared: &Shared) -> String {
        let mut command = format!("gatta {verb} {}", quoted(&self.game));
        if let Some(with) = &self.with {
            command += &format!(" --with {}", quoted(with));
        }
        command + &set_flags(shared)
    }
}

/// How a file at `out` names a game or a policy that was given on the command line.
pub(super) fn name_from(out: &Path, given: &str) -> String {
    if !is_path(given) {
        return given.to_owned();
    }
    let absolute = |path: &Path| std::path::absolute(path).unwrap_or(path.to_owned());
    // A path that starts with `..` is right only if no link leads into the folder, so both folders are made canonical.
    let folder_of = |path: &Path| absolute(path).parent()?.canonicalize().ok();
    let file = Path::new(given);
    // The file itself may be a link, and the paths in it are relative to the link.
    let file = match (folder_of(file), file.file_name()) {
        (Some(folder), Some(name)) => folder.join(name),
        _ => absolute(file),
    };
    let folder = folder_of(out).unwrap_or_default();
    let relative = folder.ancestors().enumerate().find_map(|(steps, common)| {
        Some(Path::new(&"../".repeat(steps)).join(file.strip_prefix(common).ok()?))
    });
    Value::from(relative.unwrap_or(file).display().to_string()).to_string()
}

/// Each `--set` of this run, with a space before it.
pub(super) fn set_flags(shared: &Shared) -> String {
    shared.set.iter().map(|(name, value)| format!(" --set {name}={}", quoted(value))).collect()
}

/// As a shell needs it.
pub(super) fn quoted(text: &str) -> String {
    shlex::try_quote(text).map_or(text.to_owned(), Into::into)
}

/// How many threads a learner is to use.
pub(super) fn threads(shared: &Shared) -> usize {
    match shared.threads {
        Some(threads) => usize::from(threads),
        None => std::thread::available_parallelism().map_or(1, usize::from),
    }
}
