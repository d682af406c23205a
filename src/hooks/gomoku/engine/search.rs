//! The main search below the root: alpha-beta with null windows (PVS). Forced replies cost no depth.

use super::board::{Board, Cell};
use super::budget::Budget;
use super::combination::Threat;
use super::forcing::ForcedMove;
use super::moves::Neighbourhood;
use super::node::{Node, UNDECIDED};
use super::transpositions::{Finding, Transpositions};
use super::values::Values;

/// The most moves in a line, which bounds the recursion.
pub const LONGEST: usize = 100;

/// How many answers to an open three are tried once the depth has run out.
const LAST_ANSWERS: usize = 2;

/// The value when only fours can put off a loss, and there is no depth left to follow them.
const DESPERATE: i32 = -UNDECIDED / 2;

/// Which moves to search, and how deep.
pub struct Plan {
    /// What puts the moves in order.
    pub urgency: Values,
    pub radius: usize,
    /// How many moves to try with a depth of 1, 2, ... left. The last serves for greater depths, and the root.
    pub widths: Vec<usize>,
    /// How far a value may be expected to move, for each move of depth that is left.
    pub margin: i32,
    pub depth: i32,
}

impl Plan {
    pub(super) fn width(&self, depth: i32) -> usize {
        if depth > 0 { self.widths[self.widths.len().min(depth as usize) - 1] } else { LAST_ANSWERS }
    }
}

pub struct Search<'a> {
    pub board: &'a mut Board,
    pub plan: &'a Plan,
    pub budget: Budget,
    pub near: Neighbourhood,
    known: Transpositions,
    /// The moves of every position on the current line, the deepest on top.
    moves: Vec<Cell>,
}

impl<'a> Search<'a> {
    pub fn new(board: &'a mut Board, plan: &'a Plan, budget: Budget) -> Self {
        let near = Neighbourhood::new(board, plan.radius);
        let known = Transpositions::new(&budget);
        Self { board, plan, budget, near, known, moves: Vec::new() }
    }

    /// A move after the first is expected to fail, which a shallow search with a null window shows soonest.
    pub fn try_move(&mut self, node: Node, cell: Cell, cost: i32, reduction: i32, is_first: bool) -> i32 {
        self.board.play(cell, node.side);
        let narrow = Node { beta: node.alpha + 1, ..node };
        let mut value = node.beta;
        if !is_first && reduction > 0 {
            value = -self.value(narrow.next(cost + reduction));
        }
        if !is_first && value > node.alpha && node.beta > narrow.beta {
            value = -self.value(narrow.next(cost));
        }
        if value > node.alpha {
            value = -self.value(node.next(cost));
        }
        self.board.undo(cell, node.side);
        value
    }

    /// How much less deeply to search a move, for coming late in the order.
    pub fn reduction(&self, node: Node, cell: Cell, place: usize) -> i32 {
        let is_threat = self.board.threat(cell, node.side) != Threat::None;
        let lateness = (place.max(1).ilog2() * (node.depth.max(0) + 1).ilog2()) as i32;
        ((lateness + 4) / 12 - i32::from(is_threat)).min(node.depth - 1).max(0)
    }

    /// The value to the side that is to move. Once the budget is spent, it means nothing.
    ///
    /// A position is *calm* if that side has no open three to answer. Only a calm one is valued as it stands.
    fn value(&mut self, node: Node) -> i32 {
        self.budget.spend();
        let worth = self.board.worth(node.side).clamp(-UNDECIDED, UNDECIDED);
        match self.board.duty(node.side) {
            ForcedMove::Win(_, length) => return node.win_in(length),
            ForcedMove::Lose(_) => return -node.win_in(2),
            _ if node.ply >= LONGEST || self.budget.is_spent() => return worth,
            ForcedMove::Block(cell) => return self.try_move(node, cell, 0, 0, true),
            ForcedMove::Free => {}
        }
        let is_calm = !self.board.faces_three(node.side);
        if is_calm && node.depth <= 0 && worth >= node.beta {
            return worth;
        }
        let key = self.board.key(node.side);
        let known = self.known.get(key);
        if let Some(value) = known.and_then(|known| node.settled_by(known)) {
            return value;
        }
        if known.is_none()
            && let Some((_, length)) = self.board.quick_win(node.side, &mut self.budget)
        {
            return node.win_in(length);
        }
        if is_calm && node.depth <= 0 {
            return worth;
        }
        if is_calm && let Some(value) = self.shortcut(node, worth) {
            return value;
        }
        let (value, best) = self.best_move(node, is_calm, known.and_then(Finding::best));
        self.known.put(key, node.finding(value, best.or(known.and_then(Finding::best))));
        value
    }

    /// Skips a calm position that is far from the window, or so good that the side could pass.
    fn shortcut(&mut self, node: Node, worth: i32) -> Option<i32> {
        if node.beta > node.alpha + 1 || node.beta.abs() >= UNDECIDED {
            return None;
        }
        let margin = self.plan.margin * node.depth;
        if node.depth <= 3 && worth - margin >= node.beta {
            return Some(worth - margin);
        }
        if node.depth <= 2 && worth + 2 * margin <= node.alpha {
            return Some(worth + 2 * margin);
        }
        if node.depth >= 2 && worth >= node.beta {
            let after_passing = -self.value(node.next(3 + node.depth / 4));
            return (after_passing >= node.beta).then_some(after_passing.min(UNDECIDED));
        }
        None
    }

    /// The value, and the move that gives it if that is above alpha.
    fn best_move(&mut self, mut node: Node, is_calm: bool, hint: Option<Cell>) -> (i32, Option<Cell>) {
        let start = self.moves.len();
        if is_calm {
            self.near.add_moves(self.board, &mut self.moves);
        } else {
            self.board.add_answers(node.side, &mut self.moves);
        }
        if is_calm && self.moves.len() == start {
            return (0, None);
        }
        // Each move's rank goes above its cell, so that the largest number is the next to try.
        for cell in &mut self.moves[start..] {
            let urgency = self.board.urgency(*cell, node.side, &self.plan.urgency);
            let rank = if Some(*cell) == hint { 0xffff } else { (urgency + 0x4000).clamp(0, 0xfffe) };
            *cell |= (rank as usize) << 16;
        }
        // A three that has no answer becomes an open four, and then five.
        let mut best_value = -node.win_in(4);
        let mut best = None;
        for place in 0..self.moves.len() - start {
            // While every move loses, the search goes on for one that does not.
            let is_losing = best_value < -UNDECIDED;
            if !is_losing && place >= self.plan.width(node.depth) {
                break;
            }
            let cell = take_largest(&mut self.moves[start + place..]) & 0xffff;
            let is_four = self.board.threat(cell, node.side) >= Threat::Four;
            if is_four && node.depth <= -2 && place > 0 {
                best_value = best_value.max(DESPERATE);
                continue;
            }
            let reduction = if is_calm && !is_losing { self.reduction(node, cell, place) } else { 0 };
            let value = self.try_move(node, cell, i32::from(is_calm || is_four), reduction, place == 0);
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
    let largest = (0..moves.len()).max_by_key(|&place| moves[place]).unwrap_or(0);
    moves.swap(0, largest);
    moves[0]
}
