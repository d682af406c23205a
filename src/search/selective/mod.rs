//! A selective search, for games of chance that have a good evaluation. It deepens one move at a time, and only for
//! the moves that are still close to the best.

mod lines;
mod tree;

use super::alphabeta::{Config, SearchGoal};
use super::budget::{Abort, Budget, unless_spent};
use super::score::{Score, for_display};
use super::search_result::{Line, LineEnd, SearchResult};
use crate::compile::{SearchFunction, SearchModel};
use crate::eval::Machine;
use crate::game::{Moves, SearchState};
use crate::source::Result;
use lines::{Lines, Rest};
use tree::RulesTree;
pub(crate) use tree::Tree;

/// A faster way to one policy's selective search, by a [`Tree`] of its own.
pub(crate) trait SearchTwin: Send + Sync {
    /// What [`search_tree`] gives for the machine's position. `None` declines.
    fn search(
        &self,
        machine: &Machine,
        model: &SearchModel,
        candidates: &[usize],
        budget: &Budget,
    ) -> Option<Result<SearchResult>>;
}

/// Picks among `candidates`, which are indexes into the state's moves, in the order that breaks ties.
/// The state is left as it was.
pub(crate) fn search<S: SearchState>(
    state: &mut S,
    model: &SearchModel,
    candidates: &[usize],
    budget: Budget,
    config: Config,
) -> Result<SearchResult> {
    let mut tree = RulesTree {
        seat: state.turn(),
        state,
        objective: config.objective,
        calls_random: config.calls_random,
        has_evaluate: model.has(SearchFunction::Evaluate),
    };
    let for_lines = budget.extension(u64::MAX);
    let (mut search_result, depths) = search_tree(&mut tree, model, candidates, budget, config.wanted)?;
    if config.wanted != SearchGoal::Values {
        return Ok(search_result);
    }
    let mut moves = Moves::default();
    tree.list_moves(&mut moves)?;
    search_result.lines = vec![None; moves.list.len()];
    let start = tree.save();
    let mut lines = Lines::new(&mut tree, model, for_lines);
    for (index, depth) in depths.into_iter().enumerate().filter(|&(_, depth)| depth > 0) {
        let line = unless_spent(lines.play_line(&moves.list[index], depth))?.unwrap_or_default();
        lines.tree.restore(&start);
        let written = line.iter().map(|chosen| lines.tree.state.write(chosen)).collect();
        search_result.lines[index] =
            Some(Line { moves: written, end: LineEnd::Leaf { seat: lines.tree.seat } });
    }
    search_result.total_work += lines.budget.spent;
    tree.release(start);
    Ok(search_result)
}

/// Iterative deepening with forward pruning at the root. Each depth finds less that is new than the one before, so
/// after depth `d` a move stays in only if it is no more than `within / d` behind. The search ends when one is left.
/// It also returns the depth that each move reached.
pub(crate) fn search_tree<T: Tree>(
    tree: &mut T,
    model: &SearchModel,
    candidates: &[usize],
    budget: Budget,
    wanted: SearchGoal,
) -> Result<(SearchResult, Vec<u32>)> {
    let mut moves = Moves::default();
    tree.list_moves(&mut moves)?;
    let mut search_result = SearchResult::new(model.method, candidates[0]);
    if wanted == SearchGoal::Values {
        search_result.values = vec![None; moves.list.len()];
    }
    let mut depths = vec![0; moves.list.len()];
    let start = tree.save();
    let mut lines = Lines::new(tree, model, budget);
    let mut contenders = candidates.to_vec();
    for depth in 1..=model.depth {
        lines.has_met_horizon = depth == 1;
        let value_of = |&index: &usize| {
            Ok((index, lines.estimate(&start, &moves.list[index], false, Rest::new(depth - 1))?.mean))
        };
        let values: Vec<(usize, f64)> = match contenders.iter().map(value_of).collect() {
            Ok(values) => values,
            Err(Abort::BudgetSpent) => break,
            Err(Abort::Failed(error)) => return Err(*error),
        };
        search_result.depth = Some(depth);
        let highest = values.iter().map(|&(_, value)| value).reduce(f64::max);
        search_result.value = highest.map(|evaluation| Score { evaluation, ..Score::default() });
        search_result.best = near_the_best(&values, 0.0);
        if wanted == SearchGoal::Values {
            for &(index, value) in &values {
                depths[index] = depth;
                search_result.values[index] =
                    Some((value, format!("{} at depth {depth}", for_display(value))));
            }
        }
        contenders = near_the_best(&values, model.within / f64::from(depth));
        if contenders.len() == 1 || !lines.has_met_horizon {
            break;
        }
    }
    if wanted != SearchGoal::EveryTie {
        search_result.best.truncate(1);
    }
    search_result.work = lines.budget.spent;
    search_result.total_work = lines.budget.spent;
    tree.release(start);
    Ok((search_result, depths))
}

/// The moves whose values are no more than `margin` below the highest, in their order.
fn near_the_best(values: &[(usize, f64)], margin: f64) -> Vec<usize> {
    let highest = values.iter().map(|&(_, value)| value).fold(f64::NEG_INFINITY, f64::max);
    let mut near = Vec::new();
    for &(index, value) in values {
        // A sum of huge values can be no number at all, and some move must be kept.
        if value >= highest - margin || !value.is_finite() {
            near.push(index);
        }
    }
    near
}
