//! The keys of a tree of information sets, for a game that hides anything.

use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;

use crate::game::{GameState, Moves};
use crate::value::mix;

/// What each seat has seen since the root, on the way down one playout.
///
/// An *information set* is all the histories that the player to move cannot tell apart. They share a node of the
/// tree, so no player's choice there can depend on what that player has not seen.
pub(super) struct InformationSets(Vec<u128>);

impl InformationSets {
    /// For a state at the root.
    pub fn new(state: &mut impl GameState) -> Self {
        Self((0..state.seats()).map(|seat| state.view_key(seat)).collect())
    }

    /// Adds a player's move, and the position that it and chance have led to.
    pub fn add<S: GameState>(&mut self, state: &mut S, mover: usize, chosen: &S::Move) {
        let is_secret = state.is_secret(chosen);
        for (seat, seen) in self.0.iter_mut().enumerate() {
            if seat == mover || !is_secret {
                *seen = extended(*seen, chosen);
            }
            *seen = extended(*seen, &state.view_key(seat));
        }
    }

    /// The legal moves are part of the key, so that an edge means the same move in every history of its node.
    pub fn key<M: Hash>(&self, seat: usize, moves: &Moves<M>) -> u128 {
        moves.list.iter().fold(extended(self.0[seat], &seat), extended)
    }
}

fn extended(key: u128, seen: &impl Hash) -> u128 {
    let hash = FxBuildHasher.hash_one(seen);
    u128::from(mix((key >> 64) as u64, !hash)) << 64 | u128::from(mix(key as u64, hash))
}
