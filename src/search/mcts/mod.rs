//! Monte Carlo tree search.

mod rollout;
mod tree;

pub(crate) use rollout::RolloutPolicy;

use super::budget::{Abort, Budget};
use super::objective::Objective;
use super::search_result::{Line, LineEnd, SearchResult};
use crate::compile::SearchModel;
use crate::eval::Stream;
use crate::game::{GameState, Moves, PlyCount, play_chance, play_listed};
use crate::source::Result;
use rollout::Rollouts;
use tree::{NodeId, ROOT, Tree};

/// What a search must know of its game and its purpose.
#[derive(Clone, Copy)]
pub(crate) struct Config {
    pub objective: Objective,
    /// Whether the game's actions call `random`.
    pub calls_random: bool,
    /// Whether to give each move's value and the principal variation, and not just a move.
    pub scores_every_move: bool,
    /// The length of the real game, since the `moves` limit holds for the game and a playout together.
    pub length: PlyCount,
}

/// Picks among `candidates`, which are indexes into the state's moves. Every random draw comes from `seed`.
/// Unless it fails, the state is left as it was.
pub(crate) fn search<'a, S: GameState>(
    state: &'a mut S,
    model: &SearchModel,
    candidates: &[usize],
    seed: u64,
    policy: Option<&'a mut dyn RolloutPolicy<S>>,
    mut budget: Budget,
    config: Config,
) -> Result<SearchResult> {
    let mut root_moves: Moves<S::Move> = Moves::default();
    state.list_moves(&mut root_moves)?;
    let root = state.key();
    let start = state.save();
    let mut uct = Uct {
        tree: Tree::new(root, candidates, model.exploration, config.objective, budget.max_bytes),
        rollouts: Rollouts::new(policy, config.objective, state.seats()),
        state,
        config,
        random: Stream::new(&[seed]),
        root_moves,
        moves: Moves::default(),
        path: Vec::new(),
    };
    loop {
        match budget.spend() {
            Ok(()) => uct.iterate(&budget)?,
            Err(Abort::BudgetSpent) => break,
            Err(Abort::Failed(error)) => return Err(*error),
        }
        uct.state.restore(&start);
    }
    let best = uct.tree.most_visited(ROOT).map_or(candidates[0], |edge| edge.move_index as usize);
    let mut search_result = SearchResult::new(model.method, best);
    search_result.work = budget.spent;
    search_result.total_work = budget.spent;
    if config.scores_every_move {
        search_result.values = vec![None; uct.root_moves.list.len()];
        search_result.lines = vec![None; uct.root_moves.list.len()];
        let mut edges = uct.tree.edges[..candidates.len()].to_vec();
        edges.retain(|edge| edge.visits > 0);
        for edge in edges {
            let index = edge.move_index as usize;
            let words = format!("a mean of {:.3} in {} playouts", edge.mean, edge.visits);
            search_result.values[index] = Some((edge.mean, words));
            search_result.lines[index] = Some(uct.most_visited_line(index)?);
            uct.state.restore(&start);
        }
    }
    uct.state.release(start);
    Ok(search_result)
}

/// UCT, which is Monte Carlo tree search with the UCB1 rule. Each playout has four steps. *Selection* goes
/// down the tree by the moves with the greatest upper confidence bounds. *Expansion* adds the first position
/// that is new. The *rollout* plays on to the end. *Backpropagation* adds the reward to each selected move.
/// A playout allocates nothing but the tree's growth.
struct Uct<'a, S: GameState> {
    state: &'a mut S,
    tree: Tree,
    rollouts: Rollouts<'a, S>,
    config: Config,
    random: Stream,
    root_moves: Moves<S::Move>,
    /// The moves of the position that the playout has reached, once it has left the root.
    moves: Moves<S::Move>,
    path: Vec<Step>,
}

/// A move that the current playout selected in the tree.
struct Step {
    node: NodeId,
    edge: usize,
    seat: usize,
}

impl<S: GameState> Uct<'_, S> {
    fn iterate(&mut self, budget: &Budget) -> Result<()> {
        // The state holds the real game's stream, which would let the search foresee chance.
        *self.state.random() = Stream::new(&[self.random.seed()]);
        let length = self.descend()?;
        let seed = self.random.seed();
        if let Some(rewards) = self.rollouts.play(self.state, &mut self.moves, length, seed, budget)? {
            self.tree.record_reward(rewards[0]);
            for step in &self.path {
                self.tree.back_up(step.node, step.edge, rewards[step.seat]);
            }
        }
        Ok(())
    }

    /// Selection and expansion. It stops at the end of the game, at a repeated position, or at one with no edges yet.
    fn descend(&mut self) -> Result<PlyCount> {
        let mut length = self.config.length;
        let mut node = ROOT;
        self.path.clear();
        loop {
            let edge = self.tree.select(node);
            let moves = if self.path.is_empty() { &self.root_moves } else { &self.moves };
            let chosen = moves.list[self.tree.edges[edge].move_index as usize].clone();
            self.path.push(Step { node, edge, seat: self.state.turn() });
            length.count(false)?;
            self.state.play(&chosen, Some(&mut self.moves))?;
            let is_deterministic = !self.config.calls_random && !self.moves.is_chance;
            play_chance(self.state, &mut self.moves, &mut length)?;
            if self.state.is_over() {
                return Ok(length);
            }
            let Some(next) = self.follow(edge, is_deterministic) else { return Ok(length) };
            if self.tree.edges_of(next).is_empty() {
                self.tree.expand(next, self.moves.list.len(), &mut self.random);
            }
            if self.tree.edges_of(next).is_empty() || self.path.iter().any(|step| step.node == next) {
                return Ok(length);
            }
            node = next;
        }
    }

    /// The node of the position that an edge has just led to. If the position is new, this adds it and gives `None`.
    #[inline]
    fn follow(&mut self, edge: usize, is_deterministic: bool) -> Option<NodeId> {
        let target = self.tree.edges[edge].target;
        if target != ROOT {
            return Some(target);
        }
        let key = self.state.key();
        let found = self.tree.find(key);
        let target = found.or_else(|| self.tree.add(key));
        if is_deterministic {
            self.tree.edges[edge].target = target.unwrap_or(ROOT);
        }
        found
    }

    /// A move of the root and the most visited moves after it, up to the first whose result depends on chance.
    fn most_visited_line(&mut self, mut index: usize) -> Result<Line> {
        const MAX_LENGTH: usize = 20;
        let mut length = self.config.length;
        let mut moves: Vec<String> = Vec::new();
        self.moves.copy_from(&self.root_moves);
        loop {
            moves.push(self.state.write(&self.moves.list[index]));
            if self.config.calls_random || moves.len() == MAX_LENGTH {
                break;
            }
            play_listed(self.state, &mut self.moves, index, &mut length)?;
            match self.tree.find(self.state.key()).and_then(|node| self.tree.most_visited(node)) {
                Some(edge) if edge.visits > 0 => index = edge.move_index as usize,
                _ => break,
            }
        }
        Ok(Line { moves, end: LineEnd::MostVisited })
    }
}
