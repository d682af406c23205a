//! One policy in one position, as `explain` and `audit` look at it.

use std::path::Path;

use super::arguments::{Seed, Start};
use super::memory::MemoryFile;
use crate::game::seeds;
use crate::policy::Tracer;
use crate::source::Result;
use crate::{Player, Policy, Position};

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
    memory.iter().try_for_each(|path| MemoryFile::read(path, &mut player))?;
    setup.moves.iter().try_for_each(|moves| position.play_written(moves))?;
    Ok((player, position))
}
