//! State-space search for a game of one player. The strategies differ in which position is expanded next.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use rustc_hash::{FxHashMap, FxHashSet};

use super::explorer::{Explorer, NodeId, ROOT, Solved, Summary};
use crate::game::{GameState, Outcome};
use crate::source::Result;

/// How a [`Solver`](crate::Solver) searches a puzzle: a game for one player, with no chance and a way to win.
///
/// ```
/// use gatta::{Loader, Position, PuzzleStrategy, Solver};
///
/// let text = "
///     game ten { players solo }
///     fact at(n: int) key()
///     init { at(0) }
///     move add(?step) { when at(?n), ?step in [1, 3], ?n + ?step <= 10 then assert at(?n + ?step) }
///     rule arrive { when at(10) then win solo }
///     fn steps_left() -> float { sum((10 - ?n) / 3.0 for at(?n)) }
/// ";
/// let start = Position::new(&Loader::new().file("ten.rules", text).game("ten.rules")?)?;
/// let blind = Solver::new().solve(&start)?;
/// let informed = Solver::new().strategy(PuzzleStrategy::AStar).estimate("steps_left").solve(&start)?;
/// assert_eq!((blind.line.len(), informed.line.len()), (4, 4));
/// assert!(informed.expanded <= blind.expanded);
/// # Ok::<(), gatta::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum PuzzleStrategy {
    /// Expands the shallowest position first, and so finds a shortest solution.
    BreadthFirst,
    /// Depth-first search. Its solution may be far from the shortest.
    Backtracking,
    /// Backtracks to a depth of 1, then 2, and so on, and so finds a shortest solution.
    IterativeDeepening,
    /// Takes the move with the lowest estimate, as long as that is an improvement. It may get stuck.
    HillClimbing,
    /// A*, which finds a shortest solution if the estimate is never too high.
    AStar,
}

/// How a search ended.
enum End {
    Won(NodeId),
    /// Every position has been seen.
    Exhausted,
    /// No move from here looks any better.
    Stuck(NodeId),
}

impl PuzzleStrategy {
    /// Whether it needs an estimate.
    pub(crate) fn is_informed(self) -> bool {
        matches!(self, Self::HillClimbing | Self::AStar)
    }

    pub(super) fn search(self, mut tree: Explorer<impl GameState>) -> Result<Solved> {
        let (value, last) = match self.run(&mut tree)? {
            End::Won(node) => (Some(Outcome::Win), node),
            End::Exhausted => (Some(Outcome::Loss), ROOT),
            End::Stuck(node) => (None, node),
        };
        let line = tree.line_to(last);
        Ok(tree.finish(value, None, &line))
    }

    fn run(self, tree: &mut Explorer<impl GameState>) -> Result<End> {
        let root = tree.root()?;
        if is_won(&root) {
            return Ok(End::Won(ROOT));
        }
        if root.outcome.is_some() {
            return Ok(End::Exhausted);
        }
        match self {
            Self::BreadthFirst => graph_search(tree, &root, Frontier::Queue),
            Self::Backtracking => graph_search(tree, &root, Frontier::Stack),
            Self::IterativeDeepening => iterative_deepening(tree, &root),
            Self::HillClimbing => hill_climbing(tree, &root),
            Self::AStar => a_star(tree, &root),
        }
    }
}

fn is_won(position: &Summary) -> bool {
    position.outcome == Some(Outcome::Win)
}

#[derive(Clone, Copy, PartialEq)]
enum Frontier {
    Queue,
    Stack,
}

/// A queue gives breadth-first search, and a stack gives backtracking. Neither expands a position twice.
fn graph_search(tree: &mut Explorer<impl GameState>, root: &Summary, kind: Frontier) -> Result<End> {
    let mut frontier = VecDeque::from([ROOT]);
    let mut seen = FxHashSet::from_iter([root.key]);
    loop {
        let next = match kind {
            Frontier::Queue => frontier.pop_front(),
            Frontier::Stack => frontier.pop_back(),
        };
        let Some(node) = next else { return Ok(End::Exhausted) };
        let mut children = tree.expand(node)?;
        if let Some(goal) = children.iter().find(|child| is_won(child)) {
            return Ok(End::Won(tree.add(node, goal)));
        }
        children.retain(|child| child.outcome.is_none() && seen.insert(child.key));
        if kind == Frontier::Stack {
            // The first move must come off the stack first.
            children.reverse();
        }
        for child in &children {
            frontier.push_back(tree.add(node, child));
        }
    }
}

/// What iterative deepening remembers of a position.
struct Visit {
    min_depth: u32,
    /// The bound of the last round that reached it.
    last_bound: u32,
}

/// Each round enters a position only once, and only at the least depth that the position has had.
fn iterative_deepening(tree: &mut Explorer<impl GameState>, root: &Summary) -> Result<End> {
    let mut seen = FxHashMap::from_iter([(root.key, Visit { min_depth: 0, last_bound: 0 })]);
    for bound in 1.. {
        tree.restart()?;
        let mut frontier = vec![ROOT];
        let seen_before = seen.len();
        while let Some(node) = frontier.pop() {
            let children = tree.expand(node)?;
            let depth = tree.depth(node) + 1;
            if let Some(goal) = children.iter().find(|child| is_won(child)) {
                return Ok(End::Won(tree.add(node, goal)));
            }
            for child in children.iter().rev().filter(|child| child.outcome.is_none()) {
                let visit = seen.entry(child.key).or_insert(Visit { min_depth: depth, last_bound: 0 });
                if visit.min_depth != depth || visit.last_bound == bound {
                    continue;
                }
                visit.last_bound = bound;
                if depth < bound {
                    frontier.push(tree.add(node, child));
                }
            }
        }
        if seen.len() == seen_before {
            break;
        }
    }
    Ok(End::Exhausted)
}

fn hill_climbing(tree: &mut Explorer<impl GameState>, root: &Summary) -> Result<End> {
    let mut node = ROOT;
    let mut estimate = root.value;
    loop {
        let children = tree.expand(node)?;
        if let Some(goal) = children.iter().find(|child| is_won(child)) {
            return Ok(End::Won(tree.add(node, goal)));
        }
        let better = children.iter().filter(|child| child.outcome.is_none() && child.value < estimate);
        let Some(best) = better.min_by(|a, b| a.value.total_cmp(&b.value)) else {
            return Ok(End::Stuck(node));
        };
        node = tree.add(node, best);
        estimate = best.value;
    }
}

/// An entry in the open list of A*. The greatest is expanded first: the cheapest, then the deepest, then the oldest.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Open {
    /// The moves so far plus the estimate. Floats that are not negative are ordered as their bits are.
    cost_bits: Reverse<u64>,
    depth: u32,
    node: Reverse<NodeId>,
    key: u128,
    is_goal: bool,
}

impl Open {
    fn new(position: &Summary, node: NodeId, depth: u32) -> Self {
        let cost = f64::from(depth) + position.value.max(0.0);
        Self {
            cost_bits: Reverse(cost.to_bits()),
            depth,
            node: Reverse(node),
            key: position.key,
            is_goal: is_won(position),
        }
    }
}

fn a_star(tree: &mut Explorer<impl GameState>, root: &Summary) -> Result<End> {
    let mut frontier = BinaryHeap::from([Open::new(root, ROOT, 0)]);
    let mut min_depths = FxHashMap::from_iter([(root.key, 0)]);
    while let Some(Open { depth, node: Reverse(node), key, is_goal, .. }) = frontier.pop() {
        if is_goal {
            return Ok(End::Won(node));
        }
        if min_depths[&key] < depth {
            continue;
        }
        for child in tree.expand(node)? {
            let is_dead_end = child.outcome.is_some() && !is_won(&child);
            if !is_dead_end && min_depths.get(&child.key).is_none_or(|&known| depth + 1 < known) {
                min_depths.insert(child.key, depth + 1);
                frontier.push(Open::new(&child, tree.add(node, &child), depth + 1));
            }
        }
    }
    Ok(End::Exhausted)
}
