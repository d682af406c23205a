//! The flags that both learners take.

use std::path::{Path, PathBuf};

use clap::Args;

use crate::cli::arguments::Shared;
use crate::cli::output::warn;
use crate::learn::LearnerSpec;
use crate::load::bundled_games;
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
        if bundled_games().contains(&self.game.as_str()) {
            return self.game.clone();
        }
        let absolute = |path: &Path| std::path::absolute(path).unwrap_or(path.to_owned());
        let game = absolute(Path::new(&self.game));
        let out = absolute(out);
        // A path that starts with `..` is right only if no link leads into the folder, so both paths are made canonical.
        let folder = out.parent().and_then(|folder| folder.canonicalize().ok()).unwrap_or_default();
        let game = game.canonicalize().unwrap_or(game);
        let relative = folder.ancestors().enumerate().find_map(|(steps, common)| {
            Some(Path::new(&"../".repeat(steps)).join(game.strip_prefix(common).ok()?))
        });
        Value::from(relative.unwrap_or(game).display().to_string()).to_string()
    }

    /// The command, as far as these flags go.
    pub fn command(&self, verb: &str, shared: &Shared) -> String {
        let quoted = |text: &str| shlex::try_quote(text).map_or(text.to_owned(), Into::into);
        let mut command = format!("gatta {verb} {}", quoted(&self.game));
        if let Some(with) = &self.with {
            command += &format!(" --with {}", quoted(with));
        }
        for (name, value) in &shared.set {
            command += &format!(" --set {name}={}", quoted(value));
        }
        command
    }
}

/// How many threads a learner is to use.
pub(super) fn threads(shared: &Shared) -> usize {
    match shared.threads {
        Some(threads) => usize::from(threads),
        None => std::thread::available_parallelism().map_or(1, usize::from),
    }
}
