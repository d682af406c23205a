//! The routines that lowering produces, and its records of them.

use rustc_hash::FxHashMap;

use super::repr::Repr;
use crate::compile::BySearchFunction;
use crate::compile::ir::FunctionId;
use crate::flat::code::{Interval, Routine, RoutineId, ServiceId};
use crate::flat::graph::{Graph, Input, NodeId};
use crate::flat::layout::Domain;
use crate::flat::service::Service;
use crate::source::Span;
use crate::value::{Word, id_type};

id_type! {
    /// An index into the lowerer's specialisations.
    SpecialisationId
}

/// The flat code of one program.
#[derive(Default)]
pub(in crate::flat) struct Output {
    pub routines: Vec<Routine>,
    pub services: Vec<Service>,
    /// The initial contents of memory from `Layout::tables` on: constant tables, caches and scratch words.
    pub tables: Vec<i64>,
    pub graph: Graph,
}

impl Output {
    /// Adds a service, unless an equal one is there already.
    pub(super) fn intern_service(&mut self, service: Service) -> ServiceId {
        if let Some(index) = self.services.iter().position(|known| *known == service) {
            return ServiceId::new(index);
        }
        self.services.push(service);
        ServiceId::new(self.services.len() - 1)
    }
}

/// Why part of a program cannot be compiled, and so runs on the register machine.
#[derive(Debug, Clone, PartialEq)]
pub(in crate::flat) struct Obstacle {
    pub span: Span,
    pub reason: String,
    pub fix: &'static str,
}

/// A game's entry points. Each but `measures` and `payoff` is the routine of the [`GameOperation`] of that name.
#[derive(Clone)]
pub(in crate::flat) struct GameRoutines {
    pub play: RoutineId,
    pub resign: RoutineId,
    pub count: RoutineId,
    pub list: RoutineId,
    pub advance: RoutineId,
    pub advance_and_count: RoutineId,
    pub advance_and_list: RoutineId,
    pub advance_by_index: RoutineId,
    /// Each returns a float.
    pub measures: Vec<Result<RoutineId, Obstacle>>,
    /// Takes a seat, and returns a float.
    pub payoff: Option<RoutineId>,
}

pub(in crate::flat) struct PolicyRoutines {
    /// `None` if the policy has no rules.
    pub rules: Result<Option<RoutineId>, Obstacle>,
    pub search: Result<SearchRoutines, Obstacle>,
    /// What its search computes afresh, though a `memo` asks for more.
    #[cfg(feature = "cli")]
    pub not_kept: Vec<Obstacle>,
}

/// The routine of each function that a policy's search declares.
pub(in crate::flat) type SearchRoutines = BySearchFunction<RoutineId>;

/// An operation on a position. Each is lowered to one routine.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum GameOperation {
    /// Takes an ending, asserts the facts of the finished game, and returns the dirty bits that they set.
    End,
    /// Takes dirty bits, brings the derived facts up to date, and returns the bits that remain.
    Derive,
    /// Takes dirty bits, and fires the game's ordinary rules until none has a match.
    Settle,
    /// Takes the code of a legal move. Runs its actions, passes the turn and settles.
    Play,
    /// Takes the code of a move, or -1, and returns whether that move is legal.
    IsLegal,
    /// Takes the code of a move that has a match, and returns whether its `unless` allows it.
    IsAllowed,
    /// Ends the game because the player to move has no move.
    Stuck,
    /// Ends the game with a loss for the player to move.
    Resign,
    /// Returns the number of legal moves, and leaves the moves in memory as masks or as a list.
    Count,
    /// Like `Count`, but always leaves a list.
    List,
    /// Takes the code of a legal move. Plays it, and ends the game if the next player is stuck.
    Advance,
    /// `Advance`, and then `Count`.
    AdvanceAndCount,
    /// `Advance`, and then `List`.
    AdvanceAndList,
    /// Like `AdvanceAndCount`, but takes an index into the moves that were last counted.
    AdvanceByIndex,
}

/// A routine, with what its callers need to know of it.
#[derive(Clone)]
pub(super) struct LoweredRoutine {
    pub id: RoutineId,
    /// Whether it can meet an error or draw a random number.
    pub has_effects: bool,
    pub obstacle: Option<Obstacle>,
}

impl LoweredRoutine {
    pub fn into_result(self) -> Result<RoutineId, Obstacle> {
        match self.obstacle {
            Some(obstacle) => Err(obstacle),
            None => Ok(self.id),
        }
    }
}

/// A copy of a function, specialised to the representations of its arguments.
pub(super) struct Specialisation {
    pub function: FunctionId,
    pub reprs: Vec<Repr>,
    pub lowered: LoweredRoutine,
    /// The representation of its result. `None` while no path through it is known to return.
    pub result: Option<Repr>,
    /// Whether a call of it has been emitted since its lowering began, which reveals recursion.
    pub was_called: bool,
    /// Whether it may read the dependency graph.
    pub reads_graph: bool,
}

/// What a cache holds the results of.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Cached {
    Service(ServiceId),
    Routine(RoutineId),
}

/// What the dependency graph keeps so far. An entry that is `None` could not be kept.
#[derive(Default)]
pub(super) struct Kept {
    /// Whether the graph will describe the position at the current point. That is so in a policy's routines, but
    /// not inside `after`.
    pub is_current: bool,
    /// By function and arguments.
    pub calls: FxHashMap<(FunctionId, Vec<Word>), Option<KeptCall>>,
    /// By a description of the code, and the values of its free variables.
    pub loops: FxHashMap<(String, Vec<Word>), Option<KeptLoop>>,
    /// By their nodes, and whether they are sums.
    pub records: FxHashMap<(Vec<Draft>, bool), KeptLoop>,
    /// The routines of the nodes, as emitted and as optimised.
    pub routines: FxHashMap<Routine, Option<RoutineId>>,
    /// By function, the domain of its results if it is of a sort that can be kept.
    pub domains: Vec<Option<Domain>>,
    /// Each call and sum that could not be kept.
    pub misses: Vec<Obstacle>,
    /// How many nodes have been tried.
    pub drafts: usize,
}

/// A node that has been lowered, but is not in the graph yet.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Draft {
    pub routine: RoutineId,
    pub inputs: Vec<Input>,
    /// The number of its indexes.
    pub size: u64,
    pub range: Interval,
    pub has_effects: bool,
}

#[derive(Clone, Copy)]
pub(super) struct KeptCall {
    pub node: NodeId,
    /// Of the word that holds the node's value.
    pub address: u32,
    pub may_lack_value: bool,
    pub has_effects: bool,
}

#[derive(Clone, Copy)]
pub(super) struct KeptLoop {
    /// Of its record.
    pub address: u32,
    /// Of its total.
    pub range: Interval,
    pub has_effects: bool,
}
