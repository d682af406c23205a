//! `--memory`: memory files, as inputs and outputs of this run.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::files::{WriteMode, are_the_same, claim};
use super::inputs::InputObserver;
use crate::Player;
use crate::inspect::stepping::Preparation;
pub(super) use crate::policy::memory_file::MemoryFile;
use crate::source::{Error, Result};

/// Checks that the files can be saved. This must come before any other output is opened.
pub(super) fn claim_all(paths: &[PathBuf]) -> Result<()> {
    for (index, path) in paths.iter().enumerate() {
        if paths[..index].iter().any(|other| are_the_same(path, other)) {
            return Err(Error::usage(format!("two players cannot share `{}`", path.display())));
        }
        claim(path, "--memory", WriteMode::Grow)?;
    }
    Ok(())
}

impl MemoryFile {
    /// Loads a file that this run will not write.
    pub(super) fn read(path: &Path, player: &mut Player) -> Result<()> {
        Self::load(path, player, &InputObserver)
    }

    /// Loads such a file into each player that learns.
    pub(super) fn loader(path: PathBuf) -> Arc<Preparation> {
        Arc::new(move |player| if player.policy.learns() { Self::read(&path, player) } else { Ok(()) })
    }
}
