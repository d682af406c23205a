//! The state of lowering at one point in a routine: its variables, and what encloses it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::routines::Obstacle;
use super::value::Value;
use crate::compile::Owner;
use crate::compile::ir::{FunctionDef, Slot, SlotInfo};
use crate::flat::code::{Arg, Variable};
use crate::flat::graph::Input;
use crate::value::KindId;

/// The environment: the variables of one rule, or of one call.
#[derive(Clone, Default)]
pub(super) struct Frame<'p> {
    pub info: &'p [SlotInfo],
    pub slots: Vec<Value>,
    /// The slots whose values are fixed before matching starts, as when looking for the match that gives a certain
    /// move.
    pub prebound: FxHashMap<Slot, Value>,
    /// The length of the firing's log when each fact was matched. The rule's own patterns have no entry, which means 0.
    pub matched_at: FxHashMap<Slot, Arg>,
}

impl<'p> Frame<'p> {
    pub fn new(info: &'p [SlotInfo]) -> Self {
        Self { info, slots: vec![Value::NOTHING; info.len()], ..Self::default() }
    }

    pub fn for_call(function: &'p FunctionDef, args: &[Value]) -> Self {
        let mut frame = Self::new(&function.slots);
        frame.slots[..args.len()].clone_from_slice(args);
        frame
    }
}

/// What surrounds the current point in the routine that is being built.
#[derive(Default)]
pub(super) struct Context {
    /// The maximum trip count of each enclosing loop, outermost first.
    pub loops: Vec<f64>,
    /// Whether the body of a loop that starts here may change facts.
    pub may_store: bool,
    /// How many of the loops so far keep rows in the queue.
    pub queue_uses: usize,
    /// Whether the code is emitted only to count its effects, and will be discarded.
    pub is_probing: bool,
    pub vectorising: Option<VectoriseState>,
    pub term: Option<TermState>,
    pub firing: Option<Firing>,
    /// The first reason found why this routine cannot be compiled.
    pub obstacle: Option<Obstacle>,
}

/// A firing that is being lowered.
pub(super) struct Firing {
    pub owner: Owner,
    /// The kinds whose changes of key and removals it logs.
    pub logged: FxHashSet<KindId>,
    pub result: FiringResult,
}

/// The variables that a firing sets for the code after it.
#[derive(Clone, Copy)]
pub(super) struct FiringResult {
    /// The dirty bits of the rules and strata that its changes affect.
    pub dirty: Variable,
    /// In a game, its last `win`, `lose` or `draw`. In a policy, whether the decision is over.
    pub ending: Variable,
    pub keeps_turn: Variable,
    pub has_derived: Variable,
}

/// The state of an attempt to vectorise conditions.
pub(super) struct VectoriseState {
    /// The slots whose values are needed from each match.
    pub outputs: Vec<Slot>,
    pub lane_count: usize,
    /// The builder's two counts when the attempt began. The attempt fails if either rises.
    pub effects: usize,
    pub lane_reads: usize,
    pub max_size: usize,
}

/// The state of lowering one term of an incremental sum, or one node of the dependency graph.
#[derive(Default)]
pub(super) struct TermState {
    /// The parameters that hold the states of `cells`. A state is 0 for an empty cell, and otherwise 1 more than the
    /// code of the cell's field.
    pub states: Vec<Arg>,
    /// The cells that the term has read so far.
    pub cells: Vec<(KindId, usize)>,
    /// For a node, this takes the place of `states` and `cells`.
    pub node: Option<NodeInputs>,
    /// How many copies of loop bodies unrolling has made.
    pub copies: usize,
    pub max_copies: usize,
    pub has_failed: bool,
}

/// The inputs that a node has read so far.
pub(super) struct NodeInputs {
    /// The parameter whose digits are their states.
    pub index: Arg,
    pub inputs: Vec<Input>,
    /// The number of combinations of their states.
    pub size: u64,
}
