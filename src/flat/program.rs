//! A game, or a policy on top of its game, as flat code.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Backend;
use super::code::{Routine, RoutineId};
use super::graph::Groups;
use super::guesses::Guesses;
use super::hash::NhHasher;
use super::layout::{FailureCounts, Layout, Schema};
use super::lower::{GameRoutines, Lowerer, Obstacle, Output, PolicyRoutines};
use super::service::Service;
use crate::compile::{Compiled, Model};
use crate::game::Referee;
use crate::value::Heap;

/// Making machine code of an instruction takes about as long as interpreting it this many times.
const INTERPRETED_BEFORE_MACHINE_CODE: u64 = 300;

/// The result of one compilation. It never changes, and threads share it.
pub(super) struct Program {
    pub compiled: Arc<Compiled>,
    pub schema: Arc<Schema>,
    pub layout: Layout,
    /// Holds every constant. Each state starts from a copy.
    pub heap: Heap,
    pub routines: Vec<Routine>,
    pub services: Vec<Service>,
    pub tables: Vec<i64>,
    pub graph: Groups,
    pub game: Result<GameRoutines, Obstacle>,
    pub policy: Option<PolicyRoutines>,
    /// Whether the game's actions call `random`.
    pub calls_random: bool,
    pub guesses: Guesses,
    pub hasher: NhHasher,
    backend: Backend,
    /// For each routine, its size with all that it calls.
    sizes: Vec<u64>,
}

/// Infers a game's schema. The coding of its moves depends on what the move rules can bind, so those are
/// lowered once on a provisional layout.
pub(super) fn game_schema(referee: &Referee, hints: &FailureCounts) -> Schema {
    let mut schema = Schema::infer(referee, hints);
    let mut heap = schema.heap.clone();
    let layout = Layout::new(&referee.program.model, &schema, hints, &mut heap);
    let mut lowerer = Lowerer::new(referee, &layout, hints, heap);
    schema.moves = lowerer.infer_move_coding();
    schema.heap = lowerer.finish().1;
    schema
}

impl Program {
    pub fn new(referee: &Referee, schema: Arc<Schema>, guesses: Guesses, backend: Backend) -> Self {
        let model = &referee.program.model;
        let mut heap = model.heap.clone();
        let layout = Layout::new(model, &schema, &guesses.hints, &mut heap);
        let mut lowerer = Lowerer::new(referee, &layout, &guesses.hints, heap);
        let game = lowerer.game_routines();
        let policy = if model.policy.is_some() { Some(lowerer.policy_routines()) } else { None };
        let (Output { routines, services, tables, graph }, heap) = lowerer.finish();
        Self {
            compiled: Arc::clone(&referee.program),
            sizes: sizes_with_callees(&routines),
            graph: Groups::new(&graph, &layout),
            hasher: NhHasher::new(),
            calls_random: referee.calls_random,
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

    /// How many instructions the calls of a routine interpret before its machine code is made.
    pub fn work_before_machine_code(&self, routine: RoutineId) -> u64 {
        match self.backend {
            Backend::Tiered => INTERPRETED_BEFORE_MACHINE_CODE * self.sizes[routine.index()],
            #[cfg(all(test, feature = "cli"))]
            Backend::Interpreter => u64::MAX,
            Backend::MachineCode => 0,
        }
    }
}

fn sizes_with_callees(routines: &[Routine]) -> Vec<u64> {
    let callees: Vec<Vec<RoutineId>> = routines.iter().map(Routine::callees).collect();
    let own_sizes: Vec<u64> = routines.iter().map(|routine| routine.size() as u64).collect();
    let mut sizes = Vec::new();
    for root in (0..routines.len()).map(RoutineId::new) {
        let mut reached = FxHashSet::from_iter([root]);
        let mut pending = vec![root];
        while let Some(caller) = pending.pop() {
            for &callee in &callees[caller.index()] {
                if reached.insert(callee) {
                    pending.push(callee);
                }
            }
        }
        sizes.push(reached.iter().map(|routine| own_sizes[routine.index()]).sum());
    }
    sizes
}
