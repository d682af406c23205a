//! The search tree, with the statistics of each move.

use std::ops::Range;

use crate::eval::Stream;
use crate::search::key_map::KeyMap;
use crate::search::objective::Objective;
use crate::value::id_type;

/// The tree stops growing at this many edges, which is about 300 MB, or sooner under a limit on memory.
const MAX_EDGES: usize = 12_000_000;

/// A node takes about as much memory as this many edges.
const NODE_SIZE_IN_EDGES: usize = 3;

/// A node gets its edges only after one visit for every this many moves. Those early playouts would have
/// tried moves at random anyway.
const MOVES_PER_EARLY_VISIT: usize = 16;

/// Nodes are found by the position's key, so chance, `random` and transpositions need no special handling.
pub(super) struct Tree {
    ids: KeyMap<NodeId>,
    nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    max_edges: usize,
    exploration: f64,
    /// The exploration term is scaled to the range of the rewards.
    min_reward: f64,
    max_reward: f64,
}

id_type! {
    /// A node of a [`Tree`].
    NodeId
}

pub(super) const ROOT: NodeId = NodeId(0);

/// Most positions are seldom reached, so a node gets its edges only after a few playouts have started there.
#[derive(Default)]
struct Node {
    edges: Range<u32>,
    /// The playouts that have reached it again while it had no edges.
    early_visits: u32,
    /// The playouts that have left it by an edge.
    visits: u32,
}

/// What is known of one move, for the player who makes it.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    /// The index of the move among the legal ones.
    pub move_index: u32,
    pub visits: u32,
    /// The node that the move always leads to, or `ROOT` if none is known.
    pub target: NodeId,
    /// One over the square root of `visits`.
    uncertainty: f32,
    /// The mean reward.
    pub mean: f64,
}

impl Tree {
    pub fn new(
        root: u128,
        candidates: &[usize],
        exploration: f64,
        objective: Objective,
        max_bytes: usize,
    ) -> Self {
        let plays_to_win = objective == Objective::Win;
        Self {
            ids: KeyMap::from_iter([(root, ROOT)]),
            nodes: vec![Node { edges: 0..candidates.len() as u32, ..Node::default() }],
            edges: candidates.iter().map(|&index| Edge::new(index)).collect(),
            max_edges: MAX_EDGES.min(max_bytes / size_of::<Edge>()),
            exploration,
            min_reward: if plays_to_win { 0.0 } else { f64::INFINITY },
            max_reward: if plays_to_win { 1.0 } else { f64::NEG_INFINITY },
        }
    }

    #[inline]
    pub fn find(&self, key: u128) -> Option<NodeId> {
        self.ids.get(&key).copied()
    }

    fn is_full(&self) -> bool {
        self.edges.len() + NODE_SIZE_IN_EDGES * self.nodes.len() >= self.max_edges
    }

    /// `None` if the tree is full.
    pub fn add(&mut self, key: u128) -> Option<NodeId> {
        if self.is_full() {
            return None;
        }
        let id = NodeId::new(self.nodes.len());
        self.nodes.push(Node::default());
        self.ids.insert(key, id);
        Some(id)
    }

    #[inline]
    pub fn edges_of(&self, node: NodeId) -> Range<usize> {
        let edges = &self.nodes[node.index()].edges;
        edges.start as usize..edges.end as usize
    }

    /// Gives a node its edges, once it has been visited enough and unless the tree is full. The edges are
    /// shuffled, since `select` takes untried edges in order.
    pub fn expand(&mut self, node: NodeId, moves: usize, random: &mut Stream) {
        let early_visits = &mut self.nodes[node.index()].early_visits;
        *early_visits = early_visits.saturating_add(1);
        if (*early_visits as usize) < moves / MOVES_PER_EARLY_VISIT || self.is_full() {
            return;
        }
        let start = self.edges.len();
        self.edges.extend((0..moves).map(Edge::new));
        let edges = &mut self.edges[start..];
        for index in 1..moves {
            edges.swap(index, random.below(index + 1));
        }
        self.nodes[node.index()].edges = start as u32..self.edges.len() as u32;
    }

    /// UCB1: the node's first untried edge, or else its first with the greatest upper confidence bound.
    #[inline]
    pub fn select(&self, node: NodeId) -> usize {
        let indexes = self.edges_of(node);
        let visits = self.nodes[node.index()].visits;
        if (visits as usize) < indexes.len() {
            return indexes.start + visits as usize;
        }
        let scale = (self.max_reward - self.min_reward).max(f64::MIN_POSITIVE);
        let bonus = self.exploration * scale * f64::from((visits as f32).ln().sqrt());
        let mut highest = f64::NEG_INFINITY;
        let mut best = 0;
        for (index, edge) in self.edges[indexes.clone()].iter().enumerate() {
            let bound = edge.mean + bonus * f64::from(edge.uncertainty);
            // A branch here would often be mispredicted.
            best = std::hint::select_unpredictable(bound > highest, index, best);
            highest = if bound > highest { bound } else { highest };
        }
        indexes.start + best
    }

    /// The node's most visited edge. A tie goes to the higher mean, and then to the first edge.
    pub fn most_visited(&self, node: NodeId) -> Option<Edge> {
        let edges = self.edges[self.edges_of(node)].iter().rev();
        edges.max_by(|a, b| a.visits.cmp(&b.visits).then(a.mean.total_cmp(&b.mean))).copied()
    }

    #[inline]
    pub fn record_reward(&mut self, reward: f64) {
        self.min_reward = self.min_reward.min(reward);
        self.max_reward = self.max_reward.max(reward);
    }

    #[inline]
    pub fn back_up(&mut self, node: NodeId, edge: usize, reward: f64) {
        let node = &mut self.nodes[node.index()];
        node.visits = node.visits.saturating_add(1);
        let edge = &mut self.edges[edge];
        edge.visits = edge.visits.saturating_add(1);
        edge.mean += (reward - edge.mean) / f64::from(edge.visits);
        edge.uncertainty = (edge.visits as f32).sqrt().recip();
    }
}

impl Edge {
    fn new(index: usize) -> Self {
        Self { move_index: index as u32, visits: 0, target: ROOT, uncertainty: 0.0, mean: 0.0 }
    }
}
