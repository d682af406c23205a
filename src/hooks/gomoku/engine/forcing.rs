//! Moves that leave no choice: fives, fours, and the answers to them and to open threes.

use super::board::Board;
use super::budget::Budget;
use super::cell_set::Cell;
use super::combination::Threat;

/// How many fours in a row the quick search tries.
const MAX_FOURS: usize = 12;

/// What the fives and fours on the board dictate to the side that is to move.
pub enum ForcedMove {
    /// The side wins by starting on this cell, in this many plies.
    Win(Cell, i32),
    /// The opponent can make five on two cells, and this blocks only one.
    Lose(Cell),
    /// The opponent can make five on this cell alone.
    Block(Cell),
    /// Nobody can make five, and the side cannot make an open four.
    Free,
}

impl Board {
    #[inline]
    pub(super) fn forced_move(&self, side: usize) -> ForcedMove {
        if let Some(five) = self.cells(side, Threat::Five).first() {
            return ForcedMove::Win(five, 1);
        }
        let mut theirs = self.cells(1 - side, Threat::Five).iter();
        match theirs.next() {
            Some(five) if theirs.next().is_some() => ForcedMove::Lose(five),
            Some(five) => ForcedMove::Block(five),
            None => match self.cells(side, Threat::OpenFour).first() {
                Some(four) => ForcedMove::Win(four, 3),
                None => ForcedMove::Free,
            },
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
    pub(super) fn winning_double_three(&self, side: usize) -> Option<Cell> {
        let cell = self.cells(side, Threat::TwoThrees).first()?;
        if self.faces_three(side) || self.fours(1 - side).next().is_some() {
            return None;
        }
        Some(cell)
    }

    /// Adds every move that leaves the other side no open four to make. Any other move loses, unless it makes a four.
    pub(super) fn add_defences(&self, side: usize, moves: &mut Vec<Cell>) {
        let start = moves.len();
        let mut dangers = self.cells(1 - side, Threat::OpenFour).iter();
        let Some(first) = dangers.next() else { return };
        moves.push(first);
        self.for_each_blocker(first, 1 - side, |cell| moves.push(cell));
        for danger in dangers {
            // The moves that also stop this danger are swapped to the front, and the rest are dropped.
            let mut kept = start;
            let mut keep = |cell| {
                if let Some(index) = moves[kept..].iter().position(|&listed| listed == cell) {
                    moves.swap(kept, kept + index);
                    kept += 1;
                }
            };
            keep(danger);
            self.for_each_blocker(danger, 1 - side, keep);
            moves.truncate(kept);
        }
    }

    /// Adds the defences, and the fours that put the danger off.
    pub(super) fn add_replies_to_three(&self, side: usize, moves: &mut Vec<Cell>) {
        let start = moves.len();
        self.add_defences(side, moves);
        let end = moves.len();
        for four in self.fours(side) {
            if !moves[start..end].contains(&four) {
                moves.push(four);
            }
        }
    }

    /// The first move and the length in plies of a win by fours, which may end in a double three.
    ///
    /// It tries only fours that are in line with the one before. So it misses a few wins, but is quick enough to run
    /// at every position of a search.
    #[inline]
    pub(super) fn quick_win(&mut self, side: usize, budget: &mut Budget) -> Option<(Cell, i32)> {
        self.win_by_fours(side, None, MAX_FOURS, budget)
    }

    fn win_by_fours(
        &mut self,
        side: usize,
        last: Option<Cell>,
        fours_left: usize,
        budget: &mut Budget,
    ) -> Option<(Cell, i32)> {
        let mut fours = [0; 16];
        let mut count = 0;
        match self.forced_move(side) {
            ForcedMove::Win(cell, length) => return Some((cell, length)),
            _ if fours_left == 0 || budget.is_spent() => return None,
            ForcedMove::Block(cell) if self.threat(cell, side) >= Threat::Four => {
                fours[0] = cell;
                count = 1;
            }
            ForcedMove::Block(_) | ForcedMove::Lose(_) => return None,
            ForcedMove::Free => {
                if let Some(double_three) = self.winning_double_three(side) {
                    return Some((double_three, 5));
                }
                let all = self.cells(side, Threat::FourAndMore).iter();
                let related = all.filter(|&four| last.is_none_or(|last| self.are_in_line(four, last)));
                for (slot, four) in fours.iter_mut().zip(related) {
                    *slot = four;
                    count += 1;
                }
            }
        }
        for &four in &fours[..count] {
            budget.spend();
            self.play(four, side);
            let length = match self.forced_move(1 - side) {
                ForcedMove::Lose(_) => Some(3),
                ForcedMove::Block(block) if self.has_follow_up(side) => {
                    self.play(block, 1 - side);
                    let rest = self.win_by_fours(side, Some(four), fours_left - 1, budget);
                    self.undo(block, 1 - side);
                    rest.map(|(_, length)| length + 2)
                }
                _ => None,
            };
            self.undo(four, side);
            if let Some(length) = length {
                return Some((four, length));
            }
        }
        None
    }

    /// Whether a side has any threat that `win_by_fours` could go on with.
    #[inline]
    fn has_follow_up(&self, side: usize) -> bool {
        !self.cells(side, Threat::FourAndMore).is_empty()
            || !self.cells(side, Threat::TwoThrees).is_empty()
            || self.faces_three(1 - side)
    }
}
