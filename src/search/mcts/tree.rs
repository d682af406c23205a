//! What the playouts have shown of each move.

use std::ops::Range;

use crate::eval::Stream;
use crate::search::Aim;
use crate::search::key_map::KeyMap;

/// The tree stops growing at this many moves, which is about 300 MB.
const MOST_EDGES: usize = 20_000_000;

/// A node costs about as much room as this many of its edges.
const EDGES_A_NODE: usize = 4;

/// Nodes are filed by position, so chance, moves that draw, and transpositions need no care of their own.
/// A node is a range of one list of edges.
pub(super) struct Tree {
    nodes: KeyMap<Range<u32>>,
    pub edges: Vec<Edge>,
    /// The room taken since the root, in edges.
    size: usize,
    exploration: f64,
    /// The least and the greatest reward, which scale the rest to lie between 0 and 1.
    range: (f64, f64),
}

/// What is known of one move, for the player who makes it.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub place: u32,
    pub visits: u32,
    total: f64,
}

impl Tree {
    pub fn new(root: u128, candidates: &[usize], exploration: f64, aim: Aim) -> Self {
        Self {
            nodes: KeyMap::from_iter([(root, 0..candidates.len() as u32)]),
            edges: candidates.iter().map(|&place| Edge::new(place)).collect(),
            size: 0,
            exploration,
            range: if aim == Aim::Winning { (0.0, 1.0) } else { (f64::INFINITY, f64::NEG_INFINITY) },
        }
    }

    /// Where a position's edges are, if it is in the tree.
    #[inline]
    pub fn node(&self, key: u128) -> Option<Range<usize>> {
        self.nodes.get(&key).map(|node| node.start as usize..node.end as usize)
    }

    /// The moves are shuffled, since the untried ones are tried in their order.
    pub fn grow(&mut self, key: u128, moves: usize, random: &mut Stream) {
        if self.size >= MOST_EDGES {
            return;
        }
        let start = self.edges.len();
        self.edges.extend((0..moves).map(Edge::new));
        let edges = &mut self.edges[start..];
        for place in 1..moves {
            edges.swap(place, random.below(place + 1));
        }
        self.size += moves + EDGES_A_NODE;
        self.nodes.insert(key, start as u32..self.edges.len() as u32);
    }

    /// The node's first untried edge, or else its first with the greatest upper confidence bound.
    pub fn most_promising(&self, node: Range<usize>) -> usize {
        let edges = &self.edges[node.clone()];
        let mut visits: u64 = 0;
        for (index, edge) in edges.iter().enumerate() {
            if edge.visits == 0 {
                return node.start + index;
            }
            visits += u64::from(edge.visits);
        }
        let scale = (self.range.1 - self.range.0).max(f64::MIN_POSITIVE);
        let bonus = self.exploration * scale * (visits as f64).ln().sqrt();
        let mut best = (0.0, 0);
        for (index, edge) in edges.iter().enumerate() {
            let promise: f64 = edge.mean() + bonus / f64::from(edge.visits).sqrt();
            if index == 0 || promise.total_cmp(&best.0).is_gt() {
                best = (promise, index);
            }
        }
        node.start + best.1
    }

    /// The node's most visited edge; of those the best; and of those the first.
    pub fn favourite(&self, node: Range<usize>) -> Edge {
        let edges = self.edges[node].iter().rev();
        let best = edges.max_by(|a, b| a.visits.cmp(&b.visits).then(a.mean().total_cmp(&b.mean())));
        *best.expect("a node has a move")
    }

    #[inline]
    pub fn widen_range(&mut self, reward: f64) {
        self.range = (self.range.0.min(reward), self.range.1.max(reward));
    }
}

impl Edge {
    fn new(place: usize) -> Self {
        Self { place: place as u32, visits: 0, total: 0.0 }
    }

    #[inline]
    pub fn mean(&self) -> f64 {
        self.total / f64::from(self.visits.max(1))
    }

    #[inline]
    pub fn credit(&mut self, reward: f64) {
        self.visits = self.visits.saturating_add(1);
        self.total += reward;
    }
}
