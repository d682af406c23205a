//! Control strategies for a game of one player. They differ in which position is expanded next.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use rustc_hash::{FxHashMap, FxHashSet};

use super::Solution;
use super::explorer::{Explorer, NodeId, ROOT, Sight};
use crate::game::{GameState, Outcome};
use crate::source::Result;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Control {
    BreadthFirst,
    Backtracking,
    IterativeDeepening,
    HillClimbing,
    AStar,
}

enum End {
    Won(NodeId),
    /// Every position has been seen.
    Exhausted,
    /// No move from here looks any better.
    Stuck(NodeId),
}

impl Control {
    pub const NAMED: [(&str, Self); 5] = [
        ("breadth-first", Self::BreadthFirst),
        ("backtracking", Self::Backtracking),
        ("iterative-deepening", Self::IterativeDeepening),
        ("hill-climbing", Self::HillClimbing),
        ("a-star", Self::AStar),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMED[self as usize].0
    }

    /// Whether it needs an estimate.
    pub fn is_informed(self) -> bool {
        matches!(self, Self::HillClimbing | Self::AStar)
    }

    pub(super) fn search(self, mut tree: Explorer<impl GameState>) -> Result<Solution> {
        let root = tree.root()?;
        let end = match self {
            _ if is_won(&root) => End::Won(ROOT),
            _ if root.outcome.is_some() => End::Exhausted,
            Self::BreadthFirst | Self::Backtracking => blind(&mut tree, &root, self == Self::Backtracking)?,
            Self::IterativeDeepening => iterative_deepening(&mut tree, &root)?,
            Self::HillClimbing => hill_climbing(&mut tree, &root)?,
            Self::AStar => a_star(&mut tree, &root)?,
        };
        let (value, last) = match end {
            End::Won(node) => (Some(Outcome::Win), node),
            End::Exhausted => (Some(Outcome::Loss), ROOT),
            End::Stuck(node) => (None, node),
        };
        Ok(Solution { value, expected: None, line: tree.line(last), expanded: tree.expanded })
    }
}

fn is_won(sight: &Sight) -> bool {
    sight.outcome == Some(Outcome::Win)
}

/// A queue gives breadth-first search, and a stack gives backtracking. Neither looks at a position twice.
fn blind(tree: &mut Explorer<impl GameState>, root: &Sight, is_stack: bool) -> Result<End> {
    let mut waiting = VecDeque::from([ROOT]);
    let mut seen = FxHashSet::from_iter([root.key]);
    while let Some(node) = if is_stack { waiting.pop_back() } else { waiting.pop_front() } {
        let mut children = tree.expand(node)?;
        if let Some(goal) = children.iter().find(|child| is_won(child)) {
            return Ok(End::Won(tree.add(node, goal)));
        }
        children.retain(|child| child.outcome.is_none() && seen.insert(child.key));
        if is_stack {
            children.reverse();
        }
        waiting.extend(children.iter().map(|child| tree.add(node, child)));
    }
    Ok(End::Exhausted)
}

/// Backtracks to a depth of 1, then 2, and so on. A position is entered only at the least depth that it has had.
fn iterative_deepening(tree: &mut Explorer<impl GameState>, root: &Sight) -> Result<End> {
    // For each position, that depth and the last round that entered it.
    let mut seen = FxHashMap::from_iter([(root.key, (0, 0))]);
    for bound in 1.. {
        tree.start_again()?;
        let mut waiting = vec![ROOT];
        let known = seen.len();
        while let Some(node) = waiting.pop() {
            let children = tree.expand(node)?;
            let depth = tree.depth(node) + 1;
            if let Some(goal) = children.iter().find(|child| is_won(child)) {
                return Ok(End::Won(tree.add(node, goal)));
            }
            for child in children.iter().rev().filter(|child| child.outcome.is_none()) {
                let (least, round) = seen.entry(child.key).or_insert((depth, 0));
                if *least == depth && std::mem::replace(round, bound) != bound && depth < bound {
                    waiting.push(tree.add(node, child));
                }
            }
        }
        if seen.len() == known {
            break;
        }
    }
    Ok(End::Exhausted)
}

/// Always takes the move that looks best, as long as that is an improvement, and never goes back.
fn hill_climbing(tree: &mut Explorer<impl GameState>, root: &Sight) -> Result<End> {
    let mut node = ROOT;
    let mut height = root.figure;
    loop {
        let children = tree.expand(node)?;
        if let Some(goal) = children.iter().find(|child| is_won(child)) {
            return Ok(End::Won(tree.add(node, goal)));
        }
        let better = children.iter().filter(|child| child.outcome.is_none() && child.figure < height);
        let Some(best) = better.min_by(|a, b| a.figure.total_cmp(&b.figure)) else {
            return Ok(End::Stuck(node));
        };
        node = tree.add(node, best);
        height = best.figure;
    }
}

/// Expands the position whose moves so far plus its estimate are least; of those the deepest, and then the oldest.
fn a_star(tree: &mut Explorer<impl GameState>, root: &Sight) -> Result<End> {
    // The bits of a float that is not negative are in its order.
    let entry = |sight: &Sight, node: NodeId, depth: u32| {
        (
            Reverse((f64::from(depth) + sight.figure.max(0.0)).to_bits()),
            depth,
            Reverse(node),
            sight.key,
            is_won(sight),
        )
    };
    let mut waiting = BinaryHeap::from([entry(root, ROOT, 0)]);
    let mut least = FxHashMap::from_iter([(root.key, 0)]);
    while let Some((_, depth, Reverse(node), key, is_goal)) = waiting.pop() {
        if is_goal {
            return Ok(End::Won(node));
        }
        if least[&key] < depth {
            continue;
        }
        for child in tree.expand(node)?.iter().filter(|child| child.outcome.is_none() || is_won(child)) {
            if least.get(&child.key).is_none_or(|&known| depth + 1 < known) {
                least.insert(child.key, depth + 1);
                waiting.push(entry(child, tree.add(node, child), depth + 1));
            }
        }
    }
    Ok(End::Exhausted)
}
