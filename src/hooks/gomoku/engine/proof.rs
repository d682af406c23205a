//! Proves wins in which every move of the attacker's is a threat. It may miss a win, but never invents one.

use super::board::{Board, Cell};
use super::budget::Budget;
use super::forcing::ForcedMove;
use super::transpositions::{Bound, Finding, Transpositions};

/// The most stones that a line may add, which bounds the recursion.
const LONGEST: usize = 120;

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
    weapons: ThreatKinds,
    depth: i32,
    budget: Budget,
) -> Option<Cell> {
    let known = Transpositions::new(&budget);
    let mut proof = Proof { board, side, weapons, budget, known, moves: Vec::new(), was_cut_short: false };
    for depth in 1..=depth.min(LONGEST as i32 / 2) {
        proof.was_cut_short = false;
        let win = proof.attack(depth, [None; 2]);
        if win.is_some() || proof.budget.is_spent() || !proof.was_cut_short {
            return win;
        }
    }
    None
}

struct Proof<'a> {
    board: &'a mut Board,
    /// The attacker.
    side: usize,
    weapons: ThreatKinds,
    budget: Budget,
    known: Transpositions,
    /// The moves of every position on the current line, the deepest on top.
    moves: Vec<Cell>,
    /// Whether more depth could find more.
    was_cut_short: bool,
}

/// The attacker's last two threats.
type Recent = [Option<Cell>; 2];

impl Proof<'_> {
    fn attack(&mut self, depth: i32, recent: Recent) -> Option<Cell> {
        self.budget.spend();
        match self.board.duty(self.side) {
            ForcedMove::Win(cell, _) => return Some(cell),
            ForcedMove::Lose(_) => return None,
            _ if self.budget.is_spent() || self.board.played.len() >= LONGEST => return None,
            ForcedMove::Block(cell) => return self.wins_with(cell, depth, recent).then_some(cell),
            ForcedMove::Free => {}
        }
        let key = self.board.key(self.side);
        match self.known.get(key) {
            Some(known) if known.best().is_some() => return known.best(),
            Some(known) if i32::from(known.depth) >= depth => return None,
            _ => {}
        }
        let finish = match self.weapons {
            ThreatKinds::Fours => None,
            ThreatKinds::FoursAndThrees => self.board.quick_win(self.side, &mut self.budget),
        };
        let win = finish.map(|(cell, _)| cell).or_else(|| self.try_threats(depth, recent));
        self.known.put(key, Finding::new(0, Bound::Exact, depth, win));
        win
    }

    fn try_threats(&mut self, depth: i32, recent: Recent) -> Option<Cell> {
        if depth == 0 {
            self.was_cut_short = true;
            return None;
        }
        let board = &*self.board;
        let start = self.moves.len();
        if self.weapons == ThreatKinds::Fours {
            self.moves.extend(board.fours(self.side));
        } else {
            // Threes are too many to try in every order, so each threat must build on a recent one.
            let is_related = |&cell: &Cell| {
                recent[0].is_none() || recent.iter().flatten().any(|&other| board.are_in_line(cell, other))
            };
            let threes = board.threes(self.side);
            self.moves.extend(threes.chain(board.fours(self.side)).filter(is_related));
        }
        let win = (start..self.moves.len()).find_map(|place| {
            let cell = self.moves[place];
            self.wins_with(cell, depth - 1, [Some(cell), recent[0]]).then_some(cell)
        });
        self.moves.truncate(start);
        win
    }

    /// Whether a move of the attacker's is a threat, and wins against every answer.
    fn wins_with(&mut self, cell: Cell, depth: i32, recent: Recent) -> bool {
        let defender = 1 - self.side;
        let start = self.moves.len();
        self.budget.spend();
        self.board.play(cell, self.side);
        let is_forcing = match self.board.duty(defender) {
            ForcedMove::Win(..) => false,
            ForcedMove::Lose(_) => true,
            ForcedMove::Block(block) => {
                self.moves.push(block);
                true
            }
            ForcedMove::Free
                if self.weapons == ThreatKinds::FoursAndThrees && self.board.faces_three(defender) =>
            {
                self.board.add_answers(defender, &mut self.moves);
                true
            }
            ForcedMove::Free => false,
        };
        let wins = is_forcing
            && (start..self.moves.len()).all(|place| {
                let answer = self.moves[place];
                self.board.play(answer, defender);
                let win = self.attack(depth, recent);
                self.board.undo(answer, defender);
                win.is_some()
            });
        self.moves.truncate(start);
        self.board.undo(cell, self.side);
        wins
    }
}
