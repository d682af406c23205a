//! Moves that leave no choice: fives, fours, and the answers to them and to open threes.

use super::board::{Board, Cell};
use super::budget::Budget;
use super::combination::Threat;

/// How many fours in a row the quick search tries.
const MOST_FOURS: usize = 12;

/// What the fives and fours on the board dictate to the side that is to move.
pub enum ForcedMove {
    /// It wins by starting here, in so many moves of both sides.
    Win(Cell, i32),
    /// It faces two fives, and this blocks only one.
    Lose(Cell),
    Block(Cell),
    Free,
}

impl Board {
    #[inline]
    pub(super) fn duty(&self, side: usize) -> ForcedMove {
        if let Some(five) = self.cells(side, Threat::Five).first() {
            return ForcedMove::Win(five, 1);
        }
        let mut theirs = self.cells(1 - side, Threat::Five).iter();
        match theirs.next() {
            Some(five) if theirs.next().is_some() => ForcedMove::Lose(five),
            Some(five) => ForcedMove::Block(five),
            None => self
                .cells(side, Threat::OpenFour)
                .first()
                .map_or(ForcedMove::Free, |four| ForcedMove::Win(four, 3)),
        }
    }

    /// Whether the other side will make an open four, unless this one stops it.
    #[inline]
    pub(super) fn faces_three(&self, side: usize) -> bool {
        !self.cells(1 - side, Threat::OpenFour).is_empty()
    }

    pub(super) fn fours(&self, side: usize) -> impl Iterator<Item = Cell> {
        self.cells(side, Threat::FourAndMore).iter().chain(self.cells(side, Threat::Four).iter())
    }

    /// The cells that make an open three and no four, the most promising first.
    pub(super) fn threes(&self, side: usize) -> impl Iterator<Item = Cell> {
        let kinds = [Threat::TwoThrees, Threat::ThreeAndMore, Threat::Three];
        kinds.into_iter().flat_map(move |threat| self.cells(side, threat).iter())
    }

    /// One stone cannot stop two open threes, so they win in five moves unless the other side can make a four.
    #[inline]
    pub(super) fn winning_fork(&self, side: usize) -> Option<Cell> {
        let has_no_four = || !self.faces_three(side) && self.fours(1 - side).next().is_none();
        self.cells(side, Threat::TwoThrees).first().filter(|_| has_no_four())
    }

    /// Adds every move that leaves the other side no open four to make. Any other but a four loses.
    pub(super) fn add_defences(&self, side: usize, moves: &mut Vec<Cell>) {
        let start = moves.len();
        let mut dangers = self.cells(1 - side, Threat::OpenFour).iter();
        let Some(first) = dangers.next() else { return };
        moves.push(first);
        self.spoilers(first, 1 - side, |cell| moves.push(cell));
        for danger in dangers {
            // Those that stop this one too are swapped to the front.
            let mut kept = start;
            let mut keep = |cell| {
                if let Some(place) = moves[kept..].iter().position(|&listed| listed == cell) {
                    moves.swap(kept, kept + place);
                    kept += 1;
                }
            };
            keep(danger);
            self.spoilers(danger, 1 - side, keep);
            moves.truncate(kept);
        }
    }

    /// Adds the defences, and the fours that put the danger off.
    pub(super) fn add_answers(&self, side: usize, moves: &mut Vec<Cell>) {
        let start = moves.len();
        self.add_defences(side, moves);
        let end = moves.len();
        for four in self.fours(side) {
            if !moves[start..end].contains(&four) {
                moves.push(four);
            }
        }
    }

    /// A win by fours and perhaps a last fork, as its first move and its length. It is quick enough for every position of a
    /// search because it tries only fours that build on the last, and so it misses a few.
    #[inline]
    pub(super) fn quick_win(&mut self, side: usize, budget: &mut Budget) -> Option<(Cell, i32)> {
        self.win_by_fours(side, None, MOST_FOURS, budget)
    }

    fn win_by_fours(
        &mut self,
        side: usize,
        last: Option<Cell>,
        left: usize,
        budget: &mut Budget,
    ) -> Option<(Cell, i32)> {
        let mut fours = [0; 16];
        let mut count = 0;
        match self.duty(side) {
            ForcedMove::Win(cell, length) => return Some((cell, length)),
            _ if left == 0 || budget.is_spent() => return None,
            ForcedMove::Block(cell) if self.threat(cell, side) >= Threat::Four => {
                (fours[0], count) = (cell, 1)
            }
            ForcedMove::Block(_) | ForcedMove::Lose(_) => return None,
            ForcedMove::Free => {
                if let Some(fork) = self.winning_fork(side) {
                    return Some((fork, 5));
                }
                let all = self.cells(side, Threat::FourAndMore).iter();
                let related = all.filter(|&four| last.is_none_or(|last| self.are_in_line(four, last)));
                for (slot, four) in fours.iter_mut().zip(related) {
                    *slot = four;
                    count = count + 1;
                }
            }
        }
        fours[..count].iter().find_map(|&four| {
            budget.spend();
            self.play(four, side);
            let length = match self.duty(1 - side) {
                ForcedMove::Lose(_) => Some(3),
                ForcedMove::Block(block) if self.can_go_on(side) => {
                    self.play(block, 1 - side);
                    let rest = self.win_by_fours(side, Some(four), left - 1, budget);
                    self.undo(block, 1 - side);
                    rest.map(|(_, length)| length + 2)
                }
                _ => None,
            };
            self.undo(four, side);
            Some((four, length?))
        })
    }

    #[inline]
    fn can_go_on(&self, side: usize) -> bool {
        !self.cells(side, Threat::FourAndMore).is_empty()
            || !self.cells(side, Threat::TwoThrees).is_empty()
            || self.faces_three(1 - side)
    }
}
