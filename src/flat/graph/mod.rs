//! Incremental computation: values that are kept up to date as the cells that they read change.
//!
//! `lower/kept_calls.rs` and `lower/kept_loops.rs` build a [`Graph`], and a [`GraphState`] updates it.

mod groups;
mod rows;
mod state;
mod trail;

pub(super) use groups::Groups;
pub(super) use state::GraphState;

use super::code::RoutineId;
use crate::value::{KindId, id_type};

/// A table for more indexes than this is a hash map, which is much slower than an array.
pub(super) const MAX_ARRAY_TABLE: u64 = 1 << 20;

id_type! {
    /// A node of a [`Graph`].
    NodeId
}

/// A static dependency graph, for change propagation.
///
/// A node is one call of a `memo fn`, one term of a sum or one member of a set. Its inputs are cells and
/// earlier nodes, each with a small number of states. Those states are the digits of the node's *index*, and its
/// value is a function of that index alone. So the values can be kept in a table, which is filled as they are
/// needed, and is shared by all the nodes that compute the same function.
///
/// When an input changes, what reads it needs one addition and one look-up, however much the rules compute. The
/// change goes further only where a value has changed too.
#[derive(Default)]
pub(super) struct Graph {
    /// Each node comes after its inputs.
    pub nodes: Vec<Node>,
}

pub(super) struct Node {
    /// Takes an index, and returns the value.
    pub routine: RoutineId,
    pub inputs: Vec<Input>,
    /// The number of indexes.
    pub size: u64,
    pub output: Output,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Source {
    Cell(KindId, usize),
    Node(NodeId),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Input {
    pub source: Source,
    /// What the index gains when the input's state rises by one.
    pub stride: i64,
}

/// Where flat code finds a node's value.
///
/// A sum and a set each have a *record* in memory. Its first word counts the nodes whose routines decline, and
/// the total or the bitset follows.
#[derive(Clone, Copy)]
pub(super) enum Output {
    /// A word of its own, which holds `failure` if the routine declines. It is written only if `is_read`.
    Word {
        address: u32,
        failure: i64,
        is_read: bool,
    },
    Term {
        record: u32,
    },
    Member {
        record: u32,
        bit: u32,
    },
}
