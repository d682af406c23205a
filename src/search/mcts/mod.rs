//! Monte Carlo tree search.

mod guide;
mod information_sets;
mod kept_tree;
mod rollout;
mod tree;

pub(crate) use guide::{Guide, OwnFunctions};
pub(crate) use kept_tree::KeptTree;
pub(crate) use rollout::RolloutPolicy;

use super::budget::{Abort, Budget};
use super::objective::Objective;
use super::search_result::{Line, LineEnd, SearchResult};
use crate::compile::{SearchFunction, SearchModel};
use crate::eval::Stream;
use crate::game::{GameState, Guesses, Moves, PlyCount, play_chance, play_listed};
use crate::source::{Diagnostic, ErrorKind, Result};
use information_sets::InformationSets;
use rollout::Rollouts;
use tree::{Edge, NodeId, ROOT, Tree};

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

/// What a search starts from, besides its position.
pub(crate) struct Task<'a, S: GameState> {
    /// Indexes into the state's moves.
    pub candidates: &'a [usize],
    /// Every random draw comes from this.
    pub seed: u64,
    /// Without one, rollouts are random.
    pub policy: Option<&'a mut dyn RolloutPolicy<S>>,
    /// It must be given if the search has `evaluate` or `prior`.
    pub guide: Option<&'a mut dyn Guide<S>>,
    /// From the player's last search.
    pub kept: Option<&'a KeptTree>,
    /// In a game that hides anything. Each playout is on one of them.
    pub guesses: Option<&'a Guesses>,
}

/// Picks among the candidates, and returns the tree too if it is to be reused. Unless it fails, the state is
/// left as it was, but for holding a guess if there are any.
pub(crate) fn search<'a, S: GameState>(
    state: &'a mut S,
    model: &'a SearchModel,
    task: Task<'a, S>,
    mut budget: Budget,
    config: Config,
) -> Result<(SearchResult, Option<KeptTree>)> {
    let candidates = task.candidates;
    if let Some(guesses) = task.guesses {
        state.load_guess(guesses.get(0))?;
    }
    let mut root_moves: Moves<S::Move> = Moves::default();
    state.list_moves(&mut root_moves)?;
    // The kept tree and the new one share the memory.
    let max_bytes = if model.reuses { budget.max_bytes / 2 } else { budget.max_bytes };
    let mut tree = Tree::new(state.key(), candidates, model.exploration, config.objective, max_bytes);
    if let Some(kept) = task.kept
        && let Some(node) = kept.find(state.digest())
    {
        tree.graft(&kept.tree, node);
    }
    let start = state.save();
    let mut uct = Uct {
        tree,
        rollouts: Rollouts::new(task.policy, config.objective, state.seats()),
        guide: task.guide,
        guesses: task.guesses,
        state,
        model,
        config,
        random: Stream::new(&[task.seed]),
        moves: root_moves.clone(),
        root_moves,
        path: Vec::new(),
        numbers: Vec::new(),
    };
    uct.set_priors(ROOT)?;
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
            // What follows a move differs from guess to guess.
            if task.guesses.is_none() {
                search_result.lines[index] = Some(uct.most_visited_line(edge)?);
                uct.state.restore(&start);
            }
        }
    }
    uct.state.release(start);
    let kept = if model.reuses { Some(KeptTree::new(uct.tree, uct.state, best)?) } else { None };
    Ok((search_result, kept))
}

/// UCT, which is Monte Carlo tree search with the UCB1 rule. Each playout has four steps. *Selection* goes
/// down the tree by the moves with the greatest upper confidence bounds. *Expansion* adds the first position
/// that is new. The *rollout* plays on to the end. *Backpropagation* adds the reward to each selected move.
/// A policy's `evaluate` takes the place of the rollout, and with its `prior` the rule is PUCT.
/// In a game that hides anything it is information set MCTS: each playout is on a new guess, and a node stands for
/// what the player to move has seen. Otherwise a playout allocates nothing but the tree's growth.
struct Uct<'a, S: GameState> {
    state: &'a mut S,
    tree: Tree,
    rollouts: Rollouts<'a, S>,
    guide: Option<&'a mut dyn Guide<S>>,
    guesses: Option<&'a Guesses>,
    model: &'a SearchModel,
    config: Config,
    random: Stream,
    root_moves: Moves<S::Move>,
    /// The moves of the position that the playout has reached, once it has left the root.
    moves: Moves<S::Move>,
    path: Vec<Step>,
    /// Scratch space for what the guide gives.
    numbers: Vec<f64>,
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
        let mut seen = None;
        if let Some(guesses) = self.guesses {
            self.state.load_guess(guesses.get(guesses.index_at(self.random.fraction())))?;
            seen = Some(InformationSets::new(self.state));
        }
        let length = self.descend(seen)?;
        let seed = self.random.seed();
        let rewards = if self.model.has(SearchFunction::Evaluate) && !self.state.is_over() {
            self.evaluate()?;
            Some(&self.numbers[..])
        } else {
            self.rollouts.play(self.state, &mut self.moves, length, seed, budget)?
        };
        if let Some(rewards) = rewards {
            for &reward in rewards {
                self.tree.record_reward(reward);
            }
            for step in &self.path {
                self.tree.back_up(step.node, step.edge, rewards[step.seat]);
            }
        }
        Ok(())
    }

    /// Puts each seat's reward in `numbers`. In a game that is played to win, the logistic function turns an
    /// evaluation into a chance of winning.
    fn evaluate(&mut self) -> Result<()> {
        self.numbers.clear();
        let guide = self.guide.as_mut().expect("a search with `evaluate` has a guide");
        guide.evaluate(self.state, &mut self.numbers)?;
        if self.config.objective == Objective::Win {
            for value in &mut self.numbers {
                *value = 1.0 / (1.0 + (-*value / self.model.scale).exp());
            }
        }
        Ok(())
    }

    /// Gives a node's edges their priors, if the search has any. The state must be at that node.
    fn set_priors(&mut self, node: NodeId) -> Result<()> {
        if !self.model.has(SearchFunction::Prior) || self.tree.edges_of(node).is_empty() {
            return Ok(());
        }
        self.numbers.clear();
        let guide = self.guide.as_mut().expect("a search with `prior` has a guide");
        guide.weigh(self.state, &self.moves.list, &mut self.numbers)?;
        if let Some(index) = self.numbers.iter().position(|&weight| weight < 0.0) {
            let listed = self.state.write(&self.moves.list[index]);
            let message =
                format!("`prior` gives {} to `{listed}`, but must be 0 or more", self.numbers[index]);
            let help = "a prior is a weight; `exp` turns any score into one";
            return Err(Diagnostic::error(message).with_help(help).into_error(ErrorKind::Run));
        }
        self.tree.set_priors(node, &self.numbers);
        Ok(())
    }

    /// Selection and expansion. It stops at the end of the game, at a repeated position, or at one with no edges yet.
    fn descend(&mut self, mut seen: Option<InformationSets>) -> Result<PlyCount> {
        let mut length = self.config.length;
        let mut node = ROOT;
        self.path.clear();
        loop {
            let has_prior = self.model.has(SearchFunction::Prior);
            let edge = if has_prior { self.tree.select_by_prior(node) } else { self.tree.select(node) };
            let moves = if self.path.is_empty() { &self.root_moves } else { &self.moves };
            let chosen = moves.list[self.tree.edges[edge].move_index as usize].clone();
            let seat = self.state.turn();
            self.path.push(Step { node, edge, seat });
            length.count(false)?;
            self.state.play(&chosen, Some(&mut self.moves))?;
            let is_deterministic = !self.config.calls_random && !self.moves.is_chance;
            play_chance(self.state, &mut self.moves, &mut length)?;
            if self.state.is_over() {
                return Ok(length);
            }
            let next = match &mut seen {
                Some(seen) => {
                    seen.add(self.state, seat, &chosen);
                    self.find_or_add(seen.key(self.state.turn(), &self.moves))
                }
                None => self.follow(edge, is_deterministic),
            };
            let Some(next) = next else { return Ok(length) };
            let count = self.moves.list.len();
            // Only a random rollout can do the work of a node's first visits.
            let is_guided = self.guide.is_some();
            if self.tree.edges_of(next).is_empty() && (is_guided || self.tree.is_ready_to_expand(next, count))
            {
                self.tree.expand(next, count, &mut self.random);
                self.set_priors(next)?;
            }
            if self.tree.edges_of(next).is_empty() || self.path.iter().any(|step| step.node == next) {
                return Ok(length);
            }
            node = next;
        }
    }

    /// The node with this key. If there is none, this adds it and gives `None`.
    fn find_or_add(&mut self, key: u128) -> Option<NodeId> {
        let found = self.tree.find(key);
        if found.is_none() {
            self.tree.add(key);
        }
        found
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
    fn most_visited_line(&mut self, mut edge: Edge) -> Result<Line> {
        const MAX_LENGTH: usize = 20;
        let mut length = self.config.length;
        let mut moves: Vec<String> = Vec::new();
        self.moves.copy_from(&self.root_moves);
        loop {
            let index = edge.move_index as usize;
            moves.push(self.state.write(&self.moves.list[index]));
            if self.config.calls_random || moves.len() == MAX_LENGTH {
                break;
            }
            play_listed(self.state, &mut self.moves, index, &mut length)?;
            let node = if edge.target == ROOT { self.tree.find(self.state.key()) } else { Some(edge.target) };
            match node.and_then(|node| self.tree.most_visited(node)) {
                Some(next) if next.visits > 0 => edge = next,
                _ => break,
            }
        }
        Ok(Line { moves, end: LineEnd::MostVisited })
    }
}
