//! The top of the main search, which deepens one move at a time and keeps the moves ranked.

use std::cmp::Reverse;

use super::board::{Board, Cell};
use super::budget::Budget;
use super::forcing::ForcedMove;
use super::moves::most_central;
use super::node::{Node, UNDECIDED, WIN};
use super::search::{LONGEST, Plan, Search};

/// Up to this depth every move is searched, so that each has a value to show.
const FULL_WIDTH: i32 = 2;

/// The moves that were considered, with their values. The best is first. Each other value is lower, and is only a
/// bound from above, at the depth to which that move was searched.
pub fn look_ahead(board: &mut Board, side: usize, plan: &Plan, budget: Budget) -> Vec<(Cell, i32)> {
    let mut search = Search::new(board, plan, budget);
    let mut ranking: Vec<_> = search.first_moves(side).into_iter().map(|cell| (cell, 0)).collect();
    for depth in 1..=plan.depth.min(LONGEST as i32) {
        search.rank(&mut ranking, side, depth);
        let hopeful = ranking.iter().filter(|&&(_, value)| value >= -UNDECIDED).count();
        if search.budget.is_spent() || hopeful <= 1 || ranking[0].1 > UNDECIDED {
            break;
        }
    }
    if let Some((&mut (_, best), rest)) = ranking.split_first_mut() {
        rest.iter_mut().for_each(|(_, value)| *value = (best - 1).min(*value));
    }
    ranking
}

impl Search<'_> {
    /// The most urgent is first, and is played if there is no time to search.
    fn first_moves(&mut self, side: usize) -> Vec<Cell> {
        let mut moves = Vec::new();
        match self.board.duty(side) {
            ForcedMove::Win(cell, _) | ForcedMove::Lose(cell) | ForcedMove::Block(cell) => moves.push(cell),
            ForcedMove::Free if self.board.faces_three(side) => self.board.add_answers(side, &mut moves),
            ForcedMove::Free => {}
        }
        if moves.is_empty() {
            self.near.add_moves(self.board, &mut moves);
        }
        if moves.is_empty() {
            moves.extend(most_central(self.board));
        }
        moves.sort_by_key(|&cell| Reverse(self.board.urgency(cell, side, &self.plan.urgency)));
        moves
    }

    /// Searches the moves, and brings the best to the front. If it must stop, what it has finished counts.
    fn rank(&mut self, ranking: &mut [(Cell, i32)], side: usize, depth: i32) {
        let mut node = Node { side, ply: 0, depth, alpha: -WIN, beta: WIN };
        if let (ForcedMove::Win(_, length), [(_, value)]) = (self.board.duty(side), &mut *ranking) {
            *value = node.win_in(length);
            return;
        }
        for place in 0..ranking.len() {
            let (cell, before) = ranking[place];
            let is_losing = node.alpha < -UNDECIDED;
            if before < -UNDECIDED || !is_losing && depth > FULL_WIDTH && place >= self.plan.width(i32::MAX) {
                break;
            }
            let reduction = if is_losing { 0 } else { self.reduction(node, cell, place) };
            let value = self.try_move(node, cell, 1, reduction, place == 0);
            if self.budget.is_spent() {
                break;
            }
            ranking[place].1 = value;
            if value > node.alpha {
                node.alpha = value;
                ranking[..=place].rotate_right(1);
            }
        }
        // A move that is known to lose goes behind any that may not.
        ranking.sort_by_key(|&(_, value)| Reverse(value.min(-UNDECIDED)));
    }
}
