//! Lists, plays and plays out Gomoku's moves.
//!
//! A position that is not over has no five, so only a line through the new stone can hold one.

use super::empty_cells::EmptyCells;
use super::grid::Grid;
use super::playout::play_out;
use super::stones::MAX_SIZE;
use crate::compile::Owner;
use crate::eval::{Machine, Verb};
use crate::game::{Ending, GameStreams, GameTwin, Move, Moves, Referee};
use crate::source::Result;
use crate::value::Word;

impl GameTwin for Grid {
    fn list_moves(&self, referee: &Referee, machine: &mut Machine, moves: &mut Moves) -> Result<bool> {
        if self.size > MAX_SIZE {
            return Ok(false);
        }
        let Some(kind) = referee.program.model.kind_named("place", Owner::Base) else { return Ok(false) };
        // A bit for each empty cell, which puts the moves in order without sorting.
        let mut rows = [0u32; MAX_SIZE];
        for (row, col, mark) in self.cells(machine) {
            rows[row] |= u32::from(mark == self.empty) << col;
        }
        for (row, mut empty) in rows.into_iter().enumerate() {
            while empty != 0 {
                let col = empty.trailing_zeros() as usize;
                let fields = [Word::index(row + 1), Word::index(col + 1)];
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
        if self.makes_five(&machine.memory, row.as_index() as i64, col.as_index() as i64, stone) {
            referee.end(machine, Verb::Win, stone);
        }
        Ok(true)
    }

    fn play_out(&self, referee: &Referee, machine: &Machine, streams: &mut GameStreams) -> Option<Ending> {
        if self.size <= EmptyCells::<16>::WIDTH {
            play_out::<16>(self, referee, machine, streams)
        } else {
            play_out::<64>(self, referee, machine, streams)
        }
    }
}
