//! Alpha-beta and expectimax, by iterative deepening: the search goes one move deeper at a time, so that
//! there is always a move to play when the budget ends.

mod config;
mod line;
mod minimax;
mod table;
mod win_value;

use super::budget::{Abort, Budget, unless_spent};
use super::objective::Objective;
use super::score::{FULL_WINDOW, Score, Window};
use super::search_result::SearchResult;
use crate::compile::SearchModel;
use crate::game::SearchState;
use crate::source::Result;
pub(crate) use config::{Config, SearchGoal};
use line::{Valued, follow_line};
use minimax::Minimax;

/// Each stage of a thorough search may visit this many nodes, however few it took to pick the move.
const MIN_WORK: u64 = 300_000;

/// Picks among `candidates`, which are indexes into the state's moves, in the order that breaks ties.
/// `rule_scores` are what the policy's rules gave each move, and decide only which moves are tried first.
/// The state is left as it was.
pub(crate) fn search<S: SearchState>(
    state: &mut S,
    model: &SearchModel,
    candidates: &[usize],
    rule_scores: &[f64],
    budget: Budget,
    config: Config,
) -> Result<SearchResult> {
    let mut minimax = Minimax::new(state, model, budget, config);
    minimax.state.list_moves(&mut minimax.levels[0].moves)?;
    let start = minimax.state.save();
    let mut root = Root { minimax, start, candidates, rule_scores, config };
    let search_result = root.search();
    root.minimax.state.release(root.start);
    search_result
}

/// The position that is to be decided. Its moves are those of level 0.
struct Root<'a, S: SearchState> {
    minimax: Minimax<'a, S>,
    start: S::Saved,
    candidates: &'a [usize],
    rule_scores: &'a [f64],
    config: Config,
}

impl<S: SearchState> Root<'_, S> {
    fn search(&mut self) -> Result<SearchResult> {
        let model = self.minimax.model;
        let mut search_result = SearchResult::new(model.method, self.candidates[0]);
        for depth in 1..=model.depth {
            let horizon_hits = self.minimax.horizon_hits;
            let has_searched = search_result.depth.is_some();
            let mut searched = self.search_to(depth, &mut search_result.best[0], has_searched);
            while searched.is_ok() && self.minimax.raise_win_value() {
                searched = self.search_to(depth, &mut search_result.best[0], true);
            }
            let Some(score) = unless_spent(searched)? else { break };
            search_result.depth = Some(depth);
            search_result.value = Some(score);
            let saw_whole_tree = self.minimax.horizon_hits == horizon_hits;
            // Without chance, the first win that deepening finds is the quickest.
            let has_quickest_win =
                score.is_win() && self.config.objective == Objective::Win && !self.config.has_chance;
            if saw_whole_tree || has_quickest_win {
                break;
            }
        }
        search_result.work = self.minimax.budget.spent;
        if self.config.wanted != SearchGoal::Move {
            self.score_every_move(&mut search_result)?;
        }
        search_result.total_work += self.minimax.budget.spent;
        Ok(search_result)
    }

    /// The candidates to try, by the policy's `order` and then by its rules' scores.
    fn shortlist(&mut self, depth: u32) -> Result<Vec<usize>> {
        let mut indexes = self.candidates.to_vec();
        indexes.sort_by(|&a, &b| self.rule_scores[b].total_cmp(&self.rule_scores[a]).then(a.cmp(&b)));
        self.minimax.levels[0].shortlist = indexes;
        self.minimax.order_shortlist(depth)?;
        Ok(std::mem::take(&mut self.minimax.levels[0].shortlist))
    }

    fn score_move(&mut self, index: usize, depth: u32, window: &Window) -> Result<Score, Abort> {
        let chosen = self.minimax.levels[0].moves.list[index].clone();
        self.minimax.score_move(&self.start, &chosen, false, depth, window)
    }

    /// One iteration of deepening. The best move so far is tried first, so any move that replaces it
    /// before the budget ends is better still.
    fn search_to(&mut self, depth: u32, best: &mut usize, has_searched: bool) -> Result<Score, Abort> {
        let mut indexes = self.shortlist(depth)?;
        match indexes.iter().position(|index| index == best) {
            Some(at) if has_searched => indexes[..=at].rotate_right(1),
            _ => *best = indexes[0],
        }
        let candidates = self.candidates;
        let rank = |index: usize| candidates.iter().position(|&candidate| candidate == index);
        let mut highest = Score::MIN;
        for index in indexes {
            let wins_a_tie = rank(index) < rank(*best);
            let alpha = if wins_a_tie { highest.just_below() } else { highest };
            let score = self.score_move(index, depth, &Window { alpha, beta: Score::MAX })?;
            if score > highest || wins_a_tie && score == highest {
                highest = score;
                *best = index;
            }
        }
        Ok(highest)
    }

    /// Pruning shows only that the other moves are no better than the best. This finds the exact score
    /// of each, and then either the moves that tie or the line behind each score.
    fn score_every_move(&mut self, search_result: &mut SearchResult) -> Result<()> {
        let Some(reached) = search_result.depth else { return Ok(()) };
        let wants_every_tie = self.config.wanted == SearchGoal::EveryTie;
        let chosen = search_result.best[0];
        let mut scores: Vec<Option<Score>> = vec![None; self.minimax.levels[0].moves.list.len()];
        let mut depths = vec![reached; scores.len()];
        self.extend_budget(MIN_WORK + 10 * search_result.work, search_result);
        let mut indexes = self.shortlist(reached)?;
        indexes.sort_by_key(|&index| index != chosen);
        // A win ends the deepening early, and the other moves may need the rest of the depth.
        let max_depth = if wants_every_tie { reached } else { self.minimax.model.depth };
        for depth in reached..=max_depth {
            let horizon_hits = self.minimax.horizon_hits;
            for &index in &indexes {
                if scores[index].is_some_and(Score::is_certain) {
                    continue;
                }
                if let Some(score) = unless_spent(self.score_move(index, depth, &FULL_WINDOW))? {
                    scores[index] = Some(score);
                    depths[index] = depth;
                }
            }
            let saw_whole_tree = self.minimax.horizon_hits == horizon_hits;
            if saw_whole_tree || !scores[chosen].is_some_and(Score::is_win) {
                break;
            }
        }
        if wants_every_tie {
            let is_tied = |index: usize| scores[index].is_some() && scores[index] == scores[chosen];
            search_result.best =
                (0..scores.len()).filter(|&index| index == chosen || is_tied(index)).collect();
            return Ok(());
        }
        let describe = |score: Score| (score.as_number(), score.in_words(self.config.objective));
        search_result.values = scores.iter().map(|score| score.map(describe)).collect();
        search_result.left_out = self.candidates.to_vec();
        search_result.left_out.retain(|index| !indexes.contains(index));
        let mut valued = Vec::new();
        for index in indexes {
            if let Some(score) = scores[index] {
                valued.push(Valued { index, score, depth: depths[index] });
            }
        }
        self.follow_lines(&valued, search_result)
    }

    /// Finds the line behind each score. It overwrites the moves of level 0.
    fn follow_lines(&mut self, valued: &[Valued], search_result: &mut SearchResult) -> Result<()> {
        self.extend_budget(MIN_WORK + self.minimax.budget.spent, search_result);
        let root_moves = self.minimax.levels[0].moves.clone();
        search_result.lines = vec![None; root_moves.list.len()];
        for &first in valued {
            self.minimax.levels[0].moves.copy_from(&root_moves);
            let line = follow_line(&mut self.minimax, first, self.config);
            self.minimax.state.restore(&self.start);
            search_result.lines[first.index] = Some(line?);
        }
        Ok(())
    }

    /// Starts a new budget, and adds what the last one spent to the total.
    fn extend_budget(&mut self, allowance: u64, search_result: &mut SearchResult) {
        search_result.total_work += self.minimax.budget.spent;
        self.minimax.budget = self.minimax.budget.extension(allowance);
    }
}
