//! The streams that a policy's look-ahead draws from, for a state of the simulator.

use super::bitboard::{SIZE, cells};
use super::facts::Kinds;
use super::simulator::State;
use crate::compile::{Model, Owner};
use crate::eval::Stream;
use crate::game::seeds::look_ahead_stream;
use crate::memory::digest_of;
use crate::value::{Heap, Word};

/// The hashes that the engine would give to facts and moves. Look-ahead seeds its random stream with the hashes of
/// the position and the move, so a twin needs them to make the same draws.
pub(super) struct Hashes {
    heap: Heap,
    /// The hash of each `disc` fact, at its [`disc_index`].
    discs: Vec<u64>,
    /// The symbols that name `hand`, `dropped` and `earned`.
    totals: [Word; 3],
    /// The sum of the hashes of `player` and `turn`, which never change.
    status: u64,
    /// The moves, from the left.
    pub drops: Vec<Word>,
}

/// How many faces a cell can have, counting 0 for an empty one.
const FACES: usize = 10;

fn disc_index(row: usize, column: usize, face: usize) -> usize {
    (row * SIZE + column) * FACES + face
}

impl Hashes {
    pub fn new(model: &mut Model, kinds: &Kinds) -> Option<Self> {
        let drop = model.kind_named("drop", Owner::Base)?;
        let name = model.kind(drop).symbol;
        let mut drops = Vec::new();
        for column in 1..=SIZE {
            drops.push(model.heap.fact(drop, name, &[Word::index(column)]).ok()?);
        }
        let game = model.game.as_ref()?;
        let hash = |kind, fields: &[Word]| digest_of(model.kind(kind).symbol, fields, &model.heap) as u64;
        let mut discs = vec![0; SIZE * SIZE * FACES];
        for row in 0..SIZE {
            for column in 0..SIZE {
                for face in 0..FACES {
                    let fields = [row + 1, column + 1, face].map(Word::index);
                    discs[disc_index(row, column, face)] = hash(kinds.disc, &fields);
                }
            }
        }
        Some(Self {
            heap: model.heap.clone(),
            discs,
            totals: [kinds.hand, kinds.dropped, kinds.earned].map(|kind| model.kind(kind).symbol),
            status: hash(game.player, &game.players).wrapping_add(hash(game.turn, &game.players)),
            drops,
        })
    }

    /// A position's hash is the sum of those of its facts.
    pub fn position(&self, state: &State, hand: u8) -> u64 {
        let mut sum = self.status;
        for (row, column) in cells(state.board.occupied()) {
            let face = state.board.face(row, column).into();
            sum = sum.wrapping_add(self.discs[disc_index(row, column, face)]);
        }
        for (&kind, total) in self.totals.iter().zip([hand.into(), state.drops, state.points]) {
            sum = sum.wrapping_add(digest_of(kind, &[Word::counter(total)], &self.heap) as u64);
        }
        sum
    }

    /// The stream of a drop in the position that has this hash. `seed` is the decision's.
    pub fn stream(&self, seed: u64, position: u64, column: usize) -> Stream {
        look_ahead_stream(seed, position, self.heap.hash(self.drops[column]), 0)
    }
}
