//! The alpha-beta search below the root.

use super::board::Board;
use super::budget::Budget;
use super::cell_set::Cell;
use super::combination::Threat;
use super::forcing::ForcedMove;
use super::moves::Neighbourhood;
use super::node::{MAX_UNDECIDED, Node};
use super::score_table::ScoreTable;
use super::transpositions::{TableEntry, TranspositionTable};

/// The most moves in a line, which bounds the recursion.
pub const MAX_PLIES: usize = 100;

/// How many answers to an open three are tried once the depth has run out.
const QUIESCENCE_WIDTH: usize = 2;

/// The value when only fours can put off a loss, and there is no depth left to follow them.
const LIKELY_LOSS: i32 = -MAX_UNDECIDED / 2;

/// Which moves to search, and how deep.
pub struct SearchSettings {
    /// The scores that put the moves in order.
    pub move_order: ScoreTable,
    pub radius: usize,
    /// How many moves to try with a depth of 1, 2, ... left. The last serves for greater depths, and the root.
    pub widths: Vec<usize>,
    /// How far a value may be expected to move, for each move of depth that is left.
    pub margin: i32,
    pub depth: i32,
}

impl SearchSettings {
    pub(super) fn width(&self, depth: i32) -> usize {
        if depth > 0 { self.widths[self.widths.len().min(depth as usize) - 1] } else { QUIESCENCE_WIDTH }
    }
}

/// Principal variation search (PVS): negamax with alpha-beta pruning, in which each move after the first is tried
/// with a null window, and searched again only if it proves better.
///
/// It has a transposition table, late move reductions, futility pruning and null-move pruning, and tries only the
/// best few moves of each position. A forced reply costs no depth, and threats are answered even when no depth is
/// left, as in a quiescence search.
pub struct Search<'a> {
    pub board: &'a mut Board,
    pub settings: &'a SearchSettings,
    pub budget: Budget,
    pub neighbourhood: Neighbourhood,
    table: TranspositionTable,
    /// The moves of every position on the current line, the deepest on top.
    moves: Vec<Cell>,
}

impl<'a> Search<'a> {
    pub fn new(board: &'a mut Board, settings: &'a SearchSettings, budget: Budget) -> Self {
        let neighbourhood = Neighbourhood::new(board, settings.radius);
        let table = TranspositionTable::new(&budget);
        Self { board, settings, budget, neighbourhood, table, moves: Vec::new() }
    }

    /// The value of a move, which is at `index` in the order and uses up `cost` of the depth.
    ///
    /// A move after the first is expected to fail low, which a reduced search with a null window shows soonest.
    pub fn search_move(&mut self, node: Node, cell: Cell, index: usize, cost: i32, reduction: i32) -> i32 {
        let is_first = index == 0;
        self.board.play(cell, node.side);
        let null_window = Node { beta: node.alpha + 1, ..node };
        let mut value = node.beta;
        if !is_first && reduction > 0 {
            value = -self.value(null_window.next(cost + reduction));
        }
        if !is_first && value > node.alpha && node.beta > null_window.beta {
            value = -self.value(null_window.next(cost));
        }
        if value > node.alpha {
            value = -self.value(node.next(cost));
        }
        self.board.undo(cell, node.side);
        value
    }

    /// Late move reduction: how much less deeply to search a move, for coming late in the order.
    pub fn reduction(&self, node: Node, cell: Cell, index: usize) -> i32 {
        let is_threat = self.board.threat(cell, node.side) != Threat::None;
        let lateness = (index.max(1).ilog2() * (node.depth.max(0) + 1).ilog2()) as i32;
        ((lateness + 4) / 12 - i32::from(is_threat)).min(node.depth - 1).max(0)
    }

    /// The value to the side that is to move. Once the budget is spent, it means nothing.
    ///
    /// A position is *quiet* if that side has no open three to answer. Only a quiet one is valued as it stands.
    fn value(&mut self, node: Node) -> i32 {
        self.budget.spend();
        let static_value = self.board.evaluate(node.side).clamp(-MAX_UNDECIDED, MAX_UNDECIDED);
        match self.board.forced_move(node.side) {
            ForcedMove::Win(_, length) => return node.win_in(length),
            ForcedMove::Lose(_) => return -node.win_in(2),
            _ if node.ply >= MAX_PLIES || self.budget.is_spent() => return static_value,
            ForcedMove::Block(cell) => return self.search_move(node, cell, 0, 0, 0),
            ForcedMove::Free => {}
        }
        let is_quiet = !self.board.faces_three(node.side);
        if is_quiet && node.depth <= 0 && static_value >= node.beta {
            return static_value;
        }
        let key = self.board.key(node.side);
        let entry = self.table.get(key);
        if let Some(value) = entry.and_then(|entry| node.cutoff_from(entry)) {
            return value;
        }
        if entry.is_none()
            && let Some((_, length)) = self.board.quick_win(node.side, &mut self.budget)
        {
            return node.win_in(length);
        }
        if is_quiet && node.depth <= 0 {
            return static_value;
        }
        if is_quiet && let Some(value) = self.prune(node, static_value) {
            return value;
        }
        let table_move = entry.and_then(TableEntry::best);
        let (value, best) = self.best_move(node, is_quiet, table_move);
        self.table.put(key, node.table_entry(value, best.or(table_move)));
        value
    }

    /// A value for a quiet position that needs no search: one that is far from the window (futility pruning), or
    /// so good that it stays above beta even if the side passes (null-move pruning).
    fn prune(&mut self, node: Node, static_value: i32) -> Option<i32> {
        if node.beta > node.alpha + 1 || node.beta.abs() >= MAX_UNDECIDED {
            return None;
        }
        let margin = self.settings.margin * node.depth;
        if node.depth <= 3 && static_value - margin >= node.beta {
            return Some(static_value - margin);
        }
        if node.depth <= 2 && static_value + 2 * margin <= node.alpha {
            return Some(static_value + 2 * margin);
        }
        if node.depth >= 2 && static_value >= node.beta {
            let after_passing = -self.value(node.next(3 + node.depth / 4));
            return (after_passing >= node.beta).then_some(after_passing.min(MAX_UNDECIDED));
        }
        None
    }

    /// The value, and the move that gives it if that is above alpha.
    fn best_move(&mut self, mut node: Node, is_quiet: bool, table_move: Option<Cell>) -> (i32, Option<Cell>) {
        let start = self.moves.len();
        if is_quiet {
            self.neighbourhood.add_moves(self.board, &mut self.moves);
        } else {
            self.board.add_replies_to_three(node.side, &mut self.moves);
        }
        if is_quiet && self.moves.len() == start {
            return (0, None);
        }
        // Each move's rank is packed into the bits above its cell, so that the largest number is the next to try.
        for cell in &mut self.moves[start..] {
            let score = self.board.move_score(*cell, node.side, &self.settings.move_order);
            let rank = if Some(*cell) == table_move { 0xffff } else { (score + 0x4000).clamp(0, 0xfffe) };
            *cell |= (rank as usize) << 16;
        }
        // A three that has no answer becomes an open four, and then five.
        let mut best_value = -node.win_in(4);
        let mut best = None;
        for index in 0..self.moves.len() - start {
            // While every move loses, the search goes on for one that does not.
            let is_losing = best_value < -MAX_UNDECIDED;
            if !is_losing && index >= self.settings.width(node.depth) {
                break;
            }
            let cell = take_largest(&mut self.moves[start + index..]) & 0xffff;
            let is_four = self.board.threat(cell, node.side) >= Threat::Four;
            if is_four && node.depth <= -2 && index > 0 {
                best_value = best_value.max(LIKELY_LOSS);
                continue;
            }
            let reduction = if is_quiet && !is_losing { self.reduction(node, cell, index) } else { 0 };
            let cost = i32::from(is_quiet || is_four);
            let value = self.search_move(node, cell, index, cost, reduction);
            best_value = best_value.max(value);
            if value > node.alpha {
                node.alpha = value;
                best = Some(cell);
            }
            if value >= node.beta || self.budget.is_spent() {
                break;
            }
        }
        self.moves.truncate(start);
        (best_value, best)
    }
}

/// Swaps the largest to the front. Most positions need only their first few moves, so sorting would be waste.
fn take_largest(moves: &mut [usize]) -> usize {
    let largest = (0..moves.len()).max_by_key(|&index| moves[index]).unwrap_or(0);
    moves.swap(0, largest);
    moves[0]
}
