//! A game's positions and the moves between them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::explorer::{Explorer, MoveId, NodeId, ROOT, Summary};
use crate::game::{GameState, Outcome};
use crate::source::Result;

/// The game graph, built breadth first. Equal positions are one vertex, so it may have cycles.
/// A position's index is that of its node in the explorer, and the root's is 0.
pub(super) struct Graph<'s, S: GameState> {
    pub explorer: Explorer<'s, S>,
    pub positions: Vec<Vertex>,
    /// How many layers have been expanded, so every line of this many moves is in the graph.
    pub depth: u32,
    edges: Vec<Edge>,
    /// Where each expanded position's edges start, and then where the last one's end.
    starts: Vec<usize>,
    pub nodes_by_key: FxHashMap<u128, NodeId>,
}

#[derive(Clone, Copy)]
pub(super) struct Vertex {
    pub outcome: Option<Outcome>,
    /// Whether the root's player is to move.
    pub is_max: bool,
    pub turn: u32,
    pub measure: f64,
}

#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub played: MoveId,
    pub to: NodeId,
    /// 0 unless the move is chance's.
    pub odds: f64,
}

impl From<&Summary> for Vertex {
    fn from(summary: &Summary) -> Self {
        Self { outcome: summary.outcome, is_max: summary.is_max, turn: summary.turn, measure: summary.value }
    }
}

impl Edge {
    pub fn is_chance(&self) -> bool {
        self.odds > 0.0
    }
}

impl<'s, S: GameState> Graph<'s, S> {
    pub fn new(mut explorer: Explorer<'s, S>) -> Result<Self> {
        explorer.keeps_edges = true;
        let root = explorer.root()?;
        Ok(Self {
            explorer,
            positions: vec![Vertex::from(&root)],
            depth: 0,
            edges: Vec::new(),
            starts: vec![0],
            nodes_by_key: FxHashMap::from_iter([(root.key, ROOT)]),
        })
    }

    /// Whether every position has been expanded.
    pub fn is_complete(&self) -> bool {
        self.starts.len() > self.positions.len()
    }

    /// Empty for a position that is finished, or not yet expanded.
    pub fn moves(&self, position: usize) -> &[Edge] {
        match self.starts.get(position..position + 2) {
            Some(&[start, end]) => &self.edges[start..end],
            _ => &[],
        }
    }

    /// Expands whole layers, until the graph is complete or has grown by half.
    pub fn grow(&mut self) -> Result<()> {
        let wanted = self.positions.len() * 3 / 2;
        loop {
            for position in self.starts.len() - 1..self.positions.len() {
                if self.positions[position].outcome.is_none() {
                    self.expand(NodeId::new(position))?;
                }
                self.starts.push(self.edges.len());
            }
            self.depth += 1;
            if self.is_complete() || self.positions.len() > wanted {
                return Ok(());
            }
        }
    }

    fn expand(&mut self, node: NodeId) -> Result<()> {
        for child in self.explorer.expand(node)? {
            let to = *self.nodes_by_key.entry(child.key).or_insert_with(|| {
                self.positions.push(Vertex::from(&child));
                self.explorer.add(node, &child)
            });
            self.edges.push(Edge { played: child.last_move, to, odds: child.odds.unwrap_or(0.0) });
        }
        Ok(())
    }

    /// The first of the mover's best moves, or of chance's likeliest. `value` is for the root's player.
    pub fn best_move(&self, position: usize, value: impl Fn(usize) -> f64) -> Option<&Edge> {
        let sign = if self.positions[position].is_max { 1.0 } else { -1.0 };
        // Adding 0 turns -0 into 0, which `total_cmp` would tell apart.
        let preference =
            |edge: &Edge| if edge.is_chance() { edge.odds } else { sign * value(edge.to.index()) + 0.0 };
        // `max_by` gives the last of equals.
        self.moves(position).iter().rev().max_by(|a, b| preference(a).total_cmp(&preference(b)))
    }
}

/// The moves that `choose` makes from the root, until the game ends or a position repeats.
pub(super) fn line_of<'g>(choose: impl Fn(usize) -> Option<&'g Edge>) -> Vec<MoveId> {
    let mut line = Vec::new();
    let mut seen: FxHashSet<usize> = FxHashSet::default();
    let mut position = ROOT.index();
    while seen.insert(position)
        && let Some(edge) = choose(position)
    {
        line.push(edge.played);
        position = edge.to.index();
    }
    line
}
