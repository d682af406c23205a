//! A search tree over one game state, which every solver walks.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::eval::{Cancel, Fault, Limits, check_headroom, count_work};
use crate::game::{GameState, Moves, Outcome, Payoffs};
use crate::source::Result;
use crate::value::id_type;

/// Memory is checked once in this many moves.
const MEMORY_CHECK_INTERVAL: u64 = 1 << 15;
/// Including what a solver keeps for the position.
const BYTES_PER_POSITION: usize = 160;
const BYTES_PER_EDGE: usize = 24;

id_type! {
    /// A node of an [`Explorer`], in the order that the nodes were added.
    NodeId
}

id_type! {
    /// A move that an [`Explorer`] has met, in any position.
    MoveId
}

pub(super) const ROOT: NodeId = NodeId(0);

/// Guesses how many moves are left.
pub(super) type Heuristic<S> = Box<dyn Fn(&mut S) -> Result<f64>>;

/// What a solver must know of its game.
#[derive(Clone)]
pub(super) struct Config {
    pub has_chance: bool,
    /// Whether the player maximises the game's first measure.
    pub maximises_measure: bool,
    /// `nodes` limits the moves that are tried.
    pub limits: Limits,
    pub cancel: Option<Cancel>,
}

impl Config {
    #[inline]
    pub fn check_cancel(&self) -> Result<()> {
        if let Some(cancel) = &self.cancel {
            cancel.check()?;
        }
        Ok(())
    }
}

/// A [`Solution`](super::Solution) whose moves are still text.
pub(super) struct Solved {
    pub value: Option<Outcome>,
    pub expected: Option<f64>,
    pub payoffs: Payoffs,
    pub line: Vec<String>,
    pub expanded: u64,
}

/// A search tree whose nodes can be expanded in any order.
///
/// A node holds no position, only its parent and the move that leads to it. To visit a node, the explorer
/// takes moves back to the last ancestor that it shares with the current node, and plays the rest.
pub(super) struct Explorer<'s, S: GameState> {
    state: &'s mut S,
    pub config: Config,
    /// Whether the solver stores every move that it tries, which counts towards the limit on memory.
    pub keeps_edges: bool,
    /// By the key of each finished position, if the game declares a `payoff`.
    pub payoffs: FxHashMap<u128, Payoffs>,
    expanded: u64,
    /// The player who is to move at the root.
    pub seat: usize,
    heuristic: Option<Heuristic<S>>,
    moves: IndexSet<S::Move, FxBuildHasher>,
    nodes: Vec<Node>,
    /// The nodes from the root to the current one, each with a save of its position.
    path: Vec<(NodeId, S::Saved)>,
    moves_played: u64,
}

#[derive(Clone, Copy)]
struct Node {
    parent: NodeId,
    last_move: MoveId,
    depth: u32,
}

/// All that a solver needs to know of one position.
#[derive(Clone, Copy)]
pub(super) struct Summary {
    /// The move that led here. It means nothing at the root.
    pub last_move: MoveId,
    /// The odds of that move, if it was chance's.
    pub odds: Option<f64>,
    pub key: u128,
    /// For the player who is to move at the root.
    pub outcome: Option<Outcome>,
    /// Whether that player is to move here too.
    pub is_max: bool,
    pub turn: u32,
    /// The heuristic's guess for an unfinished position, or the measure or payoff of a finished one. 0 if it is not
    /// needed.
    pub value: f64,
}

impl<'s, S: GameState> Explorer<'s, S> {
    pub fn new(state: &'s mut S, config: Config, heuristic: Option<Heuristic<S>>) -> Self {
        Self {
            config,
            keeps_edges: false,
            payoffs: FxHashMap::default(),
            expanded: 0,
            seat: state.turn(),
            heuristic,
            moves: IndexSet::default(),
            nodes: vec![Node { parent: ROOT, last_move: MoveId::default(), depth: 0 }],
            path: vec![(ROOT, state.save())],
            moves_played: 0,
            state,
        }
    }

    /// The number of seats, if the game declares a `payoff`.
    pub fn seats_with_payoffs(&self) -> Option<usize> {
        if self.state.has_payoff() { Some(self.state.seats()) } else { None }
    }

    pub fn root(&mut self) -> Result<Summary> {
        self.visit(ROOT)?;
        self.summarise(MoveId::default(), None)
    }

    /// The position after each of a node's moves, in the order of the moves.
    pub fn expand(&mut self, node: NodeId) -> Result<Vec<Summary>> {
        self.config.check_cancel()?;
        self.visit(node)?;
        self.expanded += 1;
        let mut moves: Moves<S::Move> = Moves::default();
        self.state.list_moves(&mut moves)?;
        let mut children = Vec::with_capacity(moves.list.len());
        for (listed, odds) in moves.list.iter().zip(moves.odds()) {
            let id = self.intern(listed);
            self.play(id)?;
            let odds = if moves.is_chance { Some(odds) } else { None };
            children.push(self.summarise(id, odds)?);
            self.restore_current();
        }
        Ok(children)
    }

    pub fn add(&mut self, parent: NodeId, child: &Summary) -> NodeId {
        self.nodes.push(Node { parent, last_move: child.last_move, depth: self.depth(parent) + 1 });
        NodeId::new(self.nodes.len() - 1)
    }

    /// Forgets every node but the root.
    pub fn restart(&mut self) -> Result<()> {
        self.visit(ROOT)?;
        self.nodes.truncate(1);
        Ok(())
    }

    pub fn depth(&self, node: NodeId) -> u32 {
        self.nodes[node.index()].depth
    }

    /// The moves from the root to a node.
    pub fn line_to(&self, mut node: NodeId) -> Vec<MoveId> {
        let mut line = Vec::new();
        while node != ROOT {
            let Node { parent, last_move, .. } = self.nodes[node.index()];
            line.push(last_move);
            node = parent;
        }
        line.reverse();
        line
    }

    /// Ends the search with this result.
    pub fn finish(self, value: Option<Outcome>, expected: Option<f64>, line: &[MoveId]) -> Solved {
        let line = line.iter().map(|id| self.state.write(&self.moves[id.index()])).collect();
        Solved { value, expected, payoffs: Payoffs::new(), line, expanded: self.expanded }
    }

    #[inline]
    fn intern(&mut self, listed: &S::Move) -> MoveId {
        let known = self.moves.get_index_of(listed);
        MoveId::new(known.unwrap_or_else(|| self.moves.insert_full(listed.clone()).0))
    }

    fn is_on_path(&self, node: NodeId) -> bool {
        self.path.get(self.depth(node) as usize).is_some_and(|(on_path, _)| *on_path == node)
    }

    /// Makes `node` the current node.
    fn visit(&mut self, node: NodeId) -> Result<()> {
        let mut to_replay = Vec::new();
        let mut ancestor = node;
        while !self.is_on_path(ancestor) {
            to_replay.push(ancestor);
            ancestor = self.nodes[ancestor.index()].parent;
        }
        let shared = self.depth(ancestor) as usize + 1;
        for (_, saved) in self.path.drain(shared..).rev() {
            self.state.release(saved);
        }
        self.restore_current();
        for &next in to_replay.iter().rev() {
            self.play(self.nodes[next.index()].last_move)?;
            self.path.push((next, self.state.save()));
        }
        Ok(())
    }

    fn restore_current(&mut self) {
        let (_, saved) = &self.path[self.path.len() - 1];
        self.state.restore(saved);
    }

    fn play(&mut self, id: MoveId) -> Result<()> {
        let limits = &self.config.limits;
        self.moves_played += 1;
        if self.moves_played > limits.nodes {
            let message = format!("the game is not solved after {} moves were tried", limits.nodes);
            return Err(Fault::limit(message, "nodes").into());
        }
        if self.moves_played.is_multiple_of(MEMORY_CHECK_INTERVAL) {
            count_work(MEMORY_CHECK_INTERVAL);
            let edges = if self.keeps_edges { self.moves_played as usize } else { 0 };
            let bytes = self.nodes.len() * BYTES_PER_POSITION + edges * BYTES_PER_EDGE;
            limits.check_memory(bytes)?;
            check_headroom(bytes)?;
        }
        self.state.play(&self.moves[id.index()], None)
    }

    fn summarise(&mut self, last_move: MoveId, odds: Option<f64>) -> Result<Summary> {
        let outcome = self.state.outcome(self.seat);
        let is_max = self.state.turn() == self.seat;
        let key = self.state.key();
        let value = match (outcome, &self.heuristic) {
            (Some(_), _) if self.state.has_payoff() => {
                let payoffs = self.state.payoffs()?;
                self.payoffs.entry(key).or_insert(payoffs)[self.seat]
            }
            (Some(_), _) if self.config.maximises_measure => self.state.measures()?[0],
            (None, Some(heuristic)) => heuristic(self.state)?,
            _ => 0.0,
        };
        Ok(Summary { last_move, odds, key, outcome, is_max, turn: self.state.turn() as u32, value })
    }
}
