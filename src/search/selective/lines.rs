//! The recursion of a selective search.

use super::tree::Tree;
use crate::compile::{MAX_SEARCH_DEPTH, SearchModel};
use crate::game::Moves;
use crate::search::budget::{Abort, Budget};

/// Chance's moves do not count towards the depth, so this bounds the recursion.
const MAX_PLIES: usize = 2 * MAX_SEARCH_DEPTH as usize;

/// Expectimax that follows only greedy play: it averages over all of chance's moves, but at a player's turn it
/// looks beyond only the move that is best at depth 1.
///
/// The first move of a line that draws at random is followed in every sample, and each later one in a single sample.
/// What looking ahead adds to that sample's value is then added to the mean of all the samples, as in multilevel
/// Monte Carlo. So most of the luck of the one sample cancels out.
pub(super) struct Lines<'a, T: Tree> {
    pub tree: &'a mut T,
    pub budget: Budget,
    /// Whether a line has stopped for want of depth. If not, a deeper search would find the same.
    pub has_met_horizon: bool,
    model: &'a SearchModel,
    /// Lists that no ply is using, kept for their allocations.
    spare_lists: Vec<Moves<T::Move>>,
}

/// What is left of a line.
#[derive(Clone, Copy)]
pub(super) struct Rest {
    /// The players' moves that are still to be looked at.
    depth: u32,
    plies: usize,
    /// Whether an earlier move has been followed in several samples.
    has_branched: bool,
}

impl Rest {
    pub fn new(depth: u32) -> Self {
        Self { depth, plies: MAX_PLIES, has_branched: false }
    }
}

/// A move's value, as a mean over its samples.
#[derive(Clone, Copy)]
pub(super) struct Estimate {
    pub mean: f64,
    /// The value in the first sample.
    first: f64,
}

impl<'a, T: Tree> Lines<'a, T> {
    pub fn new(tree: &'a mut T, model: &'a SearchModel, budget: Budget) -> Self {
        Self { tree, budget, has_met_horizon: false, model, spare_lists: Vec::new() }
    }

    /// Follows a move in every sample. `rest` is what follows the move, and `here` is a save of the position.
    pub fn estimate(
        &mut self,
        here: &T::Saved,
        chosen: &T::Move,
        is_chance: bool,
        rest: Rest,
    ) -> Result<Estimate, Abort> {
        let (first, has_drawn) = self.sample(here, chosen, is_chance, 0, rest)?;
        // A move that drew nothing would turn out the same in every sample.
        let samples = if has_drawn { self.model.samples } else { 1 };
        let mut total = first;
        for sample in 1..samples {
            total += self.sample(here, chosen, is_chance, sample, rest)?.0;
        }
        Ok(Estimate { mean: total / f64::from(samples), first })
    }

    /// The value of one sample of a move, and whether it drew.
    #[inline]
    fn sample(
        &mut self,
        here: &T::Saved,
        chosen: &T::Move,
        is_chance: bool,
        sample: u32,
        rest: Rest,
    ) -> Result<(f64, bool), Abort> {
        self.budget.spend()?;
        let is_leaf = rest.depth == 0 || rest.plies == 0;
        let mut next = self.spare_lists.pop().unwrap_or_default();
        let listed = if is_leaf && !self.model.reads_moves { None } else { Some(&mut next) };
        let has_drawn = self.tree.play(chosen, is_chance, sample, listed)?;
        let value = if is_leaf || next.list.is_empty() {
            self.tree.value().map_err(Abort::from)
        } else {
            self.expand(
                &next,
                Rest { plies: rest.plies - 1, has_branched: rest.has_branched || has_drawn, ..rest },
            )
        };
        self.tree.restore(here);
        self.spare_lists.push(next);
        Ok((value?, has_drawn))
    }

    /// The value of a position that has these moves.
    #[inline(never)]
    fn expand(&mut self, moves: &Moves<T::Move>, rest: Rest) -> Result<f64, Abort> {
        let here = self.tree.save();
        let value = if moves.is_chance {
            self.mean_over_chance(&here, moves, rest)
        } else {
            self.follow_greedy_move(&here, moves, rest)
        };
        self.tree.release(here);
        value
    }

    fn mean_over_chance(
        &mut self,
        here: &T::Saved,
        moves: &Moves<T::Move>,
        rest: Rest,
    ) -> Result<f64, Abort> {
        let total = moves.total_weight();
        let mut mean = 0.0;
        for (index, chosen) in moves.list.iter().enumerate() {
            mean += moves.odds_of(index, total) * self.estimate(here, chosen, true, rest)?.mean;
        }
        Ok(mean)
    }

    /// The move that is best at depth 1. Every other player is supposed to minimise the searcher's value.
    #[inline]
    fn greedy_move<'m>(
        &mut self,
        here: &T::Saved,
        moves: &'m Moves<T::Move>,
    ) -> Result<(&'m T::Move, Estimate), Abort> {
        let sign = if self.tree.is_searchers_turn() { 1.0 } else { -1.0 };
        let mut greedy = &moves.list[0];
        let mut best = self.estimate(here, greedy, false, Rest::new(0))?;
        for chosen in &moves.list[1..] {
            let estimate = self.estimate(here, chosen, false, Rest::new(0))?;
            if sign * estimate.mean > sign * best.mean {
                greedy = chosen;
                best = estimate;
            }
        }
        Ok((greedy, best))
    }

    /// Plays a move in its first sample, and then greedy moves and chance's likeliest, up to `depth` players' moves.
    pub fn play_line(&mut self, first: &T::Move, mut depth: u32) -> Result<Vec<T::Move>, Abort> {
        let mut line = vec![first.clone()];
        let mut moves = Moves::default();
        loop {
            let is_chance = moves.is_chance;
            self.tree.play(&line[line.len() - 1], is_chance, 0, Some(&mut moves))?;
            depth -= u32::from(!is_chance);
            if depth == 0 || moves.list.is_empty() || line.len() > MAX_PLIES {
                return Ok(line);
            }
            if moves.is_chance {
                line.push(moves.list[moves.likeliest()].clone());
                continue;
            }
            let here = self.tree.save();
            let greedy = self.greedy_move(&here, &moves);
            self.tree.release(here);
            line.push(greedy?.0.clone());
        }
    }

    fn follow_greedy_move(
        &mut self,
        here: &T::Saved,
        moves: &Moves<T::Move>,
        rest: Rest,
    ) -> Result<f64, Abort> {
        let (greedy, best) = self.greedy_move(here, moves)?;
        let rest = Rest { depth: rest.depth - 1, ..rest };
        if rest.depth == 0 {
            self.has_met_horizon = true;
            return Ok(best.mean);
        }
        if !rest.has_branched {
            return Ok(self.estimate(here, greedy, false, rest)?.mean);
        }
        let (followed, _) = self.sample(here, greedy, false, 0, rest)?;
        Ok(followed + (best.mean - best.first))
    }
}
