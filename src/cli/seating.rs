//! One policy in one position, as `explain` and `audit` look at it.

use std::path::Path;

use super::arguments::{Seed, Start};
use super::memory::MemoryFile;
use crate::game::{Position, seeds};
use crate::policy::{Player, Policy, Tracer};
use crate::source::Result;

/// The position that the flags give, and a player for it. As in a match, the policy's `init`
/// sees the position before `--moves`.
pub(super) fn seat_policy(
    policy: &Policy,
    start: &Start,
    memory: Option<&Path>,
    seed: Seed,
    tracer: &Tracer,
) -> Result<(Player, Position)> {
    let setup = start.setup()?;
    let mut position =
        Position::arranged(&policy.game, seeds::lone_game_stream(seed.value), tracer.of_rules(), &setup)?;
    let mut player = tracer.player(policy, &position, seed.value)?;
    if let Some(path) = memory {
        MemoryFile::read(path, &mut player)?;
    }
    if let Some(moves) = &setup.moves {
        position.play_written(moves)?;
    }
    Ok((player, position))
}
