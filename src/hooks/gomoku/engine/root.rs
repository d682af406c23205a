//! The root of the alpha-beta search: iterative deepening, with each pass ordering the moves for the next.

use std::cmp::Reverse;

use super::board::Board;
use super::budget::Budget;
use super::cell_set::Cell;
use super::forcing::ForcedMove;
use super::moves::most_central;
use super::node::{MAX_UNDECIDED, Node, WIN};
use super::search::{MAX_PLIES, Search, SearchSettings};

/// Up to this depth every move is searched, so that each has a value to show.
const FULL_WIDTH_DEPTH: i32 = 2;

/// The moves that were considered, with their values. The best is first. Each other value is lower, and is only a
/// bound from above, at the depth to which that move was searched.
pub fn look_ahead(
    board: &mut Board,
    side: usize,
    settings: &SearchSettings,
    budget: Budget,
) -> Vec<(Cell, i32)> {
    let mut search = Search::new(board, settings, budget);
    let mut ranking: Vec<_> = search.first_moves(side).into_iter().map(|cell| (cell, 0)).collect();
    for depth in 1..=settings.depth.min(MAX_PLIES as i32) {
        search.rank(&mut ranking, side, depth);
        let not_lost = ranking.iter().filter(|&&(_, value)| value >= -MAX_UNDECIDED).count();
        if search.budget.is_spent() || not_lost <= 1 || ranking[0].1 > MAX_UNDECIDED {
            break;
        }
    }
    if let Some(&(_, best)) = ranking.first() {
        for (_, value) in &mut ranking[1..] {
            *value = (*value).min(best - 1);
        }
    }
    ranking
}

impl Search<'_> {
    /// The moves at the root. The most urgent is first, and is played if there is no time to search.
    fn first_moves(&mut self, side: usize) -> Vec<Cell> {
        let mut moves = Vec::new();
        match self.board.forced_move(side) {
            ForcedMove::Win(cell, _) | ForcedMove::Lose(cell) | ForcedMove::Block(cell) => moves.push(cell),
            ForcedMove::Free if self.board.faces_three(side) => {
                self.board.add_replies_to_three(side, &mut moves)
            }
            ForcedMove::Free => {}
        }
        if moves.is_empty() {
            self.neighbourhood.add_moves(self.board, &mut moves);
        }
        if moves.is_empty()
            && let Some(cell) = most_central(self.board)
        {
            moves.push(cell);
        }
        moves.sort_by_key(|&cell| Reverse(self.board.move_score(cell, side, &self.settings.move_order)));
        moves
    }

    /// Searches the moves, and brings the best to the front. If the budget runs out, the moves that were searched in full keep their new values.
    fn rank(&mut self, ranking: &mut [(Cell, i32)], side: usize, depth: i32) {
        let mut node = Node { side, ply: 0, depth, alpha: -WIN, beta: WIN };
        if let ForcedMove::Win(_, length) = self.board.forced_move(side)
            && let [(_, value)] = ranking
        {
            *value = node.win_in(length);
            return;
        }
        for index in 0..ranking.len() {
            let (cell, previous) = ranking[index];
            let is_losing = node.alpha < -MAX_UNDECIDED;
            let is_beyond_width = depth > FULL_WIDTH_DEPTH && index >= self.settings.width(i32::MAX);
            if previous < -MAX_UNDECIDED || (is_beyond_width && !is_losing) {
                break;
            }
            let reduction = if is_losing { 0 } else { self.reduction(node, cell, index) };
            let value = self.search_move(node, cell, index, 1, reduction);
            if self.budget.is_spent() {
                break;
            }
            ranking[index].1 = value;
            if value > node.alpha {
                node.alpha = value;
                ranking[..=index].rotate_right(1);
            }
        }
        // A move that is known to lose goes behind any that may not.
        ranking.sort_by_key(|&(_, value)| Reverse(value.min(-MAX_UNDECIDED)));
    }
}
