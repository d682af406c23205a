//! A game, or a policy on top of its game, as flat code.

use std::sync::Arc;

use super::code::{Routine, RoutineId};
use super::compiler::Guesses;
use super::layout::{Hints, Layout, Schema};
use super::lower::{GameRoutines, Lowerer, Obstacle, Output, PolicyRoutines};
use super::run::{self, Backend};
use super::service::Service;
use crate::compile::{Compiled, Model};
use crate::game::Referee;
use crate::value::{Heap, mix};

/// Making machine code of an instruction takes about as long as interpreting it this many times.
const INTERPRETED_BEFORE_MACHINE_CODE: u64 = 300;
/// The words that one round of hashing takes.
const HASHED_AT_ONCE: usize = 64;

pub(super) struct Program {
    pub compiled: Arc<Compiled>,
    pub schema: Arc<Schema>,
    pub layout: Layout,
    /// Holds every constant. Each state starts from a copy.
    pub heap: Heap,
    pub routines: Vec<Routine>,
    pub services: Vec<Service>,
    pub tables: Vec<i64>,
    pub game: Result<GameRoutines, Obstacle>,
    pub policy: Option<PolicyRoutines>,
    /// Whether the game's actions call `random`.
    pub draws: bool,
    pub guesses: Guesses,
    #[cfg(feature = "jit")]
    pub machine_code: Arc<run::MachineCode>,
    backend: Backend,
    /// For each routine, its size with all that it calls.
    sizes: Vec<u64>,
    hash_keys: [u64; HASHED_AT_ONCE],
}

impl Schema {
    pub(super) fn of_game(referee: &Referee, hints: &Hints) -> Self {
        let mut schema = Self::infer(referee, hints);
        let mut heap = schema.heap.clone();
        let layout = Layout::new(&referee.program.model, &schema, hints, &mut heap);
        let mut lowerer = Lowerer::new(referee, &layout, hints, heap);
        schema.moves = lowerer.code_moves();
        schema.heap = lowerer.finish().1;
        schema
    }
}

impl Program {
    pub fn new(referee: &Referee, schema: Arc<Schema>, guesses: Guesses, backend: Backend) -> Self {
        let model = &referee.program.model;
        let mut heap = model.heap.clone();
        let layout = Layout::new(model, &schema, &guesses.hints, &mut heap);
        let mut lowerer = Lowerer::new(referee, &layout, &guesses.hints, heap);
        let game = lowerer.game_routines();
        let policy = model.policy.as_ref().map(|_| lowerer.policy_routines());
        let (Output { routines, services, tables }, heap) = lowerer.finish();
        Self {
            compiled: Arc::clone(&referee.program),
            #[cfg(feature = "jit")]
            machine_code: Arc::new(run::MachineCode::new(run::memory_length(&layout, &tables))),
            sizes: whole_sizes(&routines),
            hash_keys: std::array::from_fn(|place| mix(0, place as u64)),
            draws: referee.draws,
            schema,
            layout,
            heap,
            routines,
            services,
            tables,
            game,
            policy,
            guesses,
            backend,
        }
    }

    #[inline]
    pub fn model(&self) -> &Model {
        &self.compiled.model
    }

    /// The instructions that calls of a routine are to interpret first.
    pub fn work_before_machine_code(&self, routine: RoutineId) -> u64 {
        match self.backend {
            Backend::Tiered => INTERPRETED_BEFORE_MACHINE_CODE * self.sizes[routine.index()],
            #[cfg(test)]
            Backend::Interpreter => u64::MAX,
            Backend::MachineCode => 0,
        }
    }

    /// The NH hash of UMAC, under which two inputs of one length collide once in 2^64 or so.
    #[inline]
    pub fn hash(&self, words: &[i64]) -> u128 {
        let mut hash: u128 = 0;
        let mut rest = words;
        loop {
            let (chunk, later) = rest.split_at(rest.len().min(HASHED_AT_ONCE));
            let (pairs, odd) = chunk.as_chunks::<2>();
            let keys = self.hash_keys.as_chunks::<2>().0;
            for (pair, keys) in pairs.iter().zip(keys) {
                hash = hash.wrapping_add(product(*pair, *keys));
            }
            if let [last] = *odd {
                hash = hash.wrapping_add(product([last, 0], keys[pairs.len()]));
            }
            let high = (hash >> 64) as u64;
            hash = u128::from(high) << 64 | u128::from(mix(high, hash as u64));
            if later.is_empty() {
                return hash;
            }
            rest = later;
        }
    }
}

#[inline]
fn product(pair: [i64; 2], keys: [u64; 2]) -> u128 {
    u128::from(keys[0].wrapping_add(pair[0] as u64)) * u128::from(keys[1].wrapping_add(pair[1] as u64))
}

fn whole_sizes(routines: &[Routine]) -> Vec<u64> {
    let callees: Vec<Vec<RoutineId>> = routines.iter().map(Routine::callees).collect();
    let own_sizes: Vec<u64> = routines.iter().map(|routine| routine.size() as u64).collect();
    let mut sizes = Vec::new();
    for first in 0..routines.len() {
        let mut reached = rustc_hash::FxHashSet::from_iter([first]);
        let mut pending = vec![first];
        while let Some(caller) = pending.pop() {
            pending.extend(
                callees[caller].iter().map(|callee| callee.index()).filter(|&callee| reached.insert(callee)),
            );
        }
        sizes.push(reached.into_iter().map(|routine| own_sizes[routine]).sum());
    }
    sizes
}
