//! A tree of positions, any of which can be visited.
//!
//! A node holds only the move that leads to it. Visiting it takes moves back to where its path
//! leaves the present one, and plays the rest.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::engine::Audience;
use crate::error::{Error, Result};
use crate::eval::{Checkpoint, Fault};
use crate::game::numeric_measures;
use crate::game::{Move, Moves, Outcome, Position};

pub(super) type NodeId = u32;
pub(super) const ROOT: NodeId = 0;

pub(super) struct Explorer {
    /// Only its facts change.
    position: Position,
    pub expanded: u64,
    /// The player who is to move at the root.
    seat: usize,
    estimate: Option<u32>,
    pub is_measured: bool,
    moves: IndexSet<Move, FxBuildHasher>,
    nodes: Vec<Node>,
    /// The nodes from the root to the present one, each with the state that it is in.
    path: Vec<(NodeId, Checkpoint)>,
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

impl Explorer {
    pub fn new(start: &Position, estimate: Option<u32>) -> Self {
        Self {
            position: start.clone(),
            expanded: 0,
            seat: start.turn(),
            estimate,
            is_measured: start.aims_at_its_measure(),
            moves: IndexSet::default(),
            nodes: vec![Node { parent: ROOT, by: 0, depth: 0 }],
            path: vec![(ROOT, start.machine.checkpoint())],
            played: 0,
        }
    }

    pub fn has_chance(&self) -> bool {
        self.position.referee.has_chance()
    }

    pub fn root(&mut self) -> Result<Sight> {
        self.visit(ROOT)?;
        self.look(0, None)
    }

    /// The positions that a node's moves lead to, in the order of those.
    pub fn expand(&mut self, node: NodeId) -> Result<Vec<Sight>> {
        self.visit(node)?;
        self.expanded += 1;
        let (mut moves, before) = (Moves::default(), self.position.machine.checkpoint());
        self.position.referee.list_moves(&mut self.position.machine, &mut moves)?;
        let mut sights = Vec::with_capacity(moves.list.len());
        for (listed, odds) in moves.list.iter().zip(moves.odds()) {
            let by =
                self.moves.get_index_of(listed).unwrap_or_else(|| self.moves.insert_full(listed.clone()).0)
                    as u32;
            self.play(by)?;
            sights.push(self.look(by, moves.is_chance.then_some(odds))?);
            self.position.machine.roll_back(&before);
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

    pub fn name(&self, by: u32) -> String {
        self.position.export(&self.moves[by as usize]).to_string()
    }

    /// The moves from the root to a node.
    pub fn line(&self, node: NodeId) -> Vec<String> {
        let mut line: Vec<String> = self
            .ancestry(node)
            .take_while(|&node| node != ROOT)
            .map(|node| self.name(self.nodes[node as usize].by))
            .collect();
        line.reverse();
        line
    }

    fn ancestry(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(node), |&node| Some(self.nodes[node as usize].parent))
    }

    fn visit(&mut self, node: NodeId) -> Result<()> {
        let is_on_path =
            |node: NodeId| self.path.get(self.depth(node) as usize).is_some_and(|(known, _)| *known == node);
        let descent: Vec<NodeId> = self.ancestry(node).take_while(|&node| !is_on_path(node)).collect();
        self.path.truncate(self.depth(node) as usize + 1 - descent.len());
        self.position.machine.roll_back(&self.path[self.path.len() - 1].1);
        for &next in descent.iter().rev() {
            self.play(self.nodes[next as usize].by)?;
            self.path.push((next, self.position.machine.checkpoint()));
        }
        Ok(())
    }

    fn play(&mut self, by: u32) -> Result<()> {
        let Position { referee, machine, .. } = &mut self.position;
        self.played += 1;
        if self.played > machine.limits.nodes {
            return Err(Fault::limit(
                format!("the game is not solved after {} moves were tried", machine.limits.nodes),
                "nodes",
            )
            .into());
        }
        referee.advance(machine, &mut Audience::default(), &self.moves[by as usize], None)
    }

    fn look(&mut self, by: u32, odds: Option<f64>) -> Result<Sight> {
        let (outcome, is_mine) = (self.position.outcome(self.seat), self.position.turn() == self.seat);
        let figure = match (outcome, self.estimate) {
            (Some(_), _) if self.is_measured => numeric_measures(&mut self.position)?[0],
            (None, Some(estimate)) => self.estimate(estimate)?,
            _ => 0.0,
        };
        let key = self.position.machine.memory.digest(&self.position.referee.program.code.positional);
        Ok(Sight { by, odds, key, outcome, is_mine, figure })
    }

    fn estimate(&mut self, function: u32) -> Result<f64> {
        let Position { referee, machine, .. } = &mut self.position;
        machine.refuel();
        let (code, word) = (&referee.program.code, machine.apply(&referee.program.code, function, &[])?);
        let name = &code.functions[function as usize].name;
        let refusal = || {
            Error::from(Fault::new(format!(
                "the estimate `{name}` must be a number, but it is {}",
                machine.heap.show(word)
            )))
        };
        machine.heap.as_number(word).ok_or_else(refusal)
    }
}
