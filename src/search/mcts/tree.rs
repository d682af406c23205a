//! The search tree, with the statistics of each move.

use std::ops::Range;

use rustc_hash::FxHashMap;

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
    /// By edge, if the search has a `prior`. Those of one node sum to 1.
    priors: Vec<f32>,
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
#[derive(Clone, Default)]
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
            priors: Vec::new(),
            max_edges: MAX_EDGES.min(max_bytes / size_of::<Edge>()),
            exploration,
            min_reward: if plays_to_win { 0.0 } else { f64::INFINITY },
            max_reward: if plays_to_win { 1.0 } else { f64::NEG_INFINITY },
        }
    }

    /// Copies what lies below a node of an earlier tree, whose position is this root's.
    pub fn graft(&mut self, old: &Tree, old_root: NodeId) {
        self.record_reward(old.min_reward);
        self.record_reward(old.max_reward);
        let mut known = vec![None; old.edges_of(old_root).len()];
        for &edge in &old.edges[old.edges_of(old_root)] {
            known[edge.move_index as usize] = Some(edge);
        }
        for edge in &mut self.edges {
            *edge = known.get(edge.move_index as usize).copied().flatten().unwrap_or(*edge);
        }
        // `select` expects the untried edges to come last.
        self.edges.sort_by_key(|edge| edge.visits == 0);
        self.nodes[0].visits = self.edges.iter().fold(0, |visits, edge| visits.saturating_add(edge.visits));
        let mut new_ids = FxHashMap::from_iter([(ROOT, ROOT), (old_root, ROOT)]);
        let mut priors = vec![0.0; self.edges.len()];
        // The edges are also the queue of a breadth-first search. Those from `next` on still have old targets.
        let mut next = 0;
        while let Some(&Edge { target, .. }) = self.edges.get(next) {
            self.edges[next].target = *new_ids.entry(target).or_insert_with(|| {
                let start = self.edges.len() as u32;
                self.edges.extend_from_slice(&old.edges[old.edges_of(target)]);
                priors.extend_from_slice(old.priors.get(old.edges_of(target)).unwrap_or_default());
                self.nodes.push(Node { edges: start..self.edges.len() as u32, ..old.nodes[target.index()] });
                NodeId::new(self.nodes.len() - 1)
            });
            next += 1;
        }
        if !old.priors.is_empty() {
            self.priors = priors;
        }
    }

    /// Frees the keys, which mean nothing to a later search.
    pub fn forget_keys(&mut self) {
        self.ids = KeyMap::default();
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

    /// Counts a visit to a node that has no edges, and says whether it has been visited enough to get them.
    pub fn is_ready_to_expand(&mut self, node: NodeId, moves: usize) -> bool {
        let early_visits = &mut self.nodes[node.index()].early_visits;
        *early_visits = early_visits.saturating_add(1);
        *early_visits as usize >= moves / MOVES_PER_EARLY_VISIT
    }

    /// Gives a node its edges, unless the tree is full. They are shuffled, since `select` takes untried edges
    /// in order.
    pub fn expand(&mut self, node: NodeId, moves: usize, random: &mut Stream) {
        if self.is_full() {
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

    /// Gives a node's edges their priors, in proportion to the weights of all its legal moves, or equal if those
    /// are all 0.
    pub fn set_priors(&mut self, node: NodeId, weights: &[f64]) {
        let indexes = self.edges_of(node);
        let weight_of = |index: usize| weights[self.edges[index].move_index as usize];
        let total: f64 = indexes.clone().map(weight_of).sum();
        self.priors.resize(self.edges.len(), 0.0);
        for index in indexes.clone() {
            let prior = if total > 0.0 { weight_of(index) / total } else { 1.0 / indexes.len() as f64 };
            self.priors[index] = prior as f32;
        }
    }

    /// PUCT: the edge with the greatest mean plus a bonus, which is in proportion to its prior and falls with its
    /// visits. An untried edge is given the mean of the node.
    pub fn select_by_prior(&self, node: NodeId) -> usize {
        let indexes = self.edges_of(node);
        let visits = f64::from(self.nodes[node.index()].visits);
        let total: f64 =
            self.edges[indexes.clone()].iter().map(|edge| edge.mean * f64::from(edge.visits)).sum();
        let node_mean = total / visits.max(1.0);
        let range = self.max_reward - self.min_reward;
        let bonus = self.exploration * if range > 0.0 { range } else { 1.0 } * (visits + 1.0).sqrt();
        let mut highest = f64::NEG_INFINITY;
        let mut best = indexes.start;
        for index in indexes {
            let edge = &self.edges[index];
            let mean = if edge.visits == 0 { node_mean } else { edge.mean };
            let bound = mean + bonus * f64::from(self.priors[index]) / (1.0 + f64::from(edge.visits));
            if bound > highest {
                highest = bound;
                best = index;
            }
        }
        best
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
