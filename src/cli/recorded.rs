//! A recorded game, as `explain` and `review` go through it.

use std::path::Path;

use super::memory::MemoryFile;
use crate::inspect::stepping::GameStepper;
use crate::load::replay::Replay;
use crate::policy::Policy;
use crate::source::Result;

/// The game at its start, with these policies in its seats, and the random streams that the match gave those.
/// Each policy that learns is given the `memory`.
pub(super) fn stepper_of(
    replay: &Replay,
    seats: &[Option<Policy>],
    memory: Option<&Path>,
) -> Result<GameStepper> {
    let Replay { game, setup, seed, number, replay_setup, .. } = replay;
    let prepare = memory.map(|path| MemoryFile::loader(path.to_owned()));
    let (stepper, _) =
        GameStepper::new(game, seats, setup, *seed, *number, replay_setup, prepare.as_deref())?;
    Ok(stepper)
}
