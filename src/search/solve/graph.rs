//! A game's positions and the moves between them, found one move deeper at a time.

use rustc_hash::FxHashMap;

use super::explorer::{Explorer, NodeId, ROOT, Sight};
use crate::game::{GameState, Outcome};
use crate::source::Result;

/// Positions are numbered as the explorer numbers its nodes, which is breadth first.
pub(super) struct Graph<'s, S: GameState> {
    pub tree: Explorer<'s, S>,
    pub positions: Vec<Vertex>,
    /// Every position within this many moves of the root has been expanded.
    pub depth: u32,
    edges: Vec<Edge>,
    /// Where each expanded position's edges start, and then where the last one's end.
    starts: Vec<usize>,
    numbers: FxHashMap<u128, NodeId>,
}

#[derive(Clone, Copy)]
pub(super) struct Vertex {
    pub outcome: Option<Outcome>,
    pub is_mine: bool,
    pub measure: f64,
}

#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub by: u32,
    pub to: NodeId,
    /// 0 unless the move is chance's.
    pub odds: f64,
}

impl From<&Sight> for Vertex {
    fn from(sight: &Sight) -> Self {
        Self { outcome: sight.outcome, is_mine: sight.is_mine, measure: sight.figure }
    }
}

impl<'s, S: GameState> Graph<'s, S> {
    pub fn new(mut tree: Explorer<'s, S>) -> Result<Self> {
        tree.keeps_edges = true;
        let root = tree.root()?;
        let numbers = FxHashMap::from_iter([(root.key, ROOT)]);
        Ok(Self {
            tree,
            positions: vec![(&root).into()],
            depth: 0,
            edges: Vec::new(),
            starts: vec![0],
            numbers,
        })
    }

    pub fn is_whole(&self) -> bool {
        self.starts.len() > self.positions.len()
    }

    /// None for a position that is finished, or not yet expanded.
    pub fn moves(&self, position: usize) -> &[Edge] {
        self.starts.get(position..position + 2).map_or(&[], |ends| &self.edges[ends[0]..ends[1]])
    }

    /// Expands whole layers, until it is half as large again.
    pub fn grow(&mut self) -> Result<()> {
        let wanted = self.positions.len() * 3 / 2;
        loop {
            for position in self.starts.len() - 1..self.positions.len() {
                let is_open = self.positions[position].outcome.is_none();
                for child in if is_open { self.tree.expand(position as NodeId)? } else { Vec::new() } {
                    let to = *self.numbers.entry(child.key).or_insert_with(|| {
                        self.positions.push((&child).into());
                        self.tree.add(position as NodeId, &child)
                    });
                    self.edges.push(Edge { by: child.by, to, odds: child.odds.unwrap_or(0.0) });
                }
                self.starts.push(self.edges.len());
            }
            self.depth += 1;
            if self.is_whole() || self.positions.len() > wanted {
                return Ok(());
            }
        }
    }
}
