//! A tree of positions, any of which can be visited.
//!
//! A node holds only the move that leads to it. Visiting it takes moves back to where its path
//! leaves the present one, and plays the rest.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::eval::{Fault, Limits, check_headroom, count_work};
use crate::game::{GameState, Moves, Outcome};
use crate::source::Result;

/// Memory is checked once in so many moves.
const BETWEEN_CHECKS: u64 = 1 << 15;
/// With what a solver keeps for it.
const BYTES_OF_A_POSITION: usize = 160;
const BYTES_OF_AN_EDGE: usize = 24;

pub(super) type NodeId = u32;
pub(super) const ROOT: NodeId = 0;

/// Guesses how many moves are left.
pub(super) type Estimate<S> = Box<dyn Fn(&mut S) -> Result<f64>>;

/// What a solver must know of its game.
#[derive(Clone, Copy)]
pub(super) struct Flags {
    pub has_chance: bool,
    /// Whether the aim is the game's first measure.
    pub is_measured: bool,
    /// `nodes` is the most moves to try.
    pub limits: Limits,
}

pub(super) struct Explorer<'s, S: GameState> {
    state: &'s mut S,
    pub flags: Flags,
    pub expanded: u64,
    /// Whether the solver stores every move that it tries.
    pub keeps_edges: bool,
    /// The player who is to move at the root.
    seat: usize,
    estimate: Option<Estimate<S>>,
    moves: IndexSet<S::Move, FxBuildHasher>,
    nodes: Vec<Node>,
    /// The nodes from the root to the present one, each with a save of its position.
    path: Vec<(NodeId, S::Saved)>,
    played: u64,
}

#[derive(Clone, Copy)]
struct Node {
    parent: NodeId,
    by: u32,
    depth: u32,
}

/// A position, as a search sees it.
#[derive(Clone, Copy)]
pub(super) struct Sight {
    /// The move that led to it.
    pub by: u32,
    /// The odds of that move, if it was chance's.
    pub odds: Option<f64>,
    pub key: u128,
    pub outcome: Option<Outcome>,
    pub is_mine: bool,
    /// The estimate of an unfinished position, or the measure of a finished one, where those are wanted.
    pub figure: f64,
}

impl<'s, S: GameState> Explorer<'s, S> {
    pub fn new(state: &'s mut S, flags: Flags, estimate: Option<Estimate<S>>) -> Self {
        Self {
            flags,
            expanded: 0,
            keeps_edges: false,
            seat: state.turn(),
            estimate,
            moves: IndexSet::default(),
            nodes: vec![Node { parent: ROOT, by: 0, depth: 0 }],
            path: vec![(ROOT, state.save())],
            played: 0,
            state,
        }
    }

    pub fn root(&mut self) -> Result<Sight> {
        self.visit(ROOT)?;
        self.look(0, None)
    }

    /// The positions that a node's moves lead to, in the order of those.
    pub fn expand(&mut self, node: NodeId) -> Result<Vec<Sight>> {
        self.visit(node)?;
        self.expanded += 1;
        let mut moves: Moves<S::Move> = Moves::default();
        self.state.list_moves(&mut moves)?;
        let mut sights = Vec::with_capacity(moves.list.len());
        for (listed, odds) in moves.list.iter().zip(moves.odds()) {
            let by =
                self.moves.get_index_of(listed).unwrap_or_else(|| self.moves.insert_full(listed.clone()).0)
                    as u32;
            self.play(by)?;
            sights.push(self.look(by, moves.is_chance.then_some(odds))?);
            self.go_back();
        }
        Ok(sights)
    }

    pub fn add(&mut self, parent: NodeId, child: &Sight) -> NodeId {
        self.nodes.push(Node { parent, by: child.by, depth: self.depth(parent) + 1 });
        self.nodes.len() as NodeId - 1
    }

    /// Forgets every node but the root.
    pub fn start_again(&mut self) -> Result<()> {
        self.visit(ROOT).map(|()| self.nodes.truncate(1))
    }

    pub fn depth(&self, node: NodeId) -> u32 {
        self.nodes[node as usize].depth
    }

    /// Moves as they are written.
    pub fn names(&mut self, line: &[u32]) -> Vec<String> {
        line.iter().map(|&by| self.state.write(&self.moves[by as usize])).collect()
    }

    /// The moves from the root to a node.
    pub fn line(&mut self, node: NodeId) -> Vec<String> {
        let nodes = self.ancestry(node).take_while(|&node| node != ROOT);
        let mut line: Vec<u32> = nodes.map(|node| self.nodes[node as usize].by).collect();
        line.reverse();
        self.names(&line)
    }

    fn ancestry(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(node), |&node| Some(self.nodes[node as usize].parent))
    }

    fn visit(&mut self, node: NodeId) -> Result<()> {
        let is_on_path =
            |node: NodeId| self.path.get(self.depth(node) as usize).is_some_and(|(known, _)| *known == node);
        let descent: Vec<NodeId> = self.ancestry(node).take_while(|&node| !is_on_path(node)).collect();
        let shared = self.depth(node) as usize + 1 - descent.len();
        for (_, saved) in self.path.drain(shared..).rev() {
            self.state.release(saved);
        }
        self.go_back();
        for &next in descent.iter().rev() {
            self.play(self.nodes[next as usize].by)?;
            self.path.push((next, self.state.save()));
        }
        Ok(())
    }

    /// Restores the last position of the path.
    fn go_back(&mut self) {
        self.state.restore(&self.path[self.path.len() - 1].1);
    }

    fn play(&mut self, by: u32) -> Result<()> {
        self.played += 1;
        if self.played > self.flags.limits.nodes {
            let message =
                format!("the game is not solved after {} moves were tried", self.flags.limits.nodes);
            return Err(Fault::limit(message, "nodes").into());
        }
        if self.played.is_multiple_of(BETWEEN_CHECKS) {
            count_work(BETWEEN_CHECKS);
            let edges = if self.keeps_edges { self.played as usize } else { 0 };
            let bytes = self.nodes.len() * BYTES_OF_A_POSITION + edges * BYTES_OF_AN_EDGE;
            self.flags.limits.check_memory(bytes)?;
            check_headroom(bytes)?;
        }
        self.state.play(&self.moves[by as usize], None)
    }

    fn look(&mut self, by: u32, odds: Option<f64>) -> Result<Sight> {
        let outcome = self.state.outcome(self.seat);
        let is_mine = self.state.turn() == self.seat;
        let figure = match (outcome, &self.estimate) {
            (Some(_), _) if self.flags.is_measured => self.state.measures()?[0],
            (None, Some(estimate)) => estimate(self.state)?,
            _ => 0.0,
        };
        Ok(Sight { by, odds, key: self.state.key(), outcome, is_mine, figure })
    }
}
