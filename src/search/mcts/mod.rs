//! Monte Carlo tree search.

mod rollout;
mod tree;

pub(crate) use rollout::Guide;

use super::budget::{Budget, Stop};
use super::{Aim, Findings};
use crate::compile::SearchModel;
use crate::eval::Stream;
use crate::game::{GameState, Length, Moves, play_chance, play_listed};
use crate::source::Result;
use rollout::Rollouts;
use tree::{NodeId, ROOT, Tree};

/// What a search must know of its game and its purpose.
#[derive(Clone, Copy)]
pub(crate) struct Flags {
    pub aim: Aim,
    /// Whether the game's actions call `random`.
    pub draws: bool,
    /// Whether to give each move's value and the expected line, and not just a move.
    pub is_thorough: bool,
    /// Of the real game, since the `moves` limit holds for that and a playout together.
    pub length: Length,
}

/// Picks among `candidates`, which are places among the state's moves. Every draw comes from `seed`.
/// Unless it fails, the state is left as it was.
pub(crate) fn search<'a, S: GameState>(
    state: &'a mut S,
    model: &SearchModel,
    candidates: &[usize],
    seed: u64,
    guide: Option<&'a mut dyn Guide<S>>,
    mut budget: Budget,
    flags: Flags,
) -> Result<Findings> {
    let mut root_moves: Moves<S::Move> = Moves::default();
    state.list_moves(&mut root_moves)?;
    let root = state.key();
    let start = state.save();
    let mut uct = Uct {
        tree: Tree::new(root, candidates, model.exploration, flags.aim, budget.room),
        rollouts: Rollouts::new(guide, flags.aim, state.seats()),
        state,
        flags,
        random: Stream::new(&[seed]),
        root_moves,
        moves: Moves::default(),
        path: Vec::new(),
    };
    loop {
        match budget.spend() {
            Ok(()) => uct.play_once(&budget)?,
            Err(Stop::Spent) => break,
            Err(Stop::Failed(error)) => return Err(*error),
        }
        uct.state.restore(&start);
    }
    let best = uct.tree.favourite(ROOT).map_or(candidates[0], |edge| edge.place as usize);
    let mut findings =
        Findings { work: budget.spent, total_work: budget.spent, ..Findings::of(model.method, best) };
    if flags.is_thorough {
        findings.values = vec![None; uct.root_moves.list.len()];
        for edge in uct.tree.edges[..candidates.len()].iter().filter(|edge| edge.visits > 0) {
            let words = format!("a mean of {:.3} in {} playouts", edge.mean(), edge.visits);
            findings.values[edge.place as usize] = Some((edge.mean(), words));
        }
        findings.line = uct.expected_line()?;
        uct.state.restore(&start);
    }
    uct.state.release(start);
    Ok(findings)
}

/// UCT: each playout goes down the tree by the moves with the greatest upper confidence bounds, adds the
/// first position that is new, plays on to the end, and credits the moves on the way with the result.
/// A playout allocates nothing but the tree's growth.
struct Uct<'a, S: GameState> {
    state: &'a mut S,
    tree: Tree,
    rollouts: Rollouts<'a, S>,
    flags: Flags,
    random: Stream,
    root_moves: Moves<S::Move>,
    /// Those of the position that the playout has reached, once it has left the root.
    moves: Moves<S::Move>,
    path: Vec<Step>,
}

/// A move of a playout that is in the tree.
struct Step {
    node: NodeId,
    edge: usize,
    seat: usize,
}

impl<S: GameState> Uct<'_, S> {
    fn play_once(&mut self, budget: &Budget) -> Result<()> {
        // The real game's stream is in the state, and must not be seen.
        *self.state.random() = Stream::new(&[self.random.seed()]);
        let length = self.descend()?;
        let seed = self.random.seed();
        if let Some(rewards) = self.rollouts.play(self.state, &mut self.moves, length, seed, budget)? {
            self.tree.widen_range(rewards[0]);
            for step in &self.path {
                self.tree.credit(step.node, step.edge, rewards[step.seat]);
            }
        }
        Ok(())
    }

    /// Stops at the end of the game, at a position that has come round again, or at a new one, which it adds.
    fn descend(&mut self) -> Result<Length> {
        let mut length = self.flags.length;
        let mut node = ROOT;
        self.path.clear();
        loop {
            let edge = self.tree.most_promising(node);
            let moves = if self.path.is_empty() { &self.root_moves } else { &self.moves };
            let chosen = moves.list[self.tree.edges[edge].place as usize].clone();
            self.path.push(Step { node, edge, seat: self.state.turn() });
            length.count(false)?;
            self.state.play(&chosen, Some(&mut self.moves))?;
            let is_certain = !self.flags.draws && !self.moves.is_chance;
            play_chance(self.state, &mut self.moves, &mut length)?;
            if self.state.is_over() {
                return Ok(length);
            }
            let Some(next) = self.follow(edge, is_certain) else { return Ok(length) };
            if self.tree.edges_of(next).is_empty() {
                self.tree.expand(next, self.moves.list.len(), &mut self.random);
            }
            if self.tree.edges_of(next).is_empty() || self.path.iter().any(|step| step.node == next) {
                return Ok(length);
            }
            node = next;
        }
    }

    /// The node of the position that an edge has just led to. `None` if it is new, and then it is added.
    #[inline]
    fn follow(&mut self, edge: usize, is_certain: bool) -> Option<NodeId> {
        let target = self.tree.edges[edge].target;
        if target != ROOT {
            return Some(target);
        }
        let key = self.state.key();
        let found = self.tree.find(key);
        let target = found.or_else(|| self.tree.add(key));
        if is_certain {
            self.tree.edges[edge].target = target.unwrap_or(ROOT);
        }
        found
    }

    /// The most visited moves, up to the first that chance has a hand in.
    fn expected_line(&mut self) -> Result<Vec<String>> {
        const LONGEST: usize = 20;
        let mut length = self.flags.length;
        let mut line: Vec<String> = Vec::new();
        self.moves.copy_from(&self.root_moves);
        while let Some(node) = self.tree.find(self.state.key()) {
            let Some(edge) = self.tree.favourite(node).filter(|edge| edge.visits > 0) else { break };
            let place = edge.place as usize;
            line.push(self.state.write(&self.moves.list[place]));
            if self.flags.draws || line.len() == LONGEST {
                break;
            }
            play_listed(self.state, &mut self.moves, place, &mut length)?;
        }
        Ok(line)
    }
}
