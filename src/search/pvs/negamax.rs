//! The recursion of principal variation search.

use super::knowledge::{Knowledge, MAX_DEPTH};
use super::ordering::{Cutoffs, Untried, take_best};
use super::table::{Bound, Entry, KeptTable, Table};
use super::value::{Value, Window};
use crate::compile::SearchFunction;
use crate::game::{Outcome, SearchState};
use crate::search::budget::{Abort, Budget};

/// No line is longer than this, whatever its extensions.
const MAX_PLIES: usize = MAX_DEPTH as usize;

/// A shallower entry is not kept for the next move. Finding it again costs little more than its digest would.
const MIN_KEPT_DEPTH: i32 = 3;

/// Principal variation search (PVS): negamax with alpha-beta pruning, in which each move after the first is
/// tried with a null window, and searched again only if it proves better.
///
/// It is selective. The policy lists the moves, extends and reduces them, and says how far from the window a
/// position may be dropped. Past the horizon it is a quiescence search: a side may *stand pat* on the
/// evaluation, unless its reply is forced. All the other players form one side against the searcher.
///
/// The recursion is `value` → `search_listed` → `best_move` → `try_move` → `value`.
pub(super) struct Negamax<'a, S: SearchState> {
    pub knowledge: Knowledge<'a, S>,
    pub budget: Budget,
    /// How often a line has stopped, or a move been left out, before the end of the game. If a search leaves
    /// this count unchanged, a deeper search would find the same.
    pub horizon_hits: u64,
    /// By ply.
    pub levels: Vec<Level<S::Move>>,
    /// Whether each exact value must come with its line, which the tables do not hold.
    pub keeps_lines: bool,
    /// What is to be kept for the next move, if anything is.
    pub to_keep: Option<Table<u32>>,
    kept: Option<&'a KeptTable>,
    table: Table<S::Move>,
    cutoffs: Cutoffs<S::Move>,
    ply: usize,
}

/// The lists of one ply, which are reused from node to node.
#[derive(Clone)]
pub(super) struct Level<M> {
    pub moves: Vec<M>,
    /// The best moves from here on, if lines are kept.
    pub line: Vec<M>,
    untried: Vec<Untried>,
    tried: Vec<M>,
}

/// A position to search.
#[derive(Clone, Copy)]
pub(super) struct Node {
    pub depth: i32,
    pub window: Window,
    pub is_forced: bool,
}

/// The best value so far, and the index of the move that gave it, if that was above alpha.
#[derive(Clone, Copy)]
struct Best {
    value: Value,
    index: Option<usize>,
}

impl<'a, S: SearchState> Negamax<'a, S> {
    pub fn new(knowledge: Knowledge<'a, S>, budget: Budget, kept: Option<&'a KeptTable>) -> Self {
        let level = Level { moves: Vec::new(), line: Vec::new(), untried: Vec::new(), tried: Vec::new() };
        Self {
            horizon_hits: 0,
            levels: vec![level; MAX_PLIES + 1],
            keeps_lines: false,
            to_keep: if knowledge.model.reuses { Some(Table::new(budget.max_bytes)) } else { None },
            kept: kept.filter(|kept| kept.seat == knowledge.seat),
            table: Table::new(budget.max_bytes),
            cutoffs: Cutoffs::new(MAX_PLIES),
            ply: 0,
            knowledge,
            budget,
        }
    }

    /// The value of the position, which is not over, for the side that is to move.
    fn value(&mut self, depth: i32, window: Window) -> Result<Value, Abort> {
        let ply = self.ply;
        if ply == MAX_PLIES {
            return self.evaluate();
        }
        // Mate distance pruning: nothing here can beat a quicker win that is already known.
        let quickest = Value::win_at(ply + 1);
        if quickest <= window.alpha {
            return Ok(quickest);
        }
        if -quickest >= window.beta {
            return Ok(-quickest);
        }
        // Where a line is wanted, a mate is played out.
        if !self.keeps_lines || window.is_null() {
            let plies = self.knowledge.plies(SearchFunction::Mate, depth)?;
            if plies != 0 {
                let win = Value::win_at(ply + plies.unsigned_abs() as usize);
                return Ok(if plies > 0 { win } else { -win });
            }
        }
        self.knowledge.select(SearchFunction::Forced, depth, &mut self.levels[ply].moves)?;
        let count = self.levels[ply].moves.len();
        let node = Node { depth, window, is_forced: count > 0 };
        // An only reply is not worth an entry in the table, since the next position has one.
        if count == 1 {
            return Ok(self.best_move(node, Some(0), Value::MIN)?.value);
        }
        if count > 1 {
            return self.search_listed(node, Value::MIN);
        }
        if depth <= 0 {
            return self.quiesce(depth, window);
        }
        if let Some(value) = self.prune(depth, window)? {
            return Ok(value);
        }
        self.levels[ply].moves.clear();
        self.search_listed(node, Value::MIN)
    }

    #[inline]
    fn evaluate(&mut self) -> Result<Value, Abort> {
        self.horizon_hits += 1;
        Ok(Value::of(self.knowledge.evaluate()?))
    }

    fn quiesce(&mut self, depth: i32, window: Window) -> Result<Value, Abort> {
        let stand_pat = self.evaluate()?;
        if stand_pat >= window.beta {
            return Ok(stand_pat);
        }
        let moves = &mut self.levels[self.ply].moves;
        self.knowledge.select(SearchFunction::Quiescence, depth, moves)?;
        if moves.is_empty() {
            return Ok(stand_pat);
        }
        self.search_listed(Node { depth, window, is_forced: false }, stand_pat)
    }

    /// A bound for a position that is far from a null window, without searching its moves. It is enough for the
    /// evaluation to be above the window by the policy's `margin` (reverse futility pruning), or below it by as
    /// much if a quiescence search agrees (razoring), or to stay above it after a pass (null-move pruning).
    fn prune(&mut self, depth: i32, window: Window) -> Result<Option<Value>, Abort> {
        let model = self.knowledge.model;
        let is_asked_for = model.has(SearchFunction::Margin) || model.has(SearchFunction::Pass);
        if !is_asked_for || !window.is_null() || window.beta.final_ply().is_some() {
            return Ok(None);
        }
        let margin = self.knowledge.margin(depth)?;
        let evaluation = self.knowledge.evaluate()?;
        let least = Value::of(evaluation - margin);
        if least >= window.beta {
            self.horizon_hits += 1;
            return Ok(Some(least));
        }
        let most = Value::of(evaluation + margin);
        if most <= window.alpha && self.quiesce(0, window)? <= window.alpha {
            return Ok(Some(most));
        }
        if Value::of(evaluation) >= window.beta { self.try_pass(depth, window) } else { Ok(None) }
    }

    fn try_pass(&mut self, depth: i32, window: Window) -> Result<Option<Value>, Abort> {
        let cost = self.knowledge.plies(SearchFunction::Pass, depth)?;
        if cost <= 0 {
            return Ok(None);
        }
        self.budget.spend()?;
        self.horizon_hits += 1;
        let side = self.knowledge.is_searchers_turn();
        let here = self.knowledge.state.save();
        self.ply += 1;
        let value = match self.knowledge.pass() {
            Ok(()) => self.value_for(side, (depth - cost).max(0), window),
            Err(error) => Err(error.into()),
        };
        self.ply -= 1;
        self.knowledge.state.restore(&here);
        self.knowledge.state.release(here);
        // A pass is no move of the game, so a win after one proves nothing.
        let value = if value.as_ref().is_ok_and(|value| value.is_win()) { window.beta } else { value? };
        Ok(if value >= window.beta { Some(value) } else { None })
    }

    /// Searches this ply's moves, or the ordinary ones if none is listed yet, unless a table has the answer.
    /// The side can have `stand_pat` without moving.
    fn search_listed(&mut self, mut node: Node, stand_pat: Value) -> Result<Value, Abort> {
        let ply = self.ply;
        let key = self.knowledge.state.key();
        let own = self.table.get(key).cloned();
        let is_lasting = node.depth >= MIN_KEPT_DEPTH && self.knowledge.model.reuses;
        let digest = if is_lasting { Some(self.knowledge.state.digest()) } else { None };
        let kept = digest.and_then(|digest| self.kept?.table.get(digest));
        if let Some(value) = own.as_ref().and_then(|entry| self.answer_from(entry, &mut node)) {
            return Ok(value);
        }
        if let Some(value) = kept.and_then(|entry| self.answer_from(entry, &mut node)) {
            return Ok(value);
        }
        let moves = &mut self.levels[ply].moves;
        if moves.is_empty() {
            self.knowledge.select_ordinary(node.depth, moves)?;
        }
        // Only a pass can lead to a position with no moves.
        if moves.is_empty() {
            return self.evaluate();
        }
        let first = match own.and_then(|entry| entry.best) {
            Some(best) => moves.iter().position(|listed| *listed == best),
            None => kept.and_then(|entry| entry.best).map(|index| index as usize),
        };
        let first = first.filter(|&index| index < moves.len());

        let horizon_hits = self.horizon_hits;
        let best = self.best_move(node, first, stand_pat)?;
        let index = best.index.or(first);
        let entry = Entry {
            value: best.value.delayed(-(ply as i64)),
            bound: Bound::of(best.value, node.window),
            depth: node.depth as i16,
            is_exhaustive: self.horizon_hits == horizon_hits && stand_pat == Value::MIN,
            best: index.map(|index| self.levels[ply].moves[index].clone()),
        };
        if let (Some(digest), Some(to_keep)) = (digest, &mut self.to_keep) {
            to_keep.put(digest, entry.with_best(index.map(|index| index as u32)));
        }
        self.table.put(key, entry);
        Ok(best.value)
    }

    /// The entry's value, if that will do. Where a line is wanted too, the node is deepened to find it again.
    #[inline]
    fn answer_from<M>(&mut self, entry: &Entry<M>, node: &mut Node) -> Option<Value> {
        let value = entry.answer(node.depth, self.ply, node.window)?;
        if self.keeps_lines && !node.window.is_null() {
            if node.depth > 0 || node.is_forced {
                node.depth = node.depth.max(entry.depth.into());
            }
            return None;
        }
        self.horizon_hits += u64::from(!entry.is_exhaustive);
        Some(value)
    }

    /// Tries this ply's moves in order, `first` before the rest, until one causes a cutoff.
    fn best_move(&mut self, node: Node, first: Option<usize>, stand_pat: Value) -> Result<Best, Abort> {
        let here = self.knowledge.state.save();
        let best = self.try_moves(&here, node, first, stand_pat);
        self.knowledge.state.release(here);
        best
    }

    #[inline]
    fn try_moves(
        &mut self,
        here: &S::Saved,
        mut node: Node,
        first: Option<usize>,
        stand_pat: Value,
    ) -> Result<Best, Abort> {
        let ply = self.ply;
        let seat = self.knowledge.state.turn();
        let count = self.levels[ply].moves.len();
        let first = if count == 1 { Some(0) } else { first };
        let width = if count == 1 { 1 } else { self.knowledge.width(node.depth)? };
        let mut best = Best { value: stand_pat, index: None };
        node.window.alpha = node.window.alpha.max(stand_pat);
        self.levels[ply].tried.clear();
        for step in 0..count {
            let rank = self.levels[ply].tried.len();
            // While every move loses, the search goes on for one that does not.
            let is_losing = best.value.is_loss();
            if rank >= width && !is_losing {
                self.horizon_hits += 1;
                break;
            }
            let index = self.next_move(step, first, seat)?;
            let chosen = self.levels[ply].moves[index].clone();
            // A policy may list a move twice.
            if self.levels[ply].tried.contains(&chosen) {
                continue;
            }
            self.levels[ply].tried.push(chosen.clone());
            let value = self.try_move(here, &chosen, node, rank, is_losing)?;
            best.value = best.value.max(value);
            if value >= node.window.beta {
                self.cutoffs.record(&chosen, seat, ply, node.depth);
                return Ok(Best { value, index: Some(index) });
            }
            if value > node.window.alpha {
                node.window.alpha = value;
                best.index = Some(index);
                self.note_line(chosen);
            }
        }
        Ok(best)
    }

    /// The index of the next move to try. The rest are not ordered until `first` has failed to cause a cutoff.
    #[inline]
    fn next_move(&mut self, step: usize, first: Option<usize>, seat: usize) -> Result<usize, Abort> {
        let Level { moves, untried, .. } = &mut self.levels[self.ply];
        if let (0, Some(first)) = (step, first) {
            return Ok(first);
        }
        if step == usize::from(first.is_some()) {
            untried.clear();
            for (index, listed) in moves.iter().enumerate() {
                if Some(index) != first {
                    untried.push(Untried { order: self.knowledge.order(listed)?, index });
                }
            }
        }
        let tie_break = |index: usize| self.cutoffs.score(&moves[index], seat, self.ply);
        Ok(take_best(untried, tie_break).expect("there is a move for each step"))
    }

    /// Makes this ply's line a move, and then the line that was found after it.
    pub fn note_line(&mut self, chosen: S::Move) {
        if self.keeps_lines
            && let [level, next, ..] = &mut self.levels[self.ply..]
        {
            level.line.clear();
            level.line.push(chosen);
            level.line.append(&mut next.line);
        }
    }

    /// The value of one of this ply's moves, after `rank` others. `here` is a save of the position, which is
    /// left as it was. A move is not reduced while all those before it lose.
    pub fn try_move(
        &mut self,
        here: &S::Saved,
        chosen: &S::Move,
        node: Node,
        rank: usize,
        is_losing: bool,
    ) -> Result<Value, Abort> {
        self.budget.spend()?;
        let is_only_reply = node.is_forced && self.levels[self.ply].moves.len() == 1;
        let mut depth = node.depth;
        if !is_only_reply {
            let extension = self.knowledge.plies_for(SearchFunction::Extend, chosen, node.depth, rank)?;
            depth = (depth - 1 + extension).clamp(-MAX_DEPTH, MAX_DEPTH);
        }
        let mut reduced = depth;
        if rank > 0 && depth > 0 && !node.is_forced && !is_losing {
            let reduction = self.knowledge.plies_for(SearchFunction::Reduce, chosen, node.depth, rank)?;
            reduced = (depth - reduction).clamp(0, depth);
        }
        let side = self.knowledge.is_searchers_turn();
        self.ply += 1;
        let value = match self.knowledge.play(chosen) {
            Ok(()) if rank == 0 => self.value_for(side, depth, node.window),
            Ok(()) => self.scout(side, depth, reduced, node.window),
            Err(error) => Err(error.into()),
        };
        self.ply -= 1;
        self.knowledge.state.restore(here);
        value
    }

    /// A later move is expected to be no better than alpha, which a reduced search with a null window shows
    /// soonest. Only if it surprises is it searched to its full depth, and then with the whole window.
    #[inline]
    fn scout(&mut self, side: bool, depth: i32, reduced: i32, window: Window) -> Result<Value, Abort> {
        let null_window = Window::above(window.alpha);
        let mut value = self.value_for(side, reduced, null_window)?;
        if value > window.alpha && reduced < depth {
            value = self.value_for(side, depth, null_window)?;
        }
        if value > window.alpha && value < window.beta {
            value = self.value_for(side, depth, window)?;
        }
        Ok(value)
    }

    /// The value of the position that a move has reached, for the searcher or for the others.
    #[inline]
    fn value_for(&mut self, is_for_searcher: bool, depth: i32, window: Window) -> Result<Value, Abort> {
        self.levels[self.ply].line.clear();
        if let Some(outcome) = self.knowledge.state.outcome(self.knowledge.seat) {
            let Knowledge { state, seat, .. } = &mut self.knowledge;
            let value = match outcome {
                _ if state.has_payoff() => Value::of(state.payoff(*seat)?),
                Outcome::Win => Value::win_at(self.ply),
                Outcome::Draw => Value::DRAW,
                Outcome::Loss => -Value::win_at(self.ply),
            };
            return Ok(if is_for_searcher { value } else { -value });
        }
        if self.knowledge.is_searchers_turn() == is_for_searcher {
            self.value(depth, window)
        } else {
            Ok(-self.value(depth, window.negated())?)
        }
    }
}
