//! A whole random game, on a compact copy of the board.

use smallvec::smallvec;

use super::empty_cells::EmptyCells;
use super::grid::Grid;
use super::stones::{MAX_SIZE, Stones};
use crate::eval::Machine;
use crate::game::{Ending, GameStreams, Outcome, Referee};

/// Plays at random to the end of the game. It declines a board that is too wide, or has cells missing.
pub(super) fn play_out<const SEGMENTS: usize>(
    grid: &Grid,
    referee: &Referee,
    machine: &Machine,
    streams: &mut GameStreams,
) -> Option<Ending> {
    if !(1..=EmptyCells::<SEGMENTS>::WIDTH).contains(&grid.size) {
        return None;
    }
    let mut stones = [Stones::NONE; 2];
    let mut empty = [u32::MAX >> (MAX_SIZE - grid.size); MAX_SIZE];
    let second_player = referee.program.game().players[1];
    let mut cells = 0;
    for (row, col, mark) in grid.cells(machine) {
        cells += 1;
        if mark != grid.empty {
            empty[row] &= !(1 << col);
            stones[usize::from(mark == second_player)].add(row, col, grid.exactly_five);
        }
    }
    if cells != grid.size * grid.size {
        return None;
    }

    let mut empty_cells = EmptyCells::<SEGMENTS>::new(&empty[..grid.size]);
    let max_length = empty_cells.count();
    let mut seat = referee.turn(machine);
    let seat_streams = streams.seats.first_chunk_mut::<2>()?;
    for length in 1..=max_length {
        let (row, col) = empty_cells.take(seat_streams[seat].below(empty_cells.count()));
        if stones[seat].add(row, col, grid.exactly_five) {
            let mut outcomes = [Outcome::Loss; 2];
            outcomes[seat] = Outcome::Win;
            return Some(Ending {
                outcomes: outcomes.into(),
                length,
                measures: smallvec![],
                payoffs: smallvec![],
            });
        }
        seat = 1 - seat;
    }
    Some(Ending {
        outcomes: [Outcome::Draw; 2].into(),
        length: max_length,
        measures: smallvec![],
        payoffs: smallvec![],
    })
}
