//! The main search: alpha-beta with null windows (PVS), deepened one move at a time.

use std::cmp::Reverse;

use super::board::{Board, Cell};
use super::budget::Budget;
use super::combination::Threat;
use super::forcing::Duty;
use super::moves::{Neighbourhood, most_central};
use super::transpositions::{Bound, Finding, Transpositions};
use super::values::Values;

/// A win is worth this, less the number of moves that it takes.
const WIN: i32 = 30_000;

/// No static value goes beyond this, so any value that does is a win or a loss.
const UNDECIDED: i32 = 20_000;

/// The most moves in a line, which bounds the recursion.
const LONGEST: usize = 100;

/// Which moves to search, and how deep.
pub struct Plan {
    /// What puts the moves in order.
    pub urgency: Values,
    pub radius: usize,
    /// How many moves to try with a depth of 1, 2, ... left. The last serves for all greater depths.
    pub widths: Vec<usize>,
    /// How far a value may be expected to move, for each move of depth that is left.
    pub margin: i32,
    pub depth: i32,
    pub k: [i32; 16], //K
}

/// The moves that were considered, with their values. The best is first, and each other value is only a bound
/// from above, which is lower than the best.
pub fn look_ahead(board: &mut Board, side: usize, plan: &Plan, budget: Budget) -> Vec<(Cell, i32)> {
    let mut search = Search {
        near: Neighbourhood::new(board, plan.radius),
        known: Transpositions::new(&budget),
        board,
        plan,
        budget,
        moves: Vec::new(),
        killers: [None; LONGEST + 1],
    };
    let mut ranking = search.first_ranking(side);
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

struct Search<'a> {
    board: &'a mut Board,
    plan: &'a Plan,
    budget: Budget,
    near: Neighbourhood,
    known: Transpositions,
    /// The moves of every position on the current line, the deepest on top.
    moves: Vec<Cell>,
    /// At each distance from the root, the last move that refuted a line.
    killers: [Option<Cell>; LONGEST + 1],
}

/// A position's place in the search.
#[derive(Clone, Copy)]
struct Node {
    side: usize,
    /// Moves from the root.
    ply: usize,
    depth: i32,
    alpha: i32,
    beta: i32,
}

impl Node {
    /// The position after a move that uses up some depth.
    fn next(self, cost: i32) -> Self {
        let Self { side, ply, depth, alpha, beta } = self;
        Self { side: 1 - side, ply: ply + 1, depth: depth - cost, alpha: -beta, beta: -alpha }
    }

    fn win_in(self, moves: i32) -> i32 {
        WIN - self.ply as i32 - moves
    }
}

impl Search<'_> {
    /// Something to play even if there is no time to search.
    fn first_ranking(&mut self, side: usize) -> Vec<(Cell, i32)> {
        let mut moves = Vec::new();
        match self.board.duty(side) {
            Duty::Win(cell, length) => return vec![(cell, WIN - length)],
            Duty::Lose(cell) | Duty::Block(cell) => moves.push(cell),
            Duty::Free => self.board.add_answers(side, &mut moves),
        }
        if matches!(self.board.duty(side), Duty::Free) && (moves.is_empty() || !self.board.faces_three(side))
        {
            moves.clear();
            self.near.add_moves(self.board, &mut moves);
        }
        if moves.is_empty() {
            moves.extend(most_central(self.board));
        }
        moves.sort_by_key(|&cell| Reverse(self.board.urgency(cell, side, &self.plan.urgency)));
        moves.into_iter().map(|cell| (cell, 0)).collect()
    }

    /// Searches the root's moves, and brings the best to the front. What it has finished counts, if it must stop.
    fn rank(&mut self, ranking: &mut [(Cell, i32)], side: usize, depth: i32) {
        let mut node = Node { side, ply: 0, depth, alpha: -WIN, beta: WIN };
        for place in 0..ranking.len() {
            let (cell, before) = ranking[place];
            if before < -UNDECIDED && place > 0 {
                continue;
            }
            let reduction = if node.alpha < -UNDECIDED { 0 } else { self.reduction(node, cell, place) };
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

    /// A move after the first is expected to fail, which a shallow search with a null window shows soonest.
    fn try_move(&mut self, node: Node, cell: Cell, cost: i32, reduction: i32, is_first: bool) -> i32 {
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
    fn reduction(&self, node: Node, cell: Cell, place: usize) -> i32 {
        if node.depth < 2 || place < 2 {
            return 0;
        }
        let is_threat = self.board.threat(cell, node.side) != Threat::None;
        let lateness = (place.ilog2() * (node.depth as u32 + 1).ilog2()) as i32;
        ((lateness * (4 + self.plan.k[0]) + 4) / 12 - i32::from(is_threat)).clamp(0, node.depth - 1)
    }

    /// The value to the side that is to move. Once the budget is spent, it means nothing.
    fn value(&mut self, node: Node) -> i32 {
        self.budget.spend();
        let worth = self.board.worth(node.side).clamp(-UNDECIDED, UNDECIDED);
        match self.board.duty(node.side) {
            Duty::Win(_, length) => return node.win_in(length),
            Duty::Lose(_) => return -node.win_in(2),
            _ if node.ply >= LONGEST || self.budget.is_spent() => return worth,
            Duty::Block(cell) => return self.try_move(node, cell, 0, 0, true),
            Duty::Free => {}
        }
        let is_calm = !self.board.faces_three(node.side);
        if is_calm && node.depth <= 0 && worth >= node.beta {
            return worth;
        }
        let key = self.board.key(node.side);
        let known = self.known.get(key);
        if let Some(value) = known.and_then(|known| settled_by(known, node)) {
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
        let bound = match value {
            _ if value >= node.beta => Bound::AtLeast,
            _ if value <= node.alpha => Bound::AtMost,
            _ => Bound::Exact,
        };
        let best = best.or(known.and_then(Finding::best));
        self.known.put(key, Finding::new(shifted(value, node.ply as i32), bound, node.depth, best));
        value
    }

    /// Skips a calm position that is far from the window, or so good that the side could pass.
    fn shortcut(&mut self, node: Node, worth: i32) -> Option<i32> {
        if node.beta > node.alpha + 1 || node.beta.abs() >= UNDECIDED {
            return None;
        }
        let k = self.plan.k; //K
        let margin = self.plan.margin * node.depth;
        if node.depth <= 3 + k[1] && worth - margin >= node.beta {
            return Some(worth - margin);
        }
        if node.depth <= 2 + k[2] && worth + 2 * margin <= node.alpha {
            return Some(worth + 2 * margin);
        }
        if k[3] == 0 && node.depth >= 2 && worth >= node.beta {
            let after_passing = -self.value(node.next(3 + node.depth / 4));
            return (after_passing >= node.beta).then_some(after_passing.min(UNDECIDED));
        }
        None
    }

    /// The value, and the move that gives it if that is above alpha.
    fn best_move(&mut self, mut node: Node, is_calm: bool, hint: Option<Cell>) -> (i32, Option<Cell>) {
        let k = self.plan.k; //K
        let start = self.moves.len();
        if is_calm {
            self.near.add_moves(self.board, &mut self.moves);
        } else {
            self.board.add_answers(node.side, &mut self.moves);
        }
        // Each move's rank goes above its cell, so that the largest number is the next to try.
        let killer = self.killers[node.ply].filter(|_| k[4] == 0);
        for cell in &mut self.moves[start..] {
            let urgency = self.board.urgency(*cell, node.side, &self.plan.urgency)
                + if Some(*cell) == killer { 100 + k[5] } else { 0 };
            let rank = if Some(*cell) == hint { 0xffff } else { (urgency + 0x4000).clamp(0, 0xfffe) };
            *cell |= (rank as usize) << 16;
        }
        let width = self.plan.widths[(node.depth.max(1) as usize).min(self.plan.widths.len()) - 1];
        let (mut best_value, mut best) =
            (if is_calm && self.moves.len() == start { 0 } else { -node.win_in(4) }, None);
        for place in 0..self.moves.len() - start {
            // While every move loses, the search goes on for one that does not.
            let is_losing = best_value < -UNDECIDED;
            if !is_losing && place >= if node.depth <= 0 { 2 + k[6] as usize } else { width } {
                break;
            }
            let cell = take_largest(&mut self.moves[start + place..]) & 0xffff;
            let is_four = self.board.threat(cell, node.side) >= Threat::Four;
            let cost = i32::from(is_calm || is_four || k[7] == 1 || k[7] == 2 && place > 0);
            let reduction = if is_losing && k[8] == 0 || !is_calm && k[9] == 0 {
                0
            } else {
                self.reduction(node, cell, place)
            };
            if node.depth <= -2 - k[10] && is_four && !is_calm && place > 0 {
                best_value = best_value.max(-UNDECIDED / 10);
                continue;
            }
            let value = self.try_move(node, cell, cost, reduction, place == 0);
            best_value = best_value.max(value);
            if value > node.alpha {
                (node.alpha, best) = (value, Some(cell));
            }
            if value >= node.beta || self.budget.is_spent() {
                self.killers[node.ply] = Some(cell);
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

/// The value that an earlier finding gives a position, if it is enough for this search of it.
fn settled_by(known: Finding, node: Node) -> Option<i32> {
    let value = shifted(known.value.into(), -(node.ply as i32));
    let is_enough = match known.bound {
        Bound::Exact => true,
        Bound::AtLeast => value >= node.beta,
        Bound::AtMost => value <= node.alpha,
    };
    let is_final = match known.bound {
        Bound::Exact => value.abs() > UNDECIDED,
        Bound::AtLeast => value > UNDECIDED,
        Bound::AtMost => value < -UNDECIDED,
    };
    (is_enough && (is_final || i32::from(known.depth) >= node.depth)).then_some(value)
}

/// A win's length counts from the root in the search, and from its own position in the table.
fn shifted(value: i32, moves: i32) -> i32 {
    if value.abs() > UNDECIDED { value + value.signum() * moves } else { value }
}
