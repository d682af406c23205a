//! What the playouts have shown of each move.

use std::ops::Range;

use crate::eval::Stream;
use crate::search::Aim;
use crate::search::key_map::KeyMap;

/// The tree stops growing at this many moves, which is about 300 MB, or sooner if it has less room.
const MOST_EDGES: usize = 12_000_000;

/// A node costs about as much room as this many of its edges.
const EDGES_A_NODE: usize = 3;

/// A node waits for one more playout for each so many moves. Those would have tried moves at random anyway.
const MOVES_FOR_A_RETURN: usize = 16;

/// Nodes are filed by position, so chance, moves that draw, and transpositions need no care of their own.
pub(super) struct Tree {
    ids: KeyMap<NodeId>,
    nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    most_edges: usize,
    exploration: f64,
    /// The least and the greatest reward, which scale the rest to lie between 0 and 1.
    range: (f64, f64),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct NodeId(u32);

pub(super) const ROOT: NodeId = NodeId(0);

/// Most positions are seldom reached, so a node gets its edges only after a few playouts have started there.
#[derive(Default)]
struct Node {
    edges: Range<u32>,
    /// The playouts that have come back to it while it had no edges.
    returns: u32,
    /// The playouts that have gone on by an edge.
    visits: u32,
}

/// What is known of one move, for the player who makes it.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub place: u32,
    pub visits: u32,
    /// Where it is sure to lead. `ROOT` if that is not known.
    pub target: NodeId,
    /// One over the square root of `visits`.
    spread: f32,
    mean: f64,
}

impl Tree {
    pub fn new(root: u128, candidates: &[usize], exploration: f64, aim: Aim, room: usize) -> Self {
        Self {
            ids: KeyMap::from_iter([(root, ROOT)]),
            nodes: vec![Node { edges: 0..candidates.len() as u32, ..Node::default() }],
            edges: candidates.iter().map(|&place| Edge::new(place)).collect(),
            most_edges: MOST_EDGES.min(room / size_of::<Edge>()),
            exploration,
            range: if aim == Aim::Winning { (0.0, 1.0) } else { (f64::INFINITY, f64::NEG_INFINITY) },
        }
    }

    #[inline]
    pub fn find(&self, key: u128) -> Option<NodeId> {
        self.ids.get(&key).copied()
    }

    fn is_full(&self) -> bool {
        self.edges.len() + EDGES_A_NODE * self.nodes.len() >= self.most_edges
    }

    /// `None` if there is no room.
    pub fn add(&mut self, key: u128) -> Option<NodeId> {
        if self.is_full() {
            return None;
        }
        let id = NodeId(self.nodes.len() as u32);
        self.nodes.push(Node::default());
        self.ids.insert(key, id);
        Some(id)
    }

    #[inline]
    pub fn edges_of(&self, node: NodeId) -> Range<usize> {
        let edges = &self.nodes[node.0 as usize].edges;
        edges.start as usize..edges.end as usize
    }

    /// Gives a node its edges, if they are due and there is room. They are shuffled, since the untried ones are tried in their order.
    pub fn expand(&mut self, node: NodeId, moves: usize, random: &mut Stream) {
        let returns = &mut self.nodes[node.0 as usize].returns;
        *returns = returns.saturating_add(1);
        if (*returns as usize) < moves / MOVES_FOR_A_RETURN || self.is_full() {
            return;
        }
        let start = self.edges.len();
        self.edges.extend((0..moves).map(Edge::new));
        let edges = &mut self.edges[start..];
        for place in 1..moves {
            edges.swap(place, random.below(place + 1));
        }
        self.nodes[node.0 as usize].edges = start as u32..self.edges.len() as u32;
    }

    /// The node's first untried edge, or else its first with the greatest upper confidence bound.
    #[inline]
    pub fn most_promising(&self, node: NodeId) -> usize {
        let places = self.edges_of(node);
        let visits = self.nodes[node.0 as usize].visits;
        if (visits as usize) < places.len() {
            return places.start + visits as usize;
        }
        let scale = (self.range.1 - self.range.0).max(f64::MIN_POSITIVE);
        let bonus = self.exploration * scale * f64::from((visits as f32).ln().sqrt());
        let mut highest = f64::NEG_INFINITY;
        let mut best = 0;
        for (place, edge) in self.edges[places.clone()].iter().enumerate() {
            let bound = edge.mean + bonus * f64::from(edge.spread);
            // Which edge leads cannot be predicted.
            best = std::hint::select_unpredictable(bound > highest, place, best);
            highest = if bound > highest { bound } else { highest };
        }
        places.start + best
    }

    /// The node's most visited edge; of those the best; and of those the first.
    pub fn favourite(&self, node: NodeId) -> Option<Edge> {
        let edges = self.edges[self.edges_of(node)].iter().rev();
        edges.max_by(|a, b| a.visits.cmp(&b.visits).then(a.mean.total_cmp(&b.mean))).copied()
    }

    #[inline]
    pub fn widen_range(&mut self, reward: f64) {
        self.range = (self.range.0.min(reward), self.range.1.max(reward));
    }

    #[inline]
    pub fn credit(&mut self, node: NodeId, edge: usize, reward: f64) {
        let node = &mut self.nodes[node.0 as usize];
        node.visits = node.visits.saturating_add(1);
        let edge = &mut self.edges[edge];
        edge.visits = edge.visits.saturating_add(1);
        edge.mean += (reward - edge.mean) / f64::from(edge.visits);
        edge.spread = (edge.visits as f32).sqrt().recip();
    }
}

impl Edge {
    fn new(place: usize) -> Self {
        Self { place: place as u32, visits: 0, target: ROOT, spread: 0.0, mean: 0.0 }
    }

    pub fn mean(&self) -> f64 {
        self.mean
    }
}
