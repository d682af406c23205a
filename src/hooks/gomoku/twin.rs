//! The game itself.
//!
//! A position that is not over has no five, so only a line through the new stone can hold one.

use smallvec::smallvec;

use super::grid::Grid;
use super::playout::play_out;
use super::stones::LARGEST;
use super::vacancies::Vacancies;
use crate::compile::Owner;
use crate::eval::{Machine, Verb};
use crate::game::{Draws, Ending, GameTwin, Move, Moves, Referee};
use crate::memory::Row;
use crate::source::Result;
use crate::value::Word;

impl Grid {
    /// Every `cell` fact in no order, as its row and column from 0, and its mark.
    #[inline]
    pub(super) fn cells<'m>(
        &self,
        machine: &'m Machine,
    ) -> impl Iterator<Item = (usize, usize, Word)> + use<'m> {
        let table = machine.memory.table(self.cell);
        (0..table.height()).map(Row::new).filter(|&row| table.is_live(row)).map(|row| {
            let fields = table.fields(row);
            (fields[0].as_index() - 1, fields[1].as_index() - 1, fields[2])
        })
    }
}

impl GameTwin for Grid {
    fn list_moves(&self, referee: &Referee, machine: &mut Machine, moves: &mut Moves) -> Result<bool> {
        let place = referee.program.model.kind_named("place", Owner::Base);
        let Some(kind) = place.filter(|_| self.size <= LARGEST) else { return Ok(false) };
        let mut rows = [0u32; LARGEST];
        self.cells(machine).for_each(|(row, col, mark)| rows[row] |= u32::from(mark == self.empty) << col);
        for (row, mut empty) in rows.into_iter().enumerate() {
            while empty != 0 {
                let fields = [row + 1, empty.trailing_zeros() as usize + 1].map(Word::index);
                moves.list.push(Move { kind, fields: fields.into() });
                empty &= empty - 1;
            }
        }
        Ok(true)
    }

    fn play(&self, referee: &Referee, machine: &mut Machine, chosen: &Move) -> Result<bool> {
        let seat = referee.turn(machine);
        let row = chosen.fields[0];
        let col = chosen.fields[1];
        let stone = referee.program.game().players[seat];
        machine.memory.assert(self.cell, &[row, col, stone], &machine.heap);
        referee.set_turn(machine, 1 - seat);
        if self.makes_five(&machine.memory, [row, col].map(|field| field.as_index() as i64), stone) {
            referee.end(machine, Verb::Win, stone);
        }
        Ok(true)
    }

    fn play_out(&self, referee: &Referee, machine: &Machine, draws: &mut Draws) -> Option<Ending> {
        let (outcomes, length) = if self.size <= Vacancies::<16>::WIDTH {
            play_out::<16>(self, referee, machine, draws)
        } else {
            play_out::<64>(self, referee, machine, draws)
        }?;
        Some(Ending { outcomes: outcomes.into(), length, measures: smallvec![] })
    }
}
