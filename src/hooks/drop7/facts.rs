//! Converts between a position's facts and the simulator's state.

use super::bitboard::{Board, SIZE, cells};
use super::simulator::State;
use crate::compile::{Model, Owner};
use crate::eval::Machine;
use crate::memory::FactRef;
use crate::value::{KindId, Word};

/// Totals beyond this are left to the rules, so that no game can outgrow a small int.
const MAX_TOTAL: u64 = 1 << 48;

/// The kinds of fact that the game declares.
pub(super) struct Kinds {
    pub disc: KindId,
    pub hand: KindId,
    pub dropped: KindId,
    pub earned: KindId,
    /// The kinds that have no facts once a move has settled.
    pub transient: [KindId; 4],
}

impl Kinds {
    pub fn new(model: &Model) -> Option<Self> {
        let kind = |name| model.kind_named(name, Owner::Base);
        Some(Self {
            disc: kind("disc")?,
            hand: kind("hand")?,
            dropped: kind("dropped")?,
            earned: kind("earned")?,
            transient: [kind("wave")?, kind("matched")?, kind("hit")?, kind("rise_due")?],
        })
    }

    /// For a learner, whose functions read `disc` and `hand`. `None` if its policy shadows either.
    pub fn for_policy(model: &Model) -> Option<Self> {
        let kinds = Self::new(model)?;
        let sees = |name, kind| model.kind_named(name, Owner::Policy) == Some(kind);
        (sees("disc", kinds.disc) && sees("hand", kinds.hand)).then_some(kinds)
    }

    /// The state of a game that is not over. `None` for facts that play could not have left.
    #[inline]
    pub fn read(&self, machine: &Machine) -> Option<State> {
        let total = |kind| {
            let total = u64::try_from(only_field(machine, kind)?.as_small()?).ok()?;
            (total <= MAX_TOTAL).then_some(total)
        };
        let drops = total(self.dropped)?;
        let points = total(self.earned)?;
        let board = board_of(machine, self.disc);
        let is_mid_move = self.transient.iter().any(|&kind| !machine.memory.table(kind).is_empty());
        if is_mid_move || !board.is_settled() {
            return None;
        }
        Some(State { board, drops, points, is_over: false })
    }

    #[inline]
    pub fn is_full(&self, machine: &Machine, column: usize) -> bool {
        let top_cell = [Word::index(SIZE), Word::index(column + 1)];
        machine.memory.table(self.disc).row_with_key(&top_cell).is_some()
    }

    /// The number of the disc in hand.
    #[inline]
    pub fn hand(&self, machine: &Machine) -> Option<u8> {
        only_field(machine, self.hand).map(|number| number.as_index() as u8)
    }

    /// Turns the facts of `before` into those of `after`, with an empty hand.
    #[inline]
    pub fn write(&self, machine: &mut Machine, before: &State, after: &State) {
        let Machine { memory, heap, .. } = machine;
        memory.clear(self.hand, heap);
        for (row, column) in cells(before.board.difference(&after.board)) {
            let face = after.board.face(row, column);
            let fields = [row + 1, column + 1, face.into()].map(Word::index);
            if face != 0 {
                memory.assert(self.disc, &fields, heap);
            } else if let Some(row) = memory.table(self.disc).row_with_key(&fields) {
                memory.retract(FactRef { kind: self.disc, row }, heap);
            }
        }
        memory.assert(self.dropped, &[Word::counter(after.drops)], heap);
        memory.assert(self.earned, &[Word::counter(after.points)], heap);
    }
}

/// The board that the facts of the kind `disc` make, settled or not.
#[inline]
pub(super) fn board_of(machine: &Machine, disc: KindId) -> Board {
    let discs = machine.memory.table(disc);
    let mut board = Board::default();
    for disc in discs.rows().map(|row| discs.fields(row)) {
        board.set(disc[0].as_index() - 1, disc[1].as_index() - 1, disc[2].as_index() as u8);
    }
    board
}

/// The value of a kind that has one field and at most one fact.
#[inline]
fn only_field(machine: &Machine, kind: KindId) -> Option<Word> {
    let table = machine.memory.table(kind);
    table.row_with_key(&[]).map(|row| table.fields(row)[0])
}
