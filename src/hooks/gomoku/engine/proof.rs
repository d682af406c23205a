//! Proves wins in which every move of the attacker's is a threat. It may miss a win, but never invents one.

use super::board::Board;
use super::budget::Budget;
use super::cell_set::Cell;
use super::forcing::ForcedMove;
use super::transpositions::{Bound, TableEntry, TranspositionTable};

/// The most stones that a line may add, which bounds the recursion.
const MAX_PLIES: usize = 120;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ThreatKinds {
    /// Victory by continuous fours, or VCF.
    Fours,
    /// Victory by continuous threats, or VCT.
    FoursAndThrees,
}

/// The first move of a win for the side to move. It deepens one threat at a time, up to `depth`.
pub fn forced_win(
    board: &mut Board,
    side: usize,
    threat_kinds: ThreatKinds,
    depth: i32,
    budget: Budget,
) -> Option<Cell> {
    let table = TranspositionTable::new(&budget);
    let mut search =
        ThreatSearch { board, side, threat_kinds, budget, table, moves: Vec::new(), was_cut_short: false };
    for depth in 1..=depth.min(MAX_PLIES as i32 / 2) {
        search.was_cut_short = false;
        let win = search.attack(depth, [None; 2]);
        if win.is_some() || search.budget.is_spent() || !search.was_cut_short {
            return win;
        }
    }
    None
}

/// A depth-first search of an AND/OR tree of threats, with iterative deepening. The attacker needs one threat that
/// wins, and it must win against every reply. A threat leaves few replies, so the search can go very deep.
struct ThreatSearch<'a> {
    board: &'a mut Board,
    /// The attacker.
    side: usize,
    threat_kinds: ThreatKinds,
    budget: Budget,
    table: TranspositionTable,
    /// The moves of every position on the current line, the deepest on top.
    moves: Vec<Cell>,
    /// Whether more depth could find more.
    was_cut_short: bool,
}

/// The attacker's last two threats.
type Recent = [Option<Cell>; 2];

impl ThreatSearch<'_> {
    /// The attacker's first move of a win that takes at most `depth` more threats.
    fn attack(&mut self, depth: i32, recent: Recent) -> Option<Cell> {
        self.budget.spend();
        match self.board.forced_move(self.side) {
            ForcedMove::Win(cell, _) => return Some(cell),
            ForcedMove::Lose(_) => return None,
            _ if self.budget.is_spent() || self.board.played.len() >= MAX_PLIES => return None,
            ForcedMove::Block(cell) => return self.wins_with(cell, depth, recent).then_some(cell),
            ForcedMove::Free => {}
        }
        let key = self.board.key(self.side);
        match self.table.get(key) {
            Some(entry) if entry.best().is_some() => return entry.best(),
            Some(entry) if i32::from(entry.depth) >= depth => return None,
            _ => {}
        }
        let quick_win = match self.threat_kinds {
            ThreatKinds::Fours => None,
            ThreatKinds::FoursAndThrees => self.board.quick_win(self.side, &mut self.budget),
        };
        let win = quick_win.map(|(cell, _)| cell).or_else(|| self.try_threats(depth, recent));
        self.table.put(key, TableEntry::new(0, Bound::Exact, depth, win));
        win
    }

    fn try_threats(&mut self, depth: i32, recent: Recent) -> Option<Cell> {
        if depth == 0 {
            self.was_cut_short = true;
            return None;
        }
        let board = &*self.board;
        let start = self.moves.len();
        if self.threat_kinds == ThreatKinds::Fours {
            self.moves.extend(board.fours(self.side));
        } else {
            // Threes are too many to try in every order, so each threat must build on a recent one.
            let is_related = |&cell: &Cell| {
                recent[0].is_none() || recent.iter().flatten().any(|&other| board.are_in_line(cell, other))
            };
            let threes = board.threes(self.side);
            self.moves.extend(threes.chain(board.fours(self.side)).filter(is_related));
        }
        let mut win = None;
        for index in start..self.moves.len() {
            let cell = self.moves[index];
            if self.wins_with(cell, depth - 1, [Some(cell), recent[0]]) {
                win = Some(cell);
                break;
            }
        }
        self.moves.truncate(start);
        win
    }

    /// Whether a move of the attacker's is a threat, and wins against every answer.
    fn wins_with(&mut self, cell: Cell, depth: i32, recent: Recent) -> bool {
        let defender = 1 - self.side;
        let start = self.moves.len();
        self.budget.spend();
        self.board.play(cell, self.side);
        let is_forcing = match self.board.forced_move(defender) {
            ForcedMove::Win(..) => false,
            ForcedMove::Lose(_) => true,
            ForcedMove::Block(block) => {
                self.moves.push(block);
                true
            }
            ForcedMove::Free
                if self.threat_kinds == ThreatKinds::FoursAndThrees && self.board.faces_three(defender) =>
            {
                self.board.add_replies_to_three(defender, &mut self.moves);
                true
            }
            ForcedMove::Free => false,
        };
        let wins = is_forcing && self.beats_replies(start, depth, recent);
        self.moves.truncate(start);
        self.board.undo(cell, self.side);
        wins
    }

    /// Whether the attacker wins after each of the defender's replies, which are in `moves` from `start` on.
    fn beats_replies(&mut self, start: usize, depth: i32, recent: Recent) -> bool {
        let defender = 1 - self.side;
        for index in start..self.moves.len() {
            let reply = self.moves[index];
            self.board.play(reply, defender);
            let win = self.attack(depth, recent);
            self.board.undo(reply, defender);
            if win.is_none() {
                return false;
            }
        }
        true
    }
}
