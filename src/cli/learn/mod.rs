//! `gatta evolve` and `gatta train`.

mod chart;
mod evolve;
mod files;
mod train;

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

pub(super) use evolve::Evolve;
pub(super) use train::Train;

use super::arguments::Shared;
use super::output::{note, warn};
use super::signals::catch_hang_up;
use crate::arena::Spread;
use crate::learn::LearnerSpec;
use crate::load::bundled_games;
use crate::source::Result;
use crate::value::Value;

/// A checkpoint is saved when this long has passed since the last.
const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(2);

/// The flags that both learners take.
#[derive(Args)]
struct Learning {
    /// A bundled game, or a `.rules` file
    game: String,
    /// The policy file that declares what the learner may use, or a bundled name [default: the game's own]
    #[arg(long, value_name = "FILE")]
    with: Option<String>,
    /// The policy to write. Its curve and its checkpoint go beside it
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Start again, in place of going on from the checkpoint
    #[arg(long)]
    fresh: bool,
    /// How many unseen games the result is reported on
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u64).range(2..=10_000_000))]
    test_games: u64,
}

impl Learning {
    fn spec(&self, shared: &Shared, usual: &str) -> Result<LearnerSpec> {
        let spec =
            shared.policy_loader().spec(self.with.as_deref().unwrap_or(usual), &shared.game(&self.game)?)?;
        warn(spec.policy.warnings());
        Ok(spec)
    }

    /// What is to follow `policy for` in a file at `out`.
    fn target(&self, out: &Path) -> String {
        if bundled_games().contains(&self.game.as_str()) {
            return self.game.clone();
        }
        let whole = |path: &Path| std::path::absolute(path).unwrap_or(path.to_owned());
        let game = whole(Path::new(&self.game));
        let out = whole(out);
        // Climbing out of a folder by name is sound only if no link or `..` led into it.
        let folder = out.parent().and_then(|folder| folder.canonicalize().ok()).unwrap_or_default();
        let game = game.canonicalize().unwrap_or(game);
        let relative = folder.ancestors().enumerate().find_map(|(steps, common)| {
            Some(Path::new(&"../".repeat(steps)).join(game.strip_prefix(common).ok()?))
        });
        Value::from(relative.unwrap_or(game).display().to_string()).to_string()
    }

    /// The command, as far as these flags go.
    fn command(&self, verb: &str, shared: &Shared) -> String {
        let quoted = |text: &str| shlex::try_quote(text).map_or(text.to_owned(), Into::into);
        let with = self.with.iter().map(|with| format!(" --with {}", quoted(with)));
        let set = shared.set.iter().map(|(name, value)| format!(" --set {name}={}", quoted(value)));
        format!("gatta {verb} {}{}", quoted(&self.game), with.chain(set).collect::<String>())
    }
}

/// As in "rounds: 8.71 ± 0.11 in 1000 unseen games".
fn verdict(spec: &LearnerSpec, score: &Spread, games: u64) -> String {
    let digits = if score.mean().abs() < 2.0 { 3 } else { 2 };
    format!(
        "{}: {:.digits$} ± {:.digits$} (95%) in {games} unseen games",
        spec.aim(),
        score.mean(),
        1.96 * score.standard_error()
    )
}

/// While this lives, the first signal is only noted, so that a checkpoint can be saved. Any other ends the process.
struct Signals(Arc<AtomicBool>);

impl Signals {
    fn catch() -> io::Result<Self> {
        let interrupted = Arc::new(AtomicBool::new(false));
        for signal in [SIGINT, SIGTERM] {
            flag::register_conditional_default(signal, Arc::clone(&interrupted))?;
            flag::register(signal, Arc::clone(&interrupted))?;
        }
        catch_hang_up(Arc::clone(&interrupted))?;
        Ok(Self(interrupted))
    }
}

impl Drop for Signals {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// A bar on a terminal, and else a line for each report.
struct Progress(Option<ProgressBar>);

impl Progress {
    fn new() -> Self {
        let style = || ProgressStyle::with_template("{bar:24} {msg}").expect("the template is well formed");
        Self(io::stderr().is_terminal().then(|| ProgressBar::new(1000).with_style(style())))
    }

    fn report(&self, share: f64, line: String) {
        match &self.0 {
            Some(bar) => {
                bar.set_position((1000.0 * share) as u64);
                bar.set_message(line);
            }
            None => note(&line),
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.iter().for_each(ProgressBar::finish_and_clear);
    }
}
