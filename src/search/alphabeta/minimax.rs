//! The recursion of alpha-beta and expectimax.

use super::config::Config;
use super::table::{Entry, Horizon, Lookup, TranspositionTable};
use super::win_value::WinValue;
use crate::compile::{MAX_SEARCH_DEPTH, SearchFunction, SearchModel};
use crate::game::{Moves, Outcome, SearchState};
use crate::search::budget::{Abort, Budget};
use crate::search::objective::Objective;
use crate::search::score::{FULL_WINDOW, Score, Window};
use crate::source::Result;

/// Chance's moves do not count towards the depth, so this bounds the recursion.
pub(super) const MAX_PLIES: usize = 2 * MAX_SEARCH_DEPTH as usize;

/// An index that no move has.
const NO_MOVE: usize = usize::MAX;

/// Fail-soft alpha-beta, with a transposition table and killer moves, that averages over chance as
/// expectimax does. It is a paranoid search: the searcher maximises its own score, and supposes that every
/// other player minimises that score. That covers one player, two, more, and a player who moves twice.
///
/// The recursion is `score_move` → `score_position` → `expand` → `best_move` or `mean_over_chance` →
/// `score_move`. Each ply keeps its lists from node to node, so a node allocates nothing.
pub(super) struct Minimax<'a, S: SearchState> {
    pub state: &'a mut S,
    pub model: &'a SearchModel,
    pub budget: Budget,
    /// How often a line has stopped before the end of the game. If a search leaves this count
    /// unchanged, a deeper search would find the same.
    pub horizon_hits: u64,
    /// By ply. There is always one for the children of the position that is being expanded.
    pub levels: Vec<Level<S::Move>>,
    objective: Objective,
    /// Present only where chance can mix results with evaluations.
    win_value: Option<WinValue>,
    /// Whether chance's moves are played before a position is evaluated.
    pub resolves_chance: bool,
    /// How often a line has reached `MAX_PLIES`.
    truncations: u64,
    /// The searcher's seat.
    seat: usize,
    /// How many times each move is played, to average over the `random` calls in its rules.
    samples: u32,
    /// Whether the policy has an `order` or a `width`.
    has_shortlist: bool,
    table: TranspositionTable,
    /// Scratch space for what `order` gives each move of one position.
    order_keys: Vec<f64>,
    ply: usize,
}

/// The lists of one ply.
pub(super) struct Level<M> {
    pub moves: Moves<M>,
    /// The indexes of the moves to try, if the policy has an `order` or a `width`.
    pub shortlist: Vec<usize>,
    /// The move that last caused a cutoff at this ply.
    killer: Option<M>,
}

impl<M> Level<M> {
    fn new() -> Self {
        Self { moves: Moves::default(), shortlist: Vec::new(), killer: None }
    }
}

/// The best move for whoever is to move, and its score for the searcher.
pub(super) struct BestMove {
    pub score: Score,
    pub index: usize,
}

impl<'a, S: SearchState> Minimax<'a, S> {
    pub fn new(state: &'a mut S, model: &'a SearchModel, budget: Budget, config: Config) -> Self {
        let is_uncertain = config.has_chance || config.calls_random;
        let plays_to_win = config.objective == Objective::Win;
        let needs_win_value = is_uncertain && plays_to_win && model.has(SearchFunction::Evaluate);
        Self {
            seat: state.turn(),
            state,
            model,
            table: TranspositionTable::new(budget.max_bytes),
            win_value: if needs_win_value { Some(WinValue::new()) } else { None },
            resolves_chance: config.has_chance && (plays_to_win || model.sees_chance),
            truncations: 0,
            budget,
            horizon_hits: 0,
            levels: vec![Level::new(), Level::new()],
            objective: config.objective,
            samples: if config.calls_random { model.samples } else { 1 },
            has_shortlist: model.has(SearchFunction::Order)
                || model.has(SearchFunction::Width)
                || model.fixed_width.is_some(),
            order_keys: Vec::new(),
            ply: 0,
        }
    }

    /// The score of playing a move. `depth` counts the players' moves to look at, including this one
    /// unless it is chance's. `here` is a save of the position, which is left as it was.
    #[inline(always)]
    pub fn score_move(
        &mut self,
        here: &S::Saved,
        chosen: &S::Move,
        is_chance: bool,
        depth: u32,
        window: &Window,
    ) -> Result<Score, Abort> {
        let depth_left = depth - u32::from(!is_chance);
        let delay = f64::from(!is_chance && self.objective == Objective::Win);
        if self.samples > 1 {
            let mean = self.mean_over_samples(here, chosen, is_chance, depth_left)?;
            return Ok(self.normalise(mean).delayed(delay));
        }
        self.budget.spend()?;
        let score = match self.play(chosen, is_chance, 0, depth_left) {
            Ok(()) => self.score_position(depth_left, window, delay),
            Err(error) => Err(error.into()),
        };
        self.state.restore(here);
        Ok(score?.delayed(delay))
    }

    #[inline(never)]
    fn mean_over_samples(
        &mut self,
        here: &S::Saved,
        chosen: &S::Move,
        is_chance: bool,
        depth_left: u32,
    ) -> Result<Score, Abort> {
        let mut mean = Score::default();
        for sample in 0..self.samples {
            self.budget.spend()?;
            let played = self.play(chosen, is_chance, sample, depth_left);
            // A move that drew nothing would turn out the same in every sample.
            let is_deterministic = sample == 0 && !self.state.random().was_used();
            let score = match played {
                Ok(()) => self.score_position(depth_left, &FULL_WINDOW, 0.0),
                Err(error) => Err(error.into()),
            };
            self.state.restore(here);
            if is_deterministic {
                mean.add_weighted(score?, 1.0);
                break;
            }
            mean.add_weighted(score?, 1.0 / f64::from(self.samples));
        }
        Ok(mean)
    }

    /// Plays a move, and lists the replies in the next level if anything will read them.
    #[inline(always)]
    fn play(&mut self, chosen: &S::Move, is_chance: bool, sample: u32, depth_left: u32) -> Result<()> {
        if depth_left > 0 || self.model.reads_moves || self.resolves_chance {
            self.state.play_ahead(chosen, is_chance, sample, Some(&mut self.levels[self.ply + 1].moves))
        } else {
            self.state.play_ahead(chosen, is_chance, sample, None)
        }
    }

    /// The score of the position that `play` has reached. The caller will delay that score by `delay`
    /// moves, and `window` is for the delayed score.
    #[inline(always)]
    fn score_position(&mut self, depth: u32, window: &Window, delay: f64) -> Result<Score, Abort> {
        let is_at_horizon =
            depth == 0 && !(self.resolves_chance && self.levels[self.ply + 1].moves.is_chance);
        if is_at_horizon || self.state.is_over() {
            return Ok(self.score_leaf()?);
        }
        if self.ply + 1 >= MAX_PLIES {
            self.truncations += 1;
            return Ok(self.score_leaf()?);
        }
        let window = Window { alpha: window.alpha.delayed(-delay), beta: window.beta.delayed(-delay) };
        self.ply += 1;
        let score = self.expand(depth, &window);
        self.ply -= 1;
        score
    }

    /// Searches the moves of this ply, unless the table has the answer, and stores the result.
    #[inline(never)]
    fn expand(&mut self, depth: u32, window: &Window) -> Result<Score, Abort> {
        let key = self.state.key();
        let horizon = Horizon { depth, ply: self.ply };
        let table_move = match self.table.look_up(key, horizon, window) {
            Lookup::Hit { score, is_exhaustive, is_truncated } => {
                self.horizon_hits += u64::from(!is_exhaustive);
                self.truncations += u64::from(is_truncated);
                return Ok(score);
            }
            Lookup::Miss { best_move } => best_move,
        };
        let truncations = self.truncations;
        if self.levels.len() == self.ply + 1 {
            self.levels.push(Level::new());
        }
        let horizon_hits = self.horizon_hits;
        let is_chance = self.levels[self.ply].moves.is_chance;
        let here = self.state.save();
        let found = if is_chance {
            self.mean_over_chance(&here, depth).map(|score| BestMove { score, index: 0 })
        } else if depth == 1 {
            // Most nodes are children of such a position, and this inlined copy of the loop knows that they are leaves.
            self.best_move(&here, 1, *window, table_move)
        } else {
            self.best_move(&here, depth, *window, table_move)
        };
        self.state.release(here);
        let BestMove { score, index } = found?;
        let window = if is_chance { &FULL_WINDOW } else { window };
        let entry = Entry {
            score,
            is_lower_bound: score.is_above(window.alpha),
            is_upper_bound: window.beta.is_above(score),
            is_exhaustive: self.horizon_hits == horizon_hits,
            depth: depth as u8,
            best_move: index as u32,
        };
        let is_truncated = self.truncations != truncations;
        self.table.insert(key, horizon, is_truncated, entry);
        Ok(score)
    }

    /// A chance node of expectimax. Nothing is pruned, since every move counts towards the mean.
    #[inline(never)]
    fn mean_over_chance(&mut self, here: &S::Saved, depth: u32) -> Result<Score, Abort> {
        let ply = self.ply;
        let total = self.levels[ply].moves.total_weight();
        let mut mean = Score::default();
        for index in 0..self.levels[ply].moves.list.len() {
            let moves = &self.levels[ply].moves;
            let odds = moves.odds_of(index, total);
            let chosen = moves.list[index].clone();
            mean.add_weighted(self.score_move(here, &chosen, true, depth, &FULL_WINDOW)?, odds);
        }
        Ok(self.normalise(mean))
    }

    /// Makes a mean comparable with other scores.
    fn normalise(&mut self, mean: Score) -> Score {
        match &mut self.win_value {
            Some(win_value) => win_value.fold(mean.rounded()),
            None => mean.rounded(),
        }
    }

    /// Says whether the last search must be repeated, because a win counted for too little in it.
    pub fn raise_win_value(&mut self) -> bool {
        let is_stale = self.win_value.as_mut().is_some_and(WinValue::raise);
        if is_stale {
            self.table.clear();
        }
        is_stale
    }

    /// A max node or a min node. `table_move` was the best when the position was last searched.
    #[inline(always)]
    pub fn best_move(
        &mut self,
        here: &S::Saved,
        depth: u32,
        mut window: Window,
        table_move: Option<usize>,
    ) -> Result<BestMove, Abort> {
        let ply = self.ply;
        let mut count = self.levels[ply].moves.list.len();
        if self.has_shortlist {
            self.levels[ply].shortlist.clear();
            self.levels[ply].shortlist.extend(0..count);
            self.order_shortlist(depth)?;
            count = self.levels[ply].shortlist.len();
        }
        let first = self.first_moves(table_move);
        let is_max = self.state.turn() == self.seat;
        let mut best = BestMove { score: if is_max { Score::MIN } else { Score::MAX }, index: 0 };
        for step in 0..first.len() + count {
            let level = &self.levels[ply];
            let index = match step.checked_sub(first.len()) {
                None => first[step],
                Some(rank) => {
                    let index = if self.has_shortlist { level.shortlist[rank] } else { rank };
                    let was_tried = index == first[0] || index == first[1];
                    if was_tried { NO_MOVE } else { index }
                }
            };
            let Some(chosen) = level.moves.list.get(index).cloned() else { continue };
            let score = self.score_move(here, &chosen, false, depth, &window)?;
            let is_better = if is_max { score.is_above(best.score) } else { best.score.is_above(score) };
            if !is_better {
                continue;
            }
            best = BestMove { score, index };
            if is_max && score.is_above(window.alpha) {
                window.alpha = score;
            } else if !is_max && window.beta.is_above(score) {
                window.beta = score;
            }
            if !window.beta.is_above(window.alpha) {
                self.levels[ply].killer = Some(chosen);
                break;
            }
        }
        Ok(best)
    }

    /// The indexes to try before the rest: the table's move, and then the killer. Either may be `NO_MOVE`.
    #[inline(always)]
    fn first_moves(&self, table_move: Option<usize>) -> [usize; 2] {
        let level = &self.levels[self.ply];
        let mut first = [table_move.unwrap_or(NO_MOVE), NO_MOVE];
        if let Some(killer) = &level.killer
            && let Some(index) = level.moves.list.iter().position(|listed| listed == killer)
            && index != first[0]
        {
            first[1] = index;
        }
        if self.has_shortlist {
            for index in &mut first {
                if !level.shortlist.contains(index) {
                    *index = NO_MOVE;
                }
            }
        }
        first
    }

    /// Sorts this level's shortlist by the policy's `order`, and keeps as many moves as its `width`.
    pub fn order_shortlist(&mut self, depth: u32) -> Result<()> {
        let Level { moves, shortlist, .. } = &mut self.levels[self.ply];
        if self.model.has(SearchFunction::Order) {
            let keys = &mut self.order_keys;
            keys.resize(moves.list.len(), 0.0);
            for &index in shortlist.iter() {
                keys[index] = self.state.order(&moves.list[index])?;
            }
            shortlist.sort_by(|&a, &b| keys[b].total_cmp(&keys[a]));
        }
        if let Some(width) = self.model.fixed_width {
            shortlist.truncate(width);
        } else if self.model.has(SearchFunction::Width) {
            let width = self.state.score_depth(SearchFunction::Width, depth as i32)?.max(1.0) as usize;
            // A deeper search may be a wider one too.
            self.horizon_hits += u64::from(width < shortlist.len());
            shortlist.truncate(width);
        }
        Ok(())
    }

    #[inline(always)]
    fn score_leaf(&mut self) -> Result<Score> {
        let outcome = self.state.outcome(self.seat);
        self.horizon_hits += u64::from(outcome.is_none());
        if outcome.is_none() && self.model.has(SearchFunction::Evaluate) {
            let evaluation = self.state.evaluate(self.seat)?;
            if let Some(win_value) = &mut self.win_value {
                win_value.record(evaluation);
            }
            return Ok(Score { evaluation, ..Score::default() });
        }
        if self.objective == Objective::Win {
            return Ok(outcome.map_or(Score::default(), Score::of));
        }
        if self.objective == Objective::Payoff {
            let evaluation = if outcome.is_some() { self.state.payoff(self.seat)? } else { 0.0 };
            return Ok(Score { evaluation, ..Score::default() });
        }
        let result = if self.objective == Objective::Survival && outcome.is_some() { -1.0 } else { 0.0 };
        // Of two positions with the same measure, the one that is not lost is better.
        let penalty = if outcome == Some(Outcome::Loss) { 1e-9 } else { 0.0 };
        Ok(Score { result, evaluation: self.state.first_measure()? - penalty, distance: 0.0 })
    }
}
