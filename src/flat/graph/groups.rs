//! Arranges a graph for updating. Nodes with the same inputs have the same index, so they are updated as one group.

use std::ops::Range;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Graph, Input, NodeId, Output, Source};
use crate::flat::code::RoutineId;
use crate::flat::layout::Layout;
use crate::value::KindId;

/// A row has a word with one bit for each node of its group.
pub(super) const MAX_NODES_IN_GROUP: usize = 64;

/// A graph's groups, and the edges along which a change goes.
#[derive(Default)]
pub(in crate::flat) struct Groups {
    pub(super) groups: Vec<Group>,
    pub(super) edges: Vec<Edge>,
    /// Each kind whose cells are inputs, with the edges from each cell to the groups that read it.
    pub(super) watched: Vec<(KindId, Vec<Range<u32>>)>,
    pub(super) classes: IndexSet<Class, FxBuildHasher>,
    /// For each group, the outputs of its nodes.
    pub(super) outputs: Vec<Vec<Output>>,
}

pub(super) struct Group {
    /// An index into `classes`.
    pub class: u32,
    /// Its edges to words of memory run from `first_edge` to `first_reader`, and those to other groups from
    /// there to `end`.
    pub first_edge: u32,
    pub first_reader: u32,
    pub end: u32,
}

/// When the value in a column rises, the rise times `scale` is added to a word of memory, or to a group's index.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub column: u32,
    pub to: u32,
    pub scale: i64,
}

/// What groups must have in common to share a table.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Class {
    pub size: u64,
    /// For each node, its routine, and its value if that declines. With none, its record counts the failure.
    pub columns: Vec<(RoutineId, Option<i64>)>,
}

impl Groups {
    pub fn new(graph: &Graph, layout: &Layout) -> Self {
        let mut by_inputs: IndexMap<&[Input], Vec<NodeId>, FxBuildHasher> = IndexMap::default();
        for (index, node) in graph.nodes.iter().enumerate() {
            by_inputs.entry(&node.inputs).or_default().push(NodeId::new(index));
        }
        let mut arranged = Self::default();
        let mut members: Vec<&[NodeId]> = Vec::new();
        let mut readers: FxHashMap<Source, Vec<Edge>> = FxHashMap::default();
        for (inputs, ids) in &by_inputs {
            for ids in ids.chunks(MAX_NODES_IN_GROUP) {
                for &Input { source, stride } in *inputs {
                    let edge = Edge { column: 0, to: members.len() as u32, scale: stride };
                    readers.entry(source).or_default().push(edge);
                    arranged.watch(source, layout);
                }
                members.push(ids);
            }
        }
        for (kind, by_cell) in &mut arranged.watched {
            for (cell, range) in by_cell.iter_mut().enumerate() {
                let start = arranged.edges.len() as u32;
                arranged.edges.extend(readers.remove(&Source::Cell(*kind, cell)).unwrap_or_default());
                *range = start..arranged.edges.len() as u32;
            }
        }
        for ids in members {
            arranged.add_group(graph, ids, &readers);
        }
        arranged
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.groups.is_empty()
    }

    /// The routines of the nodes. One may come more than once.
    pub fn routines(&self) -> impl Iterator<Item = RoutineId> {
        self.classes.iter().flat_map(|class| class.columns.iter().map(|&(routine, _)| routine))
    }

    fn watch(&mut self, source: Source, layout: &Layout) {
        if let Source::Cell(kind, _) = source
            && self.watched.iter().all(|(known, _)| *known != kind)
        {
            let cells = layout.relation(kind).dense().map_or(0, |dense| dense.cells);
            self.watched.push((kind, vec![0..0; cells]));
        }
    }

    fn add_group(&mut self, graph: &Graph, ids: &[NodeId], readers: &FxHashMap<Source, Vec<Edge>>) {
        let first_edge = self.edges.len() as u32;
        let mut columns = Vec::new();
        let mut outputs = Vec::new();
        for (id, column) in ids.iter().zip(0..) {
            let node = &graph.nodes[id.index()];
            let mut failure = None;
            match node.output {
                Output::Word { address, failure: value, is_read } => {
                    failure = Some(value);
                    if is_read {
                        self.edges.push(Edge { column, to: address, scale: 1 });
                    }
                }
                Output::Term { record } => self.edges.push(Edge { column, to: record + 1, scale: 1 }),
                Output::Member { record, bit } => {
                    self.edges.push(Edge { column, to: record + 1 + bit / 64, scale: 1 << (bit % 64) })
                }
            }
            columns.push((node.routine, failure));
            outputs.push(node.output);
        }
        let first_reader = self.edges.len() as u32;
        for (&id, column) in ids.iter().zip(0..) {
            for &edge in readers.get(&Source::Node(id)).into_iter().flatten() {
                self.edges.push(Edge { column, ..edge });
            }
        }
        let (class, _) = self.classes.insert_full(Class { size: graph.nodes[ids[0].index()].size, columns });
        self.groups.push(Group {
            class: class as u32,
            first_edge,
            first_reader,
            end: self.edges.len() as u32,
        });
        self.outputs.push(outputs);
    }
}
