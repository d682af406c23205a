//! Where flat code keeps everything in its one array.
//!
//! A header and scratch areas come first, at fixed addresses. Then comes the position, which is copied
//! to undo a move; then the facts that no move changes; and last the tables of constants.

mod domain;
mod hints;
mod kind_schema;
mod moves;
mod observer;
mod relation;
mod schema;

use std::ops::Range;

pub(super) use domain::{Domain, index_in, sorted_set};
pub(super) use hints::FailureCounts;
pub(super) use kind_schema::KindSchema;
pub(super) use moves::{MoveCoding, MoveKind};
#[cfg(feature = "cli")]
pub(super) use observer::MAX_TRIAL_FIRINGS;
pub(super) use relation::{
    Codes, Dense, DenseField, MAX_MASK_WORDS, MAX_SCANNED_ROWS, Relation, Sparse, Storage,
};
pub(super) use schema::{Schema, written_kinds};

use crate::compile::{Class, Model, Owner};
use crate::value::{Heap, KindId};

/// A position is saved and restored in chunks of this many words.
pub(super) const CHUNK_WORDS: usize = 16;

/// The addresses that are the same in every program.
pub(super) mod address {
    /// Counts down, so that no call runs for ever.
    pub const FUEL: u32 = 1;
    /// Counts down to the limit on firings.
    pub const FIRINGS: u32 = 2;
    /// The address of the first free word of the stack, where rows are gathered.
    pub const TOP: u32 = 3;
    /// The address of the first free word of the queue, where gathered rows wait for their turn in a loop.
    pub const QUEUE_TOP: u32 = 4;
    /// Whether the moves that were last counted are chance's.
    pub const IS_CHANCE: u32 = 5;
    /// How many removals and changes of key the current firing has logged.
    pub const LOG_LENGTH: u32 = 6;
    /// The address on the stack of the moves that a policy sees, and their number.
    pub const SHOWN: u32 = 7;
    pub const SHOWN_COUNT: u32 = 8;
    /// A service's arguments, and a function's results after the first.
    pub const ARGUMENTS: u32 = 9;
    pub const MAX_ARGUMENTS: usize = 55;
    /// The legal moves as masks, in a game that keeps them as masks.
    pub const MASKS: u32 = 64;
    pub const MASKS_END: u32 = 512;
    /// The legal moves as a list, and their weights.
    pub const MOVES: u32 = MASKS_END;
    pub const MAX_MOVES: u32 = 8_192;
    pub const WEIGHTS: u32 = MOVES + MAX_MOVES;
    /// The moves that a search's function has listed. Its game has no chance, and so no weights.
    pub const SELECTED: u32 = WEIGHTS;
    pub const STACK: u32 = WEIGHTS + MAX_MOVES;
    pub const STACK_END: u32 = STACK + 40_000;
    pub const QUEUE: u32 = STACK_END;
    pub const QUEUE_END: u32 = QUEUE + 40_000;
    pub const POSITION: u32 = QUEUE_END;
    /// A shown move is its code, its index among the legal moves, and its odds.
    pub const SHOWN_WIDTH: usize = 3;
    /// The code of the latest move of a player who has made none.
    pub const NO_MOVE: i64 = -1;
}

/// The address of every relation of a game, or of a policy and its game.
pub(super) struct Layout {
    /// By kind. A move, `legal`, `played` and `odds` have none.
    relations: Vec<Option<Relation>>,
    pub moves: MoveCoding,
    /// The end of the facts that a move can change. The latest move of each seat follows.
    pub played: u32,
    pub played_end: u32,
    /// The end of all that is copied to undo a move, which is padded to whole chunks.
    pub changing_end: u32,
    /// The end of the game's facts. Up to here, a game and its policies have the same layout.
    pub game_end: u32,
    /// The start of the tables of constants.
    pub tables: u32,
    /// Whether a position's words can refer to values in the heap.
    pub has_heap_values: bool,
}

impl Layout {
    /// The values of the domains are added to `heap`, which must extend the program's own.
    pub fn new(model: &Model, schema: &Schema, hints: &FailureCounts, heap: &mut Heap) -> Self {
        let mut relations: Vec<Option<Relation>> = vec![None; model.kinds.len()];
        let mut next = address::POSITION;
        let (changing, constant): (Vec<_>, Vec<_>) =
            schema.kinds.iter().partition(|(_, planned)| planned.is_changing);
        let mut add_game_kinds = |kinds: &[&(KindId, KindSchema)], next: &mut u32| {
            for (kind, planned) in kinds {
                let planned = planned.import(&schema.heap, heap);
                relations[kind.index()] = Some(Relation::new(model.kind(*kind), planned, next));
            }
        };
        add_game_kinds(&changing, &mut next);
        let played = next;
        next += model.game.as_ref().map_or(0, |game| game.players.len() as u32);
        let played_end = next;
        next = address::POSITION + (next - address::POSITION).next_multiple_of(CHUNK_WORDS as u32);
        let changing_end = next;
        add_game_kinds(&constant, &mut next);
        let game_end = next;
        let mut own_kinds = model.kinds_where(|kind| kind.class == Class::Declared(Owner::Policy));
        if let Some(policy) = &model.policy {
            own_kinds.push(policy.me);
        }
        for kind in own_kinds {
            let planned = KindSchema::declared(model, kind, hints);
            relations[kind.index()] = Some(Relation::new(model.kind(kind), planned, &mut next));
        }
        let moves = schema.moves.import(&schema.heap, heap);
        let has_heap_values = !moves.is_packed()
            || schema.kinds.iter().any(|(_, planned)| planned.domains.contains(&Domain::Word));
        Self { relations, moves, played, played_end, changing_end, game_end, tables: next, has_heap_values }
    }

    pub fn find(&self, kind: KindId) -> Option<&Relation> {
        self.relations[kind.index()].as_ref()
    }

    pub fn relation(&self, kind: KindId) -> &Relation {
        self.find(kind).expect("only what a policy sees of the moves is stored otherwise")
    }

    pub fn latest_moves(&self) -> Range<usize> {
        self.played as usize..self.played_end as usize
    }

    /// The words that are copied to undo a move.
    #[inline]
    pub fn changing(&self) -> Range<usize> {
        address::POSITION as usize..self.changing_end as usize
    }
}
