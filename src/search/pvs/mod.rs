//! Principal variation search, for games without chance, in which the policy supplies all the knowledge of the game.
//!
//! This file is the root, which deepens one move at a time. `negamax` is the recursion.

mod knowledge;
mod negamax;
mod ordering;
mod table;
mod value;

use std::cmp::Reverse;
use std::sync::Arc;

use super::budget::{Abort, Budget, unless_spent};
use super::objective::Objective;
use super::score::Score;
use super::search_result::{Line, LineEnd, SearchResult};
use crate::compile::{SearchFunction, SearchModel};
use crate::game::{Moves, Outcome, SearchState};
use crate::source::Result;
use knowledge::Knowledge;
use negamax::{Negamax, Node};
pub(crate) use table::KeptTable;
use value::{Value, Window};

/// Scoring every move may visit this many nodes, however few it took to pick one.
const MIN_WORK: u64 = 300_000;

/// A win or a loss that extensions found early ends the deepening once this many iterations agree on it.
const AGREEING_ITERATIONS: u32 = 3;

/// What a search starts from, besides its position.
pub(crate) struct Task<'a> {
    /// Indexes into the state's moves, in the order that breaks ties.
    pub candidates: &'a [usize],
    /// What the policy's rules gave each move. They decide only which moves are tried first.
    pub rule_scores: &'a [f64],
    /// From the player's last search.
    pub kept: Option<&'a KeptTable>,
    /// Whether to give each move's value and line, and not just a move.
    pub scores_every_move: bool,
}

/// Picks among the candidates, and returns the table for the next search too. The state is left as it was.
pub(crate) fn search<S: SearchState>(
    state: &mut S,
    model: &SearchModel,
    task: &Task,
    budget: Budget,
) -> Result<(SearchResult, Option<KeptTable>)> {
    let mut legal = Moves::default();
    state.list_moves(&mut legal)?;
    let start = state.save();
    let negamax = Negamax::new(Knowledge::new(state, model), budget, task.kept);
    let mut root = Root { negamax, task, start, legal: legal.list, ranking: Vec::new(), is_forced: false };
    root.rank_moves(1)?;
    let mut search_result = SearchResult::new(model.method, task.candidates[0]);
    let stop = root.deepen(&mut search_result, task.candidates.len() > 1)?;
    search_result.best = vec![root.ranking[0].index];
    search_result.work = root.negamax.budget.spent;
    let seat = root.negamax.knowledge.seat;
    let kept = root.negamax.to_keep.take().map(|table| KeptTable { seat, table: Arc::new(table) });
    if task.scores_every_move {
        // The move is known, but a shallow search says little of its value.
        if stop == Stop::NoChoice {
            root.deepen(&mut search_result, false)?;
            search_result.work = root.negamax.budget.spent;
        }
        root.score_every_move(&mut search_result)?;
    }
    search_result.total_work += root.negamax.budget.spent;
    root.negamax.knowledge.state.release(root.start);
    Ok((search_result, kept))
}

/// The position that is to be decided.
struct Root<'a, S: SearchState> {
    negamax: Negamax<'a, S>,
    task: &'a Task<'a>,
    start: S::Saved,
    legal: Vec<S::Move>,
    /// The moves that the policy lists, the best so far first.
    ranking: Vec<RootMove>,
    is_forced: bool,
}

/// Why the deepening stopped.
#[derive(PartialEq, Eq)]
enum Stop {
    NoChoice,
    Finished,
}

#[derive(Clone, Copy)]
struct RootMove {
    /// Among the legal moves.
    index: usize,
    /// From its latest search. For any move but the best, it is only a bound from above.
    value: Option<Value>,
}

impl RootMove {
    fn loses(&self) -> bool {
        self.value.is_some_and(Value::is_loss)
    }
}

impl<S: SearchState> Root<'_, S> {
    /// Ranks the candidates that the policy lists at this depth, or all if it lists none. Those that were ranked
    /// before keep their order, and the rest follow by the policy's `order` and then by its rules' scores.
    fn rank_moves(&mut self, depth: u32) -> Result<()> {
        let Task { candidates, rule_scores, .. } = *self.task;
        let Negamax { knowledge, levels, .. } = &mut self.negamax;
        let listed = &mut levels[0].moves;
        knowledge.select(SearchFunction::Forced, depth as i32, listed)?;
        self.is_forced = !listed.is_empty();
        if !self.is_forced {
            knowledge.select(SearchFunction::Moves, depth as i32, listed)?;
        }
        let mut indexes = candidates.to_vec();
        if !listed.is_empty() {
            indexes.retain(|&index| listed.contains(&self.legal[index]));
        }
        if indexes.is_empty() {
            indexes = candidates.to_vec();
        }
        self.ranking.retain(|ranked| indexes.contains(&ranked.index));
        indexes.retain(|&index| self.ranking.iter().all(|ranked| ranked.index != index));
        let mut keyed = Vec::new();
        for index in indexes {
            keyed.push((knowledge.order(&self.legal[index])?, Value::of(rule_scores[index]), index));
        }
        keyed.sort_by_key(|&(order, rule_score, _)| Reverse((order, rule_score)));
        self.ranking.extend(keyed.into_iter().map(|(_, _, index)| RootMove { index, value: None }));
        *listed = self.ranking.iter().map(|ranked| self.legal[ranked.index].clone()).collect();
        Ok(())
    }

    /// Iterative deepening, which always has a move to play when the budget ends. With `needs_choice`, it also
    /// stops once all moves but one are known to lose.
    fn deepen(&mut self, search_result: &mut SearchResult, needs_choice: bool) -> Result<Stop> {
        let mut agreeing = 0;
        let first = search_result.depth.map_or(1, |reached| reached + 1);
        for depth in first..=self.negamax.knowledge.model.depth {
            self.rank_moves(depth)?;
            let is_open = self.ranking[0].value.is_some_and(|value| value.final_ply().is_none());
            if needs_choice && is_open && self.ranking[1..].iter().all(RootMove::loses) {
                return Ok(Stop::NoChoice);
            }
            let horizon_hits = self.negamax.horizon_hits;
            let before = self.ranking[0].value;
            if unless_spent(self.search_to(depth as i32))?.is_none() {
                break;
            }
            search_result.depth = Some(depth);
            let value = self.ranking[0].value;
            search_result.value = value.map(score_of);
            agreeing = if value == before { agreeing + 1 } else { 1 };
            let final_ply = value.and_then(Value::final_ply);
            let is_decided =
                final_ply.is_some_and(|ply| ply <= depth.into() || agreeing >= AGREEING_ITERATIONS);
            if is_decided || self.negamax.horizon_hits == horizon_hits {
                break;
            }
        }
        Ok(Stop::Finished)
    }

    /// One iteration. The best move so far is tried first, so any that replaces it before the budget ends is
    /// better still.
    fn search_to(&mut self, depth: i32) -> Result<(), Abort> {
        let width = self.negamax.knowledge.width(depth)?;
        let mut node = Node { depth, window: Window::FULL, is_forced: self.is_forced };
        for rank in 0..self.ranking.len() {
            let is_losing = node.window.alpha.is_loss();
            if rank >= width && !is_losing {
                self.negamax.horizon_hits += 1;
                break;
            }
            let chosen = &self.legal[self.ranking[rank].index];
            let value = self.negamax.try_move(&self.start, chosen, node, rank, is_losing)?;
            self.ranking[rank].value = Some(value);
            if value > node.window.alpha {
                node.window.alpha = value;
                self.ranking[..=rank].rotate_right(1);
            }
        }
        // A move that is known to lose gives up its place within the width.
        self.ranking[1..].sort_by_key(RootMove::loses);
        Ok(())
    }

    /// Pruning shows only that the other moves are no better than the best. This searches each with the whole
    /// window, for its value and the line behind that.
    fn score_every_move(&mut self, search_result: &mut SearchResult) -> Result<()> {
        let Some(depth) = search_result.depth else { return Ok(()) };
        self.negamax.keeps_lines = true;
        search_result.total_work = self.negamax.budget.spent;
        self.negamax.budget = self.negamax.budget.extension(MIN_WORK + 10 * search_result.total_work);
        search_result.values = vec![None; self.legal.len()];
        search_result.lines = vec![None; self.legal.len()];
        let mut tried = self.ranking.clone();
        tried.retain(|ranked| ranked.value.is_some());
        tried.sort_by_key(|ranked| ranked.index != search_result.best[0]);
        search_result.left_out = self.task.candidates.to_vec();
        search_result.left_out.retain(|&index| tried.iter().all(|ranked| ranked.index != index));
        let node = Node { depth: depth as i32, window: Window::FULL, is_forced: self.is_forced };
        for RootMove { index, .. } in tried {
            let searched = self.negamax.try_move(&self.start, &self.legal[index], node, 0, false);
            let Some(value) = unless_spent(searched)? else { break };
            search_result.values[index] = Some(describe(value));
            search_result.lines[index] = Some(self.line_after(index));
        }
        Ok(())
    }

    /// The line of the move that has just been tried.
    fn line_after(&mut self, index: usize) -> Line {
        self.negamax.note_line(self.legal[index].clone());
        let Negamax { knowledge, levels, .. } = &mut self.negamax;
        let moves = levels[0].line.iter().map(|chosen| knowledge.state.write(chosen)).collect();
        Line { moves, end: LineEnd::Leaf { seat: knowledge.seat } }
    }
}

/// A value as a number and in words, as `alphabeta` gives them.
fn describe(value: Value) -> (f64, String) {
    let score = score_of(value);
    (score.as_number(), score.in_words(Objective::Win))
}

fn score_of(value: Value) -> Score {
    let Some(ply) = value.final_ply() else {
        return Score { evaluation: value.evaluation(), ..Score::default() };
    };
    let outcome = if value.is_win() { Outcome::Win } else { Outcome::Loss };
    Score::of(outcome).delayed(ply as f64)
}
